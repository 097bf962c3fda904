#pragma once

// Turns what the Output tab says into a recording, a snapshot or a job for `render`.

#include "app/files/settings.hpp"
#include "app/session/session.hpp"

namespace halotone::ui {

// These report their own failures.
void toggle_recording(Session& session, const OutputSettings& output);
void take_snapshot(Session& session);
void copy_render_command(const Session& session, const OutputSettings& output);

/// The `halotone render` command that gives the picture on show.
std::string command_for(const Session& session, const OutputSettings& output);

/// Renders the source's range as it looks now.
Job export_job(const Session& session, const OutputSettings& output, const Path& path);

/// The same for a path that the user has agreed to replace. Throws at once if nothing can be written there.
Job checked_export_job(const Session& session, const OutputSettings& output, const Path& path);

/// Whether the source is a file, which can be read a second time.
bool can_export(const SourceInfo& source);

/// The source's name with the format's ending, in `folder`, or if that is empty beside the source.
Path export_suggestion(const SourceInfo& source, const OutputSettings& output, const Path& folder);

}  // namespace halotone::ui
