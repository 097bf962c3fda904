#include "app/media/color_profile.hpp"

extern "C" {
#include <libavutil/csp.h>
}

#define CMS_NO_REGISTER_KEYWORD 1
#include <lcms2.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "app/base/log.hpp"
#include "app/base/mat.hpp"
#include "app/media/color_tags.hpp"
#include "kernels/backends/cpu/unpack.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/parallel.hpp"

namespace halotone {
namespace {

using CmsHandle = std::shared_ptr<void>;
using Chromaticities = std::array<double, 8>;

constexpr Chromaticities kSrgbChromaticities{0.3127, 0.3290, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06};
constexpr double kSrgbCurve = 0;

CmsHandle own_profile(cmsHPROFILE profile) {
  return profile != nullptr ? CmsHandle(profile, cmsCloseProfile) : nullptr;
}

/// Light is the stored value to the power of `exponent`, or else by sRGB's curve.
CmsHandle rgb_profile(const Chromaticities& xy, double exponent) {
  constexpr std::array kSrgbTerms{2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
  const std::unique_ptr<cmsToneCurve, void (*)(cmsToneCurve*)> curve(
      exponent == kSrgbCurve ? cmsBuildParametricToneCurve(nullptr, 4, kSrgbTerms.data())
                             : cmsBuildGamma(nullptr, exponent),
      cmsFreeToneCurve);
  const std::array curves{curve.get(), curve.get(), curve.get()};
  const cmsCIExyY white{xy[0], xy[1], 1};
  const cmsCIExyYTRIPLE primaries{{xy[2], xy[3], 1}, {xy[4], xy[5], 1}, {xy[6], xy[7], 1}};
  return own_profile(curve ? cmsCreateRGBProfile(&white, &primaries, curves.data()) : nullptr);
}

/// As for video, BT.709's curve and BT.601's primaries count as sRGB's.
CmsHandle coded_profile(ColorTags::Codes codes) {
  Chromaticities xy = kSrgbChromaticities;
  const AVColorPrimariesDesc* known = av_csp_primaries_desc_from_id(
      static_cast<AVColorPrimaries>(std::min<int>(codes.primaries, AVCOL_PRI_NB)));
  if (known != nullptr && (codes.primaries < AVCOL_PRI_BT470BG || codes.primaries > AVCOL_PRI_SMPTE240M)) {
    std::ranges::transform(std::array{known->wp.x, known->wp.y, known->prim.r.x, known->prim.r.y,
                                      known->prim.g.x, known->prim.g.y, known->prim.b.x, known->prim.b.y},
                           xy.begin(), av_q2d);
  }
  switch (codes.transfer) {
    case AVCOL_TRC_LINEAR:
      return rgb_profile(xy, 1);
    case AVCOL_TRC_SMPTE428:
      return rgb_profile(xy, 2.6);
    case AVCOL_TRC_GAMMA28:
      return rgb_profile(xy, 2.8);
    default:
      transfer_of(codes.transfer);  // Refuses one that is not known.
      return rgb_profile(xy, kSrgbCurve);
  }
}

CmsHandle profile_of(const ColorTags& tags) {
  if (tags.codes) return coded_profile(*tags.codes);
  if (!tags.icc.empty()) return own_profile(cmsOpenProfileFromMem(tags.icc.data(), tags.icc.size()));
  const bool usual = tags.gamma <= 0 || std::abs(tags.gamma - 1 / 2.2) < 0.005;
  return rgb_profile(tags.chromaticities.value_or(kSrgbChromaticities), usual ? kSrgbCurve : 1 / tags.gamma);
}

int channels_in(const CmsHandle& profile) {
  return static_cast<int>(cmsChannelsOf(cmsGetColorSpace(profile.get())));
}

/// To 8-bit BGR. Null if the profile cannot give that.
CmsHandle transform_from(const CmsHandle& profile, int depth) {
  const int channels = channels_in(profile);
  const bool deep = depth == CV_16U;
  cmsUInt32Number from = deep ? TYPE_BGR_16 : TYPE_BGR_8;
  if (channels == 1) from = deep ? TYPE_GRAY_16 : TYPE_GRAY_8;
  if (channels == 4) from = deep ? TYPE_CMYK_16 : TYPE_CMYK_8;
  // Its short cut for those is a coarse table, which loses the shadows. With no cache, threads can share it.
  const cmsUInt32Number flags = cmsFLAGS_NOCACHE | (deep || channels == 1 ? cmsFLAGS_NOOPTIMIZE : 0);
  void* transform = cmsCreateTransform(profile.get(), from, own_profile(cmsCreate_sRGBProfile()).get(),
                                       TYPE_BGR_8, INTENT_PERCEPTUAL, flags);
  return transform != nullptr ? CmsHandle(transform, cmsDeleteTransform) : nullptr;
}

cv::Mat transformed(const CmsHandle& transform, const cv::Mat& pixels) {
  cv::Mat result(pixels.size(), CV_8UC3);
  for_each_row(pixels.rows,
               [&](int y) { cmsDoTransform(transform.get(), pixels.ptr(y), result.ptr(y), pixels.cols); });
  return result;
}

/// There are many profiles of sRGB, which differ by rounding, so this goes by what one does to a lattice of
/// colours.
bool acts_as_srgb(const CmsHandle& transform, int channels) {
  constexpr std::array<std::uint8_t, 8> kSteps{0, 10, 30, 70, 120, 170, 220, 255};
  constexpr double kRounding = 3;
  cv::Mat lattice(1, 512, CV_8UC3);
  for (int i = 0; i < lattice.cols; ++i) {
    lattice.at<cv::Vec3b>(i) = channels == 1 ? cv::Vec3b::all(kSteps[i % 8])
                                             : cv::Vec3b(kSteps[i % 8], kSteps[i / 8 % 8], kSteps[i / 64]);
  }
  cv::Mat gray;
  cv::extractChannel(lattice, gray, 0);
  const cv::Mat result = transformed(transform, channels == 1 ? gray : lattice);
  return cv::norm(result, lattice, cv::NORM_INF) <= kRounding ||
         cv::norm(result, transformed(transform_from(rgb_profile(kSrgbChromaticities, 2.2), CV_8U), lattice),
                  cv::NORM_INF) <= kRounding;
}

cv::Mat tone_mapped(const cv::Mat& pixels, ColorTags::Codes codes) {
  const auto bytes = static_cast<int>(pixels.elemSize1());
  const auto step = static_cast<int>(pixels.elemSize());
  Frame frame;
  frame.planes[0] = {pixels.data, static_cast<int>(pixels.step)};
  frame.format.size = {pixels.cols, pixels.rows};
  frame.format.pixels = {
      .channels = {{{0, step, 2 * bytes}, {0, step, bytes}, {0, step, 0}, {0, step, 3 * bytes}}},
      .depth = 8 * bytes,
      .has_alpha = pixels.channels() == 4};
  frame.format.color = {.transfer = transfer_of(codes.transfer), .primaries = primaries_of(codes.primaries)};
  Image result = unpacked(frame);
  return as_mat(result.view()).clone();
}

}  // namespace

bool ColorTags::Codes::hdr() const {
  return transfer == AVCOL_TRC_SMPTE2084 || transfer == AVCOL_TRC_ARIB_STD_B67;
}

ToSrgb::ToSrgb(const ColorTags& tags) {
  if (!tags.codes && tags.icc.empty() && tags.gamma <= 0 && !tags.chromaticities) return;
  if (tags.codes && tags.codes->hdr()) {
    hdr_ = tags.codes;
    return;
  }
  const Handle profile = profile_of(tags);
  const Handle transform = profile ? transform_from(profile, CV_8U) : nullptr;
  const int channels = transform ? channels_in(profile) : 0;
  unusable_ = tags.inks ? channels != 4 : channels != 3 && (channels != 1 || !tags.gray);
  if (unusable_ || (!tags.inks && acts_as_srgb(transform, channels))) return;
  profile_ = profile;
  transform_ = transform;
  transform_depth_ = CV_8U;
}

void ToSrgb::warn_if_unusable(const std::string& name) const {
  if (unusable_)
    log::warning("the colour profile of " + name + " cannot be used, so its colours are taken as they are.");
}

cv::Mat ToSrgb::operator()(const cv::Mat& pixels) {
  if (hdr_) return tone_mapped(pixels, *hdr_);
  if (!profile_) return in_8_bits(pixels);
  if (std::exchange(transform_depth_, pixels.depth()) != pixels.depth())
    transform_ = transform_from(profile_, pixels.depth());
  if (!transform_) throw Error("Little CMS cannot convert the picture's colours. Save it in sRGB.");
  const int channels = channels_in(profile_);
  if (channels == pixels.channels()) return transformed(transform_, pixels);

  std::vector<cv::Mat> planes;
  cv::split(pixels, planes);
  cv::Mat colors;
  cv::merge(planes.data(), channels, colors);
  colors = transformed(transform_, colors);
  if (planes.size() == 4) cv::merge(std::vector{colors, in_8_bits(planes[3])}, colors);
  return colors;
}

cv::Mat in_8_bits(const cv::Mat& pixels) {
  if (pixels.depth() == CV_8U) return pixels;
  cv::Mat result;
  pixels.convertTo(result, CV_8U, 1.0 / 257);
  return result;
}

}  // namespace halotone
