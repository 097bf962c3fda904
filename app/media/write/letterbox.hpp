#pragma once

#include "app/media/frame.hpp"

namespace halotone {

/// The frame fitted into that size, with hard pixels and bars. A bar is black, or in RGB and indices the
/// palette's darkest, or transparent where alpha is kept.
OutputFrame letterboxed(const OutputFrame& frame, Size size, const BufferPool& pool);

}  // namespace halotone
