#pragma once

#include "kernels/chain/filter.hpp"

namespace halotone {

inline constexpr int kMaxMorphologyRadius = 16;

/// From this radius the tuned kernel takes a second form, whose cost hardly grows.
inline constexpr int kWideRadius = 4;

/// Rows that a thread of the tuned kernel finishes.
HALOTONE_PORTABLE constexpr int morphology_rows(bool wide) { return wide ? 8 : 4; }

/// The words from one column to the next in the column pass's transposed tile: a multiple of the 32 banks,
/// or one more.
HALOTONE_PORTABLE int column_pitch(int rows, bool padded) { return round_up(rows, kWarp) + (padded ? 1 : 0); }

/// The words of halo on each side of the tuned kernel's rows. It looks one byte further than the radius.
HALOTONE_PORTABLE int morphology_halo_words(int radius) { return radius / 4 + 1; }

namespace cuda {
Launcher morphology_registers_launcher, morphology_shared_planar_launcher, morphology_shared_packed_launcher,
    morphology_colliding_pitch_launcher, morphology_padded_pitch_launcher, morphology_vectorized_launcher;
}  // namespace cuda

}  // namespace halotone
