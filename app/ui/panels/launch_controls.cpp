#include <fmt/format.h>

#include <algorithm>

#include "app/ui/panels/panels.hpp"
#include "kernels/chain/kernel_file.hpp"

namespace halotone::ui {
namespace {

const Pass* pass_of(const Plan& plan, std::size_t place) {
  const auto found = std::ranges::find_if(plan.passes, [place](const Pass& pass) {
    return std::ranges::count(pass.stages, static_cast<int>(place)) > 0;
  });
  return found == plan.passes.end() ? nullptr : &*found;
}

}  // namespace

void draw_launch_controls(Editor& editor, bool blocks_act) {
  PlanOptions& plan = editor.plan;
  if (!editor.refusal().empty()) paragraph("Not applied: " + editor.refusal(), theme::kWarning);
  checkbox("Fuse", plan.fuse,
           "Merge stages into fewer kernels. The picture stays the same, and the time shows the gain.");
  if (!blocks_act) return;
  bool automatic = plan.block.automatic();
  Block block = block_for(kVectorized, plan.block);
  ImGui::SameLine(0, em(1));
  if (checkbox(
          "Auto block", automatic,
          "Let each kernel use the block shape that suits this card. Drag a slider to set one yourself."))
    plan.block = automatic ? Block() : block;
  field("Block", "block w");
  const float width = share_of_row(2) - em(0.5F);
  const auto side = [&](const char* id, int& value, const char* help) {
    ImGui::SetNextItemWidth(width);
    if (slider(id, value, 1, kMaxBlockThreads, help, ImGuiSliderFlags_Logarithmic)) plan.block = block;
  };
  side("##block w", block.width, "Threads across a CUDA block. A warp is 32.");
  ImGui::SameLine();
  text("×", theme::kDim);
  align_right(width);
  side("##block h", block.height, "Threads down a CUDA block.");
}

void draw_variant_picker(Stage& stage, std::size_t place, const Plan& plan) {
  if (is_effect(stage)) {
    ImGui::AlignTextToFramePadding();
    text(fitted(stage.kernel.name(), row_width()), theme::kDim);
    return;
  }
  const Pass* pass = pass_of(plan, place);
  const std::string running = pass != nullptr ? fmt::format(" ({})", pass->variant->name) : "";
  if (begin_combo("##variant", stage.variant.empty() ? "auto" + running : stage.variant,
                  "Which kernel runs this stage. All give the same picture.")) {
    if (choice("auto", stage.variant.empty(), "The fastest that accepts the block shape."))
      stage.variant.clear();
    for (const Variant& variant : stage.filter->variants) {
      if (choice(std::string(variant.name), variant.name == stage.variant, variant.idea))
        stage.variant = variant.name;
    }
    ImGui::EndCombo();
  }
}

}  // namespace halotone::ui
