#include "app/ui/lab/kernel_panel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "app/base/log.hpp"
#include "app/files/kernel_files.hpp"
#include "app/ui/widgets/attempt.hpp"
#include "app/ui/window/control_log.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/image/notation.hpp"

namespace halotone::ui {
namespace {

constexpr Color kWrongMark = 0xFF2050;

/// The lines between tiles, in a picture of that size, where they fall inside `clip`.
void draw_tile_grid(ImDrawList& draw, const Box& picture, Size size, Size tile, const Box& clip,
                    bool mirrored, float opacity) {
  constexpr float kClosestLines = 3;
  const ImVec2 pixel{picture.size.x / static_cast<float>(size.width),
                     picture.size.y / static_cast<float>(size.height)};
  const ImVec2 far = picture.far_corner();
  for (int x = tile.width; x < size.width && pixel.x * tile.width >= kClosestLines; x += tile.width) {
    const float place = std::floor(mirrored ? far.x - pixel.x * x : picture.corner.x + pixel.x * x);
    if (place >= clip.corner.x && place < clip.far_corner().x)
      draw.AddRectFilled({place, picture.corner.y}, {place + 1, far.y}, ink(kWhite, opacity));
  }
  for (int y = tile.height; y < size.height && pixel.y * tile.height >= kClosestLines; y += tile.height) {
    const float place = std::floor(picture.corner.y + pixel.y * y);
    if (place >= clip.corner.y && place < clip.far_corner().y)
      draw.AddRectFilled({picture.corner.x, place}, {far.x, place + 1}, ink(kWhite, opacity));
  }
}

/// The wrong pixels around the first, large enough to count.
void draw_close_up(const WrongPixels& wrong, const Box& box) {
  const float scale = std::max(2.0F, em(0.1875F));
  const ConstImageView marks = wrong.marks.view();
  const Size shown{std::min(marks.width, static_cast<int>(box.size.x / scale)),
                   std::min(marks.height, static_cast<int>(box.size.y / scale))};
  const int left = std::clamp(wrong.first_x - shown.width / 3, 0, marks.width - shown.width);
  const int top = std::clamp(wrong.first_y - shown.height / 3, 0, marks.height - shown.height);
  const auto at = [&](int x, int y) { return box.corner + to_vector({x - left, y - top}) * scale; };
  const Box part{box.corner, to_vector(shown) * scale};
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.PushClipRect(part.corner, part.far_corner(), true);
  draw.AddRectFilled(part.corner, part.far_corner(), ink(theme::kAccentDark));
  for (int y = top; y < top + shown.height; ++y) {
    for (int x = left; x < left + shown.width; ++x) {
      if (marks.row(y)[x] != 0) draw.AddRectFilled(at(x, y), at(x + 1, y + 1), ink(kWrongMark));
    }
  }
  draw_tile_grid(draw, {at(0, 0), to_vector(marks.size()) * scale}, marks.size(), wrong.tile, part, false,
                 0.9F);
  draw.PopClipRect();
}

std::string compiled_text(const CompiledKernel& compiled) {
  if (compiled.registers == 0) return {};
  return fmt::format(" {} registers, and {} bytes of spills.", compiled.registers, compiled.spill_bytes);
}

/// What runs in the file's place, or nothing if its last version does.
std::string stand_in_text(const Stage& stage, const KernelReport& report) {
  if (!stage.kernel.loaded)
    return is_effect(stage) ? "The stage changes nothing meanwhile."
                            : fmt::format("The built-in {} runs meanwhile.", stage.filter->name);
  return report.built && report.built->kernel == stage.kernel.loaded ? "" : "The last good version runs on.";
}

}  // namespace

void KernelPanel::poll() {
  attempt([&] { watcher_.poll(); });
}

void KernelPanel::open(const Path& file) {
  const Stage& stage = add_kernel_stage(editor_.chain, file);
  watcher_.set_leave(stage.kernel.path, true);
  opened_ = stage.id;
}

void KernelPanel::draw_buttons(const Stage* studied) {
  const float width = share_of_row(3);
  const auto offer = [&](const char* label, const std::string& starter, const std::string& help) {
    if (!button(label, help, width)) return;
    dialog_.ask_to_save("Save the starter, and then edit it in your editor", fmt::format("my-{}.cu", starter),
                        [this, starter](const Path& path) {
                          write_starter(starter, path, true);
                          open(path);
                          log::note(fmt::format("wrote '{}'. Edit it, and save.",
                                                std::filesystem::absolute(path).lexically_normal().string()));
                        });
  };
  const bool takes_rival = studied != nullptr && find_rival(studied->filter->name) != nullptr;
  ImGui::BeginDisabled(!takes_rival);
  offer("New rival", takes_rival ? std::string(studied->filter->name) : "",
        fmt::format("Write a plain kernel for this stage, for you to make faster. For {}.",
                    join(rivals(), ", ", &Rival::filter)));
  ImGui::EndDisabled();
  ImGui::SameLine();
  offer("New effect", "effect", "Write a short pixel function, for you to make your own.");
  ImGui::SameLine();
  if (button("Open .cu", "Run a kernel file. Dropping it on the window does the same.", width)) {
    dialog_.ask_to_open("Open a kernel file", [this](const Path& path) {
      if (!is_kernel_file(path.string())) throw Error("a kernel file's name ends in .cu.");
      open(path);
    });
  }
}

void KernelPanel::draw_question(const Stage& stage, bool refused) {
  std::string question = refused ? fmt::format("{} is not running.", stage.kernel.name())
                                 : fmt::format(
                                       "This chain wants to run the code in {}. A kernel can crash or "
                                       "freeze the display, so run only one that you trust.",
                                       stage.kernel.path);
  control_log::add_fact("status", [&] { return question; });
  paragraph(question, refused ? theme::kDim : theme::kWarning);
  if (button("Run it", "Compile this file, and run it whenever it is saved, until halotone closes.", em(7)))
    watcher_.set_leave(stage.kernel.path, true);
  if (refused) return;
  ImGui::SameLine();
  if (button("Not now", "The stage keeps its settings, and the file is not read.", em(7)))
    watcher_.set_leave(stage.kernel.path, false);
}

void KernelPanel::draw_report(const Stage& stage, const KernelWatcher::File& file) {
  const KernelReport& report = *file.report;
  const std::string name = stage.kernel.name();
  std::string trouble = report.trouble(name);
  if (trouble.empty()) trouble = file.refusal;
  std::string headline = trouble.substr(0, trouble.find('\n'));
  std::string rest = trouble.substr(std::min(headline.size() + 1, trouble.size()));
  if (trouble.empty()) {
    const char* verdict = is_effect(stage) ? "is running." : "is running, and equals the CPU in every check.";
    headline = fmt::format("{} {}{}", name, report.built->kernel ? verdict : "compiles.",
                           compiled_text(report.built->compiled));
    if (!report.built->kernel) rest = fmt::format("To run it takes an NVIDIA GPU. Here, {}.", no_gpu_);
  }
  const auto add_line = [&](const std::string& line) {
    rest += (rest.empty() || line.empty() ? "" : "\n") + line;
  };
  if (report.built) add_line(diagnostics_text(name, report.diagnostics));
  if (!trouble.empty()) add_line(stand_in_text(stage, report));
  control_log::add_fact("status", [&] { return headline; });
  control_log::add_fact("details", [&] { return rest; });
  control_log::add_fact("versions", [&] { return std::to_string(file.versions); });

  const WrongPixels* wrong = report.finding ? report.finding->wrong.get() : nullptr;
  const float side = wrong != nullptr ? em(13) : 0;
  ImGui::BeginGroup();
  ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + row_width() - side - em(0.5F));
  text(headline, trouble.empty() ? theme::kAccent : theme::kAlarm);
  if (!rest.empty()) text(rest, report.built ? theme::kDim : theme::kText);
  ImGui::PopTextWrapPos();
  ImGui::EndGroup();
  if (wrong == nullptr) return;
  align_right(side);
  ImGui::BeginGroup();
  draw_close_up(*wrong, canvas("close-up", {side, em(5.25F)},
                               fmt::format("Wrong pixels in red, and tiles of {} in white, with {}.",
                                           to_text(wrong->tile), report.finding->setting)));
  if (report.on_picture)
    checkbox("Mark the picture", shows_marks_,
             "Show the wrong pixels and the tiles. Scroll on the picture to zoom in.");
  ImGui::EndGroup();
}

