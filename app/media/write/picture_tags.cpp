#include "app/media/write/picture_tags.hpp"

extern "C" {
#include <libavutil/stereo3d.h>
#include <libavutil/timecode.h>
}

#include <array>
#include <cmath>

#include "app/media/demuxer.hpp"

namespace halotone {
namespace {

/// The file's, or that of any of its tracks. Null if there is none.
const char* timecode_of(const AVFormatContext& clip) {
  const AVDictionaryEntry* tag = av_dict_get(clip.metadata, "timecode", nullptr, 0);
  for (unsigned i = 0; tag == nullptr && i < clip.nb_streams; ++i)
    tag = av_dict_get(clip.streams[i]->metadata, "timecode", nullptr, 0);
  return tag != nullptr ? tag->value : nullptr;
}

/// A timecode counts frames, so it holds only at the clip's own rate.
bool carry_timecode(const char* start, const OutputOptions& options, Muxer& muxer) {
  const bool same_rate =
      options.constant_rate && (options.fps <= 0 || std::abs(options.fps / options.source_rate - 1) < 1e-4);
  AVTimecode timecode{};
  if (!same_rate ||
      av_timecode_init_from_string(&timecode, av_d2q(options.source_rate, 240000), start, nullptr) < 0)
    return false;
  timecode.flags |= AV_TIMECODE_FLAG_24HOURSMAX;
  std::array<char, AV_TIMECODE_STR_SIZE> text{};
  av_timecode_make_string(&timecode, text.data(),
                          static_cast<int>((options.origin.value_or(0) + kTimeSlack) * options.source_rate));
  return av_dict_set(&muxer.context().metadata, "timecode", text.data(), 0) >= 0;
}

}  // namespace

std::vector<std::string_view> carry_picture_tags(const AVFormatContext& clip, const OutputOptions& options,
                                                 Muxer* muxer) {
  std::vector<std::string_view> lost;
  const char* timecode = timecode_of(clip);
  if (timecode != nullptr && (muxer == nullptr || !carry_timecode(timecode, options, *muxer)))
    lost.emplace_back("timecode");

  const int video = default_video_stream(clip);
  if (video < 0) return lost;
  const AVStream& track = *clip.streams[video];
  // libav writes neither into QuickTime, and into an MP4 only what it calls unofficial.
  const bool holds = muxer != nullptr && !muxer->is("mov") && options.sound->whole_picture &&
                     av::side_data(track, AV_PKT_DATA_DISPLAYMATRIX).empty();
  const auto carry = [&](AVPacketSideDataType type, std::string_view name, bool fits) {
    const std::span<const std::uint8_t> data = av::side_data(track, type);
    if (data.empty()) return;
    if (holds && fits) {
      muxer->context().strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
      av::add_side_data(*muxer->context().streams[0], type, data);
    } else {
      lost.push_back(name);
    }
  };
  carry(AV_PKT_DATA_SPHERICAL, "360° projection", true);
  const auto* stereo = reinterpret_cast<const AVStereo3D*>(av::side_data(track, AV_PKT_DATA_STEREO3D).data());
  if (stereo != nullptr && stereo->type != AV_STEREO3D_2D) {
    carry(AV_PKT_DATA_STEREO3D, "stereo layout",
          stereo->flags == 0 &&
              (stereo->type == AV_STEREO3D_SIDEBYSIDE || stereo->type == AV_STEREO3D_TOPBOTTOM));
  }
  return lost;
}

}  // namespace halotone
