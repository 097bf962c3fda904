#pragma once

// The memory that only a GPU's driver gives or reaches. kernels/device defines these.

#include "kernels/image/image.hpp"

namespace halotone {

void* allocate_pinned(std::size_t bytes);
void free_pinned(void* memory);
/// In bytes, of the current card.
std::size_t free_gpu_memory();

/// Copies rows from a GPU into adjacent rows on the host, after the work queued on CUDA's default stream.
/// `extent` is the bytes of a row, and the rows.
void download_rows(void* to, const void* from, int from_pitch, Size extent);

}  // namespace halotone
