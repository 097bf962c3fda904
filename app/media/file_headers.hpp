#pragma once

// What files' headers say that libav does not pass on. A count of plays is zero for ever.

#include <optional>

#include "app/base/files.hpp"

namespace halotone {

/// Its first bytes, and zeros past its end.
std::string read_head(const Path& path, std::size_t count);

/// Whether a Matroska or AVI file is shorter than its header says.
bool lacks_its_end(const Path& path);

bool ends_inside_ogg_page(const Path& path);

struct GifHeaders {
  int plays = 1;
  bool cut_short = false;      ///< It ends inside a block.
  bool clears_pixels = false;  ///< A frame gives way to transparency, which a later one may leave showing.
};

GifHeaders read_gif_headers(const Path& path);

/// Nothing if the file is no animated PNG.
std::optional<int> apng_plays(const Path& path);

/// Whether it is an animated PNG of one frame, whose ordinary picture is only a fallback.
bool is_lone_apng_frame(const Path& path);

/// Nothing if the file does not say.
std::optional<int> avif_plays(const Path& path);

}  // namespace halotone
