#pragma once

#include "kernels/chain/filter.hpp"

namespace halotone {

/// The height for which lengths in pixels are taken to be meant.
inline constexpr int kUsualRows = 480;

/// The chain for any size and any light: its lengths are relative, it has `levels`, and each stage is as its
/// filter's `adapt` leaves it. Doing this twice changes nothing more.
Chain adapted(Chain chain);

}  // namespace halotone
