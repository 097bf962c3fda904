#include "app/ui/window/control_log.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <vector>

namespace halotone::ui::control_log {
namespace {

struct Log {
  const char* path = std::getenv("HALOTONE_CONTROLS");
  int syncs = 0;
  std::vector<std::string> groups;
  std::map<std::string, int> uses;
  std::string lines;
  std::string published;
};

Log& the_log() {
  static Log state;
  return state;
}

std::string one_field(std::string_view words) {
  std::string result(words);
  std::ranges::replace_if(result, [](char letter) { return letter == '\t' || letter == '\n'; }, ' ');
  return result;
}

/// Numbers a name that has been used in this frame.
std::string unique_name(std::string_view label, std::string_view ending = {}) {
  Log& state = the_log();
  const std::string name = (state.groups.empty() ? "" : state.groups.back()) + one_field(label);
  const int use = ++state.uses[name + std::string(ending)];
  return use == 1 ? fmt::format("{}{}", name, ending) : fmt::format("{}#{}{}", name, use, ending);
}

void add_line(std::string_view name, std::string_view value, const char* state, ImVec2 corner, ImVec2 size,
              std::string_view help) {
  the_log().lines +=
      fmt::format("{}\t{}\t{}\t{:.0f}\t{:.0f}\t{:.0f}\t{:.0f}\t{}\n", unique_name(name), one_field(value),
                  state, corner.x, corner.y, size.x, size.y, one_field(help));
}

}  // namespace

bool wanted() { return the_log().path != nullptr; }

void begin_frame(const InputEvent* event) {
  if (!wanted()) return;
  Log& state = the_log();
  const auto* key = std::get_if<KeyEvent>(event);
  if (key != nullptr && key->press.key == GLFW_KEY_PAUSE && key->action == GLFW_PRESS) ++state.syncs;
  state.uses.clear();
  state.lines.clear();
  add_fact_text("sync", std::to_string(state.syncs));
}

void add_item(std::string_view name, std::string_view value, std::string_view help) {
  const ImVec2 corner = ImGui::GetItemRectMin();
  const ImVec2 size = ImGui::GetItemRectSize();
  const ImVec2 middle{corner.x + size.x / 2, corner.y + size.y / 2};
  const char* state = ImGui::GetStyle().Alpha < 1 ? "disabled" : "ready";
  add_line(name, value, ImGui::IsRectVisible(middle, middle) ? state : "hidden", corner, size, help);
}

void add_area(std::string_view name, ImVec2 corner, ImVec2 size) {
  if (wanted()) add_line(name, {}, "fact", corner, size, {});
}

void add_fact_text(std::string_view name, std::string_view value) {
  add_line(name, value, "fact", {}, {}, {});
}

void enter_group(std::string_view name) {
  if (wanted()) the_log().groups.push_back(unique_name(name, "/"));
}

void leave_group() {
  if (wanted()) the_log().groups.pop_back();
}

void publish() {
  Log& state = the_log();
  if (!wanted() || state.lines == state.published) return;
  const std::string partial = partial_path(state.path);
  std::ofstream(partial) << state.lines;
  if (std::rename(partial.c_str(), state.path) == 0) state.published = state.lines;
}

}  // namespace halotone::ui::control_log
