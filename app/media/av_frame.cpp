#include "app/media/av_frame.hpp"

extern "C" {
#include <libavutil/hwcontext.h>
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "app/media/color_tags.hpp"
#include "app/media/frame.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

const AVPixFmtDescriptor& descriptor_of(int format) {
  const AVPixFmtDescriptor* descriptor = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(format));
  if (descriptor == nullptr) throw Error("the decoder gave a picture in no known format.");
  return *descriptor;
}

bool is_rgb(const AVPixFmtDescriptor& format) {
  return (format.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0 ||
         std::string_view(format.name).starts_with("xyz");
}

/// Nothing unless every sample is a byte or a little-endian word, at even steps.
std::optional<PixelFormat> described(const AVPixFmtDescriptor& format) {
  constexpr std::uint64_t kPlain = AV_PIX_FMT_FLAG_PLANAR | AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_ALPHA;
  const AVComponentDescriptor& first = format.comp[0];
  if ((format.flags & ~kPlain) != 0 || std::string_view(format.name).starts_with("xyz") || first.depth < 8 ||
      first.depth + first.shift > (first.depth > 8 ? 16 : 8) ||
      std::max(format.log2_chroma_w, format.log2_chroma_h) > 1)
    return std::nullopt;
  using Model = PixelFormat::Model;
  PixelFormat pixels{.model = is_rgb(format) ? Model::Rgb : Model::Yuv,
                     .depth = first.depth,
                     .shift = first.shift,
                     .chroma_shift_x = format.log2_chroma_w,
                     .chroma_shift_y = format.log2_chroma_h,
                     .has_alpha = (format.flags & AV_PIX_FMT_FLAG_ALPHA) != 0};
  if (format.nb_components < 3) pixels.model = Model::Gray;
  for (int i = 0; i < format.nb_components; ++i) {
    const AVComponentDescriptor& part = format.comp[i];
    if (part.depth != first.depth || part.shift != first.shift) return std::nullopt;
    const bool is_alpha = pixels.has_alpha && i == format.nb_components - 1;
    pixels.channels[is_alpha ? PixelFormat::kAlphaChannel : i] = {part.plane, part.step, part.offset};
  }
  return pixels;
}

/// One that loses nothing, and leaves YUV as YUV.
AVPixelFormat nearest_plain(const AVPixFmtDescriptor& format) {
  const bool deep = format.comp[0].depth > 8;
  const bool alpha = (format.flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
  if (std::string_view(format.name).starts_with("yuvj")) return AV_PIX_FMT_YUVJ444P;
  if (is_rgb(format) || format.nb_components < 3) {
    if (deep) return alpha ? AV_PIX_FMT_RGBA64LE : AV_PIX_FMT_RGB48LE;
    return alpha ? AV_PIX_FMT_BGRA : AV_PIX_FMT_BGR24;
  }
  if (deep) return alpha ? AV_PIX_FMT_YUVA444P16LE : AV_PIX_FMT_YUV444P16LE;
  return alpha ? AV_PIX_FMT_YUVA444P : AV_PIX_FMT_YUV444P;
}

/// Gives the picture one of the pool's buffers, with room for `size`. `opaque` marks it as the pool's.
int lend_planes(AVFrame& picture, Size size, const BufferPool& pool) {
  // Each pitch is then a multiple of the alignment, and they keep their ratios, which some codecs assume.
  constexpr int kWidthStep = 4 * BufferPool::kAlignment;
  constexpr std::size_t kOverrun = 2 * BufferPool::kAlignment;  // Decoders read a little past a plane's end.
  const auto format = static_cast<AVPixelFormat>(picture.format);
  const int step = kWidthStep >> (2 - std::min<int>(2, descriptor_of(format).log2_chroma_w));
  std::array<int, 4> pitches{};
  std::array<std::ptrdiff_t, 4> wide_pitches{};
  std::array<std::size_t, 4> sizes{};
  if (av_image_fill_linesizes(pitches.data(), format, round_up(size.width, step)) < 0) return AVERROR(EINVAL);
  std::ranges::copy(pitches, wide_pitches.begin());
  if (av_image_fill_plane_sizes(sizes.data(), format, size.height, wide_pitches.data()) < 0)
    return AVERROR(EINVAL);

  const std::size_t bytes = std::reduce(sizes.begin(), sizes.end()) + sizes.size() * kOverrun;
  using Loan = std::shared_ptr<std::uint8_t>;
  auto loan = std::make_unique<Loan>(pool.lend(bytes));
  std::uint8_t* place = loan->get();
  const auto give_back = [](void* lent, std::uint8_t*) { delete static_cast<Loan*>(lent); };
  picture.buf[0] = av_buffer_create(place, bytes, give_back, loan.get(), 0);
  if (picture.buf[0] == nullptr) return AVERROR(ENOMEM);
  std::ignore = loan.release();  // It is libav's now.
  picture.opaque = place;
  for (std::size_t plane = 0; plane < sizes.size() && sizes[plane] > 0; ++plane) {
    picture.data[plane] = std::exchange(place, place + sizes[plane] + kOverrun);
    picture.linesize[plane] = pitches[plane];
  }
  picture.extended_data = picture.data;
  return 0;
}

int get_pooled_buffer(AVCodecContext* decoder, AVFrame* picture, int flags) {
  try {
    Size size{picture->width, picture->height};
    std::array<int, AV_NUM_DATA_POINTERS> alignments{};
    avcodec_align_dimensions2(decoder, &size.width, &size.height, alignments.data());
    if (described(descriptor_of(picture->format)))
      return lend_planes(*picture, size, *static_cast<const BufferPool*>(decoder->opaque));
  } catch (const std::exception&) {
    picture->opaque = nullptr;  // Pinned memory has run out, and the ordinary kind only costs a copy.
  }
  return avcodec_default_get_buffer2(decoder, picture, flags);
}

}  // namespace

void decode_into(AVCodecContext& decoder, const BufferPool& pool) {
  if ((decoder.codec->capabilities & AV_CODEC_CAP_DR1) == 0) return;
  decoder.opaque = const_cast<BufferPool*>(&pool);
  decoder.get_buffer2 = get_pooled_buffer;
#if LIBAVCODEC_VERSION_MAJOR < 60
  // Without this, each frame thread waits for the caller's thread to allocate for it.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  decoder.thread_safe_callbacks = 1;
#pragma GCC diagnostic pop
#endif
}

PixelFormat pixel_format_of(AVPixelFormat format) { return described(descriptor_of(format)).value(); }

bool shows_transparency(const Frame& frame) {
  const PixelFormat& pixels = frame.format.pixels;
  if (!pixels.has_alpha) return false;
  const ChannelPlace& place = pixels.channels[PixelFormat::kAlphaChannel];
  const Plane& plane = frame.planes[place.plane];
  for (int y = 0; y < frame.format.size.height; ++y) {
    const std::uint8_t* row = plane.data + static_cast<std::ptrdiff_t>(y) * plane.pitch + place.offset;
    for (int x = 0; x < frame.format.size.width; ++x) {
      std::uint16_t alpha = 0;
      std::memcpy(&alpha, row + x * place.step, pixels.sample_bytes());
      if (alpha >> (pixels.shift + pixels.depth - 8) < 255) return true;
    }
  }
  return false;
}

av::Picture FrameWrapper::converted(const AVFrame& picture, AVPixelFormat format) {
  const auto from = static_cast<AVPixelFormat>(picture.format);
  scaler_ = {sws_getCachedContext(scaler_.release(), picture.width, picture.height, from, picture.width,
                                  picture.height, format, SWS_BILINEAR | SWS_ACCURATE_RND, nullptr, nullptr,
                                  nullptr),
             sws_freeContext};
  if (!scaler_) {
    throw Error(fmt::format("this FFmpeg cannot convert {} pixels. Export the video as RGB or YUV.",
                            av_get_pix_fmt_name(from)));
  }
  av::Picture result(av_frame_alloc());
  av::check(av_frame_copy_props(result.get(), &picture), "convert a picture");
  result->format = format;
  result->width = picture.width;
  result->height = picture.height;
  av::check(lend_planes(*result, {picture.width, picture.height + 1}, pool_), "allocate a picture");
  av::check(sws_scale(scaler_.get(), picture.data, picture.linesize, 0, picture.height, result->data,
                      result->linesize),
            "convert a picture");
  return result;
}

Frame FrameWrapper::wrap(av::Picture picture, int depth) {
  Frame frame;
  // The planes of a picture on the card are laid out as this format says, and cropping only moves pointers.
  if (picture->hw_frames_ctx != nullptr) {
    frame.memory = Memory::Device;
    picture->format = reinterpret_cast<const AVHWFramesContext*>(picture->hw_frames_ctx->data)->sw_format;
  }
  av::check(av_frame_apply_cropping(picture.get(), AV_FRAME_CROP_UNALIGNED), "crop a picture");
  require_size_within_limits({picture->width, picture->height}, "the picture");
  const AVPixFmtDescriptor& format = descriptor_of(picture->format);
  if (frame.memory != Memory::Device) {
    const bool plain = described(format).has_value();
    const int word = format.comp[0].depth > 8 ? 2 : 1;
    const bool awkward =
        std::ranges::any_of(picture->linesize, [=](int pitch) { return pitch < 0 || pitch % word != 0; }) ||
        reinterpret_cast<std::uintptr_t>(picture->data[0]) % word != 0;
    if (!plain || awkward)
      picture =
          converted(*picture, plain ? static_cast<AVPixelFormat>(picture->format) : nearest_plain(format));
    // swscale has made sRGB of it.
    if (std::string_view(format.name).starts_with("xyz")) {
      picture->color_primaries = AVCOL_PRI_BT709;
      picture->color_trc = AVCOL_TRC_BT709;
    }
    if (picture->opaque == picture->buf[0]->data) frame.memory = pool_.memory();
  }

  PixelFormat& pixels = frame.format.pixels = described(descriptor_of(picture->format)).value();
  if (frame.memory == Memory::Device && pixels.depth == 16 && depth > 8) {
    pixels.shift = 16 - depth;
    pixels.depth = depth;
  }
  frame.format.size = {picture->width, picture->height};
  frame.format.color = color_of(*picture);
  for (int plane = 0; plane < pixels.planes(); ++plane)
    frame.planes[plane] = {picture->data[plane], picture->linesize[plane]};
  frame.owner = std::move(picture);
  return frame;
}

}  // namespace halotone
