#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/devices/loopback.hpp"
#include "app/media/numbered_name.hpp"
#include "app/media/write/formats.hpp"
#include "app/ui/panels/panels.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"

namespace halotone::ui {
namespace {

constexpr const char* kAsTheSource = "as the source";

/// A number that can be typed, or picked from a list.
struct NumberField {
  const char* label;
  const char* unset;  ///< What having none means. Null if there must be one.
  double low, high;
  bool whole;
  std::vector<std::pair<int, std::string>> presets;
  const char* help;
};

std::vector<std::pair<int, std::string>> in_units(std::initializer_list<int> numbers, const char* unit) {
  std::vector<std::pair<int, std::string>> presets;
  for (const int number : numbers) presets.emplace_back(number, fmt::format("{}{}", number, unit));
  return presets;
}

/// True if the user changed it. What is typed may end in the unit, as the field shows it.
bool edit_number(const NumberField& number, std::optional<double>& value) {
  const std::optional<double> before = value;
  const auto preset =
      std::ranges::find_if(number.presets, [&](const auto& known) { return known.first == value; });
  const std::string shown = preset != number.presets.end() ? preset->second
                            : value                        ? fmt::format("{}", *value)
                                                           : "";
  ImGui::PushID(number.label);
  field(sentence(number.label), number.label);
  ImGui::SetNextItemWidth(row_width() - ImGui::GetFrameHeight() - em(0.125F));
  if (const auto typed =
          edited_text("##number", shown, number.unset != nullptr ? number.unset : "", number.help);
      typed && *typed != shown) {
    const std::vector<std::string_view> words = split(*typed, " ×");
    const double read = words.empty() ? NAN : parse_number<double>(words.front()).value_or(NAN);
    if (words.empty() && number.unset != nullptr) {
      value.reset();
    } else if (read >= number.low && read <= number.high && (!number.whole || read == std::floor(read))) {
      value = read;
    } else {
      log::error(fmt::format("the {} cannot be '{}'. It takes a {}number from {} to {}.", number.label,
                             excerpt(*typed), number.whole ? "whole " : "", number.low, number.high));
    }
  }
  ImGui::SameLine(0, em(0.125F));
  if (begin_combo(fmt::format("##usual {}", number.label).c_str(), "", number.help,
                  ImGuiComboFlags_NoPreview | ImGuiComboFlags_PopupAlignLeft)) {
    if (number.unset != nullptr && choice(number.unset, !value, number.help)) value.reset();
    for (const auto& [usual, name] : number.presets) {
      if (choice(name, usual == value, number.help)) value = usual;
    }
    ImGui::EndCombo();
  }
  ImGui::PopID();
  return value != before;
}

/// Lists the formats that suit the source, and returns the one in use.
const OutputFormat& pick_format(std::string& ending, bool for_a_still) {
  const Path example = "a" + ending;
  const OutputFormat& current = output_format(example);
  field("Format", "format");
  if (begin_combo("##format", current.name,
                  for_a_still ? "For the next export." : "For the next recording or export.")) {
    for (const OutputFormat& format : output_formats()) {
      const bool suits = for_a_still ? !format.sound && !format.sequence : !format.single;
      if (suits && choice(format.name, &format == &current, format.help)) ending = format.ending;
    }
    ImGui::EndCombo();
  }
  return current;
}

bool edit_matte(std::optional<Color>& matte) {
  constexpr const char* kHelp =
      "The colour behind a transparent picture, in a format that has no transparency and in the virtual "
      "camera.";
  Color color = matte.value_or(0);
  field("Matte", "matte");
  if (!color_field("matte", color, kHelp)) return false;
  matte = color != 0 ? std::optional(color) : std::nullopt;
  return true;
}

void show_path(const char* title, const Path& path, const std::string& detail = {}) {
  if (path.empty()) return;
  heading(title);
  const std::string words = detail.empty() ? path.string() : path.string() + "\n" + detail;
  paragraph(words);
  describe(title, words, path.string());
}

}  // namespace

void draw_export_progress(const Progress& progress, float width) {
  const std::string count = fmt::format("{} of {} frames", progress.done, progress.total);
  ImGui::ProgressBar(static_cast<float>(progress.done) / static_cast<float>(std::max(progress.total, 1)),
                     {width, 0}, count.c_str());
  describe("progress", count, "How far the export has come.");
}

void OutputPanel::draw_size() {
  const Card card;
  FramingOptions framing = session_.framing();
  std::optional<double> width = framing.size.width > 0 ? std::optional(framing.size.width) : std::nullopt;
  if (edit_number({"width", kAsTheSource, 1, kMaxSide, true,
                   in_units({1920, 1280, 960, 640, 480, 320, 160}, " pixels"),
                   "Scales the source before the filters, in the preview too. Type any width."},
                  width)) {
    framing.size = {static_cast<int>(width.value_or(0)), 0};
    attempt([&] { session_.set_framing(framing); });
  }
  std::optional<double> scale = editor_.plan.scale;
  if (edit_number({"scale", nullptr, 1, kMaxSide, true, in_units({1, 2, 3, 4, 6, 8}, "×"),
                   "Repeats each pixel after the filters, so that pixel art stays crisp."},
                  scale))
    editor_.plan.scale = static_cast<int>(*scale);
  checkbox("One pixel a cell", editor_.plan.native,
           "Write a pixelated picture small, as a game would use it.");
  if (session_.plan().passes.empty()) return;
  const std::string size = to_text(session_.plan().output().size);
  align_right(ImGui::CalcTextSize(size.c_str()).x);
  text(size, theme::kAccent);
  describe("output size", size, "The size of what is written.");
}

void OutputPanel::draw_format() {
  const Card card;
  OutputOptions& output = settings_.options;
  const SourceInfo& source = session_.player().info();
  const OutputFormat& format =
      pick_format(source.still ? settings_.still_ending : settings_.ending, source.still);
  ImGui::BeginDisabled(source.still);
  std::optional<double> rate = output.fps > 0 ? std::optional(output.fps) : std::nullopt;
  if (edit_number({"rate", kAsTheSource, 0.01, 1000, false, in_units({30, 25, 20, 15, 12, 10}, " a second"),
                   "Fewer frames make a smaller file. Numbered pictures play at this rate."},
                  rate)) {
    output.fps = rate.value_or(0);
    SourceOptions options = session_.job().source_options;
    options.sequence_rate = output.fps;
    if (is_sequence(source.name)) session_.open(source.name, options);
  }
  ImGui::EndDisabled();
  ImGui::BeginDisabled(!format.loop || source.still);
  std::optional<double> plays = output.plays;
  if (edit_number({"loop",
                   kAsTheSource,
                   0,
                   OutputOptions::kMostPlays,
                   true,
                   {{0, "forever"}, {1, "1 time"}, {2, "2 times"}, {3, "3 times"}},
                   "How often a GIF, a WebP or an APNG plays. A source that does not say plays forever."},
                  plays))
    output.plays = plays ? std::optional(static_cast<int>(*plays)) : std::nullopt;
  ImGui::EndDisabled();
  ImGui::BeginDisabled(!session_.has_alpha());
  if (edit_matte(output.matte)) session_.outputs().set_matte(output.matte.value_or(0));
  ImGui::EndDisabled();
  ImGui::BeginDisabled(!format.quality || (format.lossless && output.lossless));
  field("Quality", "quality");
  slider("##quality", output.quality, 0, OutputOptions::kBestQuality, "Higher is better, and larger.");
  ImGui::EndDisabled();
  ImGui::BeginDisabled(!format.lossless);
  checkbox("Lossless", output.lossless,
           "Keep every RGB value. Editors open it, but browsers and phones may not.");
  ImGui::EndDisabled();
  ImGui::SameLine(0, em(1));
  ImGui::BeginDisabled(!output_format("a" + settings_.ending).sound);
  checkbox("Microphone", output.microphone,
           "Record sound from the default input, from the next recording on.");
  ImGui::EndDisabled();
  if (can_export(source)) draw_limits(format);
}

void OutputPanel::draw_limits(const OutputFormat& format) {
  constexpr double kMegabyte = 1e6;
  OutputOptions& output = settings_.options;
  ImGui::BeginDisabled(format.sequence || output.sheet);
  std::optional<double> most = output.most_bytes > 0
                                   ? std::optional(static_cast<double>(output.most_bytes) / kMegabyte)
                                   : std::nullopt;
  if (edit_number({"most MB", "no limit", 0.001, 1e6, false, in_units({2, 8, 10, 15, 25, 100}, " MB"),
                   "An export gives up quality, frames and size until it fits.\n--max-size"},
                  most))
    output.most_bytes = std::llround(most.value_or(0) * kMegabyte);
  ImGui::EndDisabled();
  if (!session_.player().info().still)
    checkbox("Sprite sheet", output.sheet,
             "Export every frame in one PNG, with a list for game engines.\n--sheet");
}

void OutputPanel::draw_export() {
  if (exporter_.busy()) {
    draw_export_progress(exporter_.progress(), row_width() - em(5.375F));
    ImGui::SameLine();
    if (button("Cancel", "Stop the export. No file is left.", em(5))) exporter_.cancel();
    return;
  }
  if (const Player& player = session_.player(); can_export(player.info())) {
    const Job job = export_job(session_, settings_, export_suggestion(player.info(), settings_, {}));
    const TimeRange range{std::max(player.range().start, player.info().start),
                          std::min(player.range().end, player.length())};
    const std::optional<std::int64_t> bytes =
        estimate_.bytes(job, player.info().still ? TimeRange{0, 0} : range);
    std::string words = !bytes       ? "Estimating the size…"
                        : *bytes > 0 ? "About " + size_text(*bytes)
                                     : "No estimate of the size";
    if (job.output.most_bytes > 0 && bytes > job.output.most_bytes)
      words += ", to be cut to " + size_text(job.output.most_bytes);
    paragraph(words);
    describe("estimate", words, "Going by two seconds from the middle.");
  }
  ImGui::BeginDisabled(!can_export(session_.player().info()));
  if (toggle("Export…###Export", true,
             "Render a picture, or a clip from its in point to its out point, with its sound. For a camera, "
             "record.",
             row_width())) {
    dialog_.ask_to_save(
        "Export as", export_suggestion(session_.player().info(), settings_, exporter_.folder()),
        [this](const Path& path) { exporter_.start(checked_export_job(session_, settings_, path)); });
  }
  ImGui::EndDisabled();
}

void OutputPanel::draw_virtual_camera() {
  Outputs& outputs = session_.outputs();
  const Outputs::Output* camera = outputs.find(Outputs::Kind::VirtualCamera);
  bool on = camera != nullptr;
  if (!checkbox((on ? "Virtual camera, " + camera->path.string() : "Virtual camera") + "###Virtual camera",
                on, "Send the picture to browsers, Zoom and OBS: through v4l2loopback, or else PipeWire."))
    return;
  if (!on) {
    outputs.stop(Outputs::Kind::VirtualCamera);
    return;
  }
  attempt([&] {
    Path device = session_.job().virtual_camera;
    if (const std::vector<Path> found = list_virtual_cameras(); device.empty())
      device = found.empty() ? kPipeWireCamera : found.front();
    session_.start_virtual_camera(device, settings_.options.matte);
  });
}

void OutputPanel::draw() {
  draw_size();
  draw_format();
  draw_export();
  if (button("Copy the render command", "The command line that gives this result (Ctrl+C).", row_width()))
    copy_render_command(session_, settings_);
  heading("Into a call");
  draw_virtual_camera();
  if (const Outputs::Output* take = session_.outputs().find(Outputs::Kind::Recording))
    show_path("Recording to", take->path);
  show_path("Last saved", session_.outputs().last_saved());
  show_path(exporter_.busy() ? "Exporting to" : "Last exported", exporter_.path(), exporter_.written());
}

}  // namespace halotone::ui
