#pragma once

// How the tuned blurs take on the per-pixel stages around them.
//
// On the way in they can take a pixel's gray. Anything more runs as a kernel of its own first, since the halo
// would make them do it more than once. On the way out there are three forms, since a blur has few registers
// to spare. The lean one does at most one palette look-up. For gray, the general one walks any program. For
// colour, the usual one runs steps that come in the usual order, and any others follow as a kernel of their
// own.

#include <array>
#include <optional>

#include "kernels/device/launch.cuh"
#include "kernels/filters/per_pixel/program.cuh"

namespace halotone::cuda {

template <int kChannels>
__device__ PlanarQuad planes_of(RawQuad raw, Format format) {
  if (kChannels == 3) return deinterleave(raw);
  return {{format == Format::Gray ? raw.a : luma_plane(raw)}};
}

template <int kQuads, class Function>
__device__ void map_pixels(Quad (&quads)[kQuads], const Function& color_for) {
#pragma unroll
  for (Quad& quad : quads) {
#pragma unroll
    for (Color& pixel : quad.pixel) pixel = color_for(pixel);
  }
}

struct GeneralFusion {
  static constexpr bool kLean = false;
  static constexpr int kTableWords = 0;

  Program after;

  void bind(const PassInputs& inputs) { after.bind(inputs); }
  __device__ void prefetch(int x, int y) const { after.prefetch(x, y); }

  /// All the quads lie in the picture. Gray arrives as the blur's sum, with its level in byte 2.
  template <int kChannels, int kQuads>
  __device__ void finish(Quad (&quads)[kQuads], const Color* /*table*/, int x,
                         const int (&rows)[kQuads]) const {
    map_pixels(quads, [](Word sum) { return __byte_perm(sum, 0, 0x4222); });
    run_program<4>(after, quads, x, rows);
  }

  [[nodiscard]] __device__ static const Color* table() { return nullptr; }
};

/// Each step has its fixed place, and is skipped if the program lacks it. With no loop and no other kinds of
/// step, this is straight code.
template <Instruction::Code... kOrder>
struct OrderedFusion {
  static constexpr bool kLean = false;
  static constexpr int kTableWords = kLevels / sizeof(Word);  ///< The curve.

  Program after;
  Word present;  ///< A bit for each place.
  const Color* curve;

  /// Nothing if the program's steps are not in this order.
  static std::optional<OrderedFusion> of(const Program& program, Workspace& workspace) {
    OrderedFusion fusion{{sizeof...(kOrder)}, 0, workspace.allocate<Color>(kTableWords)};
    int taken = 0;
    int place = 0;
    for (const Instruction::Code code : {kOrder...}) {
      if (taken < program.length && program.steps[taken].code == code) {
        fusion.after.steps[place] = program.steps[taken++];
        fusion.present |= 1U << place;
        if (code == Instruction::Code::Curve)
          fusion.curve = static_cast<const Color*>(fusion.after.steps[place].table);
      }
      ++place;
    }
    return taken == program.length && !program.ends_packed ? std::optional(fusion) : std::nullopt;
  }

  void bind(const PassInputs& inputs) { after.bind(inputs); }
  __device__ void prefetch(int x, int y) const { after.prefetch(x, y); }

  template <int kChannels, int kQuads>
  __device__ void finish(Quad (&quads)[kQuads], const Color* table, int x, const int (&rows)[kQuads]) const {
    int place = 0;
    const auto run = [&](Instruction::Code code) {
      if ((present >> place & 1) != 0)
        run_step<4>(code, after.steps[place], reinterpret_cast<const std::uint8_t*>(table), quads, x, rows);
      ++place;
    };
    (run(kOrder), ...);
  }

  [[nodiscard]] __device__ const Color* table() const { return curve; }
};

/// tone, up to two drawn masks, steady, and a palette by brightness. Smoothing here is no faster than as a
/// kernel of its own.
using UsualFusion = OrderedFusion<Instruction::Code::Curve, Instruction::Code::Saturate,
                                  Instruction::Code::Shade, Instruction::Code::Shade, Instruction::Code::Hold,
                                  Instruction::Code::Luma, Instruction::Code::Ramp>;

template <bool kLooksUp>
struct LeanFusion {
  static constexpr bool kLean = true;
  static constexpr int kTableWords = kLooksUp ? kMaxColors : 0;

  const Color* colors;  ///< For gray, a ramp. For colour, the palette.
  PaletteIndex index;

  static void bind(const PassInputs& /*inputs*/) {}
  __device__ static void prefetch(int /*x*/, int /*y*/) {}

  /// `table` is `colors`, or a copy in shared memory. This is safe on quads outside the picture too.
  template <int kChannels, int kQuads>
  __device__ void finish(Quad (&quads)[kQuads], const Color* table, int /*x*/,
                         const int (& /*rows*/)[kQuads]) const {
    if (kChannels == 1) {
      // One dp4a both picks the level out and scales it to an offset.
      const auto* bytes = reinterpret_cast<const std::uint8_t*>(table);
      map_pixels(quads, [&](Word sum) {
        return *reinterpret_cast<const Color*>(bytes + __dp4a(sum, 4U << 16, 0U));
      });
    } else if (kLooksUp) {
      index.replace<4>(quads, table);
    }
  }

  [[nodiscard]] __device__ const Color* table() const { return colors; }
};

/// Returns `prepare(fusion, channels)` for the leanest form that can run the operations after the blur.
/// `channels` is a std::integral_constant.
template <class Prepare>
PassFunction with_operations_after(const Pass& pass, Workspace& workspace, const Prepare& prepare) {
  using Code = Instruction::Code;
  const Program after = compile_program(pass.after, pass.core_input(), workspace);
  const std::integral_constant<int, 1> gray;
  const std::integral_constant<int, 3> color;
  const bool is_gray = pass.core_input().format == Format::Gray;
  const Instruction& last = after.steps[0];
  if (after.length > 1 || (after.length == 1 && last.code != (is_gray ? Code::Ramp : Code::Nearest))) {
    if (is_gray) return prepare(GeneralFusion{after}, gray);
    if (const std::optional<UsualFusion> usual = UsualFusion::of(after, workspace))
      return prepare(*usual, color);
    return in_sequence(prepare(LeanFusion<false>{}, color), workspace.image(pass.core_input()),
                       program_launcher({{}, after}, pass.input.size, kVectorized.block, workspace));
  }
  if (is_gray) {
    std::array<Color, kLevels> grays{};
    for (int level = 0; level < kLevels; ++level) grays[level] = gray_color(level);
    return prepare(LeanFusion<true>{after.length > 0 ? static_cast<const Color*>(last.table)
                                                     : workspace.upload(grays.data(), kLevels)},
                   gray);
  }
  if (after.length == 0) return prepare(LeanFusion<false>{}, color);
  return prepare(LeanFusion<true>{static_cast<const MatchTables*>(last.table)->colors, last.search}, color);
}

/// The same, with the operations before it too.
template <class Prepare>
PassFunction with_fusion(const Pass& pass, Workspace& workspace, const Prepare& prepare) {
  PassFunction blur = with_operations_after(pass, workspace, prepare);
  const bool takes_gray = pass.before.size() == 1 && std::holds_alternative<op::Luma>(pass.before[0]);
  return takes_gray ? blur : after_operations_before(pass, blur, workspace);
}

}  // namespace halotone::cuda
