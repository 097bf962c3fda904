#include <fmt/format.h>

#include "app/files/resources.hpp"
#include "app/ui/panels/panels.hpp"
#include "kernels/chain/adapt.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/chain/layer_edits.hpp"
#include "kernels/chain/registry.hpp"
#include "kernels/palette/palette_follower.hpp"

namespace halotone::ui {
namespace {

void draw_params(Editor& editor, FileDialog& dialog, std::size_t place) {
  const Stage& stage = editor.chain[place];
  for (const Param& param : stage.filter->params) {
    // The palette's own editor has the lock.
    if ((param.relevant != nullptr && !param.relevant(stage)) || &param == follow_param(stage)) continue;
    ImGui::PushID(&param);
    draw_param(editor, dialog, place, param);
    ImGui::PopID();
  }
}

void draw_stage_name(Chain& chain, std::size_t place) {
  field("Name", "name");
  const auto typed =
      edited_text("##name", chain[place].name, "none",
                  "By this name a later blend takes the picture as it is here, even while this "
                  "stage is off.\nname");
  if (typed) attempt([&] { rename_stage(chain, place, *typed); });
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
  checkbox(fmt::format("{}###{}", label_of(*stage.filter), stage.filter->name), stage.enabled,
           help_of(*stage.filter));
  align_right(3 * ImGui::GetFrameHeight());
  const auto act = [&](Icon icon, const char* help, int move) {
    const bool inside = place + move >= 0 && place + move < std::ssize(chain);
    const bool tied = inside && move != 0 && feeds_next(chain, std::min(place, place + move));
    ImGui::BeginDisabled(!inside || tied);
    if (icon_button(icon, tied ? "A stage must come after the one whose picture it takes." : help,
                    theme::kCard))
      wanted = {place, move};
    ImGui::EndDisabled();
  };
  act(Icon::Up, "Run this stage earlier.", -1);
  ImGui::SameLine(0, 0);
  act(Icon::Down, "Run this stage later.", 1);
  ImGui::SameLine(0, 0);
  act(Icon::Remove, "Remove this stage.", 0);
  if (stage.enabled) draw_params(editor, dialog, place);
  if (!stage.name.empty()) draw_stage_name(chain, place);
}

void draw_filter_list(Chain& chain, StageId& added) {
  for (const Filter& filter : registry().filters()) {
    if (choice(label_of(filter), false, help_of(filter), filter.name))
      added = chain.insert(usual_place(chain, filter), make_stage(filter, FileResources()))->id;
  }
  ImGui::Separator();
  if (choice("Adapt this chain", false,
             "Its lengths scale with the picture, and its levels follow the light.\n--adapt"))
    attempt([&] { chain = adapted(chain); });
}

}  // namespace

void ChainPanel::draw_buttons() {
  Chain& chain = editor_.chain;
  const float width = share_of_row(3);
  ImGui::BeginDisabled(chain.size() == kMaxStages);
  if (button("Add stage", "Add a filter to the chain.", width)) ImGui::OpenPopup("filters");
  ImGui::EndDisabled();
  ImGui::SameLine();
  ImGui::BeginDisabled(!editor_.can_undo());
  if (button("Undo", "Take back the last change (Ctrl+Z). Ctrl+Shift+Z makes it again.", width))
    attempt([&] { editor_.undo(); });
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (button("Copy", "Copy the chain as text, for --chain or a .look file.", width))
    attempt([&] { ImGui::SetClipboardText(chain_text(editor_.choices.chain()).c_str()); });
  if (!ImGui::BeginPopup("filters")) return;
  draw_filter_list(chain, added_);
  ImGui::EndPopup();
}

void ChainPanel::draw_stages() {
  Chain& chain = editor_.chain;
  Rearrangement wanted;
  for (int place = 0; place < std::ssize(chain); ++place) {
    const Group group(chain[place].filter->name, chain[place].id);
    if (chain[place].id == added_)
      ImGui::SetScrollFromPosY(ImGui::GetCursorScreenPos().y - ImGui::GetWindowPos().y, 0.25F);
    draw_stage(editor_, dialog_, place, wanted);
  }
  added_ = 0;
  if (chain.empty()) paragraph("The look has no stages.");
  if (wanted.move != 0) {
    std::swap(chain[wanted.place], chain[wanted.place + wanted.move]);
  } else if (wanted.place >= 0) {
    remove_stage(chain, wanted.place);
  }
}

}  // namespace halotone::ui
