#include "app/media/read/video/clip_facts.hpp"

extern "C" {
#include <libavutil/dovi_meta.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/parseutils.h>
}

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <span>

#include "app/media/file_headers.hpp"
#include "app/media/read/video/container_crop.hpp"
#include "app/media/standard_input.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

using SideData = std::span<const std::uint8_t>;

template <class T>
std::optional<T> side_data_as(SideData bytes) {
  if (bytes.size() < sizeof(T)) return std::nullopt;
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

Orientation orientation_of(const AVStream& stream) {
  // A stored point (p, q) is shown at (m0 p + m3 q, m1 p + m4 q).
  const auto matrix =
      side_data_as<std::array<std::int32_t, 9>>(av::side_data(stream, AV_PKT_DATA_DISPLAYMATRIX));
  if (!matrix) return {};
  const auto& m = *matrix;
  if (std::llabs(m[0]) >= std::llabs(m[1])) return {false, m[0] < 0, m[4] < 0};
  return {true, m[3] < 0, m[1] < 0};
}

/// The content's own peak, or else that of the screen that it was graded on. Files hold nonsense here too.
int peak_from(SideData light, SideData mastering) {
  const auto plausible = [](double nits) {
    return nits >= 100 && nits <= 10000 ? static_cast<int>(nits) : 0;
  };
  const auto content = side_data_as<AVContentLightMetadata>(light);
  if (content && plausible(content->MaxCLL) > 0) return plausible(content->MaxCLL);
  const auto screen = side_data_as<AVMasteringDisplayMetadata>(mastering);
  return screen && screen->has_luminance != 0 ? plausible(av_q2d(screen->max_luminance)) : 0;
}

/// Matroska keeps a frame's length in whole nanoseconds, which leaves NTSC's rates a hair off.
Fraction usual_rate_near(AVRational rate) {
  const double value = av_q2d(rate);
  for (const int divisor : {1000, 1001}) {
    const double whole = std::round(value * divisor / 1000);
    if (std::abs(whole * 1000 / divisor - value) < 2e-5 * value)
      return divisor == 1000 ? Fraction{static_cast<int>(whole)}
                             : Fraction{1000 * static_cast<int>(whole), 1001};
  }
  return {rate.num, rate.den};
}

void read_rate(const Demuxer& demuxer, AVStream& track, ClipFacts& facts) {
  constexpr double kFastest = 1000;  // A time base that passes for a rate is this or more.
  const auto usable = [](AVRational rate) { return rate.num > 0 && rate.den > 0 && av_q2d(rate) < kFastest; };
  const AVRational nominal = av_guess_frame_rate(&demuxer.input(), &track, nullptr);
  double mean = usable(track.avg_frame_rate) && !demuxer.repair().counts() ? av_q2d(track.avg_frame_rate) : 0;
  if (av::is_format(demuxer.input(), "gif") && track.nb_frames > 0 && track.duration > 0)
    mean = static_cast<double>(track.nb_frames) /
           (static_cast<double>(track.duration) * av_q2d(track.time_base));
  if (mean > 0) facts.rate = mean;
  if (!usable(nominal)) return;
  // The nominal rate of interlaced video may count fields.
  for (const AVRational rate : {nominal, av_div_q(nominal, {2, 1})}) {
    if (mean > 0 && std::abs(av_q2d(rate) - mean) > 2e-4 * mean) continue;
    facts.exact_rate = usual_rate_near(rate);
    facts.rate = 1.0 * facts.exact_rate.num / facts.exact_rate.den;
    return;
  }
}

void read_end(const Demuxer& demuxer, AVStream& track, ClipFacts& facts) {
  const AVFormatContext& input = demuxer.input();
  if (demuxer.repair().counts() || input.duration_estimation_method == AVFMT_DURATION_FROM_BITRATE) return;
  const auto seconds = [&](std::int64_t ticks) {
    return static_cast<double>(ticks) * av_q2d(track.time_base);
  };
  const AVDictionaryEntry* tag = av_dict_get(track.metadata, "DURATION", nullptr, AV_DICT_IGNORE_SUFFIX);
  if (track.duration > 0) {
    facts.end =
        seconds(track.duration) + (track.start_time != AV_NOPTS_VALUE ? seconds(track.start_time) : 0);
  }
  if (input.duration > 0 && av::is_format(input, "matroska")) {
    // The file's length is that of its longest track. A tag may be stale, but not by being longer than that.
    std::int64_t length = 0;
    if (tag == nullptr || av_parse_time(&length, tag->value, 1) < 0 || length <= 0) length = input.duration;
    facts.end = static_cast<double>(std::min(length, input.duration)) / AV_TIME_BASE;
  } else if (input.duration > 0 && !facts.end) {
    facts.end = demuxer.zero() + static_cast<double>(input.duration) / AV_TIME_BASE;
  }
  if (!facts.end) return;
  *facts.end -= demuxer.zero();
  facts.end_is_sure =
      av::is_format(input, "matroska,gif") || (av::is_format(input, "mov") && track.nb_frames > 0);
}

bool is_cut_short(const AVFormatContext& input, AVStream& track, const Path& path) {
  if (av::is_format(input, "matroska,avi")) return lacks_its_end(path);
  if (av::is_format(input, "ogg")) return ends_inside_ogg_page(path);
  const AVIndexEntry* last = avformat_index_get_entry(&track, avformat_index_get_entries_count(&track) - 1);
  return av::is_format(input, "mov") && last != nullptr && last->pos + last->size > avio_size(input.pb);
}

bool declares_alpha_layer(const AVCodecParameters& video) {
  // The header of a prefix SEI unit, and the type of the message that describes an alpha channel.
  constexpr std::array<std::uint8_t, 3> kAlphaChannelInfo{39 << 1, 1, 165};
  return video.codec_id == AV_CODEC_ID_HEVC &&
         !std::ranges::search(SideData(video.extradata, video.extradata_size), kAlphaChannelInfo).empty();
}

/// What would show in wrong colours, or show what is hidden.
void refuse_what_is_not_understood(const AVFormatContext& input, const AVStream& track,
                                   const std::string& name) {
  const auto vision =
      side_data_as<AVDOVIDecoderConfigurationRecord>(av::side_data(track, AV_PKT_DATA_DOVI_CONF));
  if (vision &&
      (vision->dv_profile == 5 || (vision->dv_profile >= 10 && vision->dv_bl_signal_compatibility_id == 0))) {
    throw Error(fmt::format(
        "{} is Dolby Vision profile {}, whose colours halotone cannot convert. Export it as HDR10 or SDR.",
        name, vision->dv_profile));
  }
  if (av::is_format(input, "ico") && track.codecpar->codec_id == AV_CODEC_ID_BMP &&
      track.codecpar->format != AV_PIX_FMT_BGRA)
    throw Error(name + " is an icon with a mask, which halotone does not read. Export it as PNG.");
}

std::optional<int> alpha_track_of(const AVFormatContext& input, const AVStream& track) {
  for (const AVStream* other : std::span(input.streams, input.nb_streams)) {
    const AVCodecParameters& video = *other->codecpar;
    if (other != &track && other->nb_frames == track.nb_frames && video.width == track.codecpar->width &&
        video.height == track.codecpar->height &&
        (video.format == AV_PIX_FMT_GRAY8 || video.format == AV_PIX_FMT_GRAY10 ||
         video.format == AV_PIX_FMT_GRAY12))
      return other->index;
  }
  return std::nullopt;
}

void read_animation(const AVFormatContext& input, const AVStream& track, const Path& path, ClipFacts& facts) {
  const AVDictionaryEntry* brand = av_dict_get(input.metadata, "major_brand", nullptr, 0);
  if (av::is_format(input, "gif")) {
    const GifHeaders gif = read_gif_headers(path);
    facts.plays = gif.plays;
    facts.cut_short = gif.cut_short;
    facts.first_frame_tells_alpha = !gif.clears_pixels;
  } else if (brand != nullptr && std::string_view(brand->value) == "avis") {
    const SideData icc = av::side_data(track, AV_PKT_DATA_ICC_PROFILE);
    facts.profile.icc.assign(icc.begin(), icc.end());
    facts.plays = avif_plays(path);
    facts.alpha_track = alpha_track_of(input, track);
  } else {
    // Old codecs leave the unused entries of a palette transparent.
    facts.first_frame_tells_alpha = track.codecpar->format == AV_PIX_FMT_PAL8;
  }
}

}  // namespace

