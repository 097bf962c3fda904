#include "kernels/chain/pixel_op.hpp"

#include <algorithm>

namespace halotone {
namespace {

bool changes_nothing(const PixelOp& op, Format format) {
  if (const auto* curve = std::get_if<op::Curve>(&op)) {
    static const op::Curve kSame = make_curve([](int level) { return level; });
    return *curve == kSame;
  }
  if (const auto* saturate = std::get_if<op::Saturate>(&op))
    return format == Format::Gray || saturate->scale == 256;
  return std::holds_alternative<op::Luma>(op) && format == Format::Gray;
}

/// Folds `next` into `last` when both are tables.
bool absorb(PixelOp& last, const PixelOp& next) {
  auto* last_curve = std::get_if<op::Curve>(&last);
  auto* last_ramp = std::get_if<op::Ramp>(&last);
  const auto* curve = std::get_if<op::Curve>(&next);
  const auto* ramp = std::get_if<op::Ramp>(&next);
  if (last_curve != nullptr && curve != nullptr) {
    for (std::uint8_t& level : last_curve->levels) level = curve->levels[level];
  } else if (last_ramp != nullptr && curve != nullptr) {
    for (Color& color : last_ramp->colors) {
      const Rgb rgb = channels_of(color);
      color = pack({curve->levels[rgb.r], curve->levels[rgb.g], curve->levels[rgb.b]});
    }
  } else if (last_curve != nullptr && ramp != nullptr) {
    op::Ramp both{};
    for (int level = 0; level < kLevels; ++level)
      both.colors[level] = ramp->colors[last_curve->levels[level]];
    last = both;
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::vector<std::uint8_t> op::Pattern::levels(int length, bool across) const {
  std::vector<std::uint8_t> levels(length, 255);
  for (int place = 0; place < length; ++place) {
    if (kind == Kind::Vignette) {
      const double offset = (2.0 * place + 1) / length - 1;
      levels[place] = static_cast<std::uint8_t>(nearest_int(255 * (1 - 0.625 * offset * offset)));
    } else if ((kind == Kind::Grid || !across) && place % period >= std::max(1, period - thickness)) {
      levels[place] = 0;
    }
  }
  return levels;
}

Format format_after(const PixelOp& op, Format format) {
  if (std::holds_alternative<op::Luma>(op)) return Format::Gray;
  if (std::holds_alternative<op::Ramp>(op) || std::holds_alternative<op::Grade>(op) ||
      std::holds_alternative<op::Match>(op))
    return Format::Bgr;
  const auto* mask = std::get_if<op::Mask>(&op);
  return mask != nullptr && mask->image ? Format::Bgr : format;
}

Format format_after(const PixelOps& ops, Format format) {
  for (const PixelOp& op : ops) format = format_after(op, format);
  return format;
}

PixelOps simplified(const PixelOps& ops, Format format) {
  PixelOps result;
  for (const PixelOp& op : ops) {
    if (changes_nothing(op, format)) continue;
    if (result.empty() || !absorb(result.back(), op)) result.push_back(op);
    format = format_after(op, format);
  }
  return result;
}

}  // namespace halotone
