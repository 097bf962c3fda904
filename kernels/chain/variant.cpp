#include "kernels/chain/variant.hpp"

#include <fmt/format.h>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/chain/launch_limits.hpp"
#include "kernels/image/notation.hpp"

namespace halotone {
namespace {

constexpr double kWarpInstructionsPerSecond = 3e9;  // For one multiprocessor.

std::string too_many_threads(Block block) {
  const long long threads = static_cast<long long>(block.width) * block.height;
  if (threads <= kMaxBlockThreads) return {};
  return fmt::format("{} is {} threads, and a block holds at most {}", to_text(block), threads,
                     kMaxBlockThreads);
}

double estimated_seconds(const Footprint& footprint, const Launch& launch) {
  const double busy_lanes =
      static_cast<double>(launch.block.threads()) / divide_up(launch.block.threads(), kWarp);
  return static_cast<double>(launch.input.size.area()) * footprint.work / busy_lanes /
         (kWarpInstructionsPerSecond * launch.gpu.multiprocessors);
}

/// Why `variant` cannot run so, as a clause. Empty when it can.
std::string why_unsupported(const Variant& variant, const Launch& launch) {
  Launch actual = launch;
  actual.block = block_for(variant, launch.block);
  if (std::string why = too_many_threads(actual.block); !why.empty()) return why;
  if (variant.why_not != nullptr) {
    if (std::string why = variant.why_not(actual); !why.empty()) return why;
  }
  const Footprint footprint = variant.footprint(actual);
  if (std::string why = too_much_shared_memory(footprint.shared_bytes, launch.gpu); !why.empty()) return why;
  const bool by_hand = !launch.block.automatic() || !launch.stage->variant.empty();
  if (const double seconds = estimated_seconds(footprint, actual); by_hand && seconds > kLongestKernelSeconds)
    return too_slow(seconds);
  return {};
}

}  // namespace

std::string too_slow(double seconds) {
  return fmt::format("one frame would hold the GPU for about {:.1f} s, which freezes the display", seconds);
}

std::string too_much_shared_memory(int bytes, const GpuLimits& gpu) {
  if (bytes <= gpu.max_shared_bytes) return {};
  return fmt::format("its tile needs {} KiB of shared memory, and this card has {} KiB",
                     (bytes - 1) / 1024 + 1, gpu.max_shared_bytes / 1024);
}

void require_possible(Block block) {
  if (const std::string why = too_many_threads(block); !why.empty())
    throw UsageError(fmt::format("block {}. Try 32x8, or auto.", why));
}

Block parse_block(std::string_view text) {
  if (lower_case(text) == "auto") return {};
  const auto size = parse_size(text);
  if (!size)
    throw UsageError(
        fmt::format("block cannot be '{}'. It takes a shape such as 32x8, or auto.", excerpt(text)));
  const Block block{size->width, size->height};
  require_possible(block);
  return block;
}

std::string to_text(Block block) {
  return block.automatic() ? "auto" : to_text(Size{block.width, block.height});
}

Footprint one_pixel_a_thread(const Launch& launch) {
  return {.tile = {launch.block.width, launch.block.height}};
}

Footprint four_pixels_a_thread(const Launch& launch) {
  return {.tile = {4 * launch.block.width, kRowsPerThread * launch.block.height}};
}

VariantChoice try_choose_variant(const Launch& launch) {
  const Stage& stage = *launch.stage;
  VariantChoice picked;
  const std::vector<Variant>& variants = stage.filter->variants;
  // A rival runs only where it is chosen, and until it is loaded the fastest built-in variant stands in.
  const bool automatic = stage.variant.empty() || (is_kernel_file(stage.variant) && !stage.kernel.loaded);
  for (auto variant = variants.rbegin(); variant != variants.rend(); ++variant) {
    if (automatic ? is_kernel_file(variant->name) && !is_effect(stage) : variant->name != stage.variant)
      continue;
    picked = {&*variant, why_unsupported(*variant, launch)};
    if (picked.why_not.empty()) break;
  }
  return picked;
}

const Variant& choose_variant(const Launch& launch) {
  const Stage& stage = *launch.stage;
  const auto [variant, why] = try_choose_variant(launch);
  if (why.empty()) return *variant;
  throw UsageError(fmt::format("{} cannot run with variant {} and block {}: {}. Choose another, or auto.",
                               stage.filter->name, stage.variant.empty() ? "auto" : stage.variant,
                               to_text(launch.block), why));
}

}  // namespace halotone
