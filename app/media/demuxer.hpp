#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "app/media/libav.hpp"
#include "app/media/timestamp_repair.hpp"

namespace halotone {

/// The video track that a player would show, which is never a cover. -1 if there is none.
int default_video_stream(const AVFormatContext& input);

/// A file's packets, with their times on the clip's clock, as TimestampRepair makes it. The picture and the
/// sound are both read through one of these, which is why they stay together.
class Demuxer {
 public:
  /// A place in the file at which reading can start again.
  struct Landmark {
    std::int64_t byte = 0;
    double time = 0;
    double offset = 0;  ///< The repair's.
  };

  /// "-" is standard input. Throws with the cause.
  explicit Demuxer(const Path& path);

  [[nodiscard]] AVFormatContext& input() const { return *input_; }

  /// Until this is called, every stream is kept.
  void keep_only(std::vector<int> streams);

  /// The next packet of a kept stream, into one that may still hold the last. False at the end, or where the
  /// file is cut off. Throws if the file cannot be read.
  bool read(AVPacket& packet);

  /// The file's own time, in seconds, at the clip's zero.
  [[nodiscard]] double zero() const { return zero_; }

  /// Whether the container itself was found broken somewhere.
  [[nodiscard]] bool damaged() const { return damaged_; }

  /// Whether it has been read to its end, and that came in the middle of something.
  [[nodiscard]] bool broke_off() const { return ended_ && last_read_bad_; }

  /// When the latest packet of any stream ends.
  [[nodiscard]] double reached() const { return reached_; }

  [[nodiscard]] const TimestampRepair& repair() const { return repair_; }

  /// Goes by the file's index to about the keyframe before `time`. False if it could not.
  bool seek(int stream, double time);

  /// For formats that can be entered at any byte. False if that place cannot be had.
  bool go_to(const Landmark& landmark);

 private:
  const AVPacket* peek(std::size_t place);
  bool fetch();
  [[nodiscard]] bool ends_in_a_part() const;
  void restart(double offset, double time);

  std::string name_;
  av::Input input_;
  int lead_;
  double zero_;
  TimestampRepair repair_;
  std::optional<std::vector<int>> kept_;
  std::deque<av::Packet> ahead_;  // Not mended yet.
  std::size_t bytes_ahead_ = 0;
  bool ended_ = false;
  bool damaged_ = false;
  bool last_read_bad_ = false;
  std::int64_t last_start_ = -1;  // In bytes, of the last packet that has a place.
  int last_size_ = 0;
  double reached_ = 0;
};

}  // namespace halotone
