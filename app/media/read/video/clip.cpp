// A video file or a pipe as a source: which frame shows when, and for how long.

#include "app/media/read/video/clip.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/media/file_headers.hpp"
#include "app/media/read/video/clip_pictures.hpp"
#include "app/media/read/video/spare_decoders.hpp"
#include "app/media/source_kinds.hpp"
#include "app/media/standard_input.hpp"
#include "kernels/run/backend.hpp"

namespace halotone {
namespace {

// Seconds behind at which frames that nothing depends on are left out, and at which all are, up to a
// keyframe.
constexpr double kBehindToThin = 0.15;
constexpr double kBehindToLeap = 0.5;

std::unique_ptr<VideoDecoder> refuse_alpha(const AVStream& /*stream*/) {
  throw HardwareFailure("NVDEC would drop its alpha");
}

class ClipSource final : public Source {
 public:
  ClipSource(const Path& path, std::optional<int> track, const SourceOptions& options,
             const OpenHardware& open_hardware)
      : name_(av::quoted_name(path)),
        piped_(path == kStandardInput),
        packets_(path, track),
        facts_(facts_of(packets_.demuxer(), packets_.stream(), path)),
        decoder_(packets_, name_, 1 / facts_.rate, options,
                 facts_.alpha_track || facts_.has_alpha_layer ? refuse_alpha : open_hardware),
        pictures_(packets_, facts_, name_, memory_for(options.gpu)) {
    if (!fill(1)) throw Error(why_no_frame());
    if (facts_.alpha_track && !track)
      alpha_ = std::make_unique<ClipSource>(path, facts_.alpha_track, options, refuse_alpha);
    const FrameFormat& format = ahead_.front().picture.format;
    info_ = clip_info(path, format.upright_size());
    info_.rate = facts_.rate;
    info_.exact_rate = facts_.exact_rate;
    info_.start = ahead_.front().time;
    info_.plays = facts_.plays;
    info_.has_alpha = format.pixels.has_alpha || alpha_;
    if (facts_.cut_short) info_.warnings.push_back(damage_warning(name_));
    if (facts_.has_alpha_layer && !info_.has_alpha) throw lost_alpha_layer(name_);
    report();
  }

  Read read(SourceFrame& frame) override {
    if (!left_out_.empty()) {
      frame = {.time = left_out_.front(), .duration = 1 / facts_.rate, .is_wanted = false};
      left_out_.pop_front();
      return Read::Picture;
    }
    fill(2);
    const bool any = !ahead_.empty();
    if (any) {
      frame = ahead_.front();
      if (ahead_.size() > 1) frame.duration = ahead_[1].time - frame.time;
      if (wanted_) note_thinning(frame);
      frame.picture = ClipPictures::between(previous_ ? &*previous_ : nullptr, first_picture(),
                                            ahead_.size() > 1 ? &ahead_[1].picture : nullptr);
      pass_first();
    }
    report();
    return any ? Read::Picture : Read::End;
  }

  void seek(double time) override {
    catch_up(-kNever);
    peeked_.reset();
    left_out_.clear();
    const double by = std::max(time, info_.start) + kTimeSlack;
    const bool reads_on = !has_gaps_ && !ahead_.empty() && ahead_.front().time <= by &&
                          packets_.is_near(ahead_.back().time, by);
    if (!reads_on && !info_.seekable) return;
    decoder_.aim_at(by - tick());
    for (double latest = reads_on ? by - tick() : land_by(by);;) {
      if (decoder_.skip_to(latest, false)) {
        forget();
        if (!fill(1) || ahead_.front().time > by) {
          land_by(by);
          latest = -kNever;
        }
      }
      if (!fill(2) || ahead_[1].time > by) break;
      pass_first();
    }
    decoder_.aim_at(std::nullopt);
    report();
  }

  std::optional<Frame> peek(double time, double slack) override {
    if (auto keyframe = slack > 0 && !alpha_ ? keyframe_near(time, slack) : std::nullopt) return keyframe;
    // The frame stays where it is, since a seek is to follow.
    seek(time);
    return ahead_.empty() ? std::nullopt : std::optional(first_picture());
  }

  void catch_up(double time) override {
    const double behind = ahead_.empty() ? 0 : time - ahead_.front().time - ahead_.front().duration;
    decoder_.set_catching_up(behind > kBehindToThin);
    has_gaps_ = has_gaps_ || behind > kBehindToThin;
    if (behind <= kBehindToLeap || !decoder_.skip_to(time, true)) return;
    unread_ += static_cast<int>(ahead_.size());
    forget();
  }

