#include "app/ui/panels/recording.hpp"

#include <imgui.h>

#include "app/base/folders.hpp"
#include "app/media/numbered_name.hpp"
#include "app/media/standard_input.hpp"
#include "app/media/write/formats.hpp"
#include "app/ui/widgets/attempt.hpp"
#include "kernels/base/error.hpp"

namespace halotone::ui {

namespace {

std::string ending_for(const SourceInfo& source, const OutputSettings& output) {
  if (output.options.sheet && source.seekable) return ".png";
  return source.still ? output.still_ending : output.ending;
}

}  // namespace

Job export_job(const Session& session, const OutputSettings& output, const Path& path) {
  Job job = session.job();
  const SourceInfo& source = session.player().info();
  Chain& look = job.choices.look;
  look = without_tuning(source.still ? with_held_palettes(look) : with_locked_palettes_held(look));
  for (Stage& stage : look) {
    if (!source.live && follows_picture(stage, true)) stage[follow_param(stage)->key] = "on";
  }
  job.plan = {.fuse = true, .native = job.plan.native, .scale = job.plan.scale};
  job.frames = 0;
  job.virtual_camera.clear();
  job.output = options_for(output, path);
  job.output.sheet = output.options.sheet && source.seekable && holds_sheet(output_format(path));
  if (job.output.sheet) job.output.fps = output.options.fps;
  if (can_export(source) && !job.output.sheet && !output_format(path).sequence)
    job.output.most_bytes = output.options.most_bytes;
  if (!source.live) job.output.microphone = false;
  if (!session.has_alpha()) job.output.matte.reset();
  return job;
}

Job checked_export_job(const Session& session, const OutputSettings& output, const Path& path) {
  if (!can_export(session.player().info()))
    throw Error("the source is not a file any more. Record it instead.");
  Job job = export_job(session, output, path);
  // The dialog cannot ask about a sequence's files, so those are never replaced.
  if (!output_format(path).sequence) job.output.overwrite = std::filesystem::exists(path);
  require_safe_output(path, true);
  return job;
}

bool can_export(const SourceInfo& source) {
  return (source.seekable || source.still) && source.name != kStandardInput;
}

Path export_suggestion(const SourceInfo& source, const OutputSettings& output, const Path& folder) {
  const Path file = source.name;
  const auto numbered = numbered_name(file.filename());
  std::string stem = (numbered ? Path(numbered->before + numbered->after) : file).stem().string();
  stem.erase(stem.find_last_not_of("-_ .") + 1);
  return (folder.empty() ? file.parent_path() : folder) /
         ((stem.empty() || stem.starts_with('.') ? "" : stem + "-") + "halotone" +
          ending_for(source, output));
}

void toggle_recording(Session& session, const OutputSettings& output) {
  Outputs& outputs = session.outputs();
  if (outputs.find(Outputs::Kind::Recording) != nullptr) {
    outputs.stop(Outputs::Kind::Recording);
  } else {
    attempt([&] { session.start_file(options_for(output, dated_path("Videos", output.ending))); });
  }
}

void take_snapshot(Session& session) {
  attempt([&] { session.start_file({.path = dated_path("Pictures", ".png")}); });
}

std::string command_for(const Session& session, const OutputSettings& output) {
  return render_command(export_job(session, output, "out" + ending_for(session.player().info(), output)));
}

void copy_render_command(const Session& session, const OutputSettings& output) {
  const std::string command = command_for(session, output);
  ImGui::SetClipboardText(command.c_str());
  log::note("copied: " + command);
}

}  // namespace halotone::ui
