#include "app/media/read/video/video_packets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "app/media/standard_input.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

constexpr std::size_t kMostBytesAhead = 64 << 20;
constexpr std::size_t kMostPacketsAhead = 1 << 16;

// In seconds.
constexpr double kNear = 2;
constexpr double kStride = 4;
constexpr double kLandmarkSpacing = 0.4;

bool is_keyframe(const AVPacket& packet) { return (packet.flags & AV_PKT_FLAG_KEY) != 0; }

int track_to_show(const AVFormatContext& input, const Path& path) {
  if (const int track = default_video_stream(input); track >= 0) return track;
  const bool has_cover = std::ranges::any_of(
      std::span(input.streams, input.nb_streams),
      [](const AVStream* stream) { return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO; });
  throw Error(fmt::format("{} has no video, only {}. Name a video or an image.", av::quoted_name(path),
                          has_cover ? "sound and cover art" : "sound or data"));
}

}  // namespace

VideoPackets::VideoPackets(const Path& path, std::optional<int> track)
    : path_(path),
      demuxer_(std::make_unique<Demuxer>(path)),
      track_(track ? *track : track_to_show(input(), path)),
      tick_(av_q2d(stream().time_base)),
      landmarks_{{-INFINITY, {.offset = -demuxer_->zero()}}} {
  demuxer_->keep_only({track_});
}

void VideoPackets::reopen() {
  demuxer_ = std::make_unique<Demuxer>(path_);
  if (track_ >= static_cast<int>(input().nb_streams))
    throw Error(fmt::format("{} has changed since it was opened. Open it again.", av::quoted_name(path_)));
  demuxer_->keep_only({track_});
  clear();
  has_sought_ = false;
}

double VideoPackets::time_of(const AVPacket& packet) const {
  const std::int64_t stamp = packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts;
  return stamp != AV_NOPTS_VALUE ? seconds(stamp) : NAN;
}

/// These have no index, and their timestamps may jump, so libav's search among them cannot be trusted.
bool VideoPackets::enters_anywhere() const { return av::is_format(input(), "mpegts,mpeg,h264,hevc,vvc"); }

bool VideoPackets::fetch() {
  av::Packet packet(av_packet_alloc());
  do {
    if (!demuxer_->read(*packet)) return false;
  } while (packet->size == 0 || (just_moved_ && (!is_keyframe(*packet) || std::isnan(time_of(*packet)))));
  just_moved_ = false;
  has_jumped_ = has_jumped_ || demuxer_->repair().has_jumped();
  if (!first_) first_ = {packet->pos, packet->dts};

  if (av::is_format(input(), "gif")) gif_palette_.hand_out(*packet);
  const Demuxer::Landmark here{packet->pos, time_of(*packet), demuxer_->repair().offset()};
  if (here.byte >= 0 && here.time > 0) {
    if (here.byte > furthest_.byte) furthest_ = here;
    const auto before = std::prev(landmarks_.upper_bound(here.time));
    if (is_keyframe(*packet) && enters_anywhere() &&
        here.time > std::max(before->first, 0.0) + kLandmarkSpacing)
      landmarks_.emplace(here.time, here);
  }
  bytes_ahead_ += packet->size;
  ahead_.push_back(std::move(packet));
  return true;
}

void VideoPackets::drop(std::size_t count) {
  for (; count > 0; --count, ahead_.pop_front()) bytes_ahead_ -= ahead_.front()->size;
}

void VideoPackets::clear() {
  drop(ahead_.size());
  just_moved_ = false;
}

av::Packet VideoPackets::next() {
  if (ahead_.empty() && !fetch()) return nullptr;
  av::Packet packet = std::move(ahead_.front());
  ahead_.pop_front();
  bytes_ahead_ -= packet->size;
  return packet;
}

std::optional<double> VideoPackets::next_time() {
  if (ahead_.empty() && !fetch()) return std::nullopt;
  return time_of(*ahead_.front());
}

int VideoPackets::skip_to(double time, bool late) {
  int dropped = 0;
  const auto drop_before = [&](std::size_t& place) {
    dropped += static_cast<int>(place);
    drop(std::exchange(place, 0));
  };
  bool overflowed = false;
  for (std::size_t place = 0;; ++place) {
    if (place == ahead_.size()) {
      const bool full = bytes_ahead_ >= kMostBytesAhead || place >= kMostPacketsAhead;
      if (full && !late) break;
      if (full) drop_before(place);
      overflowed = overflowed || full;
      if (!fetch()) {
        if (late && (overflowed || demuxer_->reached() < time)) drop_before(place);
        break;
      }
    }
    const AVPacket& packet = *ahead_[place];
    // Nothing that is stored after a frame is a keyframe that shows before it.
    if (time_of(packet) > time && !overflowed) break;
    if (is_keyframe(packet) && !std::isnan(time_of(packet))) {
      drop_before(place);
      if (std::exchange(overflowed, false)) break;
    }
  }
  return dropped;
}

