#pragma once

#include "app/media/av_frame.hpp"
#include "app/media/read/video/frame_times.hpp"
#include "app/media/read/video/video_decoder.hpp"
#include "app/media/read/video/video_packets.hpp"
#include "app/media/source.hpp"

namespace halotone {

/// A decoded picture. Its times are the clip's, in seconds.
struct TimedPicture {
  av::Picture picture;
  int depth = 0;  ///< Of the stream's samples.
  double time = 0;
  double duration = 0;  ///< Its packet's own. Zero if that has none.
};

/// A video track's pictures, in the order that they show. They come from NVDEC for as long as that works, and
/// then from software, with none lost or repeated.
class TrackDecoder {
 public:
  /// `interval` is the usual time between frames. Throws, with the cause, if the track cannot be decoded.
  TrackDecoder(VideoPackets& packets, std::string name, double interval, const SourceOptions& options,
               const OpenHardware& open_hardware);
  ~TrackDecoder();
  TrackDecoder(const TrackDecoder&) = delete;
  TrackDecoder& operator=(const TrackDecoder&) = delete;

  /// Nothing at the end.
  std::optional<TimedPicture> next();

  /// Goes to the last keyframe that shows by `time`. Returns when that is, or nothing for the clip's start.
  std::optional<double> seek(double time);

  [[nodiscard]] std::optional<double> landed() const { return landed_; }

  /// Goes on to that keyframe if it is ahead, and returns whether it did. When `late`, what it leaves out
  /// counts as skipped.
  bool skip_to(double time, bool late);

  /// Until the frame that shows at this time has come, those before it need not, and damage is not counted.
  void aim_at(std::optional<double> time) { aim_ = time; }

  /// Whether frames that no other depends on are left out.
  void set_catching_up(bool late) { catching_up_ = late; }

  /// The same for those that are not wanted.
  void thin(Thinning wanted) { wanted_ = std::move(wanted); }
  /// The next packet's picture, with no others read to keep threads busy. Seek before going on.
  std::optional<TimedPicture> next_alone();

  /// Of these, it sets the decoder, the reason, and the counts.
  [[nodiscard]] const SourceStatus& status() const { return status_; }

  /// The time of the picture at or after which damage was last met.
  [[nodiscard]] std::optional<double> damaged_at() const { return damaged_at_; }

  /// libav's status for the latest packet that failed, or zero.
  [[nodiscard]] int last_error() const { return last_error_; }

 private:
  void use_software(const std::string& why);
  void fall_back(const std::string& why);
  bool goes_on_at(std::optional<double> keyframe_time);
  void restart(std::optional<double> keyframe_time);
  std::optional<TimedPicture> decode();
  void send_next();
  void note_error(int status);
  void count(const FrameTimes::Match& match);
  std::optional<TimedPicture> timed(av::Picture picture);

  VideoPackets& packets_;
  std::string name_;
  double interval_;
  bool forced_;  // NVDEC may not give way.
  Memory memory_;
  int threads_;
  std::shared_ptr<SpareDecoders> spares_;
  std::unique_ptr<VideoDecoder> decoder_;
  bool on_hardware_ = false;
  bool can_skip_;
  FrameTimes times_;
  SourceStatus status_;
  std::optional<double> damaged_at_;
  int last_error_ = 0;
  std::optional<double> aim_;
  bool catching_up_ = false;
  Thinning wanted_;
  double furthest_sent_ = -kNever;  // When the latest picture shows that the decoder may still hold.

  // Since the last seek.
  std::optional<double> landed_;  // Pictures from before this are of no use.
  std::optional<double> given_;   // When the latest picture shows.
  std::optional<double> resume_;  // Those up to this time were given before falling back.
  std::optional<int> allowance_;  // How many more packets may be sent.
  int sent_since_keyframe_ = -1;  // Or -1 before any.
  bool draining_ = false;
  bool suspect_ = false;  // A packet has failed since the last keyframe.
};

}  // namespace halotone
