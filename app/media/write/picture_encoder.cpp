#include "app/media/write/picture_encoder.hpp"

extern "C" {
#include <libavutil/imgutils.h>
}

#include <fmt/format.h>
#include <png.h>
#include <webp/encode.h>

#include <array>
#include <cstdio>
#include <utility>

#include "app/base/log.hpp"
#include "app/base/long_jump.hpp"
#include "app/media/libav.hpp"
#include "app/media/write/transparent_index.hpp"
#include "kernels/base/error.hpp"
#include "kernels/image/notation.hpp"

// It needs <cstdio> first.
#include <jpeglib.h>

namespace halotone {
namespace {

std::string jpeg_of(ImageView picture, int quality) {
  std::jmp_buf landing{};
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors), .client_data = &landing};
  errors.error_exit = [](j_common_ptr failed) {
    std::longjmp(*static_cast<std::jmp_buf*>(failed->client_data), 1);
  };
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  const bool done = survives(landing, [&] {
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = picture.width;
    jpeg.image_height = picture.height;
    jpeg.input_components = 4;
    jpeg.in_color_space = JCS_EXT_BGRX;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, quality, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    for (int y = 0; y < picture.height; ++y) {
      JSAMPROW row = picture.row(y);
      jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
  });
  jpeg_destroy_compress(&jpeg);
  if (!done) throw std::bad_alloc();  // Nothing else can fail.
  const std::unique_ptr<void, void (*)(void*)> owner(bytes, std::free);
  return {bytes, bytes + size};
}

/// libav stops just short of the largest picture.
bool too_large_for_libav(Size size) { return av_image_check_size(size.width, size.height, 0, nullptr) < 0; }

/// RGB or RGBA, by libpng.
std::string plain_png_of(ImageView picture) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(picture.width),
                  .height = static_cast<png_uint_32>(picture.height),
                  .format = picture.format == Format::Bgra ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB,
                  .flags = PNG_IMAGE_FLAG_FAST};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.data, picture.pitch, nullptr) == 0)
    throw Error(fmt::format("libpng cannot encode the picture: {}.", image.message));
  bytes.resize(size);
  return bytes;
}

}  // namespace

PictureEncoder::PictureEncoder(const OutputOptions& options)
    : kind_(output_kind(options.path)),
      alpha_(keeps_alpha(options)),
      lossless_(options.lossless),
      live_(options.live),
      quality_(options.quality) {}

Sink::Wish PictureEncoder::wish(bool may_index) const {
  return [may_index, kind = kind_, alpha = alpha_](Size size, const Palette& palette) -> FrameFormat {
    if (kind == OutputKind::Jpeg || kind == OutputKind::WebP) return {size, Format::Bgra};
    const bool indexed = may_index && !palette.empty() && std::ssize(palette) + int{alpha} <= kMaxColors &&
                         !too_large_for_libav(size);
    return {size, indexed ? palette_indices(alpha) : packed_rgb(alpha ? "rgba" : "rgb")};
  };
}

std::string PictureEncoder::encode(const OutputFrame& frame) {
  const ImageView picture = frame.picture.view(Format::Bgra);
  const Palette& palette = frame.picture.palette;
  if (kind_ == OutputKind::Jpeg) return jpeg_of(picture, quality_);
  if (kind_ != OutputKind::WebP) return png(frame);
  if (!palette.empty() && quality_ != OutputOptions().quality && !noted_.exchange(true))
    log::note("--quality does nothing for a WebP in a palette's colours, which is always exact.");
  return webp(picture, lossless_ || !palette.empty());
}

std::string PictureEncoder::png(const OutputFrame& given) {
  const Size picture = given.size();
  const Palette& palette = given.picture.palette;
  if (too_large_for_libav(picture))
    return plain_png_of(given.picture.view(alpha_ ? Format::Bgra : Format::Bgr));
  const av::Codec encoder(avcodec_alloc_context3(avcodec_find_encoder(AV_CODEC_ID_PNG)));
  const bool indexed = given.picture.format.pixels.model == PixelFormat::Model::Indexed;
  const TransparentIndex transparency =
      alpha_ && indexed ? mark_transparent(given.picture) : TransparentIndex();
  if (indexed && transparency.rounded && !noted_.exchange(true))
    log::note("in an indexed PNG, each pixel is transparent or opaque. For soft edges, use .webp or .apng.");
  const AVPixelFormat direct = alpha_ ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB24;
  encoder->width = picture.width;
  encoder->height = picture.height;
  encoder->pix_fmt = indexed ? AV_PIX_FMT_PAL8 : direct;
  encoder->time_base = {1, 1};
  encoder->sample_aspect_ratio = {1, 1};
  av::set_options(encoder.get(), indexed ? "pred=none" : "pred=paeth:compression_level=3");
  av::check(avcodec_open2(encoder.get(), encoder->codec, nullptr), "open the PNG encoder");
  const av::Picture frame = av::picture_for(*encoder);
  std::array<Color, kMaxColors> color_table{};
  av::share_samples(*frame, given);
  if (indexed) {
    av::attach_palette(*frame, palette, palette.front() | kOpaque, color_table);
    if (alpha_) color_table[transparency.index] = 0;
  }
  std::string bytes;
  av::encode(*encoder, frame.get(),
             [&](const AVPacket& packet) { bytes.assign(packet.data, packet.data + packet.size); });
  return bytes;
}

std::string PictureEncoder::webp(ImageView picture, bool lossless) const {
  if (std::max(picture.width, picture.height) > WEBP_MAX_DIMENSION) {
    throw Error(
        fmt::format("the picture is {}, and a WebP has at most {} pixels a side. Use --size, or .png.",
                    to_text(picture.size()), WEBP_MAX_DIMENSION));
  }
  WebPConfig config;
  WebPPicture pixels;
  if (WebPConfigInit(&config) == 0 || WebPPictureInit(&pixels) == 0)
    throw Error("libwebp is not the version that halotone was built with. Build it again.");
  config.quality = static_cast<float>(quality_);
  if (live_) config.method = 0;
  if (lossless && WebPConfigLosslessPreset(&config, live_ ? 1 : 3) != 0) config.exact = 1;
  config.thread_level = 1;
  std::string bytes;
  pixels.use_argb = int{lossless};
  pixels.width = picture.width;
  pixels.height = picture.height;
  pixels.custom_ptr = &bytes;
  pixels.writer = [](const std::uint8_t* data, std::size_t size, const WebPPicture* from) {
    static_cast<std::string*>(from->custom_ptr)->append(data, data + size);
    return 1;
  };
  const std::unique_ptr<WebPPicture, void (*)(WebPPicture*)> owner(&pixels, WebPPictureFree);
  if ((alpha_ ? WebPPictureImportBGRA : WebPPictureImportBGRX)(&pixels, picture.data, picture.pitch) == 0 ||
      WebPEncode(&config, &pixels) == 0) {
    throw Error(fmt::format("libwebp cannot encode the picture (its error {}). Try a smaller --size.",
                            static_cast<int>(pixels.error_code)));
  }
  return bytes;
}

}  // namespace halotone
