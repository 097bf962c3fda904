#define TIFF_DISABLE_DEPRECATED
#include "tests/support/picture_files.hpp"

#include <gtest/gtest.h>
#include <libheif/heif.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <tiffio.h>

#include <array>
#include <memory>

#include "tests/support/sandbox.hpp"

namespace halotone::test {

using namespace std::string_literals;

std::string number_bytes(std::size_t value, int count, bool high_first) {
  std::string bytes;
  for (int i = 0; i < count; ++i) bytes += static_cast<char>(value >> 8 * (high_first ? count - 1 - i : i));
  return bytes;
}

std::string png_chunk(const std::string& name, const std::string& data) {
  std::uint32_t sum = ~0U;
  for (const char byte : name + data) {
    sum ^= static_cast<std::uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) sum = sum >> 1 ^ (sum % 2 * 0xEDB88320);
  }
  return number_bytes(data.size()) + name + data + number_bytes(~sum);
}

std::string as_zlib(const std::string& data) {
  std::size_t low = 1;
  std::size_t high = 0;
  for (const char byte : data)
    high = (high + (low = (low + static_cast<std::uint8_t>(byte)) % 65521)) % 65521;
  return "\x78\1\1" + number_bytes(data.size(), 2, false) + number_bytes(~data.size(), 2, false) + data +
         number_bytes(high << 16 | low);
}

std::string file_of(const char* ending, const cv::Mat& pixels) {
  std::vector<std::uint8_t> bytes;
  cv::imencode(ending, pixels, bytes);
  return {bytes.begin(), bytes.end()};
}

void write_png(const Path& path, const cv::Mat& pixels, const std::string& chunks) {
  write_file(path, file_of(".png", pixels).insert(33, chunks));
}

void write_webp(const Path& path, const cv::Mat& pixels, const std::string& icc, const std::string& exif) {
  const auto chunk = [](const char* name, const std::string& data) {
    return data.empty()
               ? ""
               : name + number_bytes(data.size(), 4, false) + data + std::string(data.size() % 2, '\0');
  };
  const std::string body =
      "WEBP" +
      chunk("VP8X", number_bytes(0x10 | (icc.empty() ? 0x08 : 0x20), 4, false) +
                        number_bytes(pixels.cols - 1, 3, false) + number_bytes(pixels.rows - 1, 3, false)) +
      chunk("ICCP", icc) + file_of(".webp", pixels).substr(12) + chunk("EXIF", exif);
  write_file(path, chunk("RIFF", body));
}

void write_tiled_tiff(const Path& path, const cv::Mat& bgra, std::uint16_t alpha_kind, int orientation,
                      const std::string& icc) {
  TIFF* tiff = TIFFOpen(path.c_str(), "w");
  for (const auto& [tag, value] : {std::pair{TIFFTAG_IMAGEWIDTH, bgra.cols},
                                   {TIFFTAG_IMAGELENGTH, bgra.rows},
                                   {TIFFTAG_BITSPERSAMPLE, 8},
                                   {TIFFTAG_SAMPLESPERPIXEL, 4},
                                   {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
                                   {TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE},
                                   {TIFFTAG_TILEWIDTH, 16},
                                   {TIFFTAG_TILELENGTH, 16},
                                   {TIFFTAG_ORIENTATION, orientation}})
    TIFFSetField(tiff, tag, value);
  TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha_kind);
  if (!icc.empty())
    TIFFSetField(tiff, TIFFTAG_ICCPROFILE, static_cast<std::uint32_t>(icc.size()), icc.data());
  cv::Mat padded;
  cv::copyMakeBorder(bgra, padded, 0, 15, 0, 15, cv::BORDER_CONSTANT);
  for (int plane = 0; plane < 4; ++plane) {
    for (int y = 0; y < bgra.rows; y += 16) {
      for (int x = 0; x < bgra.cols; x += 16) {
        cv::Mat tile;
        cv::extractChannel(padded(cv::Rect(x, y, 16, 16)), tile, plane < 3 ? 2 - plane : 3);
        TIFFWriteTile(tiff, tile.data, x, y, 0, plane);
      }
    }
  }
  TIFFClose(tiff);
}

