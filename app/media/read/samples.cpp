#include "app/media/read/samples.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <map>
#include <memory>

#include "app/media/framer.hpp"
#include "kernels/base/parallel.hpp"

namespace halotone {

namespace {

using Sampler = std::function<std::optional<Frame>(Source&, int)>;

/// A keyframe takes one core, and NVDEC is made anew for each. So several software decoders work ahead. Their
/// number is fixed, since the frame that one finds can depend on where it was before.
class SampleLanes {
 public:
  SampleLanes(OpenAgain open, Sampler sample, int count)
      : open_(std::move(open)), sample_(std::move(sample)), count_(count) {}

  /// Places come in order, and may start again.
  std::optional<Frame> fetch(int place) {
    if (!ahead_.contains(place)) ahead_.clear();
    for (int next = place; next < std::min(count_, place + std::min(kLanes, core_count())); ++next) {
      if (ahead_.contains(next)) continue;
      ahead_[next] = std::async(std::launch::async, [this, next] {
        std::unique_ptr<Source>& source = lanes_.at(next % kLanes);
        if (!source) source = open_();
        std::optional<Frame> picture = sample_(*source, next);
        if (next + kLanes >= count_) source.reset();
        return picture;
      });
    }
    return ahead_.extract(place).mapped().get();
  }

 private:
  static constexpr int kLanes = 8;

  OpenAgain open_;
  Sampler sample_;
  int count_;
  std::array<std::unique_ptr<Source>, kLanes> lanes_;
  std::map<int, std::future<std::optional<Frame>>> ahead_;
};

bool has_keyframes_every(double seconds, Source& source) {
  std::vector<double> times = source.entry_points();
  times.push_back(source.status().end);
  return times.size() > 1 && std::ranges::adjacent_find(times, [=](double one, double next) {
                               return next - one > seconds;
                             }) == times.end();
}

}  // namespace

PictureSeries sample_pictures(Source& source, const Framing& framing, TimeRange range,
                              const OpenAgain& open_again) {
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
  const Sampler sample = [=](Source& reader, int place) -> std::optional<Frame> {
    const double offset = (place + 0.5) * length / count;
    std::optional<Frame> picture =
        reader.peek(start + offset, cheap ? 0 : std::min(offset, kNearby * length));
    if (!picture) return std::nullopt;
    picture->time = start + offset;
    return framed(*picture, framing);
  };
  if (cheap || !open_again || !has_keyframes_every(kNearby * length, source))
    return {count, [sample, &source](int place) { return sample(source, place); }};
  return {count, [lanes = std::make_shared<SampleLanes>(open_again, sample, count)](int place) {
            return lanes->fetch(place);
          }};
}

}  // namespace halotone
