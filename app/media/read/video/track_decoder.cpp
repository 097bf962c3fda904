#include "app/media/read/video/track_decoder.hpp"

extern "C" {
#include <libavutil/intreadwrite.h>
#include <libavutil/pixdesc.h>
}

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <new>
#include <utility>

#include "app/media/read/video/spare_decoders.hpp"
#include "kernels/run/backend.hpp"

namespace halotone {
namespace {

/// Whether the frames that libav takes for unreferenced truly are. In HEVC, a higher layer may use them.
bool skips_safely(const AVCodecParameters& video) {
  constexpr int kLayersByte = 21;  // Of an hvcC box.
  if (video.codec_id != AV_CODEC_ID_HEVC)
    return video.codec_id == AV_CODEC_ID_H264 || video.codec_id == AV_CODEC_ID_MPEG2VIDEO;
  return video.extradata_size > kLayersByte && video.extradata[0] == 1 &&
         (video.extradata[kLayersByte] >> 3 & 7) == 1;
}

/// Whether an H.264 packet, as MP4 and Matroska store it, is a picture after which no earlier one is used.
bool starts_afresh(const AVPacket& packet, const AVCodecParameters& video) {
  constexpr int kFreshSlice = 5;
  if (video.codec_id != AV_CODEC_ID_H264 || video.extradata_size < 5 || video.extradata[0] != 1 ||
      (video.extradata[4] & 3) != 3)
    return false;
  for (std::int64_t at = 0; at + 4 < packet.size; at += 4 + std::int64_t{AV_RB32(packet.data + at)}) {
    if ((packet.data[at + 4] & 31) == kFreshSlice) return true;
  }
  return false;
}

/// Each field may then have a packet and a time of its own, so a missing time proves nothing.
bool may_have_fields(const AVCodecContext& codec) {
  return codec.field_order != AV_FIELD_UNKNOWN && codec.field_order != AV_FIELD_PROGRESSIVE;
}

}  // namespace

TrackDecoder::TrackDecoder(VideoPackets& packets, std::string name, double interval,
                           const SourceOptions& options, const OpenHardware& open_hardware)
    : packets_(packets),
      name_(std::move(name)),
      interval_(interval),
      forced_(options.decoder == Decoder::Nvdec),
      memory_(memory_for(options.gpu)),
      threads_(options.threads),
      spares_(options.spares),
      can_skip_(skips_safely(*packets.stream().codecpar)) {
  if (options.decoder == Decoder::Software) {
    use_software("--decoder software was given");
    return;
  }
  try {
    decoder_ = open_hardware(packets_.stream());
    on_hardware_ = true;
    status_ = {.decoder = to_text(Decoder::Nvdec),
               .why = forced_ ? "--decoder nvdec was given" : "the card takes this video"};
  } catch (const HardwareFailure& failure) {
    use_software(failure.what());
  }
}

TrackDecoder::~TrackDecoder() {
  if (spares_ && on_hardware_ && last_error_ == 0) spares_->leave(std::move(decoder_));
}

void TrackDecoder::use_software(const std::string& why) {
  if (forced_) throw Error(fmt::format("NVDEC cannot read {}: {}. Use --decoder auto.", name_, why));
  decoder_.reset();
  on_hardware_ = false;
  try {
    decoder_ = std::make_unique<SoftwareDecoder>(packets_.stream(), memory_, threads_);
  } catch (const Error& error) {
    throw Error(fmt::format("the {} video in {} cannot be decoded: {}. Convert it to H.264.",
                            avcodec_get_name(packets_.stream().codecpar->codec_id), name_, error.what()));
  }
  status_.decoder = to_text(Decoder::Software);
  status_.why = why;
}

void TrackDecoder::fall_back(const std::string& why) {
  use_software(why);
  const std::optional<double> given = given_;
  const bool alone = allowance_.has_value();
  if (packets_.input().pb->seekable != 0) packets_.reopen();
  seek(given.value_or(landed_.value_or(-kNever)) + kTimeSlack);
  resume_ = given;
  if (alone) allowance_ = 1;
}

/// After a flush, libav makes H.264's NVDEC anew, which takes as long as fifty frames. A jump forward to a
/// fresh start needs none: the pictures that the decoder still holds come out first, and are dropped by their
/// times.
bool TrackDecoder::goes_on_at(std::optional<double> keyframe_time) {
  return on_hardware_ && !draining_ && !suspect_ && keyframe_time &&
         furthest_sent_ < *keyframe_time - kTimeSlack &&
         times_.has_true_stamps(decoder_->context().has_b_frames) && !may_have_fields(decoder_->context()) &&
         packets_.peek() != nullptr && starts_afresh(*packets_.peek(), *packets_.stream().codecpar);
}

void TrackDecoder::restart(std::optional<double> keyframe_time) {
  // GIF's decoder keeps its canvas through a flush.
  if (!decoder_ || av::is_format(packets_.input(), "gif")) {
    use_software(std::string(status_.why));
  } else if (!goes_on_at(keyframe_time)) {
    avcodec_flush_buffers(&decoder_->context());
    furthest_sent_ = -kNever;
  }
  times_.flush();
  landed_ = keyframe_time;
  given_ = resume_ = std::nullopt;
  allowance_.reset();
  sent_since_keyframe_ = -1;
  draining_ = suspect_ = false;
}

std::optional<double> TrackDecoder::seek(double time) {
  const std::optional<double> landed = packets_.seek(std::max(time, -1.0));
  restart(landed);
  return landed;
}

bool TrackDecoder::skip_to(double time, bool late) {
  const int dropped = packets_.skip_to(time, late);
  if (dropped == 0) return false;
  const FrameTimes::Match inside = times_.flush();
  if (late) status_.skipped += dropped + inside.lost + inside.late;
  restart(packets_.next_time());
  return true;
}

std::optional<TimedPicture> TrackDecoder::next() {
  if (!decoder_) return std::nullopt;
  try {
    return decode();
  } catch (const HardwareFailure& failure) {
    fall_back(failure.what());
  }
  return decode();
}

std::optional<TimedPicture> TrackDecoder::next_alone() {
  allowance_ = 1;
  return next();
}

std::optional<TimedPicture> TrackDecoder::decode() {
  for (av::Picture picture(av_frame_alloc());;) {
    const int status = decoder_->receive(*picture);
    if (status == AVERROR_EOF || (status == AVERROR(EAGAIN) && draining_)) {
      if (on_hardware_ && !given_ && sent_since_keyframe_ >= 0 && !allowance_)
        throw HardwareFailure("NVDEC gave no frame");
      count(times_.flush());
      return std::nullopt;
    }
    if (status == AVERROR(EAGAIN)) {
      send_next();
    } else if (status < 0) {
      note_error(status);
    } else if (auto result = timed(std::exchange(picture, av::Picture(av_frame_alloc())))) {
      return result;
    }
  }
}

void TrackDecoder::send_next() {
  using Excuse = FrameTimes::Excuse;
  const av::Packet packet = allowance_ == 0 ? nullptr : packets_.next();
  if (allowance_) allowance_ = 0;
  if (packet && av_packet_get_side_data(packet.get(), AV_PKT_DATA_ENCRYPTION_INFO, nullptr) != nullptr)
    throw Error(name_ + " is encrypted. Use a copy that is not.");
  Excuse excuse = Excuse::None;
  if (packet && can_skip_ && !may_have_fields(decoder_->context())) {
    if (catching_up_) excuse = Excuse::Late;
    if (wanted_ && packet->pts != AV_NOPTS_VALUE &&
        times_.has_true_stamps(decoder_->context().has_b_frames) && !wanted_(packets_.seconds(packet->pts)))
      excuse = Excuse::Unwanted;
    if (aim_ && packet->pts != AV_NOPTS_VALUE &&
        times_.has_sent_between(packet->pts, std::llround(std::floor(*aim_ / packets_.seconds(1)))))
      excuse = Excuse::Unwanted;
  }
  if (packet && packets_.demuxer().repair().counts()) times_.distrust_stamps();
  if (packet) times_.sent(*packet, excuse);
  if (packet)
    furthest_sent_ =
        std::max(furthest_sent_, packet->pts != AV_NOPTS_VALUE ? packets_.seconds(packet->pts) : kNever);
  if (sent_since_keyframe_ >= 0) ++sent_since_keyframe_;
  if (packet && (packet->flags & AV_PKT_FLAG_KEY) != 0) sent_since_keyframe_ = 0;
  draining_ = !packet;
  decoder_->context().skip_frame = excuse == Excuse::None ? AVDISCARD_DEFAULT : AVDISCARD_NONREF;
  if (const int status = decoder_->send(packet.get()); status < 0) note_error(status);
}

void TrackDecoder::note_error(int status) {
  if (status == AVERROR(ENOMEM)) throw std::bad_alloc();
  last_error_ = status;
  // With frame threads, a packet's failure is reported that many packets later.
  const AVCodecContext& codec = decoder_->context();
  const int lag = codec.active_thread_type == FF_THREAD_FRAME ? codec.thread_count - 1 : 0;
  // libav reports some of the card's failures as damage. Software tells which it is.
  if (on_hardware_ && !forced_ && (given_ || sent_since_keyframe_ == lag))
    throw HardwareFailure("NVDEC failed on a frame");
  // A stream may begin between keyframes, and frames just after a keyframe may lean on those before it.
  if (!given_) return;
  suspect_ = true;
  damaged_at_ = given_;
  if (may_have_fields(codec) && !aim_ && !resume_) ++status_.damaged;
}

/// Some packets of a healthy stream give no frame, so one is only missed after an error. HEVC hides its
/// errors.
void TrackDecoder::count(const FrameTimes::Match& match) {
  const AVCodecContext& codec = decoder_->context();
  if (!given_ || aim_ || resume_ || allowance_) return;
  status_.skipped += match.late;
  if (match.lost == 0 || may_have_fields(codec) || (!suspect_ && codec.codec_id != AV_CODEC_ID_HEVC)) return;
  if (on_hardware_ && !forced_) throw HardwareFailure("NVDEC lost a frame");
  status_.damaged += match.lost;
  damaged_at_ = given_;
}

/// Nothing for a picture that is not to be given.
std::optional<TimedPicture> TrackDecoder::timed(av::Picture picture) {
  const AVCodecContext& codec = decoder_->context();
  const FrameTimes::Match match = times_.received(*picture, codec.has_b_frames);
  const double following = given_ ? *given_ + interval_ : landed_.value_or(0);
  double time = match.time ? packets_.seconds(*match.time) : following;
  if (!given_ && landed_ && time < *landed_ - kTimeSlack) return std::nullopt;
  // Time never stands still or goes back, whatever the stamps say.
  if (given_ && time <= *given_) time = time < *given_ - interval_ ? following : *given_ + 2 * kTimeSlack;
  if (resume_ && time > *resume_) resume_.reset();
  count(match);
  if (picture->pict_type == AV_PICTURE_TYPE_I) suspect_ = false;
  if (given_ && picture->decode_error_flags != 0) damaged_at_ = time;
  given_ = time;
  if (resume_) return std::nullopt;
  const AVPixFmtDescriptor* coded = av_pix_fmt_desc_get(codec.sw_pix_fmt);
  return TimedPicture{std::move(picture), coded != nullptr ? coded->comp[0].depth : 0, time,
                      packets_.seconds(match.duration)};
}

}  // namespace halotone
