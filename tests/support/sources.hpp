#pragma once

#include "app/media/source.hpp"
#include "tests/support/clips.hpp"

namespace halotone::test {

/// FFmpeg's options for H.264 with frames stored out of order, and a keyframe every 30.
inline constexpr const char* kX264 = " -c:v libx264 -preset veryfast -g 30 ";

/// The frames that a source has left, as they are and as a chain would be given them.
std::vector<SourceFrame> frames_of(Source& source);
Movie read_all(Source& source);

/// The next frame after a seek. The test fails if there is none.
SourceFrame frame_at(Source& source, double time);

int number_of(const SourceFrame& frame);

}  // namespace halotone::test
