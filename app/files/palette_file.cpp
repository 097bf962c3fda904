#include "app/files/palette_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <limits>
#include <mutex>
#include <set>

#include "app/base/log.hpp"
#include "app/files/palette_formats.hpp"
#include "app/media/read/pictures/still.hpp"
#include "app/media/write/picture_encoder.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"
#include "kernels/palette/kmeans.hpp"

namespace halotone {
namespace {

void require_colors(const Palette& colors) {
  if (colors.empty()) throw Error("it holds no colours. Export it again.");
}

Palette within_limit(Palette colors) {
  if (colors.size() > kMaxColors) {
    throw Error(
        fmt::format("it has more than {} colours. Add --colors N to reduce it, as in 'halotone palette FILE "
                    "--colors 64'.",
                    kMaxColors));
  }
  return colors;
}

/// Distinct colours in reading order, leaving out pixels that are fully transparent. It stops soon after the
/// limit.
Palette colors_in(const Image& image) {
  const auto view = image.view();
  PaletteBuilder palette;
  for (int y = 0; y < view.height && palette.colors().size() <= kMaxColors; ++y) {
    for (int x = 0; x < view.width; ++x) {
      if (view.format != Format::Bgra || view.row(y)[4 * x + 3] != 0) palette.add(view.get(x, y));
    }
  }
  require_colors(palette.colors());
  return palette.colors();
}

template <class Read>
Palette naming_palette(const Path& path, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw Error(fmt::format("palette '{}': {}", path.string(), error.what()));
  }
}

/// A note is given once, since the viewer reads a file again and again.
Palette parse_file(const Path& path, std::string_view bytes) {
  static std::mutex mutex;
  static std::set<std::pair<Path, std::string>> given;
  const PaletteBuilder palette = parse_any_palette(bytes, extension_of(path));
  const std::scoped_lock lock(mutex);
  if (!palette.note.empty() &&
      given.emplace(std::filesystem::absolute(path).lexically_normal(), palette.note).second)
    log::note(fmt::format("palette '{}': {}", path.string(), palette.note));
  return palette.colors();
}

/// The palette's own colour nearest to each centre that k-means finds, in the palette's order.
Palette reduced(const Palette& colors, int count) {
  if (std::ssize(colors) <= count) return colors;
  std::set<std::size_t> kept;
  for (const Color centre : cluster_on_cpu(colors, count)) {
    std::pair<int, std::size_t> nearest{std::numeric_limits<int>::max(), 0};
    for (std::size_t i = 0; i < colors.size(); ++i) {
      const Rgb offset = channels_of(colors[i]) - channels_of(centre);
      if (dot(offset, offset) < nearest.first && !kept.contains(i)) nearest = {dot(offset, offset), i};
    }
    kept.insert(nearest.second);
  }
  Palette result;
  result.reserve(kept.size());
  for (const std::size_t index : kept) result.push_back(colors[index]);
  return result;
}

std::string gimp_text(const Palette& palette, const std::string& name) {
  std::string text = fmt::format("GIMP Palette\nName: {}\n#\n", excerpt(name));
  for (const Color color : palette) {
    const Rgb rgb = channels_of(color);
    text += fmt::format("{:3} {:3} {:3}\t{}\n", rgb.r, rgb.g, rgb.b, color_text(color));
  }
  return text;
}

}  // namespace

PaletteBuilder parse_any_palette(std::string_view bytes, std::string_view extension) {
  std::optional<PaletteBuilder> palette = parse_binary_palette(bytes, extension);
  if (!palette) palette = parse_color_table(bytes, extension);
  if (!palette) {
    // Zeros are not counted, since UTF-16 is full of them, and `as_text` has the advice for that.
    const auto controls = std::ranges::count_if(bytes, [](unsigned char byte) {
      return byte != 0 && std::iscntrl(byte) != 0 && std::isspace(byte) == 0;
    });
    if (controls > 1 + std::ssize(bytes) / 25) {
      throw Error(fmt::format(
          "it is binary, and no palette of a known format has its start or its {} bytes. Export it as .gpl.",
          bytes.size()));
    }
    palette = parse_text_palette(as_text(bytes), extension);
  }
  require_colors(palette->colors());
  return std::move(*palette);
}

Palette parse_palette(std::string_view bytes, std::string_view extension) {
  return within_limit(parse_any_palette(bytes, extension).colors());
}

Palette read_palette(const Path& path) {
  require_readable(path);
  const bool is_image = is_still(path);
  const Image image = is_image ? read_still(path, Alpha::Keep) : Image();
  const std::string bytes = is_image ? "" : read_small_file(path);
  return naming_palette(path,
                        [&] { return within_limit(is_image ? colors_in(image) : parse_file(path, bytes)); });
}

std::optional<Palette> read_reduced_palette(const Path& path, int count) {
  if (std::error_code missing; !std::filesystem::is_regular_file(path, missing) || is_still(path))
    return std::nullopt;
  try {
    const std::string bytes = read_small_file(path);
    return reduced(naming_palette(path, [&] { return parse_file(path, bytes); }), count);
  } catch (const Error&) {
    if (is_named_like_a_palette(path)) throw;
    return std::nullopt;
  }
}

bool is_named_like_a_palette(const Path& path) {
  constexpr std::array kEndings{".gpl", ".pal", ".hex",      ".txt",  ".act", ".aco",
                                ".ase", ".acb", ".aseprite", ".json", ".kpl", ".swatches"};
  return std::ranges::find(kEndings, extension_of(path)) != kEndings.end();
}

std::string hex_lines(const Palette& palette) { return join(palette, "\n", color_text) + "\n"; }

std::string palette_file_bytes(const Path& path, const Palette& palette) {
  const std::string extension = extension_of(path);
  if (extension == ".gpl") return gimp_text(palette, path.stem().string());
  if (extension == ".hex") return hex_lines(palette);
  if (extension != ".png") {
    throw UsageError(fmt::format(
        "cannot tell a palette format from '{}'. End the name in .gpl, .hex or .png.", path.string()));
  }
  const Image strip({{static_cast<int>(palette.size()), 1}, Format::Bgra});
  std::ranges::copy(palette, reinterpret_cast<Color*>(strip.view().data));
  return PictureEncoder({.path = "strip.png"}).encode(strip.view(), {});
}

}  // namespace halotone
