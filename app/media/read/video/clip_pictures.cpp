#include "app/media/read/video/clip_pictures.hpp"

extern "C" {
#include <libavutil/pixdesc.h>
}

#include <utility>

#include "app/base/mat.hpp"
#include "kernels/backends/cpu/unpack.hpp"

namespace halotone {
namespace {

/// Some decoders overwrite the container's tags with their stream's lack of any.
void fill_in_tags(AVFrame& picture, const AVCodecParameters& video) {
  if (picture.colorspace == AVCOL_SPC_UNSPECIFIED) picture.colorspace = video.color_space;
  if (picture.color_range == AVCOL_RANGE_UNSPECIFIED) picture.color_range = video.color_range;
  if (picture.color_primaries == AVCOL_PRI_UNSPECIFIED) picture.color_primaries = video.color_primaries;
  if (picture.color_trc == AVCOL_TRC_UNSPECIFIED) picture.color_trc = video.color_trc;
}

/// Adds to the codec's own crop, in a picture of the size that the container speaks of. Chroma keeps its
/// place.
void apply_crop(AVFrame& picture, const AVCodecParameters& video, Rect crop) {
  const Size whole{picture.width - static_cast<int>(picture.crop_left + picture.crop_right),
                   picture.height - static_cast<int>(picture.crop_top + picture.crop_bottom)};
  const AVPixFmtDescriptor* format = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(video.format));
  if (crop.empty() || format == nullptr || whole != Size{video.width, video.height}) return;
  crop.x -= crop.x % (1 << format->log2_chroma_w);
  crop.y -= crop.y % (1 << format->log2_chroma_h);
  picture.crop_left += crop.x;
  picture.crop_top += crop.y;
  picture.crop_right += whole.width - crop.x - crop.size.width;
  picture.crop_bottom += whole.height - crop.y - crop.size.height;
}

/// Matroska's display size is that of the cropped picture, which libav knows from release 7.1 on. Some
/// programs leave it as it was before the crop.
double pixel_aspect_of(const VideoPackets& packets, AVFrame& picture, Rect crop) {
  const AVRational aspect = av_guess_sample_aspect_ratio(&packets.input(), &packets.stream(), &picture);
  if (aspect.num <= 0) return 1;
  if (crop.empty() || !av::is_format(packets.input(), "matroska")) return av_q2d(aspect);
  const AVCodecParameters& video = *packets.stream().codecpar;
  const double by_crop = 1.0 * video.width / video.height * crop.size.height / crop.size.width;
  const double of_whole =
      av_q2d(aspect) / (LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(61, 5, 100) ? by_crop : 1);
  for (const double own : {1.0, av_q2d(picture.sample_aspect_ratio)}) {
    if (std::abs(of_whole - own) < 1e-3) return own;
  }
  return of_whole * by_crop;
}

using Owners = std::array<std::shared_ptr<const void>, 3>;

}  // namespace

ClipPictures::ClipPictures(const VideoPackets& packets, const ClipFacts& facts, const std::string& name,
                           Memory memory)
    : packets_(packets),
      facts_(facts),
      peak_nits_(facts.peak_nits),
      wrapper_(memory),
      to_srgb_(facts.profile) {
  to_srgb_.warn_if_unusable(name);
}

FieldOrder ClipPictures::fields_of(const AVFrame& picture) const {
#ifdef AV_FRAME_FLAG_INTERLACED
  const bool interlaced = (picture.flags & AV_FRAME_FLAG_INTERLACED) != 0;
  const bool top_first = (picture.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0;
#else
  const bool interlaced = picture.interlaced_frame != 0;
  const bool top_first = picture.top_field_first != 0;
#endif
  const AVCodecParameters& video = *packets_.stream().codecpar;
  // A PNG's interlacing is an order of loading.
  if (video.codec_id == AV_CODEC_ID_PNG) return FieldOrder::Progressive;
  if (interlaced) return top_first ? FieldOrder::TopFirst : FieldOrder::BottomFirst;
  // These say it for each frame, and a broadcast may change back and forth. For the rest, the container does.
  if (video.codec_id == AV_CODEC_ID_H264 || video.codec_id == AV_CODEC_ID_MPEG2VIDEO)
    return FieldOrder::Progressive;
  if (video.field_order == AV_FIELD_TT || video.field_order == AV_FIELD_TB) return FieldOrder::TopFirst;
  if (video.field_order == AV_FIELD_BB || video.field_order == AV_FIELD_BT) return FieldOrder::BottomFirst;
  return FieldOrder::Progressive;
}

Frame ClipPictures::frame_from(TimedPicture decoded) {
  AVFrame& picture = *decoded.picture;
  fill_in_tags(picture, *packets_.stream().codecpar);
  if (peak_nits_ == 0) peak_nits_ = peak_nits_of(picture);
  apply_crop(picture, *packets_.stream().codecpar, facts_.crop);
  const double aspect = pixel_aspect_of(packets_, picture, facts_.crop);
  const FieldOrder fields = fields_of(picture);

  Frame frame = wrapper_.wrap(std::move(decoded.picture), decoded.depth);
  FrameFormat& format = frame.format;
  format.orientation = facts_.orientation;
  format.pixel_aspect = aspect;
  format.fields = fields;
  if (format.color.transfer == ColorDescription::Transfer::Pq) format.color.peak_nits = peak_nits_;
  require_size_within_limits(format.upright_size(), "the picture");
  if (!opaque_)
    opaque_ = facts_.first_frame_tells_alpha ? !shows_transparency(frame) : !format.pixels.has_alpha;
  if (*opaque_) {
    format.pixels.has_alpha = false;
    format.pixels.channels[PixelFormat::kAlphaChannel] = {};
  }
  return frame;
}

Frame ClipPictures::in_srgb(Frame frame) {
  if (!to_srgb_.active()) return frame;
  // The profile takes the place of these two tags.
  frame.format.color.transfer = ColorDescription::Transfer::Sdr;
  frame.format.color.primaries = ColorDescription::Primaries::Bt709;
  return frame_of(to_image(to_srgb_(as_mat(unpacked(frame).view()))));
}

Frame ClipPictures::between(const Frame* previous, Frame frame, const Frame* next) {
  if (frame.format.fields == FieldOrder::Progressive) return frame;
  const auto owners = std::make_shared<Owners>(Owners{frame.owner});
  const auto take = [&](const Frame* neighbour, Planes& planes, int place) {
    if (neighbour == nullptr || neighbour->format.size != frame.format.size ||
        neighbour->format.pixels != frame.format.pixels || neighbour->memory != frame.memory)
      return;
    planes = neighbour->planes;
    (*owners)[place] = neighbour->owner;
  };
  take(previous, frame.previous, 1);
  take(next, frame.next, 2);
  frame.owner = owners;
  return frame;
}

Frame ClipPictures::with_alpha(Frame frame, const Frame& alpha) {
  PixelFormat& pixels = frame.format.pixels;
  if (alpha.format.size != frame.format.size || alpha.format.pixels.depth != pixels.depth) return frame;
  const int plane = pixels.planes();
  pixels.has_alpha = true;
  frame.format.color.full_range_alpha = alpha.format.color.full_range;
  pixels.channels[PixelFormat::kAlphaChannel] = {plane, pixels.sample_bytes()};
  frame.planes[plane] = alpha.planes[0];
  frame.owner = std::make_shared<Owners>(Owners{frame.owner, alpha.owner});
  return frame;
}

}  // namespace halotone
