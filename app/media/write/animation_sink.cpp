// APNG and WebP. libav's and libwebp's animation encoders try each frame several ways, and give a file that
// plays only once it is finished. This encodes what changed once, and leaves a whole file after every frame.

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "app/media/write/animation_layout.hpp"
#include "app/media/write/output_file.hpp"
#include "app/media/write/picture_encoder.hpp"
#include "app/media/write/sink_kinds.hpp"
#include "app/media/write/timestamps.hpp"

namespace halotone {
namespace {

/// A rectangle, from even coordinates, that holds every pixel in which two pictures of one plane differ.
/// Never empty.
Rect changed_part(TargetPlane before, TargetPlane after, Size size, std::size_t step) {
  int left = size.width;
  int right = 0;
  int top = size.height;
  int bottom = 0;
  for (int y = 0; y < size.height; ++y) {
    const auto same = [&](int x, int count) {
      return std::memcmp(before.row(y) + step * x, after.row(y) + step * x, step * count) == 0;
    };
    if (same(0, size.width)) continue;
    top = std::min(top, y);
    bottom = y + 1;
    for (int x = 0; x < left; ++x) {
      if (!same(x, 1)) left = x;
    }
    for (int x = size.width; x > right; --x) {
      if (!same(x - 1, 1)) right = x;
    }
  }
  if (bottom == 0) return {0, 0, {1, 1}};
  left -= left % 2;
  top -= top % 2;
  return {left, top, {right - left, bottom - top}};
}

class AnimationSink final : public Sink {
 public:
  explicit AnimationSink(OutputOptions options)
      : options_(std::move(options)),
        is_webp_(output_kind(options_.path) == OutputKind::WebP),
        rate_(is_webp_ ? kMilliseconds : ticks_a_second(options_, kMilliseconds)),
        stamps_(rate_, kLeastDelay, Timestamps::Crowded::Drop),
        encoder_(options_),
        file_(options_) {
    const int plays = std::min(options_.plays.value_or(0), OutputOptions::kMostPlays);
    layout_ = is_webp_ ? make_webp_layout(plays, keeps_alpha(options_)) : make_apng_layout(plays, rate_);
  }

  /// An APNG has one palette and one kind of pixel for all of its frames, and a take's may change.
  [[nodiscard]] Wish wish() const override {
    return encoder_.wish(!options_.live && !options_.palette_changes && !keeps_alpha(options_));
  }

  [[nodiscard]] bool takes_alpha() const override { return keeps_alpha(options_); }
  [[nodiscard]] int frames() const override { return frames_; }
  [[nodiscard]] std::int64_t bytes() const override { return end_of_frames_ + std::ssize(layout_->tail()); }

  void write(const OutputFrame& frame) override {
    if (frames_ == 0) start(frame);
    const std::optional<std::int64_t> stamp = stamps_.place(frame.time - origin_, frame.duration);
    if (!stamp) return;
    if (frames_ > 0) append_held(*stamp - held_.stamp);
    const int step = frame.picture.format.pixels.channels[0].step;
    const Rect place =
        frames_++ == 0 ? Rect{0, 0, frame.size()}
                       : changed_part(shown_.picture.planes[0], frame.picture.planes[0], frame.size(), step);
    OutputFrame part = shown_ = frame;
    part.picture.format.size = place.size;
    part.picture.planes[0].data = frame.picture.planes[0].row(place.y) + step * place.x;
    held_ = {encoder_.encode(part), place, *stamp};
  }

  void finish() override {
    if (frames_ == 0) throw nothing_written(options_.path);
    if (frames_ == 1 && is_webp_) {
      stream_ << held_.still;
      end_of_frames_ = std::ssize(held_.still);
    } else {
      append_held(stamps_.last_duration());
    }
    stream_.close();
    check_stream();
    file_.finish();
  }

 private:
  static constexpr int kMilliseconds = 1000;
  static constexpr double kLeastDelay = 0.011;  // Browsers show a frame of 10 ms or less for 100.

  void start(const OutputFrame& first) {
    origin_ = options_.origin.value_or(first.time);
    stream_.open(file_.begin(), std::ios::binary);
    check_stream();
  }

  /// The head goes last, so that it never counts a frame that is not there.
  void append_held(std::int64_t ticks) {
    const std::string bytes = layout_->frame(held_.still, held_.place, ticks);
    const std::string head = layout_->head();
    stream_.seekp(std::max<std::int64_t>(end_of_frames_, std::ssize(head))) << bytes;
    end_of_frames_ = stream_.tellp();
    stream_ << layout_->tail();
    stream_.seekp(0) << head << std::flush;
    check_stream();
  }

  void check_stream() const {
    if (!stream_) cannot_write(options_.path, errno);
  }

  /// A frame whose duration is not known until the next one comes.
  struct Held {
    std::string still;
    Rect place;
    std::int64_t stamp = 0;
  };

  OutputOptions options_;
  bool is_webp_;
  int rate_;
  Timestamps stamps_;
  PictureEncoder encoder_;
  OutputFile file_;  // Before the stream, which must close it first.
  std::ofstream stream_;
  std::unique_ptr<AnimationLayout> layout_;
  OutputFrame shown_;
  Held held_;
  double origin_ = 0;
  int frames_ = 0;
  std::int64_t end_of_frames_ = 0;
};

}  // namespace

std::unique_ptr<Sink> open_animation_sink(const OutputOptions& options) {
  return std::make_unique<AnimationSink>(options);
}

}  // namespace halotone
