// GIF, APNG and WebP. libav's and libwebp's animation encoders work on one frame at a time, and some give a
// file that plays only once it is finished. This encodes what changed, side by side, and leaves a whole file
// after every frame.

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "app/base/in_order.hpp"
#include "app/base/log.hpp"
#include "app/media/write/animation_layout.hpp"
#include "app/media/write/gif_encoder.hpp"
#include "app/media/write/output_file.hpp"
#include "app/media/write/picture_encoder.hpp"
#include "app/media/write/sink_kinds.hpp"
#include "app/media/write/stand_in_palette.hpp"
#include "app/media/write/timestamps.hpp"
#include "app/media/write/transparent_index.hpp"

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

TargetPlane part_of(TargetPlane plane, const Rect& place, int step) {
  return {plane.data != nullptr ? plane.row(place.y) + step * place.x : nullptr, plane.pitch};
}

/// One past the palette, or for a full one any that the picture lacks. -1 if there is none.
int spare_index(const GifPicture& picture, const Palette& palette) {
  if (palette.size() < kMaxColors) return static_cast<int>(palette.size());
  std::array<bool, kMaxColors> used{};
  for (int y = 0; y < picture.size.height; ++y) {
    for (const std::uint8_t index : std::span(picture.indices.row(y), picture.size.width)) used[index] = true;
  }
  const auto spare = std::ranges::find(used, false) - used.begin();
  return spare < kMaxColors ? static_cast<int>(spare) : -1;
}

class AnimationSink final : public Sink {
 public:
  explicit AnimationSink(OutputOptions options)
      : options_(std::move(options)),
        kind_(output_kind(options_.path)),
        alpha_(keeps_alpha(options_)),
        rate_(kind_ == OutputKind::Apng  ? ticks_a_second(options_, kMilliseconds)
              : kind_ == OutputKind::Gif ? 100
                                         : kMilliseconds),
        stamps_(rate_, kLeastDelay, Timestamps::Crowded::Drop),
        encoder_(options_),
        file_(options_) {
    const int plays = std::min(options_.plays.value_or(0), OutputOptions::kMostPlays);
    if (kind_ == OutputKind::Apng) layout_ = make_apng_layout(plays, rate_);
    if (kind_ == OutputKind::WebP) layout_ = make_webp_layout(plays, alpha_);
    if (kind_ == OutputKind::Gif) layout_ = make_gif_layout(plays, alpha_);
  }

  /// An APNG has one palette and one kind of pixel for all of its frames, and a take's may change.
  [[nodiscard]] Wish wish() const override {
    if (kind_ != OutputKind::Gif)
      return encoder_.wish(!options_.live && !options_.palette_changes && !alpha_);
    return [alpha = alpha_](Size size, const Palette& palette) {
      return palette.empty() ? FrameFormat(size, Format::Bgra) : FrameFormat(size, palette_indices(alpha));
    };
  }
  [[nodiscard]] bool takes_alpha() const override { return alpha_; }
  [[nodiscard]] int frames() const override { return frames_; }
  [[nodiscard]] std::int64_t bytes() const override { return end_of_frames_ + std::ssize(layout_->tail()); }

  void write(const OutputFrame& given) override {
    if (!stream_.is_open()) start(given);
    const std::optional<std::int64_t> stamp = stamps_.place(given.time - origin_, given.duration);
    if (!stamp) return;
    OutputFrame frame = given;
    if (kind_ == OutputKind::Gif) {
      if (given.picture.palette.empty())
        frame = (stand_in_ ? *stand_in_ : stand_in_.emplace(alpha_)).indexed(given);
      if (alpha_ || frame.picture.palette != shown_.picture.palette) shown_ = {};
      // Over time an error shows as a ghost, so less of it is allowed.
      if (shown_.bytes && gif_tolerance() > 0)
        keep_near_pixels(
            {frame.picture.planes[0], shown_.picture.planes[0], frame.size(), -1, gif_tolerance() / 3},
            frame.picture.palette);
    }
    encoding_.start(
        [this, frame, before = std::exchange(shown_, frame), stamp] { return encode(frame, before, *stamp); },
        frames_at_once(options_, frame.size()));
  }

  void finish() override {
    encoding_.finish();
    if (frames_ == 0) throw nothing_written(options_.path);
    if (frames_ == 1 && kind_ == OutputKind::WebP) {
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

  /// From the usual quality up, a GIF is exact.
  [[nodiscard]] int gif_tolerance() const {
    return std::max(0, OutputOptions().quality - options_.quality) * 3 / 2;
  }

  /// On any thread. `before` may have no picture.
  AnimationFrame encode(OutputFrame frame, const OutputFrame& before, std::int64_t stamp) {
    const int step = frame.picture.format.pixels.channels[0].step;
    TargetPlane& plane = frame.picture.planes[0];
    const Rect place = before.bytes ? changed_part(before.picture.planes[0], plane, frame.size(), step)
                                    : Rect{0, 0, frame.size()};
    plane = part_of(plane, place, step);
    frame.picture.format.size = place.size;
    if (kind_ != OutputKind::Gif) return {.still = encoder_.encode(frame), .place = place, .stamp = stamp};

    const Palette& palette = frame.picture.palette;
    GifPicture picture{plane, part_of(before.picture.planes[0], place, step), place.size, -1,
                       gif_tolerance()};
    if (before.bytes) picture.transparent = spare_index(picture, palette);
    if (alpha_) {
      const TransparentIndex transparency = mark_transparent(frame.picture);
      picture.transparent = transparency.index;
      if (transparency.took_a_color && !noted_.exchange(true))
        log::note(
            "transparency takes one of a GIF's 256 colours, so the rarest became its nearest neighbour.");
    }
    return {gif_data(picture, palette), place, palette, picture.transparent, stamp};
  }

  void take(AnimationFrame next) {
    if (frames_++ > 0) append_held(next.stamp - held_.stamp);
    held_ = std::move(next);
  }

  /// The head goes last, so that it never counts a frame that is not there.
  void append_held(std::int64_t ticks) {
    const std::string bytes = layout_->frame(held_, ticks);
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

  OutputOptions options_;
  OutputKind kind_;
  bool alpha_;
  int rate_;
  Timestamps stamps_;
  PictureEncoder encoder_;
  OutputFile file_;  // Before the stream, which must close it first.
  std::ofstream stream_;
  std::unique_ptr<AnimationLayout> layout_;
  OutputFrame shown_;
  AnimationFrame held_;  // Its duration is not known until the next one comes.
  std::optional<StandInPalette> stand_in_;
  std::atomic<bool> noted_ = false;
  double origin_ = 0;
  int frames_ = 0;
  std::int64_t end_of_frames_ = 0;
  InOrder<AnimationFrame> encoding_{[this](AnimationFrame next) { take(std::move(next)); }};
};

}  // namespace

std::unique_ptr<Sink> open_animation_sink(const OutputOptions& options) {
  return std::make_unique<AnimationSink>(options);
}

}  // namespace halotone
