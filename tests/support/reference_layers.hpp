#pragma once

#include <optional>

#include "kernels/chain/filter.hpp"

namespace halotone::test {

/// For `levels`, `blend` and `background`, on an opaque picture of the source's size, and with no named
/// stages. A transparent background gives Bgra. Nothing for any other filter.
std::optional<Image> layered_by_the_formulas(const Stage& stage, ConstImageView in, ConstImageView source);

}  // namespace halotone::test
