#pragma once

#include <memory>
#include <string>

#include "app/media/write/output_options.hpp"

namespace halotone {

/// One frame of an animation, compressed.
struct AnimationFrame {
  std::string still;  ///< A file of the pixels in `place`. For a GIF, only their LZW data.
  Rect place;         ///< The first frame's is the whole picture.
  Palette palette;    ///< A GIF's.
  int transparent = -1;
  std::int64_t stamp = 0;  ///< When it starts, in ticks.
};

/// How a GIF, an APNG or an animated WebP strings still pictures together. Each replaces a rectangle of the
/// one before.
class AnimationLayout {
 public:
  virtual ~AnimationLayout() = default;

  /// The next frame's bytes.
  virtual std::string frame(const AnimationFrame& next, std::int64_t ticks) = 0;

  /// What goes before the frames so far. Its length never changes.
  [[nodiscard]] virtual std::string head() const = 0;

  /// What goes after them.
  [[nodiscard]] virtual std::string tail() const = 0;
};

std::unique_ptr<AnimationLayout> make_apng_layout(int plays, int ticks_a_second);

/// Its ticks are hundredths of a second. With alpha, each frame is whole, and is cleared away after its time.
std::unique_ptr<AnimationLayout> make_gif_layout(int plays, bool alpha);
/// Its ticks are milliseconds, and its rectangles start at even coordinates.
std::unique_ptr<AnimationLayout> make_webp_layout(int plays, bool alpha);

}  // namespace halotone
