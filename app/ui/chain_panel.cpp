#include <fmt/format.h>

#include "app/files/resources.hpp"
#include "app/ui/panels.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/chain/registry.hpp"

namespace halotone::ui {
namespace {

void draw_number(const Param& param, double& value) {
  const std::string help =
      fmt::format("{} Ctrl+click to type. Right-click for the default, {}.", param.help, param.initial);
  if (param.kind == Param::Kind::Integer) {
    int whole = static_cast<int>(value);
    if (slider("##value", whole, static_cast<int>(param.low), static_cast<int>(param.high), help))
      value = whole;
  } else {
    slider("##value", value, param.low, param.high, help);
  }
}

/// A choice, or a picture: its drawn kinds and a file.
void draw_choices(Editor& editor, FileDialog& dialog, const Stage& stage, const Param& param) {
  const auto set = [&editor, id = stage.id, key = param.key](std::string_view value) {
    set_value(stage_still_there(editor, id), key, value, FileResources());
  };
  const std::string shown = value_text(stage[param.key]);
  if (!begin_combo("##value", Path(shown).filename().string(), param.help)) return;
  for (const std::string_view option : param.choices) {
    if (choice(std::string(option), option == shown, param.help)) set(option);
  }
  if (param.kind == Param::Kind::Picture && choice("An image file…", false, "Use a picture of your own.")) {
    dialog.ask_to_open(fmt::format("Choose a {}", param.key),
                       [set](const Path& path) { set(path.string()); });
  }
  ImGui::EndCombo();
}

void draw_params(Editor& editor, FileDialog& dialog, std::size_t place) {
  Stage& stage = editor.chain[place];
  for (const Param& param : stage.filter->params) {
    if (param.relevant != nullptr && !param.relevant(stage)) continue;
    ImGui::PushID(&param);
    field(param.key);
    if (param.kind == Param::Kind::Colors) {
      draw_palette_editor(editor, dialog, place, param);
    } else if (auto* number = std::get_if<double>(&stage[param.key])) {
      double edited = *number;
      draw_number(param, edited);
      set_number(stage, param, edited);
      if (ImGui::IsItemClicked(ImGuiMouseButton_Right))
        set_value(stage, param.key, param.initial, FileResources());
    } else {
      draw_choices(editor, dialog, stage, param);
    }
    ImGui::PopID();
  }
}

/// What a stage's buttons asked for. It is done after the list is drawn.
struct Rearrangement {
  int place = -1;
  int move = 0;  ///< Zero to remove it.
};

void draw_stage(Editor& editor, FileDialog& dialog, int place, Rearrangement& wanted) {
  Chain& chain = editor.chain;
  Stage& stage = chain[place];
  const Card card;
  checkbox(std::string(stage.filter->name), stage.enabled, stage.filter->help);
  align_right(3 * ImGui::GetFrameHeight());
  const auto act = [&](Icon icon, const char* help, bool possible, int move) {
    ImGui::BeginDisabled(!possible);
    if (icon_button(icon, help, theme::kCard)) wanted = {place, move};
    ImGui::EndDisabled();
  };
  act(Icon::Up, "Run this stage earlier.", place > 0, -1);
  ImGui::SameLine(0, 0);
  act(Icon::Down, "Run this stage later.", place + 1 < std::ssize(chain), 1);
  ImGui::SameLine(0, 0);
  act(Icon::Remove, "Remove this stage.", true, 0);
  if (stage.enabled) draw_params(editor, dialog, place);
}

void draw_chain_buttons(Editor& editor) {
  Chain& chain = editor.chain;
  const float width = share_of_row(3);
  ImGui::BeginDisabled(chain.size() == kMaxStages);
  if (button("Add stage", "Add a filter to the chain.", width)) ImGui::OpenPopup("filters");
  ImGui::EndDisabled();
  ImGui::SameLine();
  ImGui::BeginDisabled(!editor.can_undo());
  if (button("Undo", "Take back the last change (Ctrl+Z). Ctrl+Shift+Z makes it again.", width))
    attempt([&] { editor.undo(); });
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (button("Copy", "Copy the chain as text, for --chain or a .look file.", width))
    ImGui::SetClipboardText(chain_text(chain).c_str());
  if (!ImGui::BeginPopup("filters")) return;
  for (const Filter& filter : registry().filters()) {
    if (choice(std::string(filter.name), false, filter.help))
      chain.insert(usual_place(chain, filter), make_stage(filter, FileResources()));
  }
  ImGui::EndPopup();
}

}  // namespace

Stage& stage_still_there(Editor& editor, StageId id) {
  Stage* stage = find_stage(editor.chain, id);
  if (stage == nullptr) throw Error("that stage has left the chain meanwhile. Cancel, and choose again.");
  return *stage;
}

void draw_chain_panel(Editor& editor, FileDialog& dialog) {
  Chain& chain = editor.chain;
  Rearrangement wanted;
  for (int place = 0; place < std::ssize(chain); ++place) {
    const Group group(chain[place].filter->name, chain[place].id);
    draw_stage(editor, dialog, place, wanted);
  }
  if (chain.empty()) paragraph("The chain is empty, so the source shows as it is.");
  if (wanted.move != 0) {
    std::swap(chain[wanted.place], chain[wanted.place + wanted.move]);
  } else if (wanted.place >= 0) {
    chain.erase(chain.begin() + wanted.place);
  }
  draw_chain_buttons(editor);
}

}  // namespace halotone::ui
