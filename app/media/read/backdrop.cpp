#include "app/media/read/backdrop.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <utility>

#include "app/base/log.hpp"
#include "app/base/mat.hpp"
#include "app/media/numbered_name.hpp"
#include "app/media/read/feed.hpp"
#include "app/media/read/pictures/still.hpp"
#include "app/media/source_kinds.hpp"
#include "kernels/base/error.hpp"
#include "kernels/run/pipeline.hpp"

namespace halotone {
namespace {

std::shared_ptr<const Image> on_black(ImageView picture, bool may_have_alpha = true) {
  if (may_have_alpha && picture.format == Format::Bgra) lay_on_matte(picture, 0);
  return std::make_shared<const Image>(converted(picture, Format::Bgr));
}

std::shared_ptr<const Image> black_picture(Size size) {
  const auto image = std::make_shared<Image>(Layout{size, Format::Bgr});
  as_mat(image->view()).setTo(0);
  return image;
}

/// A clip with each picture cropped and scaled to fill one size. A frame's owner is its Image.
class FillingSource final : public Source {
 public:
  FillingSource(std::unique_ptr<Source> clip, Size size)
      : clip_(std::move(clip)),
        framing_(framing_for({.size = size, .crop = {.shape = size}}, clip_->info().size)) {
    info_ = clip_->info();
  }

  Read read(SourceFrame& frame) override {
    const Read result = clip_->read(frame);
    if (result != Read::Picture) return result;
    frame.picture.format.framing = framing_;
    pipeline_.configure({}, frame.picture.format, {});
    scratch_.reshape(pipeline_.bgra_layout());
    pipeline_.run(frame.picture, {.pictures = {scratch_.view()}});
    const std::shared_ptr<const Image> image = on_black(scratch_.view(), pipeline_.plan().has_alpha());
    frame.picture = image->view();
    frame.picture.owner = image;
    return result;
  }

  void seek(double time) override { clip_->seek(time); }

 private:
  std::unique_ptr<Source> clip_;
  Framing framing_;
  Pipeline pipeline_{make_cpu_backend()};
  Image scratch_;
};

struct LoopFacts {
  Path path;
  double start = 0;
  double length = 0;
  /// Set once the clip has failed to open again, as after it was renamed.
  std::shared_ptr<std::atomic<bool>> lost = std::make_shared<std::atomic<bool>>();
};

/// Plays a clip round and round. Its times count on through the laps.
class LoopPlayer {
 public:
  LoopPlayer(LoopFacts facts, Size size, bool real_time)
      : facts_(std::move(facts)),
        size_(size),
        real_time_(real_time),
        feed_(std::make_unique<FillingSource>(open_file(facts_.path, {}), size), {.loop = true}) {}

  std::shared_ptr<const Image> at(double time) {
    // Further ahead than this, a seek is quicker than reading on.
    constexpr double kFarAhead = 1;
    time = std::max(time, 0.0);
    const bool jumps = !shown_ || time < asked_ - kTimeSlack || time > asked_ + kFarAhead;
    asked_ = time;
    try {
      if (jumps) jump_to(time);
      while (time - lost_ + kTimeSlack >= shown_until_ && fetch(!real_time_ || jumps)) {
        if (time - lost_ + kTimeSlack < next_from_) break;
        show_next();
      }
      // A decoder that cannot keep up plays slowly, and the picture in front does not.
      if (real_time_) lost_ = std::max(lost_, time - shown_until_ - kFarAhead);
    } catch (const Error& error) {
      if (!real_time_) throw;
      if (shown_) {
        log::warning(fmt::format("the background stands still: {}", error.what()));
      } else {
        *facts_.lost = true;
        shown_ = black_picture(size_);
      }
    }
    return shown_;
  }

 private:
  void jump_to(double time) {
    lap_start_ = std::floor((time + kTimeSlack) / facts_.length) * facts_.length;
    feed_.seek(facts_.start + std::max(time - lap_start_, 0.0), {});
    next_.reset();
    lap_.reset();
    lost_ = 0;
    if (!fetch(true)) throw Error(fmt::format("'{}' gave no picture.", facts_.path.string()));
    show_next();
  }

