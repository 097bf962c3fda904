#include "app/media/write/animation_layout.hpp"

extern "C" {
#include <libavutil/crc.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/rational.h>
}

#include <algorithm>

#include "app/media/write/gif_encoder.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

std::string low_byte_first(std::int64_t value, int count) {
  std::string bytes;
  for (int i = 0; i < count; ++i) bytes += static_cast<char>(value >> 8 * i);
  return bytes;
}

std::string high_byte_first(std::int64_t value, int count = 4) {
  std::string bytes = low_byte_first(value, count);
  std::ranges::reverse(bytes);
  return bytes;
}

class ApngLayout final : public AnimationLayout {
 public:
  ApngLayout(int plays, int rate) : plays_(plays), rate_(rate) {}

  std::string frame(const AnimationFrame& next, std::int64_t ticks) override {
    std::string_view still = next.still;
    const Rect& place = next.place;
    constexpr std::size_t kSignatureBytes = 8;
    constexpr std::size_t kChunkOverhead = 12;
    std::string pixels;
    for (std::size_t at = kSignatureBytes, size = 0; at < still.size(); at += kChunkOverhead + size) {
      size = AV_RB32(&still[at]);
      if (still.substr(at + 4, 4) == "IDAT") {
        if (frames_ == 0 && pixels.empty()) opening_ = still.substr(0, at);
        pixels += still.substr(at + 8, size);
      }
    }
    AVRational delay{};
    av_reduce(&delay.num, &delay.den, ticks, rate_, UINT16_MAX);
    // The two zeros at the end: the frame stays, and replaces what was there.
    const std::string control =
        chunk("fcTL" + high_byte_first(sequence_++) + high_byte_first(place.size.width) +
              high_byte_first(place.size.height) + high_byte_first(place.x) + high_byte_first(place.y) +
              high_byte_first(delay.num, 2) + high_byte_first(delay.den, 2) + high_byte_first(0, 2));
    return control + chunk((frames_++ == 0 ? "IDAT" : "fdAT" + high_byte_first(sequence_++)) + pixels);
  }

  [[nodiscard]] std::string head() const override {
    return opening_ + chunk("acTL" + high_byte_first(frames_) + high_byte_first(plays_));
  }
  [[nodiscard]] std::string tail() const override { return chunk("IEND"); }

 private:
  /// `body` starts with the chunk's name.
  static std::string chunk(const std::string& body) {
    const std::uint32_t sum = ~av_crc(av_crc_get_table(AV_CRC_32_IEEE_LE), UINT32_MAX,
                                      reinterpret_cast<const std::uint8_t*>(body.data()), body.size());
    return high_byte_first(std::ssize(body) - 4) + body + high_byte_first(sum);
  }

  int plays_;
  int rate_;
  std::string opening_;  // The first still up to its pixels: the size, the kind of pixel and any palette.
  int frames_ = 0;
  int sequence_ = 0;
};

class GifLayout final : public AnimationLayout {
 public:
  GifLayout(int plays, bool alpha) : plays_(plays), alpha_(alpha) {}

  std::string frame(const AnimationFrame& next, std::int64_t ticks) override {
    constexpr int kStays = 1 << 2, kIsCleared = 2 << 2;
    if (palette_.empty()) std::tie(palette_, canvas_) = std::pair(next.palette, next.place.size);
    const bool own_colors = next.palette != palette_;
    return "!\xF9\x04" + low_byte_first((alpha_ ? kIsCleared : kStays) | int{next.transparent >= 0}, 1) +
           low_byte_first(std::min<std::int64_t>(ticks, UINT16_MAX), 2) +
           low_byte_first(std::max(next.transparent, 0), 2) + "," + pair(next.place.x, next.place.y) +
           pair(next.place.size.width, next.place.size.height) +
           (own_colors ? table_flags(next.palette, 0) + table(next.palette) : low_byte_first(0, 1)) +
           next.still;
  }

