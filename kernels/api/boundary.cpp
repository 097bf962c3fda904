#include "kernels/api/boundary.hpp"

#include <fmt/format.h>

#include <climits>
#include <utility>

#include "kernels/chain/gpu.hpp"

namespace halotone::api {
namespace {

thread_local std::string last_error;

halotone_status failure(halotone_status status, const char* message) noexcept {
  try {
    last_error = message;
  } catch (const std::bad_alloc&) {
    last_error.clear();
  }
  return status;
}

std::optional<PixelFormat> pixels_named(int format) {
  const auto with_channels = [](PixelFormat pixels, const std::array<ChannelPlace, 4>& channels) {
    pixels.channels = channels;
    return pixels;
  };
  // In the order of the header's numbers.
  static const std::array kFormats{pixel_format_of(Format::Gray),
                                   packed_rgb("rgb"),
                                   packed_rgb("bgr"),
                                   packed_rgb("rgba"),
                                   packed_rgb("bgra"),
                                   packed_rgb("rgba"),
                                   packed_rgb("bgra"),
                                   planar_rgb("rgb"),
                                   planar_rgb("rgba"),
                                   planar_yuv(1, 1),
                                   planar_yuv(1, 0),
                                   planar_yuv(0, 0),
                                   semi_planar_yuv420(),
                                   with_channels(semi_planar_yuv420(), {{{0, 1}, {1, 2, 1}, {1, 2}}}),
                                   packed_yuyv(),
                                   with_channels(packed_yuyv(), {{{0, 2, 1}, {0, 4, 0}, {0, 4, 2}}}),
                                   semi_planar_yuv420(10),
                                   planar_yuv(1, 1, 10),
                                   planar_yuv(1, 0, 10),
                                   planar_yuv(0, 0, 10)};
  if (format < 1 || format > std::ssize(kFormats)) return std::nullopt;
  return kFormats[format - 1];
}

ColorDescription yuv_color(const halotone_image& image) {
  using Described = ColorDescription;
  Described color{.full_range = image.full_range != 0};
  if (image.color == HALOTONE_COLOR_BT709 ||
      (image.color == HALOTONE_COLOR_AUTO && is_hd({image.width, image.height})))
    color.matrix = Described::Matrix::Bt709;
  if (image.color >= HALOTONE_COLOR_BT2020)
    std::tie(color.matrix, color.primaries) =
        std::pair(Described::Matrix::Bt2020, Described::Primaries::Bt2020);
  if (image.color == HALOTONE_COLOR_HLG) color.transfer = Described::Transfer::Hlg;
  if (image.color == HALOTONE_COLOR_PQ) color.transfer = Described::Transfer::Pq;
  return color;
}

}  // namespace

halotone_status guarded(const std::function<halotone_status()>& work) noexcept {
  try {
    return work();
  } catch (const UsageError& error) {
    return failure(HALOTONE_INVALID, error.what());
  } catch (const std::bad_alloc&) {
    return failure(HALOTONE_NO_MEMORY, "out of memory.");
  } catch (const std::exception& error) {
    return failure(HALOTONE_FAILED, error.what());
  }
}

Target target_of(const halotone_image* image, const char* name, std::optional<int> gpu) {
  const halotone_image& given = sized(image, name);
  const auto require = [&](bool holds, const char* otherwise) {
    if (!holds) throw UsageError(fmt::format("{} {}.", name, otherwise));
  };
  const std::optional<PixelFormat> pixels = pixels_named(given.format);
  require(pixels.has_value(), "has no known format");
  require(std::min(given.width, given.height) >= 1 && std::max(given.width, given.height) <= kMaxSide,
          "must have from 1 to 16384 pixels a side");
  require(given.width % 2 == 0 || (given.format != HALOTONE_YUYV && given.format != HALOTONE_UYVY),
          "needs an even width in that format");
  require(given.color >= HALOTONE_COLOR_AUTO && given.color <= HALOTONE_COLOR_PQ, "has no known color");
  require(given.memory == HALOTONE_HOST || given.memory == HALOTONE_DEVICE, "has no known memory");
  require(given.memory == HALOTONE_HOST || gpu, "is on the device, and the pipeline runs on the CPU");

  Target target;
  target.format = {{given.width, given.height}, pixels.value_or(PixelFormat())};
  if (target.format.pixels.model == PixelFormat::Model::Yuv) target.format.color = yuv_color(given);
  if (given.memory == HALOTONE_DEVICE) target.memory = Memory::Device;
  if (given.format == HALOTONE_RGBX || given.format == HALOTONE_BGRX) target.matte = 0;
  for (int plane = 0; plane < target.format.pixels.planes(); ++plane) {
    const Size extent = target.format.pixels.plane_extent(plane, target.format.size);
    const std::ptrdiff_t pitch = given.pitch[plane] == 0 ? extent.width : given.pitch[plane];
    require(given.data[plane] != nullptr, "lacks a plane");
    require(pitch >= extent.width && pitch <= INT_MAX, "has a pitch that is less than a row, or over 2 GiB");
    target.planes[plane] = {static_cast<std::uint8_t*>(given.data[plane]), static_cast<int>(pitch)};
    if (!gpu) continue;
    for (const std::uint8_t* byte :
         {target.planes[plane].data, target.planes[plane].row(extent.height - 1) + extent.width - 1}) {
      require(given.memory == HALOTONE_DEVICE ? is_reachable(byte, *gpu) : !is_only_on_a_gpu(byte),
              given.memory == HALOTONE_DEVICE ? "is not all in memory of the pipeline's GPU"
                                              : "is on a GPU, so set its memory to HALOTONE_DEVICE");
    }
  }
  return target;
}

}  // namespace halotone::api

const char* halotone_error() { return halotone::api::last_error.c_str(); }

const char* halotone_version() { return HALOTONE_VERSION; }