bool write_heif(const Path& path, const cv::Mat& bgra, int orientation, const std::string& icc,
                int primaries) {
  const std::shared_ptr<heif_context> context(heif_context_alloc(), heif_context_free);
  heif_encoder* encoder = nullptr;
  const auto codec = path.extension() == ".avif" ? heif_compression_AV1 : heif_compression_HEVC;
  if (heif_context_get_encoder_for_format(context.get(), codec, &encoder).code != heif_error_Ok) return false;
  heif_encoder_set_lossy_quality(encoder, 95);
  heif_encoder_set_parameter_integer(encoder, "speed", 9);
  heif_image* image = nullptr;
  heif_image_create(bgra.cols, bgra.rows, heif_colorspace_RGB, heif_chroma_interleaved_RGBA, &image);
  heif_image_add_plane(image, heif_channel_interleaved, bgra.cols, bgra.rows, 8);
  int pitch = 0;
  std::uint8_t* data = heif_image_get_plane(image, heif_channel_interleaved, &pitch);
  cv::cvtColor(bgra, cv::Mat(bgra.size(), CV_8UC4, data, pitch), cv::COLOR_BGRA2RGBA);
  if (!icc.empty()) heif_image_set_raw_color_profile(image, "prof", icc.data(), icc.size());
  heif_encoding_options* options = heif_encoding_options_alloc();
  heif_color_profile_nclx* nclx = heif_nclx_color_profile_alloc();
  nclx->color_primaries = static_cast<heif_color_primaries>(primaries);
  heif_image_set_nclx_color_profile(image, nclx);
  options->output_nclx_profile = nclx;
  options->macOS_compatibility_workaround_no_nclx_profile = 0;
  options->image_orientation = static_cast<heif_orientation>(orientation);
  EXPECT_EQ(heif_context_encode_image(context.get(), image, encoder, options, nullptr).code, heif_error_Ok);
  heif_context_write_to_file(context.get(), path.c_str());
  heif_nclx_color_profile_free(nclx);
  heif_encoding_options_free(options);
  heif_image_release(image);
  heif_encoder_release(encoder);
  return true;
}

std::string profile_bytes(cmsHPROFILE profile) {
  cmsUInt32Number size = 0;
  cmsSaveProfileToMem(profile, nullptr, &size);
  std::string bytes(size, '\0');
  cmsSaveProfileToMem(profile, bytes.data(), &size);
  cmsCloseProfile(profile);
  return bytes;
}

std::string icc_profile(double gray_gamma) {
  constexpr std::array kCurve{2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
  cmsToneCurve* curve = gray_gamma > 0 ? cmsBuildGamma(nullptr, gray_gamma)
                                       : cmsBuildParametricToneCurve(nullptr, 4, kCurve.data());
  const std::array curves{curve, curve, curve};
  const cmsCIExyY white{0.3127, 0.329, 1};
  const cmsCIExyYTRIPLE p3{{0.68, 0.32, 1}, {0.265, 0.69, 1}, {0.15, 0.06, 1}};
  std::string bytes = profile_bytes(gray_gamma > 0 ? cmsCreateGrayProfile(cmsD50_xyY(), curve)
                                                   : cmsCreateRGBProfile(&white, &p3, curves.data()));
  cmsFreeToneCurve(curve);
  return bytes;
}

std::string iccp_chunk(const std::string& profile) { return png_chunk("iCCP", "a\0\0"s + as_zlib(profile)); }

std::string exif_block(int orientation) {
  return "MM\0\x2A\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1"s + number_bytes(orientation, 2) + std::string(6, '\0');
}

}  // namespace halotone::test
