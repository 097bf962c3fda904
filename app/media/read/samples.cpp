#include "app/media/read/samples.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "app/media/framer.hpp"

namespace halotone {

PictureSeries sample_pictures(Source& source, const Framing& framing, TimeRange range) {
  constexpr double kMostPictures = 64;
  // With more pixels than this to decode, a keyframe nearby stands in for the frame at each place.
  constexpr double kCheapPixels = 1e9;
  constexpr double kNearby = 1.0 / 8;
  const SourceInfo& info = source.info();
  const double start = std::max(range.start, info.start);
  constexpr double kPastAnyEnd = 1e9;
  if (source.status().end_is_guess) source.peek(std::min(range.end, kPastAnyEnd), 0);
  const double length = std::max(0.0, std::min(range.end, source.status().end) - start);
  const double frames = std::round(length * info.rate);
  const int count = static_cast<int>(std::clamp(frames, 1.0, kMostPictures));
  const bool cheap = frames * static_cast<double>(info.size.area()) < kCheapPixels;
  return {count, [=, &source](int place) -> std::optional<Frame> {
            const double offset = (place + 0.5) * length / count;
            std::optional<Frame> picture =
                source.peek(start + offset, cheap ? 0 : std::min(offset, kNearby * length));
            if (!picture) return std::nullopt;
            picture->time = start + offset;
            return framed(*picture, framing);
          }};
}

}  // namespace halotone
