#pragma once

// The limits that every variant is held to, and how a refusal is worded.

#include <string>

#include "kernels/chain/gpu.hpp"

namespace halotone {

/// A kernel cannot be interrupted, so a long one freezes the desktop, and display watchdogs kill it after
/// about two seconds. Estimates are rough, which is why the bound is so far below that.
inline constexpr double kLongestKernelSeconds = 0.1;

/// A clause.
std::string too_slow(double seconds);

/// A clause, or empty if a block can have that much.
std::string too_much_shared_memory(int bytes, const GpuLimits& gpu);

}  // namespace halotone
