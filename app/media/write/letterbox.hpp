#pragma once

#include "app/media/frame.hpp"

namespace halotone {

/// The frame fitted into that size, with hard pixels and bars. A bar is black, or the darkest of the frame's
/// palette, or transparent where alpha is kept.
OutputFrame letterboxed(const OutputFrame& frame, Size size, const BufferPool& pool);

}  // namespace halotone
