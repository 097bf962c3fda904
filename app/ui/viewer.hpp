#pragma once

#include "app/files/recent_palettes.hpp"
#include "app/files/settings.hpp"
#include "app/session/session.hpp"
#include "app/ui/window/window.hpp"
#include "interop/gl/display.hpp"

namespace halotone {

/// Shows the session until the window closes, the frame limit is reached or `stopped` says so. Takes the
/// view's and the Output tab's settings from `settings`, and leaves them there. So with `palettes`.
void run_viewer(Window& window, Display& display, Session& session, Settings& settings,
                RecentPalettes& palettes, bool (*stopped)());

}  // namespace halotone
