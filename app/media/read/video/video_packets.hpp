#pragma once

#include <deque>
#include <map>
#include <memory>

#include "app/media/demuxer.hpp"
#include "app/media/read/video/gif_palette.hpp"

namespace halotone {

/// The packets of one video track, and the finding of keyframes among them. Times are the clip's, in seconds.
class VideoPackets {
 public:
  /// By default, the track that a player would show. Throws, with the cause, if there is none.
  explicit VideoPackets(const Path& path, std::optional<int> track = std::nullopt);

  /// Both are replaced when the file is opened again.
  [[nodiscard]] AVFormatContext& input() const { return demuxer_->input(); }
  [[nodiscard]] AVStream& stream() const { return *input().streams[track_]; }

  [[nodiscard]] const Demuxer& demuxer() const { return *demuxer_; }
  [[nodiscard]] double seconds(std::int64_t ticks) const { return static_cast<double>(ticks) * tick_; }

  /// Null at the end.
  av::Packet next();
  /// The same packet, which stays the next.
  const AVPacket* peek() { return next_time() ? ahead_.front().get() : nullptr; }

  /// Makes the last keyframe that shows by `time` the next packet, or else the very first. Returns when that
  /// packet shows, or nothing if it is the first.
  std::optional<double> seek(double time);

  /// Whether reading on from `from` reaches `time` about as soon as a seek would.
  [[nodiscard]] bool is_near(double from, double time) const;

  /// Drops the packets before the last keyframe that shows by `time`, if one is ahead, and returns how many.
  /// When `late`, it drops them all if the track is over by then, and takes a later keyframe if it must.
  int skip_to(double time, bool late = false);

  /// As a Source's, from the file's index. `interval` is the usual time between frames.
  std::vector<double> entry_points(double interval);

  /// When the next packet shows. Nothing at the end.
  std::optional<double> next_time();

  /// Starts afresh, so that a new decoder is told all that the first one was.
  void reopen();

  /// When the track would end if the rest of the file were like what has been read. Zero for a pipe.
  [[nodiscard]] double guessed_end() const;

 private:
  [[nodiscard]] double time_of(const AVPacket& packet) const;
  [[nodiscard]] bool enters_anywhere() const;
  bool fetch();
  void drop(std::size_t count);
  void clear();
  [[nodiscard]] bool is_at_start();
  bool lands_by(double time);
  bool seek_by_index(double time);
  bool seek_by_landmarks(double time);
  bool stride();

  Path path_;
  std::unique_ptr<Demuxer> demuxer_;
  int track_;
  double tick_;
  std::deque<av::Packet> ahead_;
  std::size_t bytes_ahead_ = 0;
  bool just_moved_ = false;  // The next packet may be the tail of one, with no time of its own.
  bool has_sought_ = false;
  bool has_jumped_ = false;
  std::optional<std::pair<std::int64_t, std::int64_t>> first_;  // The first packet's byte and time.
  Demuxer::Landmark furthest_;
  std::map<double, Demuxer::Landmark> landmarks_;  // By time.
  GifPalette gif_palette_;
};

}  // namespace halotone
