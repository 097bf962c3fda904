#pragma once

// Files that stand behind the person. What is transparent in one lies on black.

#include "app/base/files.hpp"
#include "kernels/chain/filter.hpp"

namespace halotone {

/// A still, or a clip of any kind that is a source. Throws with the cause.
NamedPicture open_backdrop(const Path& path);

/// The chain with clips that never keep a frame waiting: one that falls behind shows its last picture again.
/// Otherwise a clip gives the exact picture for each time, however long that takes.
Chain with_real_time_backdrops(Chain chain);

/// Puts a blur, with a warning, in place of each clip that has failed to open again. Returns whether one had.
/// Until then such a clip is black in real time, and otherwise throws.
bool blur_lost_backdrops(Chain& chain);

}  // namespace halotone
