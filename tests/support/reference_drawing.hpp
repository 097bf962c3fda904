#pragma once

#include <optional>

#include "kernels/chain/filter.hpp"

namespace halotone::test {

/// A drawing filter's result by kernels/filters/cells/README.md, for a frame at that time. Nothing for any
/// other stage.
std::optional<Image> drawn_by_the_formulas(const Stage& stage, ConstImageView in, double seconds = 0);

}  // namespace halotone::test
