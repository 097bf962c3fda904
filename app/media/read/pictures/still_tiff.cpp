// libtiff's RGBA interface multiplies alpha into the colours and keeps 8 bits, so it reads only what is not
// gray, RGB or CMYK.

#define TIFF_DISABLE_DEPRECATED  // Its old names for integers are also OpenCV's.
#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "app/media/read/pictures/still_formats.hpp"
#include "kernels/image/image.hpp"

namespace halotone {
namespace {

/// Zero if the file has no such field, and TIFF no default.
template <class Value = std::uint16_t>
Value tiff_field(TIFF* tiff, std::uint32_t tag) {
  Value value{};
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

/// Rows of samples that are not whole bytes, stretched to 16 bits.
void widen_samples(const std::vector<std::uint8_t>& bytes, int bits, cv::Mat& block) {
  const int count = block.cols * block.channels();
  for (int y = 0; y < block.rows; ++y) {
    const std::uint8_t* row = &bytes[static_cast<std::size_t>(y) * divide_up(count * bits, 8)];
    for (int i = 0; i < count; ++i) {
      const int first = i * bits;
      const unsigned around = row[first / 8] << 16 | row[first / 8 + 1] << 8 | row[first / 8 + 2];
      const unsigned most = (1U << bits) - 1;
      block.ptr<std::uint16_t>(y)[i] = static_cast<std::uint16_t>(
          ((around >> (24 - bits - first % 8) & most) * UINT16_MAX + most / 2) / most);
    }
  }
}

/// A channel for each sample, from strips or tiles, in one plane or several. Empty if they do not decode.
cv::Mat tiff_samples(TIFF* tiff, cv::Size size, int bits, bool floats) {
  const int depth = floats ? (bits == 16 ? CV_16F : CV_32F) : (bits == 8 ? CV_8U : CV_16U);
  const int samples = tiff_field(tiff, TIFFTAG_SAMPLESPERPIXEL);
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const bool planar = tiff_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const auto length = [&](std::uint32_t tag, int most) {
    return static_cast<int>(std::clamp<std::uint32_t>(tiff_field<std::uint32_t>(tiff, tag), 1, most));
  };
  cv::Mat block(tiled ? length(TIFFTAG_TILELENGTH, kMaxSide) : length(TIFFTAG_ROWSPERSTRIP, size.height),
                tiled ? length(TIFFTAG_TILEWIDTH, kMaxSide) : size.width,
                CV_MAKETYPE(depth, planar ? 1 : samples));
  const auto room = static_cast<tmsize_t>(block.total() * block.elemSize());
  std::vector<std::uint8_t> packed(bits % 8 != 0 ? room + 2 : 0);
  cv::Mat result(size, CV_MAKETYPE(depth, samples));
  std::uint32_t index = 0;
  for (int plane = 0; plane < (planar ? samples : 1); ++plane) {
    for (int y = 0; y < size.height; y += block.rows) {
      for (int x = 0; x < size.width; x += block.cols) {
        if ((tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
                tiff, index++, packed.empty() ? block.data : packed.data(), room) < 0)
          return {};
        if (!packed.empty()) widen_samples(packed, bits, block);
        const cv::Rect place = cv::Rect({x, y}, block.size()) & cv::Rect({}, size);
        const cv::Mat part = block(cv::Rect({}, place.size()));
        planar ? cv::insertChannel(part, result(place), plane) : part.copyTo(result(place));
      }
    }
  }
  return result;
}

/// Those of its channels, in that order.
cv::Mat picked_channels(const cv::Mat& samples, const std::vector<int>& wanted) {
  if (samples.empty()) return {};
  cv::Mat result(samples.size(), CV_MAKETYPE(samples.depth(), static_cast<int>(wanted.size())));
  std::vector<int> pairs;
  for (int to = 0; to < std::ssize(wanted); ++to) pairs.insert(pairs.end(), {wanted[to], to});
  cv::mixChannels(&samples, 1, &result, 1, pairs.data(), wanted.size());
  return result;
}

/// Palettes, YCbCr and the like, as they lie.
cv::Mat tiff_rgba(TIFF* tiff, cv::Size size, const StillRequest& request) {
  std::array<char, 1024> why{};
  TIFFRGBAImage reader{};
  if (TIFFRGBAImageBegin(&reader, tiff, 1, why.data()) == 0)
    throw request.unsupported(std::string("libtiff says \"") + why.data() + "\"");
  const std::unique_ptr<TIFFRGBAImage, void (*)(TIFFRGBAImage*)> owner(&reader, TIFFRGBAImageEnd);
  reader.req_orientation = reader.orientation;
  cv::Mat pixels(size, CV_8UC4);
  if (TIFFRGBAImageGet(&reader, pixels.ptr<std::uint32_t>(), size.width, size.height) == 0) return {};
  return picked_channels(pixels, {2, 1, 0, 3});
}

}  // namespace

StoredPicture decode_tiff(const StillRequest& request) {
  constexpr int kMostSamples = 8;
  [[maybe_unused]] static const bool kQuiet =
      (TIFFSetErrorHandler(nullptr), TIFFSetWarningHandler(nullptr), true);
  const std::unique_ptr<TIFF, void (*)(TIFF*)> owner(TIFFOpen(request.path.c_str(), "rm"), TIFFClose);
  TIFF* tiff = owner.get();
  if (tiff == nullptr) throw request.damaged("its list of tags is cut off or makes no sense");
  const auto width = tiff_field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH);
  const auto height = tiff_field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH);
  request.check_size(width, height);
  if (const int method = tiff_field(tiff, TIFFTAG_COMPRESSION); TIFFIsCODECConfigured(method) == 0)
    throw request.unsupported("libtiff lacks its compression, number " + std::to_string(method));

