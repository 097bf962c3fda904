// How large an output comes out, and making it fit.
#pragma once

#include "app/session/render.hpp"

namespace halotone {

/// Renders again and again, giving up no more than it must, until the output has at most `most_bytes`. It
/// says what it gave up. Throws, and writes nothing, if no result is small enough.
RunStats render_within_limit(Job job, const std::optional<Gpu>& gpu, const Monitor& monitor);

/// The bytes that a clip which plays in `range` would come to with no limit, going by a part of it.
std::int64_t estimate_bytes(Job job, TimeRange range, const std::optional<Gpu>& gpu, const Monitor& monitor);

}  // namespace halotone
