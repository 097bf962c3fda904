#include "app/media/timestamp_repair.hpp"

#include <algorithm>
#include <cmath>

namespace halotone {
namespace {

// In seconds.
constexpr double kBreak = 0.3;       // A packet further than this from its place is looked into.
constexpr double kLongestGap = 10;   // In a broadcast format, a longer gap is a jump.
constexpr double kUsualReorder = 1;  // A frame that shows later than this after it is decoded is looked into.

// In packets of one stream.
constexpr int kLongestExcursion = 64;  // One timestamp may stand for many frames of sound.
constexpr int kDeepestReorder = 32;

std::int64_t shifted(std::int64_t stamp, double ticks) {
  return stamp == AV_NOPTS_VALUE ? stamp : stamp + std::llround(std::clamp(ticks, -1e18, 1e18));
}

}  // namespace

TimestampRepair::TimestampRepair(const AVFormatContext& input, int lead, double zero)
    : input_(input),
      lead_(lead),
      may_jump_forward_((input.iformat->flags & AVFMT_TS_DISCONT) != 0),
      trusted_(av::is_format(input, "mov,avi,gif")),
      counts_(av::is_format(input, "h264,hevc,vvc")),
      tracks_{{lead, {.offset = -zero}}} {}

void TimestampRepair::restart(double offset, double time) {
  tracks_ = {{lead_, {.offset = offset, .expected = time, .end = time}}};
  at_start_ = time <= 0;
}

std::optional<TimestampRepair::Stamps> TimestampRepair::stamps_of(const AVPacket& packet,
                                                                  double offset) const {
  if (packet.dts == AV_NOPTS_VALUE) return std::nullopt;
  const auto seconds = [&](std::int64_t ticks) {
    return static_cast<double>(ticks) * tick(packet.stream_index);
  };
  return Stamps{seconds(packet.dts) + offset,
                seconds(packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts) + offset,
                seconds(packet.duration)};
}

bool TimestampRepair::breaks(const Track& track, double time) const {
  // Other formats keep no decoding times, and libav's guesses at them can be out by several frames.
  const double most = may_jump_forward_ ? kBreak : kLongestGap / 2;
  return track.last && (time < *track.last - most || time > track.expected + most);
}

void TimestampRepair::follow(Track& track, const Stamps& stamps) {
  track.last = stamps.decoding;
  track.expected = stamps.decoding + stamps.duration;
  track.end = std::max(track.end, stamps.showing + stamps.duration);
}

/// Not every packet says when it shows, so `end` may fall short.
double TimestampRepair::gap_before(const Track& track, const Stamps& stamps) {
  return std::max(track.end - stamps.showing, track.expected - stamps.decoding);
}

/// The time that the packet should have had, if the stream's next break takes it back to where it was.
std::optional<double> TimestampRepair::time_if_wild(const Track& track, int stream, const Stamps& stamps,
                                                    const Peek& peek) const {
  Track away = track;
  follow(away, stamps);
  const AVPacket* later = nullptr;
  for (std::size_t place = 0, seen = 0; seen < kLongestExcursion && (later = peek(place)) != nullptr;
       ++place) {
    const std::optional<Stamps> next = stamps_of(*later, track.offset);
    if (later->stream_index != stream || !next) continue;
    ++seen;
    if (!breaks(away, next->decoding)) {
      follow(away, *next);
      continue;
    }
    const double time = next->decoding - (away.expected - stamps.decoding);
    if (std::abs(time - track.expected) > (track.last ? kBreak : kLongestGap)) return std::nullopt;
    return track.last ? std::max(time, *track.last) : time;
  }
  return std::nullopt;
}

/// A frame may be decoded long before it shows, where one is held. But then the stream soon gets there too.
bool TimestampRepair::shows_wildly(const Stamps& stamps, const Peek& peek) const {
  const double wait = stamps.showing - stamps.decoding;
  if (wait < kUsualReorder) return wait < -kUsualReorder;
  int seen = 0;
  const AVPacket* later = nullptr;
  for (std::size_t place = 0; seen < kDeepestReorder && (later = peek(place)) != nullptr; ++place) {
    const std::optional<Stamps> next = stamps_of(*later, offset());
    if (later->stream_index != lead_ || !next) continue;
    if (next->showing > stamps.showing - kBreak) return false;
    ++seen;
  }
  return seen == kDeepestReorder || (may_jump_forward_ && wait > kLongestGap);
}

bool TimestampRepair::lead_jumps(const Track& lead, double time) const {
  if (!breaks(lead, time)) return false;
  if (time < *lead.last) return true;
  // If the sound went on meanwhile, the picture was only held.
  const bool held = std::ranges::any_of(tracks_, [&](const auto& other) {
    return other.first != lead_ && other.second.offset == lead.offset &&
           std::abs(other.second.expected - time) < kLongestGap / 2;
  });
  return may_jump_forward_ && time > lead.expected + kLongestGap && !held;
}

/// The sound may reach a jump first, and must then move as the picture is about to.
std::optional<double> TimestampRepair::next_offset_of_lead(const Peek& peek) const {
  Track lead = tracks_.at(lead_);
  const AVPacket* later = nullptr;
  for (std::size_t place = 0, seen = 0; seen < kLongestExcursion && (later = peek(place)) != nullptr;
       ++place) {
    const std::optional<Stamps> next = stamps_of(*later, lead.offset);
    if (later->stream_index != lead_ || !next) continue;
    if (lead_jumps(lead, next->decoding)) return lead.offset + gap_before(lead, *next);
    follow(lead, *next);
    ++seen;
  }
  return std::nullopt;
}

/// Chooses the offset for a stream of sound. `stamp` is the packet's own time.
void TimestampRepair::follow_lead(Track& track, double stamp, const Peek& peek) const {
  const Track& lead = tracks_.at(lead_);
  const auto miss = [&](double offset) { return std::abs(stamp + offset - track.expected); };
  if (miss(lead.offset) < miss(track.offset)) track.offset = lead.offset;
  if (!breaks(track, stamp + track.offset)) return;
  if (const std::optional<double> coming = next_offset_of_lead(peek);
      coming && miss(*coming) < miss(track.offset))
    track.offset = *coming;
  const double time = stamp + track.offset;
  const bool strays =
      time > track.expected
          ? may_jump_forward_ && time > std::max(track.expected, lead.end) + kLongestGap
          : track.offset == lead.offset && time < std::min(*track.last, lead.end) - kLongestGap;
  if (strays) track.offset = track.expected - stamp;
}

void TimestampRepair::judge(AVPacket& packet, Track& track, const Peek& peek) {
  const int stream = packet.stream_index;
  const std::optional<Stamps> stamps = stamps_of(packet, track.offset);
  if (!stamps) return;
  const bool starts_late = at_start_ && may_jump_forward_ && !track.last && stamps->decoding > kLongestGap;
  const std::optional<double> right = breaks(track, stamps->decoding) || starts_late
                                          ? time_if_wild(track, stream, *stamps, peek)
                                          : std::nullopt;
  if (right) {
    const double ticks = (*right - stamps->decoding) / tick(stream);
    packet.dts = shifted(packet.dts, ticks);
    if (std::abs(stamps->showing - stamps->decoding) <= std::abs(stamps->showing - *right))
      packet.pts = shifted(packet.pts, ticks);
  } else if (stream != lead_) {
    follow_lead(track, stamps->decoding - track.offset, peek);
  } else if (lead_jumps(track, stamps->decoding)) {
    track.offset += gap_before(track, *stamps);
    has_jumped_ = true;
  } else if (shows_wildly(*stamps, peek)) {
    packet.pts = AV_NOPTS_VALUE;
  }
}

void TimestampRepair::apply(AVPacket& packet, const Peek& peek) {
  const int stream = packet.stream_index;
  if (stream == lead_ && counts_) {
    double& time = tracks_.at(lead_).expected;
    packet.pts = packet.dts = std::llround(time / tick(stream));
    if (packet.duration <= 0) packet.duration = std::llround(1 / (av::kFallbackRate * tick(stream)));
    time = static_cast<double>(packet.dts + packet.duration) * tick(stream);
    return;
  }
  // Subtitles are too sparse to be judged by their neighbours.
  double added = offset();
  if (!trusted_ && (stream == lead_ || input_.streams[stream]->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)) {
    Track& track = tracks_.try_emplace(stream, Track{.offset = added}).first->second;
    judge(packet, track, peek);
    added = track.offset;
    if (const std::optional<Stamps> stamps = stamps_of(packet, added)) follow(track, *stamps);
  }
  packet.pts = shifted(packet.pts, added / tick(stream));
  packet.dts = shifted(packet.dts, added / tick(stream));
}

}  // namespace halotone
