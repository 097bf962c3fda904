// HEIC. libheif puts tiles together, crops and turns.

#include <fmt/format.h>
#include <libheif/heif.h>
#include <opencv2/imgproc.hpp>

#include "app/media/read/pictures/still_formats.hpp"
#include "kernels/base/text.hpp"

namespace halotone {
namespace {

template <class T>
using HeifOwner = std::unique_ptr<T, void (*)(T*)>;

/// libheif calls a file invalid when it is only newer than itself, so only missing bytes prove damage.
void check_heif(const heif_error& error, const StillRequest& request) {
  constexpr std::uint32_t kReadsNewIphones = 0x01120000;
  if (error.code == heif_error_Ok) return;
  if (error.subcode == heif_suberror_End_of_data) throw request.damaged("it is cut short");
  std::string cause = fmt::format("libheif {} says \"{}\"", heif_get_version(), trim(error.message));
  if (heif_get_version_number() < kReadsNewIphones)
    cause += ". That release is too old for some files, such as photos from iOS 18, which need 1.18";
  throw request.unsupported(cause);
}

/// The container's tags come before the bitstream's.
ColorTags heif_color_tags(const heif_image_handle* handle, const heif_image* image) {
  ColorTags tags;
  tags.icc.resize(heif_image_handle_get_raw_color_profile_size(handle));
  if (!tags.icc.empty()) heif_image_handle_get_raw_color_profile(handle, tags.icc.data());
  // A grid's profile may be on its tiles alone.
  if (tags.icc.empty()) {
    tags.icc.resize(heif_image_get_raw_color_profile_size(image));
    if (!tags.icc.empty()) heif_image_get_raw_color_profile(image, tags.icc.data());
  }
  heif_color_profile_nclx* nclx = nullptr;
  if (heif_image_handle_get_nclx_color_profile(handle, &nclx).code != heif_error_Ok &&
      heif_image_get_nclx_color_profile(image, &nclx).code != heif_error_Ok)
    return tags;
  const ColorTags::Codes codes{nclx->color_primaries, nclx->transfer_characteristics};
  heif_nclx_color_profile_free(nclx);
  if (tags.icc.empty() || codes.hdr()) tags.codes = codes;
  return tags;
}

/// libheif takes a monochrome picture for full range, whatever it says, so its own plane is read. Empty for
/// any other picture.
cv::Mat limited_gray(const heif_image_handle* handle) {
  heif_image* image = nullptr;
  if (heif_decode_image(handle, &image, heif_colorspace_undefined, heif_chroma_undefined, nullptr).code !=
      heif_error_Ok)
    return {};
  const HeifOwner<const heif_image> owner(image, heif_image_release);
  heif_color_profile_nclx* nclx = nullptr;
  if (heif_image_get_chroma_format(image) != heif_chroma_monochrome ||
      (heif_image_handle_get_nclx_color_profile(handle, &nclx).code != heif_error_Ok &&
       heif_image_get_nclx_color_profile(image, &nclx).code != heif_error_Ok))
    return {};
  const HeifOwner<heif_color_profile_nclx> tags(nclx, heif_nclx_color_profile_free);
  if (nclx->full_range_flag != 0) return {};
  const int bits = heif_image_get_bits_per_pixel_range(image, heif_channel_Y);
  int pitch = 0;
  std::uint8_t* data = heif_image_get_plane(image, heif_channel_Y, &pitch);
  const double white = bits > 8 ? UINT16_MAX : UINT8_MAX;
  cv::Mat gray;
  cv::Mat(heif_image_get_height(image, heif_channel_Y), heif_image_get_width(image, heif_channel_Y),
          bits > 8 ? CV_16U : CV_8U, data, pitch)
      .convertTo(gray, -1, white / (219 << (bits - 8)), -white * 16 / 219);
  return gray;
}

bool is_gray(const cv::Mat& pixels) {
  const cv::Scalar sums = cv::sum(pixels);
  return sums[0] == sums[1] && sums[1] == sums[2];
}

}  // namespace

StoredPicture decode_heif(const StillRequest& request) {
  const HeifOwner<heif_context> context(heif_context_alloc(), heif_context_free);
  check_heif(heif_context_read_from_file(context.get(), request.path.c_str(), nullptr), request);
  heif_image_handle* handle = nullptr;
  check_heif(heif_context_get_primary_image_handle(context.get(), &handle), request);
  const HeifOwner<const heif_image_handle> handle_owner(handle, heif_image_handle_release);
  request.check_size(heif_image_handle_get_width(handle), heif_image_handle_get_height(handle));

  const bool alpha = request.alpha && heif_image_handle_has_alpha_channel(handle) != 0;
  const bool deep = heif_image_handle_get_luma_bits_per_pixel(handle) > 8;
  const heif_chroma shallow_layout = alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB;
  const heif_chroma deep_layout =
      alpha ? heif_chroma_interleaved_RRGGBBAA_LE : heif_chroma_interleaved_RRGGBB_LE;
  heif_image* image = nullptr;
  check_heif(
      heif_decode_image(handle, &image, heif_colorspace_RGB, deep ? deep_layout : shallow_layout, nullptr),
      request);
  const HeifOwner<const heif_image> image_owner(image, heif_image_release);

  constexpr heif_channel kPixels = heif_channel_interleaved;
  const cv::Size size(heif_image_get_width(image, kPixels), heif_image_get_height(image, kPixels));
  request.check_size(size.width, size.height);
  int pitch = 0;
  std::uint8_t* data = heif_image_get_plane(image, kPixels, &pitch);
  StoredPicture stored{.color = heif_color_tags(handle, image),
                       .premultiplied = heif_image_handle_is_premultiplied_alpha(handle) != 0};
  cv::cvtColor(cv::Mat(size, CV_MAKETYPE(deep ? CV_16U : CV_8U, alpha ? 4 : 3), data, pitch), stored.pixels,
               alpha ? cv::COLOR_RGBA2BGRA : cv::COLOR_RGB2BGR);
  if (deep)
    stored.pixels *= double{UINT16_MAX} / ((1 << heif_image_get_bits_per_pixel_range(image, kPixels)) - 1);
  const cv::Mat gray = is_gray(stored.pixels) ? limited_gray(handle) : cv::Mat();
  for (int channel = 0; channel < 3 && gray.size() == size && gray.depth() == stored.pixels.depth();
       ++channel)
    cv::insertChannel(gray, stored.pixels, channel);
  return stored;
}

}  // namespace halotone
