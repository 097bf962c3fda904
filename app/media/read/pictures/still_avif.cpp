// AVIF, by libavif. Debian 12's libheif gets its limited range wrong, and drops the alpha of one that is
// turned.
#include <avif/avif.h>
#include <fmt/format.h>

#include "app/media/read/pictures/still_formats.hpp"

namespace halotone {
namespace {

/// The standard's order: crop, turn, and then mirror.
cv::Mat as_shown(cv::Mat pixels, const avifImage& image) {
  avifCropRect crop{};
  avifDiagnostics ignored{};
  // The pixels are RGB by now, so the crop may fall anywhere.
  if ((image.transformFlags & AVIF_TRANSFORM_CLAP) != 0 &&
      avifCropRectConvertCleanApertureBox(&crop, &image.clap, image.width, image.height,
                                          AVIF_PIXEL_FORMAT_YUV444, &ignored) != 0)
    pixels = pixels(cv::Rect_<std::uint32_t>(crop.x, crop.y, crop.width, crop.height));
  constexpr std::array kQuarterTurnsLeft{1, 8, 3, 6};
  if ((image.transformFlags & AVIF_TRANSFORM_IROT) != 0)
    pixels = turned_upright(pixels, kQuarterTurnsLeft[image.irot.angle % 4]);
  const auto [left_for_right] = image.imir;  // libavif has renamed this field.
  if ((image.transformFlags & AVIF_TRANSFORM_IMIR) != 0)
    pixels = turned_upright(pixels, left_for_right != 0 ? 2 : 4);
  return pixels;
}

}  // namespace

StoredPicture decode_avif(const StillRequest& request) {
  const std::unique_ptr<avifDecoder, void (*)(avifDecoder*)> decoder(avifDecoderCreate(), avifDecoderDestroy);
  decoder->strictFlags = AVIF_STRICT_DISABLED;
  decoder->ignoreExif = decoder->ignoreXMP = AVIF_TRUE;
  decoder->maxThreads = cv::getNumberOfCPUs();
  const auto check = [&](avifResult result) {
    if (result == AVIF_RESULT_TRUNCATED_DATA) throw request.damaged("it is cut short");
    if (result != AVIF_RESULT_OK)
      throw request.unsupported(fmt::format("libavif says \"{}\"", decoder->diag.error[0] != '\0'
                                                                       ? decoder->diag.error
                                                                       : avifResultToString(result)));
  };
  check(avifDecoderSetIOFile(decoder.get(), request.path.c_str()));
  check(avifDecoderParse(decoder.get()));
  request.check_size(decoder->image->width, decoder->image->height);
  check(avifDecoderNextImage(decoder.get()));
  const avifImage& image = *decoder->image;

  const bool alpha = image.alphaPlane != nullptr;
  const cv::Mat pixels(static_cast<int>(image.height), static_cast<int>(image.width),
                       CV_MAKETYPE(image.depth > 8 ? CV_16U : CV_8U, alpha ? 4 : 3));
  avifRGBImage rgb{};
  avifRGBImageSetDefaults(&rgb, &image);
  rgb.depth = image.depth > 8 ? 16 : 8;
  rgb.format = alpha ? AVIF_RGB_FORMAT_BGRA : AVIF_RGB_FORMAT_BGR;
  rgb.pixels = pixels.data;
  rgb.rowBytes = static_cast<std::uint32_t>(pixels.step);
  if (avifImageYUVToRGB(&image, &rgb) != AVIF_RESULT_OK)
    throw request.unsupported(
        fmt::format("its colour matrix, number {}, is not known", image.matrixCoefficients));

  StoredPicture stored{as_shown(pixels, image),
                       {.icc = std::string(image.icc.data, image.icc.data + image.icc.size),
                        .gray = image.yuvFormat == AVIF_PIXEL_FORMAT_YUV400}};
  const ColorTags::Codes codes{image.colorPrimaries, image.transferCharacteristics};
  if (stored.color.icc.empty() || codes.hdr()) stored.color.codes = codes;
  return stored;
}

}  // namespace halotone
