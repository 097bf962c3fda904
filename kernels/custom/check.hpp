#pragma once

// Trying a user's kernel before it is trusted. The unchecked build never runs in a way in which the checked
// one has not run cleanly. Each launch here is of a loaded stage, with its lengths in pixels.

#include "kernels/custom/finding.hpp"
#include "kernels/custom/user_kernel.hpp"

namespace halotone {

/// Runs it on ever larger pictures up to the launch's own, checked and then timed. It stops at a fault, or
/// before a size that would take too long. The result is not compared with anything.
std::optional<Finding> rehearse(const Launch& launch);

/// Compares a rival with the CPU on small pictures: at odd sizes, in gray, with a radius larger than its
/// block, in another block, and again and again. A harmless finding means that nothing worse was found.
std::optional<Finding> check_on_small_pictures(const Stage& stage, Block block);

/// Compares its checked build with the CPU on that picture, which is Gray or Bgr, unless that takes too long.
std::optional<Finding> check_on_picture(const Stage& stage, Block block, const Image& picture);

}  // namespace halotone
