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
  /// A GPU's last pass writes Bgra, unless it would write this anyway.
  Format result = Format::Bgra;

  bool operator==(const PlanOptions&) const = default;
};

/// What a pass does.
namespace task {

/// Runs the pass's `before`, `core` and `after`.
struct Filters {
  bool operator==(const Filters&) const = default;
};

/// Makes part of the frame Bgr, or its alpha Gray. A GPU can also write the colour's gray.
struct Convert {
  FrameFormat format;
  Rect window;
  bool alpha = false;
  bool operator==(const Convert&) const = default;
};

struct Resample {
  AxisScale across, down;
  bool operator==(const Resample&) const = default;
};

struct Turn {
  Orientation orientation;
  bool operator==(const Turn&) const = default;
};

/// Repeats each pixel, across and down.
struct Enlarge {
  int times;
  bool operator==(const Enlarge&) const = default;
};

}  // namespace task

/// A pass that serves filters and is none itself, such as a light meter. Its `core` is the stage that it
/// serves, if one.
struct Helper {
  std::string_view name;
  Variant variant;
  PassFunction (*prepare_cpu)(const Pass&, Store&);
  bool counts = false;  ///< What it writes starts with an int, which is reported with its time.
};

/// An AlphaOp reads the colour, and then its alpha.
using Task = std::variant<task::Filters, task::Convert, task::Resample, task::Turn, task::Enlarge, AlphaOp,
                          const Helper*>;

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
  Owner owner;

  std::vector<PictureId> reads;
  PictureId writes = 0;
  std::vector<Pass> helpers;  ///< They run first, make what it reads, and are timed with it.

  const Variant* variant = &kVectorized;
  Block block;
  Layout input;
  Layout output;  ///< Gray or Bgr, but Bgra for the last pass on a GPU or with alpha.

  [[nodiscard]] bool counts() const {
    const auto* helper = std::get_if<const Helper*>(&task);
    return helper != nullptr && (*helper)->counts;
  }

  /// The core of a pass that has one.
  [[nodiscard]] const Stage& stage() const { return core.value(); }

  /// The picture as `core` receives it.
  [[nodiscard]] Layout core_input() const { return {input.size, format_after(before, input.format)}; }
  [[nodiscard]] Launch launch(const GpuLimits& gpu) const {
    return {core ? &*core : nullptr, core_input(), block, gpu};
  }
  [[nodiscard]] Footprint footprint(const GpuLimits& gpu) const;

  /// Whether what was prepared for one serves for the other.
  [[nodiscard]] bool does_the_same_as(const Pass& other) const;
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
  Owner owner;
};

/// Of the buffers between passes. Every plan has it.
inline constexpr Owner kPicturesOwner{0, "pictures"};

struct Plan {
  FrameFormat source;
  std::vector<Pass> unpack;  ///< From the frame to the chain's input. None if the frame is that already.
  std::vector<Pass> passes;  ///< At least one.
  std::vector<PlannedPicture> pictures;
  std::vector<std::size_t> buffers;  ///< Their bytes. Pictures that are never alive together share one.
  std::vector<StageTables> tables;
  std::vector<Owner> owners{kPicturesOwner};  ///< Of all its passes and operations.
  bool hides_room = false;

  [[nodiscard]] Layout output() const { return passes.back().output; }

  /// Whether parts of the result may be transparent.
  [[nodiscard]] bool has_alpha() const { return std::holds_alternative<AlphaOp>(passes.back().task); }
};

/// The passes that run `chain` on frames of that format, on that GPU or else the CPU. Automatic palettes must
/// have their colours. Throws if a variant or a block shape set by hand cannot run.
///
/// A stage that is in the `earlier` plan with the same values and input has its operations taken from there.
Plan make_plan(const Chain& chain, const FrameFormat& source, const PlanOptions& options,
               const std::optional<GpuLimits>& gpu, const Plan* earlier = nullptr);

}  // namespace halotone