void KernelPanel::draw_file(const Stage& stage) {
  const Group group("kernel", stage.id);
  const KernelWatcher::File& file = watcher_.file(stage.kernel.path);
  if (file.leave != KernelWatcher::Leave::Given) {
    draw_question(stage, file.leave == KernelWatcher::Leave::Refused);
  } else if (file.report) {
    draw_report(stage, file);
  } else {
    text(fmt::format("Compiling {}…", stage.kernel.name()), theme::kDim);
  }
}

Box KernelPanel::draw_status(Box room) {
  if (std::ranges::none_of(session_.chain(), wants_kernel)) return room;
  const float padding = ImGui::GetStyle().WindowPadding.y;
  const float height =
      std::floor(std::clamp(status_height_ + 2 * padding, std::min(em(2), room.size.y / 2), room.size.y / 2));
  room.size.y -= height;
  begin_panel("kernels", {room.at(0, 1), {room.size.x, height}});
  ImGui::BeginChild("files");
  std::set<std::string> seen;
  for (const Stage& stage : session_.chain()) {
    if (wants_kernel(stage) && seen.insert(stage.kernel.path).second) draw_file(stage);
  }
  status_height_ = ImGui::GetCursorPosY() - ImGui::GetStyle().ItemSpacing.y + 1;
  ImGui::EndChild();
  ImGui::End();
  return room;
}

