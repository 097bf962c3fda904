#pragma once

// Which decoders work on this machine. Each gives a line for `halotone info`: what it reads, or why nothing.

#include <optional>
#include <string>

#include "kernels/chain/gpu.hpp"

namespace halotone {

std::string nvdec_support(const std::optional<Gpu>& gpu);
std::string software_support();

/// How many decoders the card has, on a thread that has used it. One if it does not say.
int nvdec_count();
std::string opencv_support();

}  // namespace halotone
