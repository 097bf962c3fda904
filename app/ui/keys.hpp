#pragma once

// The keys, in one table that both acts on them and makes the help.

#include <functional>
#include <vector>

#include "app/ui/panels/file_opener.hpp"
#include "app/ui/panels/recording.hpp"
#include "app/ui/panels/view.hpp"
#include "app/ui/window/window.hpp"

namespace halotone::ui {

struct Shortcut {
  KeyPress press;    ///< `repeat` says whether holding the key repeats it.
  const char* name;  ///< Null for one that the help leaves out.
  const char* help;
  std::function<void()> act;
};

using Shortcuts = std::vector<Shortcut>;

Shortcuts make_shortcuts(Window& window, View& view, Session& session, Editor& editor, LookPicker& looks,
                         FileOpener& opener, const OutputSettings& output);

/// Escape closes whatever is open. Other keys do nothing while the user is typing.
void handle_key(const KeyPress& press, const Shortcuts& shortcuts, View& view, FileDialog& dialog);

void draw_help(const Shortcuts& shortcuts, bool& open);

}  // namespace halotone::ui
