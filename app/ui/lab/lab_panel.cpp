#include "app/ui/lab/lab_panel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/bench/recorded.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/widgets/param_editor.hpp"
#include "app/ui/window/control_log.hpp"
#include "kernels/backends/cpu/unpack.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/image/notation.hpp"

namespace halotone::ui {
namespace {

void offer_export(FileDialog& dialog, const Study& study) {
  const float width = share_of_row(2);
  const auto offer = [&](const char* label, const char* name, std::string (*text_of)(const Study&)) {
    if (!button(label, "Every figure, with the card and its driver.", width)) return;
    dialog.ask_to_save(label, name, [text = text_of(study)](const Path& path) {
      write_atomically(path, text);
      log::note(fmt::format("saved '{}'.", path.string()));
    });
  };
  offer("Export CSV", "lab.csv", study_csv);
  ImGui::SameLine();
  offer("Export JSON", "lab.json", study_json);
}

}  // namespace

Launch LabPanel::launch_of(const Stage& stage, Stage& resolved) const {
  const Size picture = session_.framed_size();
  resolved = in_pixels(stage, editor_.rows_at(stage));
  return {&resolved,
          {picture, Format::Bgr},
          stage.block_or(editor_.plan.block),
          display_.gpu() ? display_.gpu()->limits : kRecordedLimits};
}

/// Null if none can run.
const Variant* LabPanel::variant_in_use(const Stage& stage) const {
  // To ask whether the user's can run would be to run it.
  if (stage.kernel.loaded && (is_effect(stage) || is_kernel_file(stage.variant)))
    return &stage.kernel.loaded->variant();
  Stage resolved;
  const VariantChoice picked = try_choose_variant(launch_of(stage, resolved));
  return picked.why_not.empty() ? picked.variant : nullptr;
}

void LabPanel::draw_stage_picker() {
  const Chain& chain = editor_.chain;
  const Card card;
  for (int place = 0; place < std::ssize(chain); ++place) {
    const Group group(chain[place].filter->name, chain[place].id);
    if (toggle(std::string(chain[place].filter->name), chain[place].id == studied_, "Study this stage.",
               em(6.5F)))
      studied_ = chain[place].id;
    ImGui::SameLine();
    ImGui::SetNextItemWidth(row_width());
    const auto running = std::ranges::find(session_.chain(), chain[place].id, &Stage::id);
    draw_variant_picker(editor_.chain[place], running - session_.chain().begin(), session_.plan());
  }
  if (const Variant* variant = variant_in_use(studied()); variant != nullptr && !wants_kernel(studied()))
    paragraph(variant->idea);
  Stage& stage = studied();
  if (const Param* radius = radius_param(*stage.filter)) draw_number_param(editor_, stage, *radius);
  if (!stage.block.automatic() &&
      button(fmt::format("Clear this stage's own block, {}", to_text(stage.block)),
             "Use the shape below again.", row_width()))
    stage.block = {};
}

void LabPanel::start(Study::Kind kind) {
  const Chain& chain = session_.chain();
  const auto stage = std::ranges::find(chain, studied_, &Stage::id);
  if (stage == chain.end()) return;
  study_.reset();
  measured_ = studied_;
  raced_ = stage->kernel.loaded;
  if (!display_.gpu()) {
    study_ = recorded_study(stage->filter->name, kind);
    return;
  }
  worker_.start(
      [request = StudyRequest{kind, chain, static_cast<int>(stage - chain.begin()), editor_.plan.block},
       card = *display_.gpu(), frame = session_.frame()->framed](const auto& report) mutable {
        const Image picture = converted(unpacked(std::exchange(frame, {})).view(), Format::Bgr);
        run_study(request, picture.view(), card, report);
      });
}

void LabPanel::draw_study_buttons() {
  const Stage& stage = studied();
  const float width = share_of_row(4);
  const auto offer = [&](const char* label, Study::Kind kind, bool possible, const char* help) {
    ImGui::BeginDisabled(display_.gpu()
                             ? !possible || !stage.enabled || is_effect(stage) || session_.frame() == nullptr
                             : !has_recorded_study(stage.filter->name, kind));
    if (toggle(label, study_ && study_->kind == kind, help, width)) start(kind);
    ImGui::EndDisabled();
  };
  offer("Compare", Study::Kind::Variants, true,
        "Time every variant of this stage on this frame, and check each against the CPU.");
  ImGui::SameLine();
  offer("Sweep###Sweep blocks", Study::Kind::Blocks, true, "Time this stage in every block shape.");
  ImGui::SameLine();
  offer("Against k", Study::Kind::Radii, radius_param(*stage.filter) != nullptr,
        "Time every variant as the radius grows. For a filter that has one.");
  ImGui::SameLine();
  if (toggle("Source", shows_source_, "Show this variant's code, with drawings of its tile, halo and banks.",
             width))
    shows_source_ = !shows_source_;
}

void LabPanel::draw_results(const Study& study) {
  Stage& stage = studied();
  const Variant* in_use = variant_in_use(stage);
  const std::string_view in_use_name = in_use != nullptr ? in_use->name : "";
  const std::string progress = study.trials.size() < study.planned
                                   ? fmt::format(", {} of {}", study.trials.size(), study.planned)
                                   : "";
  std::string title = fmt::format("{}: {} at {}{}",
                                  study.recorded ? "Not live. Recorded on an " + study.gpu.name : "Measured",
                                  excerpt(study.stage), to_text(study.size), progress);
  paragraph(title, study.recorded ? theme::kWarning : theme::kDim);
  control_log::add_fact("study", [&] { return title; });
  if (study.kind == Study::Kind::Variants) {
    // The study may be of a file that the stage has since swapped for another.
    if (const Trial* clicked = draw_variant_bars(study, in_use_name);
        clicked != nullptr &&
        std::ranges::count(stage.filter->variants, clicked->variant->name, &Variant::name) > 0)
      stage.variant = clicked->variant->name;
    const auto shown =
        std::ranges::find(study.trials, in_use_name, [](const Trial& trial) { return trial.variant->name; });
    if (shown != study.trials.end() && shown->refusal.empty()) draw_why(*shown);
  } else if (study.kind == Study::Kind::Blocks) {
    const Block block = stage.block_or(editor_.plan.block);
    const Trial* picked = draw_block_map(study, in_use != nullptr ? block_for(*in_use, block) : block);
    if (const Trial* best = study.best()) {
      const std::string label = fmt::format("Use the best: {}, {}, {}###best", to_text(best->block),
                                            best->variant->name, duration_text(best->measured.time.median));
      if (toggle(label, true, "Give this stage the fastest shape.", row_width())) picked = best;
    }
    if (picked != nullptr) stage.block = picked->block;
  } else {
    draw_radius_plot(study);
  }
  offer_export(dialog_, study);
}

void LabPanel::draw() {
  const Chain& chain = editor_.chain;
  if (auto fresh = worker_.news(); fresh && measured_ == studied_) study_ = std::move(fresh);
  attempt([&] { worker_.collect(); });
  if (chain.empty()) {
    paragraph("Add a stage to the chain, and study it here.");
    kernels_.draw_buttons(nullptr);
    return;
  }
  studied_ = kernels_.take_opened().value_or(studied_);
  if (find_stage(editor_.chain, studied_) == nullptr)
    studied_ = std::ranges::max_element(chain, {}, [](const Stage& stage) {
                 return std::pair(wants_kernel(stage), stage.filter->variants.size());
               })->id;
  draw_stage_picker();
  if (studied_ != measured_) {
    worker_.cancel();
    study_.reset();
    if (!display_.gpu() && has_recorded_study(studied().filter->name, Study::Kind::Variants))
      start(Study::Kind::Variants);
  } else if (study_ && !worker_.busy() && studied().enabled && studied().kernel.loaded != raced_) {
    start(study_->kind);  // Each version that is saved races again.
  }
  draw_study_buttons();
  if (study_) {
    draw_results(*study_);
  } else if (display_.gpu()) {
    paragraph(
        worker_.busy()
            ? "Measuring…"
            : "Switch variants above, and watch the time below the picture. Compare shows why they differ.");
  }
  heading("Write your own");
  kernels_.draw_buttons(&studied());
  if (const std::string_view lesson = studied().filter->lesson; !lesson.empty()) {
    heading("The lesson");
    paragraph(lesson);
  }
  if (!display_.gpu()) {
    heading("To measure here, the Lab needs an NVIDIA GPU");
    paragraph(fmt::format(
        "That is a card of the GeForce 16 series or later, its driver, and a build made with the CUDA "
        "Toolkit, 12 or later. Here, {}.",
        display_.why()));
  }
}

void LabPanel::draw_over(const Placement& placement, float pixel_ratio) {
  const auto box_of = [pixel_ratio](const Area& area) {
    return Box{ImVec2(area.left, area.top) * (1 / pixel_ratio),
               ImVec2(area.width, area.height) * (1 / pixel_ratio)};
  };
  kernels_.draw_marks(box_of(placement.picture), box_of(placement.clip), placement.mirror);
}

}  // namespace halotone::ui
