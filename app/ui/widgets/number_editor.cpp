#include "app/ui/widgets/number_editor.hpp"

#include <fmt/format.h>

#include "app/ui/widgets/param_editor.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/motion.hpp"

namespace halotone::ui {
namespace {

using Driver = Motion::Driver;

/// One parameter of one stage. Its numbers are percentages if it is `relative`.
struct NumberRow {
  Editor& editor;
  Stage& stage;
  const Param& param;
  int rows = editor.rows_at(stage);

  [[nodiscard]] Motion* motion() const { return std::get_if<Motion>(&stage[param.key]); }
  [[nodiscard]] bool relative() const {
    return motion() != nullptr ? motion()->relative : std::holds_alternative<Relative>(stage[param.key]);
  }
  [[nodiscard]] Value still(double number) const {
    return relative() ? Value(Relative{number}) : Value(number);
  }
  [[nodiscard]] double in_own_unit(double pixels) const {
    return relative() ? relative_length(pixels, rows).percent : pixels;
  }

  /// On the frame on show.
  [[nodiscard]] double present() const {
    const Frame frame = editor.frame();
    const Value value =
        motion() != nullptr ? value_at(param, *motion(), frame.time, frame.sound) : stage[param.key];
    return relative() ? std::get<Relative>(value).percent : std::get<double>(value);
  }

  bool slide(double& number, std::string_view help) const {
    // On a long range of lengths, the short ones are those in use.
    const ImGuiSliderFlags scale = param.is_length() && param.high > 100 ? ImGuiSliderFlags_Logarithmic : 0;
    if (relative()) {
      return slider("##value", number, in_own_unit(param.low), in_own_unit(param.high), help,
                    fmt::format("% · {:.3g} px", in_pixels(param, Relative{number}, rows)), scale);
    }
    if (param.kind != Param::Kind::Integer) return slider("##value", number, param.low, param.high, help);
    int whole = static_cast<int>(number);
    const bool changed =
        slider("##value", whole, static_cast<int>(param.low), static_cast<int>(param.high), help, scale);
    number = whole;
    return changed;
  }

  /// A number that moves gets a key at the playhead, or the far end of its range.
  void set(double number) const {
    if (motion() == nullptr) {
      set_number(stage, param, still(number));
      return;
    }
    Motion changed = *motion();
    if (changed.driver == Driver::Keys) {
      set_key(changed, {number, editor.stop_for_key()});
    } else {
      changed.keys.back().value = number;
    }
    set_number(stage, param, changed);
  }

  void drive(Driver driver) const {
    constexpr double kUsualPeriod = 4;
    const double from = present();
    Motion next{
        .driver = driver, .period = driver == Driver::Swing ? kUsualPeriod : 0, .relative = relative()};
    if (motion() != nullptr && (motion()->driver == Driver::Keys) == (driver == Driver::Keys))
      next.keys = motion()->keys;
    if (driver == Driver::Keys) {
      set_key(next, {from, editor.stop_for_key()});
    } else if (next.keys.empty()) {
      const double low = in_own_unit(param.low), high = in_own_unit(param.high);
      const double further = param.is_length() ? std::max(4 * from, in_own_unit(8)) : from + (high - low) / 4;
      const double to = from < high ? std::min(further, high) : low;
      next.keys = {{from}, {param.kind == Param::Kind::Integer && !relative() ? std::round(to) : to}};
    }
    set_number(stage, param, next);
  }

  void switch_unit() const {
    const bool was_relative = relative();
    const auto other = [&](double number) {
      return was_relative ? in_pixels(param, Relative{number}, rows) : relative_length(number, rows).percent;
    };
    if (motion() == nullptr) {
      stage[param.key] = was_relative ? Value(other(present())) : Relative{other(present())};
      return;
    }
    for (Motion::Key& key : motion()->keys) key.value = other(key.value);
    motion()->relative = !was_relative;
  }
};

void draw_motion_menu(const NumberRow& row) {
  constexpr std::array<std::pair<const char*, const char*>, 6> kDrivers{
      {{"Set a key here",
        "At the playhead. Then each move of the slider sets one, and the timeline shows them."},
       {"Swing", "There and back, again and again."},
       {"Follow the loudness", "Of the clip's sound, or for a camera of the microphone."},
       {"Follow the bass", "Of the clip's sound, or for a camera of the microphone."},
       {"Follow the treble", "Of the clip's sound, or for a camera of the microphone."},
       {"Follow the beat", "It jumps on each beat, and falls back."}}};
  if (choice("Stand still", row.motion() == nullptr, "Keep the value that it has now."))
    set_number(row.stage, row.param, row.still(row.present()));
  for (std::size_t i = 0; i < kDrivers.size(); ++i) {
    const auto driver = static_cast<Driver>(i);
    if (choice(kDrivers[i].first, row.motion() != nullptr && row.motion()->driver == driver,
               kDrivers[i].second))
      row.drive(driver);
  }
  if (row.motion() == nullptr || row.motion()->driver == Driver::Keys) return;
  ImGui::Separator();
  Motion motion = *row.motion();
  for (const std::size_t end : {0, 1}) {
    ImGui::PushID(static_cast<int>(end));
    field(end == 0 ? "From" : "To");
    row.slide(motion.keys[end].value, end == 0 ? "At the start of a swing, or in silence."
                                               : "Half a period later, or at the loudest.");
    ImGui::PopID();
  }
  if (motion.driver == Driver::Swing) {
    field("Period");
    slider("##period", motion.period, 0.1, 60, "Seconds, there and back.", " s",
           ImGuiSliderFlags_Logarithmic);
  }
  set_number(row.stage, row.param, motion);
}

/// A narrow button after the slider.
bool side_button(const std::string& label, std::string_view help, bool lit) {
  ImGui::SameLine(0, em(0.125F));
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, ImGui::GetStyle().FramePadding.y});
  const bool pressed = toggle(label, lit, help, em(1.25F));
  ImGui::PopStyleVar();
  return pressed;
}

}  // namespace

void draw_number_slider(Editor& editor, Stage& stage, const Param& param) {
  const NumberRow row{editor, stage, param};
  const std::string moving = row.motion() != nullptr ? "=" + excerpt(motion_text(*row.motion())) : "";
  ImGui::SetNextItemWidth(row_width() - (em(1.25F) + em(0.125F)) * (param.is_length() ? 2.0F : 1.0F));
  if (double number = row.present();
      row.slide(number, fmt::format("{}{}\nDouble-click to type. Right-click for the default, {}.",
                                    param_help(stage, param), moving, param.initial)))
    row.set(number);
  if (ImGui::IsItemClicked(ImGuiMouseButton_Right))
    set_number(stage, param, parse_value(param, param.initial, Resources()));
  if (param.is_length() && side_button(fmt::format("{}###{} unit", row.relative() ? "%" : "px", param.key),
                                       "Pixels, or a share of the picture's height, which looks the same at "
                                       "any size. Click for the other.",
                                       false))
    row.switch_unit();
  if (!param.can_move()) return;
  const std::string menu = fmt::format("~###{} motion", param.key);
  if (side_button(menu, "Make it move: by keys, in a swing, or with the sound.", row.motion() != nullptr))
    ImGui::OpenPopup(menu.c_str());
  ImGui::SetNextWindowSize({em(17), 0});
  if (!ImGui::BeginPopup(menu.c_str())) return;
  draw_motion_menu(row);
  ImGui::EndPopup();
}

void draw_number_param(Editor& editor, Stage& stage, const Param& param) {
  param_field(param);
  draw_number_slider(editor, stage, param);
}

}  // namespace halotone::ui
