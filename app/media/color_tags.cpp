#include "app/media/color_tags.hpp"

extern "C" {
#include <libavutil/pixdesc.h>
}

#include <fmt/format.h>

#include "app/media/frame.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

Error unknown_tag(const char* kind, int code, const char* name) {
  return Error{
      fmt::format("the picture's {} is {}, which halotone cannot convert. Export it as BT.709 or sRGB.", kind,
                  name != nullptr ? name : fmt::format("number {}", code))};
}

ColorDescription::Matrix matrix_of(const AVFrame& picture, bool wide_gamut) {
  using enum ColorDescription::Matrix;
  switch (picture.colorspace) {
    case AVCOL_SPC_BT709:
      return Bt709;
    case AVCOL_SPC_FCC:
    case AVCOL_SPC_BT470BG:
    case AVCOL_SPC_SMPTE170M:
      return Bt601;
    case AVCOL_SPC_SMPTE240M:
      return Smpte240;
    case AVCOL_SPC_BT2020_NCL:
      return Bt2020;
    case AVCOL_SPC_YCGCO:
      return YCgCo;
    case AVCOL_SPC_RGB:  // Of YUV, this is a field that was left at zero.
    case AVCOL_SPC_UNSPECIFIED:
    case AVCOL_SPC_RESERVED:
      if (wide_gamut) return Bt2020;
      return is_hd({picture.width, picture.height}) ? Bt709 : Bt601;
    default:
      throw unknown_tag("colour matrix", picture.colorspace, av_color_space_name(picture.colorspace));
  }
}

}  // namespace

ColorDescription::Transfer transfer_of(int code) {
  using enum ColorDescription::Transfer;
  switch (code) {
    case AVCOL_TRC_RESERVED0:
    case AVCOL_TRC_BT709:
    case AVCOL_TRC_UNSPECIFIED:
    case AVCOL_TRC_RESERVED:
    case AVCOL_TRC_SMPTE170M:
    case AVCOL_TRC_SMPTE240M:
    case AVCOL_TRC_IEC61966_2_4:
    case AVCOL_TRC_BT1361_ECG:
    case AVCOL_TRC_BT2020_10:
    case AVCOL_TRC_BT2020_12:
      return Sdr;
    case AVCOL_TRC_ARIB_STD_B67:
      return Hlg;
    case AVCOL_TRC_SMPTE2084:
      return Pq;
    case AVCOL_TRC_IEC61966_2_1:
      return Srgb;
    case AVCOL_TRC_GAMMA22:
      return Gamma22;
    case AVCOL_TRC_GAMMA28:
      return Gamma28;
    case AVCOL_TRC_LINEAR:
      return Linear;
    default:
      throw unknown_tag("transfer curve", code,
                        code < AVCOL_TRC_NB
                            ? av_color_transfer_name(static_cast<AVColorTransferCharacteristic>(code))
                            : nullptr);
  }
}

ColorDescription::Primaries primaries_of(int code) {
  using enum ColorDescription::Primaries;
  switch (code) {
    case AVCOL_PRI_RESERVED0:
    case AVCOL_PRI_BT709:
    case AVCOL_PRI_UNSPECIFIED:
    case AVCOL_PRI_RESERVED:
    case AVCOL_PRI_BT470BG:
    case AVCOL_PRI_SMPTE170M:
    case AVCOL_PRI_SMPTE240M:
    case AVCOL_PRI_EBU3213:
      return Bt709;
    case AVCOL_PRI_BT2020:
      return Bt2020;
    case AVCOL_PRI_SMPTE432:
      return DisplayP3;
    case AVCOL_PRI_SMPTE431:
      return DciP3;
    case AVCOL_PRI_BT470M:
      return Bt470M;
    case AVCOL_PRI_FILM:
      return Film;
    default:
      throw unknown_tag("gamut", code, code == AVCOL_PRI_SMPTE428 ? "XYZ" : nullptr);
  }
}

ColorDescription color_of(const AVFrame& picture) {
  using Transfer = ColorDescription::Transfer;
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(picture.format));
  ColorDescription color{.transfer = transfer_of(picture.color_trc),
                         .primaries = primaries_of(picture.color_primaries)};
  if (picture.color_primaries == AVCOL_PRI_UNSPECIFIED &&
      (color.transfer == Transfer::Hlg || color.transfer == Transfer::Pq))
    color.primaries = ColorDescription::Primaries::Bt2020;
  if ((format.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0) return color;
  if (format.nb_components < 3) {
    color.full_range = picture.color_range != AVCOL_RANGE_MPEG;
    return color;
  }
  color.matrix = matrix_of(picture, color.primaries == ColorDescription::Primaries::Bt2020);
  color.full_range =
      picture.color_range == AVCOL_RANGE_JPEG || std::string_view(format.name).starts_with("yuvj");
  return color;
}

}  // namespace halotone