  /// Whether there is a next frame.
  bool fetch(bool wait) {
    if (next_) return true;
    do {
      next_ = feed_.next(wait ? 1 : 0);
    } while (!next_ && wait && !feed_.ended());
    if (!next_) return false;
    if (std::exchange(lap_, next_->lap).value_or(next_->lap) != next_->lap) lap_start_ += facts_.length;
    next_from_ = lap_start_ + next_->time - facts_.start;
    return true;
  }

  void show_next() {
    shown_ = std::static_pointer_cast<const Image>(next_->picture.owner);
    shown_until_ = std::min(next_from_ + next_->duration, lap_start_ + facts_.length);
    next_.reset();
  }

  LoopFacts facts_;
  Size size_;
  bool real_time_;
  Feed feed_;
  std::shared_ptr<const Image> shown_;
  std::optional<FeedFrame> next_;
  std::optional<int> lap_;
  double lap_start_ = 0;
  double shown_until_ = 0;
  double next_from_ = 0;
  double asked_ = 0;
  double lost_ = 0;  // Seconds by which it has fallen behind for good.
};

class LoopingClip final : public PictureClip {
 public:
  LoopingClip(const LoopFacts& facts, bool real_time)
      : facts_(facts), real_time_twin_(real_time ? nullptr : std::make_shared<LoopingClip>(facts, true)) {}

  [[nodiscard]] Player play(Size size) const override {
    const bool real_time = !real_time_twin_;
    try {
      // Threads take their priority from the one that starts them. In real time, the person comes first.
      const auto player = std::async(std::launch::async, [&] {
                            constexpr int kYielding = 10;
                            if (real_time) setpriority(PRIO_PROCESS, gettid(), kYielding);
                            return std::make_shared<LoopPlayer>(facts_, size, real_time);
                          }).get();
      return [player](double time) { return player->at(time); };
    } catch (const Error&) {
      *facts_.lost = true;
      if (!real_time) throw;
      return [black = black_picture(size)](double) -> const auto& { return black; };
    }
  }

  [[nodiscard]] bool lost() const { return *facts_.lost; }

  /// Always the same one, so that a plan sees no change in its stage. Null for that twin itself.
  [[nodiscard]] const std::shared_ptr<const PictureClip>& real_time_twin() const { return real_time_twin_; }

 private:
  LoopFacts facts_;
  std::shared_ptr<const PictureClip> real_time_twin_;
};

template <class Work>
void for_each_loop(Chain& chain, const Work& work) {
  for (Stage& stage : chain) {
    for (Value& value : stage.values) {
      auto* picture = std::get_if<NamedPicture>(&value);
      const auto* loop = picture != nullptr ? dynamic_cast<const LoopingClip*>(picture->clip.get()) : nullptr;
      if (loop != nullptr) work(*picture, *loop);
    }
  }
}

}  // namespace

NamedPicture open_backdrop(const Path& path) {
  constexpr double kPastAnyEnd = 1e9;
  constexpr double kShortestLap = 0.01;
  const Path whole = std::filesystem::absolute(path).lexically_normal();
  if (!is_sequence(whole)) require_readable(path);
  if (is_one_picture(whole)) return {.name = whole.string(), .image = on_black(read_photo(path).view())};
  const std::unique_ptr<Source> clip = open_file(whole, {});
  std::ranges::for_each(clip->info().warnings, log::warning);
  if (clip->status().end_is_guess) clip->peek(kPastAnyEnd, 0);
  const double start = clip->info().start;
  const LoopFacts facts{whole, start, std::max(clip->status().end - start, kShortestLap)};
  return {.name = whole.string(), .clip = std::make_shared<LoopingClip>(facts, false)};
}

bool blur_lost_backdrops(Chain& chain) {
  bool any = false;
  for_each_loop(chain, [&](NamedPicture& picture, const LoopingClip& loop) {
    if (!loop.lost()) return;
    log::warning(
        fmt::format("'{}' cannot be read any more. The background is blurred instead.", picture.name));
    picture = {.name = "blur"};
    any = true;
  });
  return any;
}

Chain with_real_time_backdrops(Chain chain) {
  for_each_loop(chain, [](NamedPicture& picture, const LoopingClip& loop) {
    if (loop.real_time_twin()) picture.clip = std::shared_ptr(loop.real_time_twin());
  });
  return chain;
}

}  // namespace halotone
