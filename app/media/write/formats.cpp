#include "app/media/write/formats.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "app/media/numbered_name.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"

namespace halotone {
namespace {

// clang-format off
constexpr std::array<OutputFormat, 12> kOutputFormats{{
    {.kind = OutputKind::Mp4, .ending = ".mp4", .name = "MP4", .help = "H.264. Plays anywhere.",
     .sound = true, .quality = true, .lossless = true, .h264 = true},
    {.kind = OutputKind::Matroska, .ending = ".mkv", .name = "Matroska", .help = "H.264, and takes any sound as it is.",
     .sound = true, .quality = true, .lossless = true, .h264 = true},
    {.kind = OutputKind::WebM, .ending = ".webm", .name = "WebM", .help = "VP9, for the web.",
     .alpha = true, .sound = true, .quality = true, .lossless = true},
    {.kind = OutputKind::Mov, .ending = ".mov", .name = "ProRes", .help = "For video editors. Large.",
     .alpha = true, .sound = true, .quality = true},
    {.kind = OutputKind::Gif, .ending = ".gif", .name = "GIF", .help = "Exactly the palette's colours. No sound.",
     .alpha = true, .loop = true, .quality = true},
    {.kind = OutputKind::WebP, .ending = ".webp", .name = "WebP", .help = "A still or an animation, for the web. Exact for a palette.",
     .alpha = true, .loop = true, .quality = true, .lossless = true},
    {.kind = OutputKind::Apng, .ending = ".apng", .name = "APNG", .help = "An exact animation, in any number of colours.",
     .alpha = true, .loop = true},
    {.kind = OutputKind::Png, .ending = ".png", .name = "PNG", .help = "One exact picture.",
     .single = true, .alpha = true},
    {.kind = OutputKind::Jpeg, .ending = ".jpg", .name = "JPEG", .help = "One photo. It blurs dither.",
     .single = true, .quality = true},
    {.kind = OutputKind::Png, .ending = "-%04d.png", .name = "PNG sequence", .help = "One exact picture a frame.",
     .sequence = true, .alpha = true},
    {.kind = OutputKind::Jpeg, .ending = "-%04d.jpg", .name = "JPEG sequence", .help = "One photo a frame.",
     .sequence = true, .quality = true},
    {.kind = OutputKind::WebP, .ending = "-%04d.webp", .name = "WebP sequence", .help = "One small picture a frame.",
     .sequence = true, .alpha = true, .quality = true, .lossless = true}}};
// clang-format on

constexpr OutputFormat kY4mFormat{
    .kind = OutputKind::Y4m, .ending = "", .name = "Y4M", .help = "For a pipe."};

/// VP9 has an alpha plane only beside 4:2:0.
bool holds_alpha(const OutputFormat& format, const OutputOptions& options) {
  return format.alpha && (format.kind != OutputKind::WebM || !options.lossless);
}

}  // namespace

std::span<const OutputFormat> output_formats() { return kOutputFormats; }

const OutputFormat* find_output_format(const Path& path) {
  const std::string extension = extension_of(path) == ".jpeg" ? ".jpg" : extension_of(path);
  const bool numbered = numbered_name(path).has_value();
  const OutputFormat* found = nullptr;
  for (const OutputFormat& format : kOutputFormats) {
    if (Path(std::string("a") + format.ending).extension() == extension && (numbered || !format.sequence))
      found = &format;
  }
  return found;
}

std::string output_endings() {
  std::vector<std::string_view> endings;
  for (const OutputFormat& format : kOutputFormats) {
    if (!format.sequence) endings.emplace_back(format.ending);
  }
  return join(endings);
}

const OutputFormat& output_format(const Path& path) {
  if (path == kStandardOutput) return kY4mFormat;
  if (const OutputFormat* format = find_output_format(path)) return *format;
  throw UsageError(fmt::format("cannot tell a format from '{}'. End the name in one of {}.", path.string(),
                               output_endings()));
}

bool keeps_alpha(const OutputOptions& options) {
  return options.has_alpha && holds_alpha(output_format(options.path), options);
}

std::vector<std::string> drop_idle_options(OutputOptions& options) {
  const OutputFormat& format = output_format(options.path);
  const bool always_exact = format.kind == OutputKind::Png || format.kind == OutputKind::Apng;
  const OutputOptions defaults;
  std::vector<std::string> notes;
  const auto drop_unless = [&](bool heeded, auto member, const char* option, const char* reason) {
    if (heeded || std::exchange(options.*member, defaults.*member) == defaults.*member) return;
    notes.push_back(fmt::format("{} does nothing for {}, which {}.", option, format.name, reason));
  };
  drop_unless(format.quality, &OutputOptions::quality, "--quality",
              format.kind == OutputKind::Y4m ? "is not compressed" : "is always exact");
  // For a GIF it demands a palette.
  drop_unless(format.lossless || format.kind == OutputKind::Gif, &OutputOptions::lossless, "--lossless",
              always_exact ? "is always exact" : "cannot keep every RGB value");
  drop_unless(format.h264, &OutputOptions::encoder, "--encoder", "is not H.264");
  drop_unless(format.sound, &OutputOptions::microphone, "--microphone", "holds no sound");
  drop_unless(format.loop && !options.sheet, &OutputOptions::plays, "--loop",
              "cannot say how often it plays");
  drop_unless(!is_one_frame(options), &OutputOptions::fps, "--fps", "is one picture");
  drop_unless(!holds_alpha(format, options), &OutputOptions::matte, "--matte", "keeps transparency");
  return notes;
}

}  // namespace halotone