  const int model = tiff_field(tiff, TIFFTAG_PHOTOMETRIC);
  const int bits = tiff_field(tiff, TIFFTAG_BITSPERSAMPLE);
  const int samples = tiff_field(tiff, TIFFTAG_SAMPLESPERPIXEL);
  if (model == PHOTOMETRIC_CIELAB || model == PHOTOMETRIC_ICCLAB || model == PHOTOMETRIC_ITULAB)
    throw request.unsupported("its colours are Lab");
  ColorTags color{.gray = model == PHOTOMETRIC_MINISBLACK || model == PHOTOMETRIC_MINISWHITE,
                  .inks = model == PHOTOMETRIC_SEPARATED};
  std::uint32_t profile_size = 0;
  if (char* profile = nullptr; TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &profile_size, &profile) != 0)
    color.icc.assign(profile, profile_size);
  std::uint16_t extras = 0;
  std::uint16_t* extra = nullptr;
  TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &extra);

  const int kind = tiff_field(tiff, TIFFTAG_SAMPLEFORMAT);
  const bool floats = kind == SAMPLEFORMAT_IEEEFP && (bits == 16 || bits == 32) && !color.inks;
  const bool logarithmic = model == PHOTOMETRIC_LOGL || model == PHOTOMETRIC_LOGLUV;
  if (!logarithmic && !floats && (kind != SAMPLEFORMAT_UINT || bits > 16 || samples > kMostSamples)) {
    throw request.unsupported(fmt::format("it has {} samples of {} bits{}", samples, bits,
                                          kind == SAMPLEFORMAT_INT ? ", with a sign" : ""));
  }

  const cv::Size size(static_cast<int>(width), static_cast<int>(height));
  std::vector<int> channels = color.gray   ? std::vector{0, 0, 0}
                              : color.inks ? std::vector{0, 1, 2, 3}
                                           : std::vector{2, 1, 0};
  const int colors = std::ranges::max(channels) + 1;
  StoredPicture stored{.color = color, .orientation = tiff_field(tiff, TIFFTAG_ORIENTATION)};
  if ((color.gray || color.inks || model == PHOTOMETRIC_RGB) && samples >= colors &&
      samples <= kMostSamples) {
    // An extra sample of no stated meaning is an editor's saved selection.
    const bool alpha = !color.inks && samples > colors && extras > 0 && extra[0] != EXTRASAMPLE_UNSPECIFIED;
    if (alpha) channels.push_back(colors);
    stored.pixels = picked_channels(tiff_samples(tiff, size, bits, floats), channels);
    stored.premultiplied = alpha && extra[0] == EXTRASAMPLE_ASSOCALPHA;
  } else {
    stored.color.inks = false;
    stored.pixels = tiff_rgba(tiff, size, request);
    stored.premultiplied = true;
  }
  cv::Mat& pixels = stored.pixels;
  if (pixels.empty()) throw request.damaged("its pixels do not decode");
  // Floats are light, unless a profile says what they are.
  if (floats)
    pixels.convertTo(pixels, color.icc.empty() ? CV_32F : CV_16U, color.icc.empty() ? 1 : UINT16_MAX);
  if (floats && color.icc.empty()) pixels = coded_light(pixels, std::exchange(stored.premultiplied, false));
  if (model == PHOTOMETRIC_MINISWHITE)
    cv::bitwise_xor(pixels, cv::Scalar(UINT16_MAX, UINT16_MAX, UINT16_MAX, 0), pixels);
  return stored;
}

}  // namespace halotone
