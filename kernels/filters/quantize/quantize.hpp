#pragma once

#include "kernels/chain/filter.hpp"
#include "kernels/palette/diffusion.hpp"
#include "kernels/palette/matcher.hpp"

namespace halotone {

std::shared_ptr<const Matcher> make_matcher(const Stage& stage);

/// Whether pixels are made gray before they are matched.
inline bool matches_luma(const Stage& stage) { return stage.choice("match") == "luma"; }

/// The stage's error diffusion, if it has one.
std::optional<Diffusion> diffusion_of(const Stage& stage);

/// One warp diffuses, one listens to the band above, and the rest move pixels.
inline constexpr int kWavefrontThreads = 10 * kWarp;

namespace cuda {
Launcher quantize_naive_launcher, quantize_shared_launcher, wavefront_launcher;
}  // namespace cuda

}  // namespace halotone