  void thin(const Thinning& wanted) override {
    if (facts_.exact_rate.num == 0) return;
    wanted_ = wanted;
    // The last frames tell where the clip ends, and an interlaced one is its neighbours' too.
    if (!facts_.end || alpha_ || ahead_.empty() ||
        ahead_.front().picture.format.fields != FieldOrder::Progressive)
      return;
    decoder_.thin([wanted, slack = tick(), last = *facts_.end - 1](double time) {
      return time > last || wanted(time - slack) || wanted(time + slack);
    });
  }

  std::vector<double> entry_points() override {
    return piped_ || facts_.cut_short ? std::vector<double>() : packets_.entry_points(1 / facts_.rate);
  }

  void interrupt() override {
    if (!info_.seekable) abandon_standard_input();
  }

 private:
  /// Frames that were not decoded still come, with no pixels, so that every frame has the times that it
  /// would.
  void note_thinning(SourceFrame& frame) {
    const double usual = 1 / facts_.rate;
    const long lengths = std::lround(frame.duration / usual);
    if (std::abs(frame.duration - static_cast<double>(lengths) * usual) > tick()) return;
    for (long later = 1; later < lengths; ++later) {
      left_out_.push_back(frame.time + static_cast<double>(later) * usual);
      if (!wanted_(left_out_.back())) continue;
      left_out_.clear();  // The clip itself has a gap, which this frame fills.
      return;
    }
    if (lengths > 1) frame.duration = usual;
    frame.is_wanted = wanted_(frame.time);
  }

  Frame first_picture() {
    const SourceFrame& first = ahead_.front();
    const std::optional<Frame> alpha = alpha_ ? alpha_->peek(first.time, 0) : std::nullopt;
    return pictures_.in_srgb(alpha ? ClipPictures::with_alpha(first.picture, *alpha) : first.picture);
  }

  /// The keyframe before `time`, if it is within `slack`. It costs the decoding of one frame, at most.
  std::optional<Frame> keyframe_near(double time, double slack) {
    const double earliest = time - slack - kTimeSlack;
    // After a keyframe that was too early, going back to it for each peek would cost more than reading on.
    if (!ahead_.empty() && decoder_.landed().value_or(info_.start) < earliest &&
        packets_.is_near(ahead_.back().time, time))
      return std::nullopt;
    forget();
    const double keyframe = decoder_.seek(time).value_or(info_.start);
    if (keyframe < earliest) return std::nullopt;
    if (!peeked_ || peeked_->time != keyframe) {
      std::optional<TimedPicture> alone = decoder_.next_alone();
      if (!alone) return std::nullopt;
      peeked_ = {pictures_.frame_from(std::move(*alone)), keyframe};
    }
    return pictures_.in_srgb(peeked_->picture);
  }

  [[nodiscard]] double tick() const { return std::min(packets_.seconds(1), 0.002); }

  [[nodiscard]] std::string why_no_frame() const {
    const int error = decoder_.last_error();
    if (error == 0 || error == AVERROR_INVALIDDATA || facts_.cut_short)
      return name_ + " is damaged or unfinished: none of its frames decodes. Copy or export it again.";
    return fmt::format("this FFmpeg cannot decode the {} video in {}: {}. Convert it to H.264.",
                       avcodec_get_name(packets_.stream().codecpar->codec_id), name_, av::error_text(error));
  }

  /// Containers that count milliseconds round each time, which would make a steady rate uneven.
  [[nodiscard]] double on_grid(double time) const {
    if (facts_.exact_rate.num == 0 || !first_time_) return time;
    const double even = *first_time_ + std::round((time - *first_time_) * facts_.rate) / facts_.rate;
    return std::abs(even - time) < (*first_time_ == 0 ? 0.501 : 1) * tick() ? even : time;
  }

  /// Decodes until that many frames wait. False if the clip ends first.
  bool fill(std::size_t count) {
    while (ahead_.size() < count) {
      std::optional<TimedPicture> decoded = decoder_.next();
      if (!decoded) {
        if (!ahead_.empty()) meet_end(ahead_.back());
        return false;
      }
      const double time = on_grid(decoded->time);
      // Holds drag the mean rate down, so a frame with no duration is taken to be like the one before.
      const double guess = std::min(1 / facts_.rate, ahead_.empty() ? kNever : time - ahead_.back().time);
      const double duration = decoded->duration > 0 ? decoded->duration : guess;
      const bool usual = facts_.exact_rate.num > 0 && std::abs(duration - 1 / facts_.rate) < tick();
      first_time_ = first_time_.value_or(time);
      ahead_.push_back({pictures_.frame_from(std::move(*decoded)), time, usual ? 1 / facts_.rate : duration});
      reached_ = std::max(reached_, time + ahead_.back().duration);
    }
    return true;
  }

