#pragma once

#include <functional>
#include <map>
#include <optional>

#include "app/media/libav.hpp"

namespace halotone {

/// Puts a file's packets on one clock that starts at zero and runs on.
///
/// Timestamps that leave the clock and soon return to it are wild, and are put back in line. Those that stay
/// away have jumped, as where two recordings are joined: the picture goes on without a gap, and the sound
/// moves by as much as the picture did. Every reader of a file comes to the same times.
class TimestampRepair {
 public:
  /// The packet that many places after the one being mended, from zero. Null if there is none to be had.
  using Peek = std::function<const AVPacket*(std::size_t)>;

  /// `lead` is the stream that the others follow. `zero` is the file's time that becomes zero.
  TimestampRepair(const AVFormatContext& input, int lead, double zero);

  /// Packets must come in the file's order.
  void apply(AVPacket& packet, const Peek& peek);

  /// Seconds that are being added to the lead's timestamps.
  [[nodiscard]] double offset() const { return tracks_.at(lead_).offset; }

  /// The next packets are from elsewhere, where the lead's offset is `offset` and its time about `time`.
  void restart(double offset, double time);

  [[nodiscard]] bool has_jumped() const { return has_jumped_; }

  /// Whether the lead's times come from counting its packets, since it has none of its own.
  [[nodiscard]] bool counts() const { return counts_; }

 private:
  /// In mended seconds.
  struct Track {
    double offset = 0;
    std::optional<double> last;  // The latest packet's decoding time.
    double expected = 0;         // The next one's.
    double end = 0;              // When all that came so far has been shown.
  };

  struct Stamps {
    double decoding;
    double showing;
    double duration;
  };

  [[nodiscard]] double tick(int stream) const { return av_q2d(input_.streams[stream]->time_base); }
  [[nodiscard]] std::optional<Stamps> stamps_of(const AVPacket& packet, double offset) const;
  [[nodiscard]] bool breaks(const Track& track, double time) const;
  static double gap_before(const Track& track, const Stamps& stamps);
  static void follow(Track& track, const Stamps& stamps);

  [[nodiscard]] std::optional<double> time_if_wild(const Track& track, int stream, const Stamps& stamps,
                                                   const Peek& peek) const;
  [[nodiscard]] bool shows_wildly(const Stamps& stamps, const Peek& peek) const;
  [[nodiscard]] bool lead_jumps(const Track& lead, double time) const;
  [[nodiscard]] std::optional<double> next_offset_of_lead(const Peek& peek) const;
  void follow_lead(Track& track, double stamp, const Peek& peek) const;
  void judge(AVPacket& packet, Track& track, const Peek& peek);

  const AVFormatContext& input_;
  int lead_;
  bool may_jump_forward_;  // In other formats a long gap is a frame that is held.
  bool trusted_;           // Its times are sums of durations, which cannot jump.
  bool counts_;
  bool at_start_ = true;
  bool has_jumped_ = false;
  std::map<int, Track> tracks_;
};

}  // namespace halotone
