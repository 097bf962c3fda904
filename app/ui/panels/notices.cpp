#include <array>

#include "app/ui/panels/panels.hpp"
#include "app/ui/window/control_log.hpp"
#include "kernels/base/clock.hpp"

namespace halotone::ui {
namespace {

void begin_notice(const char* name, ImVec2 anchor, ImVec2 alignment) {
  ImGui::SetNextWindowPos(anchor, ImGuiCond_Always, alignment);
  ImGui::SetNextWindowBgAlpha(0.92F);
  ImGui::Begin(name, nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoInputs | ImGuiWindowFlags_AlwaysAutoResize |
                   ImGuiWindowFlags_NoFocusOnAppearing);
}

}  // namespace

void draw_notices(const Session& session, const std::string& opening, const Box& canvas) {
  constexpr std::array kSecondsShown{5.0, 8.0, 15.0};
  constexpr std::array kColors{theme::kText, theme::kWarning, theme::kAlarm};
  const std::string trouble = session.player().status().trouble;
  control_log::add_fact("opening", [&] { return opening; });
  if (!opening.empty() || !trouble.empty()) {
    begin_notice("trouble", canvas.at(0.5F, 0.5F), {0.5F, 0.5F});
    ImGui::PushTextWrapPos(std::min(canvas.size.x - em(3), em(44)));
    text(opening.empty() ? sentence(trouble) : "Opening " + opening + "…",
         opening.empty() ? theme::kWarning : theme::kText);
    ImGui::PopTextWrapPos();
    ImGui::End();
  }
  control_log::add_fact("microphone", [&] { return session.microphone_is_on() ? "on" : "off"; });
  if (session.microphone_is_on()) {
    begin_notice("microphone", canvas.at(1, 0) + ImVec2(-em(0.5F), em(0.5F)), {1, 0});
    text("Microphone on", theme::kAlarm);
    ImGui::End();
  }

  std::vector<log::Message> messages = log::latest();
  std::erase_if(messages, [&](const log::Message& message) {
    return now() - message.time > kSecondsShown[static_cast<int>(message.level)] || message.text == trouble;
  });
  if (messages.empty()) return;
  control_log::add_fact("message", [&] { return messages.back().text; });
  begin_notice("messages", canvas.at(0.5F, 1) - ImVec2(0, em(1)), {0.5F, 1});
  ImGui::PushTextWrapPos(std::min(canvas.size.x - em(3), em(44)));
  for (const log::Message& message : messages)
    text(sentence(message.text.substr(0, 400)), kColors[static_cast<int>(message.level)]);
  ImGui::PopTextWrapPos();
  ImGui::End();
}

}  // namespace halotone::ui
