#pragma once

// What halotone writes, and what each format holds. The command line and the viewer both go by this table.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "app/base/files.hpp"
#include "app/media/write/output_options.hpp"

namespace halotone {

inline constexpr std::string_view kStandardOutput = "-";

enum class OutputKind : std::uint8_t { Mp4, Matroska, WebM, Mov, Gif, WebP, Apng, Png, Jpeg, Y4m };

struct OutputFormat {
  OutputKind kind;
  const char* ending;  ///< What follows a name's stem, such as ".mp4" or "-%04d.png".
  const char* name;
  const char* help;

  bool single = false;    ///< One picture.
  bool sequence = false;  ///< A file a frame.
  bool alpha = false;
  bool sound = false;     ///< With subtitles, chapters and tags.
  bool loop = false;      ///< It says how often it plays.
  bool quality = false;   ///< --quality has an effect.
  bool lossless = false;  ///< So has --lossless.
  bool h264 = false;      ///< So has --encoder.

  /// Whether --fps repeats frames to keep its rate. In an animation, one frame simply lasts longer.
  [[nodiscard]] bool repeats() const { return !loop && !single; }
};

/// The formats of files, the most usual first.
std::span<const OutputFormat> output_formats();

/// Null for a name that ends in none of them.
const OutputFormat* find_output_format(const Path& path);

/// ".mp4, .mkv, ...", for a message.
std::string output_endings();

/// By the name's ending, or Y4M for "-". Throws for one that halotone does not write.
const OutputFormat& output_format(const Path& path);
inline OutputKind output_kind(const Path& path) { return output_format(path).kind; }

/// Whether the output takes one frame, and no more.
inline bool is_one_frame(const OutputOptions& options) {
  return output_format(options.path).single && !options.sheet;
}

/// Whether the format can be one picture of every frame.
inline bool holds_sheet(const OutputFormat& format) {
  return format.single || (format.kind == OutputKind::WebP && !format.sequence);
}
/// Where a sheet's frames are listed.
inline Path sheet_list_path(Path sheet) { return sheet.replace_extension(".json"); }

/// Whether the file will have the picture's transparency. Otherwise the picture lies on the matte.
bool keeps_alpha(const OutputOptions& options);

/// Puts each option that does nothing for the path's format back to its default, and returns a note on each.
std::vector<std::string> drop_idle_options(OutputOptions& options);

}  // namespace halotone