bool VideoPackets::is_near(double from, double time) const {
  constexpr double kFurthest = 120;
  if (time - from < kNear || path_ == kStandardInput || av::is_format(input(), "gif")) return true;
  if (enters_anywhere()) return time - from < 2 * kStride;
  // Some demuxers read their index only at the first seek.
  if (!has_sought_ || time - from > kFurthest) return false;
  const AVIndexEntry* keyframe = avformat_index_get_entry_from_timestamp(
      &stream(), std::llround((time + demuxer_->zero()) / tick_), AVSEEK_FLAG_BACKWARD);
  return keyframe != nullptr && seconds(keyframe->timestamp) - demuxer_->zero() <= from;
}

bool VideoPackets::is_at_start() {
  return next_time() &&
         (first_->first >= 0 ? ahead_.front()->pos == first_->first : ahead_.front()->dts == first_->second);
}

bool VideoPackets::lands_by(double time) {
  skip_to(time);
  return is_at_start() || (next_time() && is_keyframe(*ahead_.front()) && time_of(*ahead_.front()) <= time);
}

/// An index may list decoding times, or frames that are no keyframes, so a landing is checked.
bool VideoPackets::seek_by_index(double time) {
  constexpr int kMostTries = 4;
  if (has_jumped_ || demuxer_->repair().counts()) return false;
  double aim = time;
  for (int tries = 0; tries < kMostTries; ++tries) {
    clear();
    if (!demuxer_->seek(track_, aim)) return false;
    has_sought_ = true;
    if (lands_by(time)) return true;
    const bool has_dts = next_time() && ahead_.front()->dts != AV_NOPTS_VALUE;
    aim = (has_dts ? std::min(aim, seconds(ahead_.front()->dts)) : aim) -
          (tries == 0 ? tick_ : std::pow(4, tries));
  }
  return false;
}

/// Leaps a few seconds past the furthest place known. If the time there is as foreseen, no jump lies between,
/// and it becomes a landmark.
bool VideoPackets::stride() {
  constexpr double kLeastBytes = 1 << 20;
  const Demuxer::Landmark from = furthest_;
  const double bytes = from.time > kNear ? static_cast<double>(from.byte) / from.time * kStride : 0;
  if (bytes < kLeastBytes || demuxer_->repair().counts()) return false;
  const std::int64_t byte = from.byte + std::llround(bytes);
  clear();
  if (byte >= avio_size(input().pb) || !demuxer_->go_to({byte, from.time + kStride, from.offset}))
    return false;
  const av::Packet packet(av_packet_alloc());
  while (demuxer_->read(*packet)) {
    if (packet->pos < 0 || std::isnan(time_of(*packet))) continue;
    const Demuxer::Landmark here{packet->pos, time_of(*packet), demuxer_->repair().offset()};
    if (here.offset != from.offset || here.time < from.time + kStride / 2 ||
        here.time > from.time + 2 * kStride)
      return false;
    landmarks_.emplace(here.time, furthest_ = here);
    return true;
  }
  return false;
}

bool VideoPackets::seek_by_landmarks(double time) {
  const auto go_to = [&](const Demuxer::Landmark& landmark) {
    clear();
    just_moved_ = landmark.byte > 0;
    return demuxer_->go_to(landmark);
  };
  // Where a stride is not possible, the packets are read, and the repair sees any jump.
  for (bool more = true; more && furthest_.time < time - 2 * kStride;) {
    if (stride()) continue;
    const double until = demuxer_->repair().counts() ? time : furthest_.time + 2 * kStride;
    if (!go_to(std::prev(landmarks_.end())->second)) return false;
    just_moved_ = false;
    while (furthest_.time < until && (more = fetch())) drop(1);
    if (!demuxer_->repair().counts() && furthest_.time > 0) landmarks_.emplace(furthest_.time, furthest_);
  }
  for (auto after = landmarks_.upper_bound(time); after != landmarks_.begin();) {
    if (!go_to((--after)->second)) return false;
    if (lands_by(time)) return true;
  }
  return false;
}

std::optional<double> VideoPackets::seek(double time) {
  if (!(enters_anywhere() ? seek_by_landmarks(time) : seek_by_index(time))) {
    reopen();
    skip_to(time);
  }
  return is_at_start() ? std::nullopt : next_time();
}

std::vector<double> VideoPackets::entry_points(double interval) {
  if (!av::is_format(input(), "mov,matroska")) return {};
  // Matroska's index is read at the first seek, which must not move this reader.
  Demuxer other(path_);
  if (track_ >= static_cast<int>(other.input().nb_streams) || !other.seek(track_, 0)) return {};
  AVStream* track = other.input().streams[track_];
  // An MP4's index has the times at which frames are decoded, which is before they show.
  const double delay = (track->codecpar->video_delay + 0.5) * interval;
  std::vector<double> times;
  for (int place = 0; place < avformat_index_get_entries_count(track); ++place) {
    const AVIndexEntry& entry = *avformat_index_get_entry(track, place);
    if ((entry.flags & AVINDEX_KEYFRAME) != 0)
      times.push_back(seconds(entry.timestamp) - other.zero() + delay);
  }
  return times;
}

double VideoPackets::guessed_end() const {
  const std::int64_t size = avio_size(input().pb);
  if (size <= 0 || furthest_.byte <= 0) return 0;
  return furthest_.time * static_cast<double>(size) / static_cast<double>(furthest_.byte);
}

}  // namespace halotone