ClipFacts facts_of(const Demuxer& demuxer, AVStream& track, const Path& path) {
  const AVCodecParameters& video = *track.codecpar;
  if (video.width > 0) require_size_within_limits({video.width, video.height}, av::quoted_name(path).c_str());
  refuse_what_is_not_understood(demuxer.input(), track, av::quoted_name(path));
  ClipFacts facts{.orientation = orientation_of(track),
                  .peak_nits = peak_from(av::side_data(track, AV_PKT_DATA_CONTENT_LIGHT_LEVEL),
                                         av::side_data(track, AV_PKT_DATA_MASTERING_DISPLAY_METADATA))};
  facts.has_alpha_layer = declares_alpha_layer(video);
  facts.crop =
      container_crop(demuxer.input(), track, path == kStandardInput ? spool_standard_input(1, 0) : path);
  read_rate(demuxer, track, facts);
  // A program that writes to a pipe cannot go back to put the length in, so any that is there is a guess.
  if (path == kStandardInput) return facts;
  read_end(demuxer, track, facts);
  facts.cut_short = is_cut_short(demuxer.input(), track, path);
  read_animation(demuxer.input(), track, path, facts);
  facts.end_is_sure = facts.end_is_sure && !facts.cut_short;
  return facts;
}

int peak_nits_of(const AVFrame& picture) {
  const auto side_data = [&](AVFrameSideDataType type) {
    const AVFrameSideData* found = av_frame_get_side_data(&picture, type);
    return found != nullptr ? SideData(found->data, found->size) : SideData();
  };
  return peak_from(side_data(AV_FRAME_DATA_CONTENT_LIGHT_LEVEL),
                   side_data(AV_FRAME_DATA_MASTERING_DISPLAY_METADATA));
}

}  // namespace halotone
