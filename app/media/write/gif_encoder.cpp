#include "app/media/write/gif_encoder.hpp"

#include <algorithm>
#include <bit>

namespace halotone {
namespace {

/// The strings that have codes so far, and the codes that have been written.
class LzwWriter {
 public:
  explicit LzwWriter(int depth) : depth_(depth), longer_(kMostCodes << depth) { start_afresh(); }

  /// The code of that string with one more symbol, or zero.
  [[nodiscard]] int longer(int code, int symbol) const { return longer_[code << depth_ | symbol]; }

  /// Writes a string that `next` does not go on with.
  void end_string(int code, int next) {
    put(code);
    if (code_count() == kMostCodes) {
      start_afresh();
      return;
    }
    if (code_count() == 1 << width_) ++width_;
    longer_[code << depth_ | next] = static_cast<std::uint16_t>(code_count());
    used_.push_back(code << depth_ | next);
  }

  std::string finish(int code) {
    constexpr std::size_t kBlock = 255;
    put(code);
    if (code_count() == 1 << width_ && code_count() < kMostCodes) ++width_;
    put((1 << depth_) + 1);
    if (held_ > 0) bytes_ += static_cast<char>(bits_);
    std::string blocks(1, static_cast<char>(depth_));
    for (std::size_t at = 0; at < bytes_.size(); at += kBlock)
      (blocks += static_cast<char>(std::min(kBlock, bytes_.size() - at))).append(bytes_, at, kBlock);
    return blocks += '\0';
  }

 private:
  static constexpr int kMostCodes = 4096;

  [[nodiscard]] int code_count() const { return (1 << depth_) + 2 + static_cast<int>(used_.size()); }

  void put(int code) {
    bits_ |= static_cast<std::uint32_t>(code) << held_;
    for (held_ += width_; held_ >= 8; held_ -= 8, bits_ >>= 8) bytes_ += static_cast<char>(bits_);
  }

  void start_afresh() {
    put(1 << depth_);
    for (const int place : used_) longer_[place] = 0;
    used_.clear();
    width_ = depth_ + 1;
  }

  int depth_;
  int width_ = depth_ + 1;
  std::vector<std::uint16_t> longer_;
  std::vector<int> used_;
  std::string bytes_;
  std::uint32_t bits_ = 0;
  int held_ = 0;
};

int squared_distance(Color a, Color b) {
  const Rgb apart = channels_of(a) - channels_of(b);
  return dot(apart, apart);
}

/// Finds a colour near the wanted one that lets a string go on. Errors add up along a row, and count against
/// the tolerance, so that shades keep their mean.
class NearColors {
 public:
  NearColors(const Palette& palette, int tolerance)
      : palette_(palette), limit_(tolerance * tolerance), near_(kMaxColors) {
    constexpr std::size_t kMostTried = 16;
    for (int index = 0; index < std::ssize(palette) && tolerance > 0; ++index) {
      const auto distance = [&](int other) { return squared_distance(palette[index], palette[other]); };
      for (int other = 0; other < std::ssize(palette); ++other) {
        if (other != index && distance(other) <= limit_) near_[index].push_back(other);
      }
      std::ranges::stable_sort(near_[index], {}, distance);
      near_[index].resize(std::min(near_[index].size(), kMostTried));
    }
  }

  /// The longer string's code, or zero. `place` counts the pixels.
  int go_on(const LzwWriter& writer, int code, int index, int transparent, long place) {
    constexpr long kForgotten = 16;
    for (const int other : near_[index]) {
      const int longer = other == transparent ? 0 : writer.longer(code, other);
      if (longer == 0) continue;
      const Rgb left =
          shift_rounded(error_ * static_cast<int>(std::max(0L, kForgotten - (place - erred_at_))), 4);
      const Rgb error = left + channels_of(palette_[index]) - channels_of(palette_[other]);
      if (dot(error, error) > limit_) continue;
      error_ = error;
      erred_at_ = place;
      return longer;
    }
    return 0;
  }

 private:
  const Palette& palette_;
  int limit_;
  std::vector<std::vector<int>> near_;
  Rgb error_{};
  long erred_at_ = 0;
};

}  // namespace

int gif_depth(const Palette& palette) {
  return std::clamp(static_cast<int>(std::bit_width(palette.size())), 2, 8);
}

std::string gif_data(const GifPicture& picture, const Palette& palette) {
  LzwWriter writer(gif_depth(palette));
  NearColors near(palette, picture.tolerance);
  const int transparent = picture.transparent;
  const bool may_show = picture.shown.data != nullptr && transparent >= 0;
  int code = -1;
  for (int y = 0; y < picture.size.height; ++y) {
    const std::uint8_t* row = picture.indices.row(y);
    const std::uint8_t* shown = may_show ? picture.shown.row(y) : nullptr;
    for (int x = 0; x < picture.size.width; ++x) {
      const int index = row[x];
      const int first = may_show && shown[x] == index ? transparent : index;
      if (code >= 0) {
        int longer = writer.longer(code, first);
        if (longer == 0) longer = writer.longer(code, index);
        if (longer == 0 && picture.tolerance > 0 && index != transparent)
          longer = near.go_on(writer, code, index, transparent, 1L * y * picture.size.width + x);
        if (longer != 0) {
          code = longer;
          continue;
        }
        writer.end_string(code, first);
      }
      code = first;
    }
  }
  return writer.finish(code);
}

void keep_near_pixels(const GifPicture& picture, const Palette& palette) {
  std::vector<std::uint8_t> kept(palette.size() * kMaxColors);
  for (std::size_t now = 0; now < palette.size(); ++now) {
    for (std::size_t before = 0; before < palette.size(); ++before) {
      const bool is_near =
          squared_distance(palette[now], palette[before]) <= picture.tolerance * picture.tolerance;
      kept[now * kMaxColors + before] = static_cast<std::uint8_t>(is_near ? before : now);
    }
  }
  for (int y = 0; y < picture.size.height; ++y) {
    std::uint8_t* row = picture.indices.row(y);
    std::transform(row, row + picture.size.width, picture.shown.row(y), row,
                   [&](int now, int before) { return kept[now * kMaxColors + before]; });
  }
}

}  // namespace halotone