void KernelPanel::draw_marks(const Box& picture, const Box& clip, bool mirrored) {
  std::shared_ptr<const WrongPixels> wrong;
  for (const Stage& stage : session_.chain()) {
    if (const KernelReport* report = wants_kernel(stage) ? report_of(stage) : nullptr;
        report != nullptr && !wrong)
      wrong = report->on_picture;
  }
  if (!wrong || !shows_marks_) return;
  const ConstImageView marks = wrong->marks.view();
  if (std::exchange(marked_, wrong) != wrong) {
    const Image colored({marks.size(), Format::Bgra});
    for (int y = 0; y < marks.height; ++y) {
      std::transform(marks.row(y), marks.row(y) + marks.width,
                     reinterpret_cast<Color*>(colored.view().row(y)),
                     [](Color mark) { return kWrongMark | mark << 24; });
    }
    attempt([&] { marks_.upload(colored.view()); });
  }
  control_log::add_fact("kernel/marked", [&] { return std::to_string(wrong->count); });
  ImDrawList& draw = *ImGui::GetBackgroundDrawList();
  draw.PushClipRect(clip.corner, clip.far_corner());
  const float first = mirrored ? 1 : 0;
  draw.AddImage(texture_id(marks_), picture.corner, picture.far_corner(), {first, 0}, {1 - first, 1},
                ink(kWhite, 0.85F));
  const float tile_side = picture.size.y *
                          static_cast<float>(std::min(wrong->tile.width, wrong->tile.height)) /
                          static_cast<float>(marks.height);
  draw_tile_grid(draw, picture, marks.size(), wrong->tile, clip, mirrored,
                 std::clamp(tile_side / 30, 0.15F, 0.6F));
  draw.PopClipRect();
}

}  // namespace halotone::ui