  /// A GIF counts the plays after the first, and one that plays once says nothing.
  [[nodiscard]] std::string head() const override {
    constexpr int kEightBitsAChannel = 0x70;
    const int backdrop = alpha_ ? std::min<int>(static_cast<int>(palette_.size()), kMaxColors - 1) : 0;
    return "GIF89a" + pair(canvas_.width, canvas_.height) + table_flags(palette_, kEightBitsAChannel) +
           low_byte_first(backdrop, 2) + table(palette_) +
           (plays_ == 1 ? "" : "!\xFF\x0BNETSCAPE2.0\x03\x01" + low_byte_first(std::max(plays_ - 1, 0), 3));
  }

  [[nodiscard]] std::string tail() const override { return ";"; }

 private:
  static std::string pair(int first, int second) {
    return low_byte_first(first, 2) + low_byte_first(second, 2);
  }
  static std::string table_flags(const Palette& palette, int more) {
    return low_byte_first(0x80 | more | (gif_depth(palette) - 1), 1);
  }

  static std::string table(const Palette& palette) {
    std::string bytes;
    for (int index = 0; index < 1 << gif_depth(palette); ++index)
      bytes += high_byte_first(palette[index < std::ssize(palette) ? index : 0], 3);
    return bytes;
  }

  int plays_;
  bool alpha_;
  Size canvas_;
  Palette palette_;
};

class WebpLayout final : public AnimationLayout {
 public:
  WebpLayout(int plays, bool alpha) : plays_(plays), alpha_(alpha) {}

  std::string frame(const AnimationFrame& next, std::int64_t ticks) override {
    std::string_view still = next.still;
    const Rect& place = next.place;
    constexpr std::size_t kRiffBytes = 12;
    constexpr std::size_t kFeatureBytes = 18;
    constexpr int kReplace = 2;
    constexpr std::int64_t kLongest = (1 << 24) - 1;
    constexpr std::int64_t kMostBytes = UINT32_MAX - 64;
    if (bytes_ == 0) canvas_ = place.size;
    still.remove_prefix(kRiffBytes);
    if (still.starts_with("VP8X")) still.remove_prefix(kFeatureBytes);
    std::string bytes = chunk("ANMF", low_byte_first(place.x / 2, 3) + low_byte_first(place.y / 2, 3) +
                                          sides(place.size) + low_byte_first(std::min(ticks, kLongest), 3) +
                                          low_byte_first(kReplace, 1) + std::string(still));
    if (bytes_ + std::ssize(bytes) > kMostBytes)
      throw Error("a WebP holds at most 4 GiB. Use a smaller --size or --fps, or .webm.");
    bytes_ += std::ssize(bytes);
    return bytes;
  }

  [[nodiscard]] std::string head() const override {
    constexpr int kAnimated = 0x02;
    constexpr int kHasAlpha = 0x10;
    const std::string opening =
        "WEBP" + chunk("VP8X", low_byte_first(kAnimated | (alpha_ ? kHasAlpha : 0), 4) + sides(canvas_)) +
        chunk("ANIM", low_byte_first(0, 4) + low_byte_first(plays_, 2));
    return "RIFF" + low_byte_first(std::ssize(opening) + bytes_, 4) + opening;
  }
  [[nodiscard]] std::string tail() const override { return {}; }

 private:
  /// Every body here has an even length, so none needs padding.
  static std::string chunk(const char* name, const std::string& body) {
    return name + low_byte_first(std::ssize(body), 4) + body;
  }
  static std::string sides(Size size) {
    return low_byte_first(size.width - 1, 3) + low_byte_first(size.height - 1, 3);
  }

  int plays_;
  bool alpha_;
  Size canvas_;
  std::int64_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<AnimationLayout> make_apng_layout(int plays, int ticks_a_second) {
  return std::make_unique<ApngLayout>(plays, ticks_a_second);
}

std::unique_ptr<AnimationLayout> make_gif_layout(int plays, bool alpha) {
  return std::make_unique<GifLayout>(plays, alpha);
}

std::unique_ptr<AnimationLayout> make_webp_layout(int plays, bool alpha) {
  return std::make_unique<WebpLayout>(plays, alpha);
}

}  // namespace halotone
