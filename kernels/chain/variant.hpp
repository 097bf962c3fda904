#pragma once

#include <string>
#include <string_view>

#include "kernels/chain/gpu.hpp"
#include "kernels/chain/pass_function.hpp"
#include "kernels/image/image.hpp"

namespace halotone {

struct Pass;
struct Stage;

namespace cuda {

class Workspace;

/// Uploads a pass's tables, and returns what queues its kernels for each frame.
using Launcher = PassFunction(const Pass&, Workspace&);

/// The one kernel that runs any list of per-pixel operations.
Launcher pixel_ops_launcher;

}  // namespace cuda

/// A launcher with its name, by which the Lab finds its source.
struct NamedLauncher {
  cuda::Launcher* function = nullptr;  ///< Null in a build without CUDA.
  std::string_view name;
};

/// The launcher of that name, which a .cu file defines, so that a missing one fails the link.
#ifdef HALOTONE_HAS_CUDA
#define HALOTONE_LAUNCHER(name) (::halotone::NamedLauncher{&::halotone::cuda::name, #name})
#else
#define HALOTONE_LAUNCHER(name) (::halotone::NamedLauncher{nullptr, #name})
#endif

inline constexpr int kWarp = 32;
inline constexpr int kMaxBlockThreads = 1024;

/// A CUDA thread block's shape. The default, 0x0, leaves the choice to the planner.
struct Block {
  int width = 0;
  int height = 0;

  [[nodiscard]] bool automatic() const { return width == 0; }
  [[nodiscard]] int threads() const { return width * height; }
  bool operator==(const Block&) const = default;
};

/// Throws for a shape that no card can launch.
void require_possible(Block block);

/// "32x8" or "auto". Throws for a shape that is not possible.
Block parse_block(std::string_view text);
std::string to_text(Block block);

/// The circumstances in which a variant is asked to run.
struct Launch {
  const Stage* stage = nullptr;
  Layout input;
  Block block;
  GpuLimits gpu;
};

/// What one block of a variant covers and needs, computed without a GPU.
struct Footprint {
  Size tile;  ///< The pixels that it writes.
  Size halo;  ///< The further pixels that it reads, on each side of the tile.
  int shared_bytes = 0;
  double work = 30;  ///< Roughly, thread instructions a pixel. Only for refusing launches that would hang.
};

Footprint one_pixel_a_thread(const Launch& launch);

/// The same, with `kWords` of shared memory a thread.
template <int kWords>
Footprint staged_words(const Launch& launch) {
  Footprint footprint = one_pixel_a_thread(launch);
  footprint.shared_bytes = 4 * kWords * launch.block.threads();
  return footprint;
}

/// Each thread of the fused per-pixel kernel takes four pixels from this many rows.
inline constexpr int kRowsPerThread = 2;
Footprint four_pixels_a_thread(const Launch& launch);

/// One way to run a filter on a GPU.
struct Variant {
  std::string_view name;
  std::string_view idea;
  NamedLauncher launcher;
  Footprint (*footprint)(const Launch&) = one_pixel_a_thread;

  /// Why the variant cannot run so, as a clause, or nothing. Null when shared memory is its only limit.
  std::string (*why_not)(const Launch&) = nullptr;

  bool fuses = false;        ///< Its kernel can take on per-pixel stages next to it.
  Block block{32, 8};        ///< What `auto` uses.
  bool keeps_block = false;  ///< It runs in `block` whatever shape was asked for.
};

/// The tuned form of a per-pixel filter: the one kernel that runs any list of per-pixel operations.
inline constexpr Variant kVectorized{
    "vectorized",
    "Four pixels a thread in wide loads and stores, fused with its neighbours.",
    HALOTONE_LAUNCHER(pixel_ops_launcher),
    four_pixels_a_thread,
    nullptr,
    true};

struct VariantChoice {
  const Variant* variant = nullptr;
  std::string why_not;  ///< A clause, set if none can run. Then `variant` is the last one tried.
};

/// The stage's own variant, else the fastest that accepts `launch`, whose block may be automatic.
VariantChoice try_choose_variant(const Launch& launch);

/// The same. Throws, with the reason, when there is none.
const Variant& choose_variant(const Launch& launch);

/// The shape in which `variant` runs when `asked` for one.
inline Block block_for(const Variant& variant, Block asked) {
  return asked.automatic() || variant.keeps_block ? variant.block : asked;
}

}  // namespace halotone
