#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernels/chain/filter.hpp"
#include "kernels/image/alpha.hpp"
#include "kernels/image/geometry.hpp"

namespace halotone {

struct PlanOptions {
  Block block;          ///< For every stage that has none of its own.
  bool fuse = false;    ///< Merge per-pixel stages with each other and with a blur.
  bool native = false;  ///< Leave a pixelated picture at one pixel a cell.
  int scale = 1;        ///< How often each pixel of the result is repeated, across and down.

  bool operator==(const PlanOptions&) const = default;
};

/// What a pass does.
namespace task {

/// Runs the pass's `before`, `core` and `after`.
struct Filters {};

/// Makes part of the frame Bgr, or its alpha Gray. A GPU can also write the colour's gray.
struct Convert {
  FrameFormat format;
  Rect window;
  bool alpha = false;
};

struct Resample {
  AxisScale across, down;
};

struct Turn {
  Orientation orientation;
};

/// Repeats each pixel, across and down.
struct Enlarge {
  int times;
};

}  // namespace task

/// An AlphaOp reads the colour, and then its alpha.
using Task = std::variant<task::Filters, task::Convert, task::Resample, task::Turn, task::Enlarge, AlphaOp>;

/// A place in Plan::pictures.
using PictureId = int;

/// One trip through a picture.
struct Pass {
  std::string name;         ///< Its stages' filters, joined by '+'.
  std::vector<int> stages;  ///< Their places in the chain.
  Task task;
  PixelOps before;
  std::optional<Stage> core;  ///< The stage that has a kernel of its own, if any.
  PixelOps after;
  std::shared_ptr<const void>
      identity;  ///< Of the core. It is the same in later plans, until that stage changes.

  std::vector<PictureId> reads;
  PictureId writes = 0;
  std::vector<Pass> helpers;  ///< They run first, make what it reads, and are timed with it.

  const Variant* variant = &kVectorized;
  Block block;
  Layout input;
  Layout output;  ///< Gray or Bgr, but Bgra for the last pass on a GPU or with alpha.

  /// The core of a pass that has one.
  [[nodiscard]] const Stage& stage() const { return core.value(); }

  /// The picture as `core` receives it.
  [[nodiscard]] Layout core_input() const { return {input.size, format_after(before, input.format)}; }
  [[nodiscard]] Launch launch(const GpuLimits& gpu) const {
    return {core ? &*core : nullptr, core_input(), block, gpu};
  }
  [[nodiscard]] Footprint footprint(const GpuLimits& gpu) const;
};

struct PlannedPicture {
  static constexpr int kNoBuffer = -1;

  Layout layout;
  int buffer = kNoBuffer;  ///< None for a frame that needs no unpacking, and for the result.
};

/// What planning worked out from one stage's values.
struct StageTables {
  Stage stage;
  Layout input;
  std::optional<PixelOps> ops;
  std::shared_ptr<const void> identity;
};

struct Plan {
  FrameFormat source;
  std::vector<Pass> unpack;  ///< From the frame to the chain's input. None if the frame is that already.
  std::vector<Pass> passes;  ///< At least one.
  std::vector<PlannedPicture> pictures;
  std::vector<std::size_t> buffers;  ///< Their bytes. Pictures that are never alive together share one.
  std::vector<StageTables> tables;
  bool hides_room = false;

  [[nodiscard]] Layout output() const { return passes.back().output; }

  /// Whether parts of the result may be transparent.
  [[nodiscard]] bool has_alpha() const { return std::holds_alternative<AlphaOp>(passes.back().task); }
};

/// The passes that run `chain` on frames of that format, on that GPU or else the CPU. Automatic palettes must
/// have their colours. Throws if a variant or a block shape set by hand cannot run.
///
/// A stage that is in the `earlier` plan, with the same id, values and input, gets the very same tables. That
/// saves making them, and tells a backend that what it built from them, and remembers, still holds.
Plan make_plan(const Chain& chain, const FrameFormat& source, const PlanOptions& options,
               const std::optional<GpuLimits>& gpu, const Plan* earlier = nullptr);

}  // namespace halotone
