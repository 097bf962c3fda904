#include "app/ui/panels/quit_prompt.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <utility>

#include "app/ui/panels/panels.hpp"

namespace halotone::ui {

bool QuitPrompt::lets_quit() {
  if (window_.closing() && exporter_.busy()) {
    waiting_ = true;
    return false;
  }
  if (std::exchange(waiting_, false) && exporter_.path().empty() && !discarding_) window_.set_closing(false);
  return window_.closing();
}

bool QuitPrompt::takes(const KeyPress& press) {
  if (waiting_ && press.key == GLFW_KEY_ESCAPE && !discarding_) window_.set_closing(false);
  return waiting_;
}

void QuitPrompt::draw() {
  if (!begin_modal("quit", waiting_ && window_.closing(), em(26))) return;
  {
    const Group group("quit");
    paragraph(fmt::format("halotone will quit once '{}' is exported.", exporter_.path().filename().string()),
              theme::kText);
    draw_export_progress(exporter_.progress(), row_width());
    const float width = share_of_row(2);
    ImGui::BeginDisabled(discarding_);
    if (button("Keep working", "Do not quit. The export goes on (Esc).", width)) window_.set_closing(false);
    ImGui::SameLine();
    if (button("Discard and quit", "Stop the export. No file is left.", width, theme::kAlarmDark)) {
      discarding_ = true;
      exporter_.cancel();
    }
    ImGui::EndDisabled();
  }
  end_modal(waiting_ && window_.closing());
}

}  // namespace halotone::ui