  /// Damage that the stream recovers from is no cut.
  [[nodiscard]] bool breaks_off_at(double last_time) const {
    constexpr double kReorderedFrames = 4;  // So many may be shown after the one that is stored last.
    const bool piped_with_size = piped_ && av::is_format(packets_.input(), "matroska");
    return facts_.cut_short || packets_.demuxer().broke_off() ||
           decoder_.damaged_at().value_or(-kNever) > last_time - (kReorderedFrames + 0.5) / facts_.rate ||
           (piped_with_size && lacks_its_end(spool_standard_input(1, 0)));
  }

  void meet_end(SourceFrame& last) {
    if (has_gaps_) return;
    cut_short_ = breaks_off_at(last.time);
    // Where an MP4's frames are stored out of order, only the track's length tells how long the last shows.
    if (facts_.end_is_sure && av::is_format(packets_.input(), "mov") && !decoder_.damaged_at() &&
        packets_.stream().codecpar->video_delay > 0 && *facts_.end > last.time + tick())
      last.duration = *facts_.end - last.time;
    end_ = last.time + last.duration;
  }

  void pass_first() {
    const Frame& first = ahead_.front().picture;
    previous_ = first.format.fields != FieldOrder::Progressive ? std::optional(first) : std::nullopt;
    ahead_.pop_front();
  }

  void forget() {
    ahead_.clear();
    previous_.reset();
  }

  /// Makes a frame that shows by then the first. A keyframe's packet does not always say when it shows, so it
  /// returns the latest time that a packet may have for its keyframe to serve.
  double land_by(double time) {
    has_gaps_ = false;
    for (double aim = time + tick();;) {
      forget();
      const std::optional<double> keyframe = decoder_.seek(aim);
      if ((fill(1) && ahead_.front().time <= time) || !keyframe || !(*keyframe <= aim)) return aim;
      aim = *keyframe - tick();
    }
  }

  void report() {
    status_ = decoder_.status();
    status_.skipped += unread_;
    const bool said = facts_.end && reached_ < *facts_.end + 1 / facts_.rate;
    status_.end = end_.value_or(std::max(reached_, said ? *facts_.end : packets_.guessed_end()));
    status_.end_is_guess = !end_ && !(said && facts_.end_is_sure);
    status_.cut_short = cut_short_;
    if (!facts_.cut_short && (cut_short_ || decoder_.damaged_at() || packets_.demuxer().damaged()))
      status_.warning = damage_warning(name_);
  }

  std::string name_;
  bool piped_;
  VideoPackets packets_;
  ClipFacts facts_;
  TrackDecoder decoder_;
  ClipPictures pictures_;
  std::unique_ptr<ClipSource> alpha_;

  std::deque<SourceFrame> ahead_;  // A frame's duration is known only once the next one is.
  std::optional<Frame> previous_;  // Of interlaced video.
  std::optional<SourceFrame> peeked_;
  Thinning wanted_;
  std::deque<double> left_out_;  // The times of frames that were not decoded, which come next.
  bool has_gaps_ = false;        // Frames may have been left out since the last keyframe that was sought.
  int unread_ = 0;               // Frames that were decoded, and then skipped.
  std::optional<double> first_time_;
  double reached_ = 0;
  std::optional<double> end_;
  bool cut_short_ = false;  // Known once the end is.
};

}  // namespace

std::string damage_warning(const std::string& quoted_name) {
  return quoted_name + " is damaged or cut short. What decodes is used.";
}

Error lost_alpha_layer(const std::string& quoted_name) {
  return Error{quoted_name +
               " is HEVC with alpha, which this decoder leaves out, so what is hidden would show. Export it "
               "as ProRes 4444."};
}

SourceInfo clip_info(const Path& path, Size size) {
  SourceInfo info = file_info(path, size);
  info.has_tracks = true;
  info.seekable = path != kStandardInput;
  if (!info.seekable) {
    info.name = kStandardInput;
    info.label = kStandardInputLabel;
  }
  return info;
}

std::unique_ptr<Source> open_libav_clip(const Path& path, const SourceOptions& options,
                                        const OpenHardware& open_hardware) {
  return std::make_unique<ClipSource>(path, std::nullopt, options, [&](const AVStream& stream) {
    std::unique_ptr<VideoDecoder> spare = options.spares ? options.spares->take(stream) : nullptr;
    return spare ? std::move(spare) : open_hardware(stream);
  });
}

std::unique_ptr<Source> open_clip(const Path& path, const SourceOptions& options) {
  if (options.decoder == Decoder::OpenCv) return open_opencv_clip(path, options);
  return open_libav_clip(path, options,
                         [&](const AVStream& stream) { return open_nvdec(stream, options.gpu); });
}

}  // namespace halotone
