#pragma once

#include "kernels/plan/plan.hpp"

namespace halotone {

/// A picture on its way through the plan: its colour, and beside it any alpha.
struct ColorAndAlpha {
  PictureId color = 0;
  std::optional<PictureId> alpha;
  int cell = 1;  ///< How many pixels of the source, a side, one of its pixels stands for.
};

/// What a filter plans itself with, if it is more than one pass over the picture before it. Passes run in the
/// order in which they are asked for, and are timed with the stage.
class Wiring {
 public:
  virtual ~Wiring() = default;

  /// What the stage is given.
  [[nodiscard]] virtual ColorAndAlpha picture() const = 0;

  /// The source, or the result of the last stage so far with that name. Where the chain has a background, so
  /// has every layer.
  virtual ColorAndAlpha layer(std::string_view name) = 0;
  /// The source with its room, for finding the person. Nothing that is shown may be made from it.
  [[nodiscard]] virtual PictureId bare_source() const = 0;

  [[nodiscard]] virtual Layout layout_of(PictureId picture) const = 0;
  [[nodiscard]] virtual const Chain& chain() const = 0;
  [[nodiscard]] virtual Size framed_size() const = 0;

  /// One pass of a stage's own kernel, on up to three pictures. It may be another filter's, made for the
  /// purpose.
  virtual PictureId run(const Stage& stage, std::vector<PictureId> reads) = 0;
  /// One pass of operations alone.
  virtual PictureId run(const PixelOps& ops, PictureId picture) = 0;
  virtual PictureId run(const Helper& helper, const Stage& served, std::vector<PictureId> reads,
                        Layout output) = 0;

  /// For work that stages share: it runs once however often it is asked for, and is timed by itself. It reads
  /// only the source and other such work.
  virtual PictureId run_once(const Helper& helper, std::vector<PictureId> reads, Layout output) = 0;

  /// `run` on the picture that the stage is given, weighed by alpha where the filter mixes pixels.
  virtual ColorAndAlpha filtered(const Stage& stage) = 0;

  virtual PictureId alpha_op(AlphaOp step, PictureId color, PictureId alpha) = 0;

  /// The same picture with its pixels repeated, to a cell that divides its own.
  virtual ColorAndAlpha at_cell(ColorAndAlpha layers, int cell) = 0;
};

}  // namespace halotone
