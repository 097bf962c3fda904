#include "kernels/looks/palette_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "kernels/base/error.hpp"
#include "kernels/base/host.hpp"
#include "kernels/looks/palette_formats.hpp"

namespace halotone {
namespace {

void require_colors(const Palette& colors) {
  if (colors.empty()) throw Error("it holds no colours. Export it again.");
}

Palette within_limit(Palette colors) {
  if (colors.size() > kMaxColors) {
    throw Error(fmt::format(
        "it has more than {} colours. To reduce it, run 'halotone palette FILE --colors 64'.", kMaxColors));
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

Palette read_long_palette(const Path& path) {
  const std::string bytes = read_small_file(path);
  return naming_palette(path, [&] {
    const PaletteBuilder palette = parse_any_palette(bytes, extension_of(path));
    if (!palette.note.empty())
      host.note(fmt::format("palette '{}': {}", std::filesystem::absolute(path).lexically_normal().string(),
                            palette.note));
    return palette.colors();
  });
}

Palette read_palette(const Path& path, const Image* picture) {
  const Palette listed = picture == nullptr ? read_long_palette(path) : Palette();
  return naming_palette(path,
                        [&] { return within_limit(picture != nullptr ? colors_in(*picture) : listed); });
}

}  // namespace halotone
