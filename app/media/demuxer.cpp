#include "app/media/demuxer.hpp"

extern "C" {
#include <libavutil/opt.h>
}
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>
#include <utility>

#include "kernels/base/error.hpp"

namespace halotone {
namespace {

constexpr std::size_t kMostPacketsPeeked = 4096;
constexpr std::size_t kMostBytesPeeked = 64 << 20;

double zero_of(const AVFormatContext& input, int lead) {
  const AVStream* stream = lead >= 0 ? input.streams[lead] : nullptr;
  // A track that libav has not met while probing has no format, and is merely given the file's start.
  if (stream == nullptr || stream->start_time == AV_NOPTS_VALUE || stream->codecpar->format < 0)
    return av::start_of(input);
  return std::min(av::start_of(input), static_cast<double>(stream->start_time) * av_q2d(stream->time_base));
}

}  // namespace

int default_video_stream(const AVFormatContext& input) {
  const auto is_video = [](const AVStream* stream) {
    return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
           (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
  };
  // A track of one frame is a poster, or the still that goes with an animation. On a tie the first wins.
  const auto merit = [&](const AVStream* stream) {
    return std::tuple(is_video(stream), stream->nb_frames != 1,
                      (stream->disposition & AV_DISPOSITION_DEFAULT) != 0, stream->codecpar->width > 0);
  };
  if (input.nb_streams == 0) return -1;
  const AVStream* best = std::ranges::max(std::span(input.streams, input.nb_streams), {}, merit);
  return is_video(best) ? best->index : -1;
}

Demuxer::Demuxer(const Path& path)
    : name_(av::quoted_name(path)),
      input_(av::open_input(path)),
      lead_(default_video_stream(*input_)),
      zero_(zero_of(*input_, lead_)),
      repair_(*input_, lead_, zero_) {}

void Demuxer::keep_only(std::vector<int> streams) {
  kept_ = std::move(streams);
  // Elsewhere the streams are read together anyway, and the repair needs to see them all.
  if (!av::is_format(*input_, "mov")) return;
  for (AVStream* stream : std::span(input_->streams, input_->nb_streams))
    stream->discard = std::ranges::count(*kept_, stream->index) > 0 ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
}

/// These formats are made of units of a known size, and libav drops the last in silence if it is not whole.
bool Demuxer::ends_in_a_part() const {
  constexpr int kTsPacket = 188;
  if (last_start_ < 0) return false;
  const std::int64_t rest = avio_tell(input_->pb) - last_start_;
  if (av::is_format(*input_, "yuv4mpegpipe")) return rest > last_size_ + std::ssize("FRAME\n");
  std::int64_t unit = 0;
  av_opt_get_int(input_.get(), "ts_packetsize", AV_OPT_SEARCH_CHILDREN, &unit);
  return unit == kTsPacket && rest % unit != 0;
}

/// A demuxer that meets damage fails, and most find their way again if they are asked to go on.
bool Demuxer::fetch() {
  constexpr int kMostTries = 1000;
  av::Packet packet(av_packet_alloc());
  for (int tries = 0; !ended_ && tries < kMostTries; ++tries) {
    const int status = av_read_frame(input_.get(), packet.get());
    // Where the disk failed, libav gives a packet that is cut off, or says that the file has ended.
    const int failure = status == AVERROR(ENOMEM) ? status : std::exchange(input_->pb->error, 0);
    if (failure < 0 && failure != AVERROR_EOF) av::check(failure, "read " + name_);
    if (status == AVERROR_EOF) {
      last_read_bad_ = last_read_bad_ || ends_in_a_part();
      break;
    }
    if (status >= 0) {
      // Other formats flag packets that are whole too, such as the first after a join.
      last_read_bad_ =
          (packet->flags & AV_PKT_FLAG_CORRUPT) != 0 && av::is_format(*input_, "mov,avi,flv,ivf");
      damaged_ = damaged_ || last_read_bad_;
      if (packet->pos > last_start_) std::tie(last_start_, last_size_) = std::pair(packet->pos, packet->size);
      bytes_ahead_ += packet->size;
      ahead_.push_back(std::move(packet));
      return true;
    }
    if (status != AVERROR(EAGAIN)) damaged_ = last_read_bad_ = true;
  }
  ended_ = true;
  return false;
}

const AVPacket* Demuxer::peek(std::size_t place) {
  while (place >= ahead_.size()) {
    if (ahead_.size() >= kMostPacketsPeeked || bytes_ahead_ >= kMostBytesPeeked || !fetch()) return nullptr;
  }
  return ahead_[place].get();
}

bool Demuxer::read(AVPacket& packet) {
  do {
    av_packet_unref(&packet);
    if (peek(0) == nullptr) return false;
    av_packet_move_ref(&packet, ahead_.front().get());
    ahead_.pop_front();
    bytes_ahead_ -= packet.size;
    repair_.apply(packet, [this](std::size_t place) { return peek(place); });
    if (packet.pts != AV_NOPTS_VALUE) {
      reached_ = std::max(reached_, (static_cast<double>(packet.pts) + static_cast<double>(packet.duration)) *
                                        av_q2d(input_->streams[packet.stream_index]->time_base));
    }
  } while (kept_ && std::ranges::count(*kept_, packet.stream_index) == 0);
  return true;
}

void Demuxer::restart(double offset, double time) {
  ahead_.clear();
  bytes_ahead_ = 0;
  ended_ = last_read_bad_ = false;
  last_start_ = -1;
  repair_.restart(offset, time);
}

bool Demuxer::seek(int stream, double time) {
  restart(-zero_, time);
  const double ticks = std::floor((time + zero_) / av_q2d(input_->streams[stream]->time_base));
  return av_seek_frame(input_.get(), stream, std::llround(std::clamp(ticks, -1e17, 1e17)),
                       AVSEEK_FLAG_BACKWARD) >= 0;
}

bool Demuxer::go_to(const Landmark& landmark) {
  restart(landmark.offset, landmark.time);
  // libav's own seek to a byte needs the file's size, which a pipe has not.
  avformat_flush(input_.get());
  return avio_seek(input_->pb, landmark.byte, SEEK_SET) >= 0;
}

}  // namespace halotone
