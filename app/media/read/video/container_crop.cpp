#include "app/media/read/video/container_crop.hpp"

#include <bit>
#include <cmath>
#include <fstream>

namespace halotone {
namespace {

/// The contents of one of an MP4's boxes, or of one of Matroska's elements. Empty for one that is not there.
class Element {
 public:
  Element(std::istream& file, bool ebml, std::int64_t begin, std::int64_t end)
      : file_(&file), ebml_(ebml), begin_(begin), end_(end) {}

  /// The one at that place among those of its id. They start `skipped` bytes in. An id of zero is any.
  [[nodiscard]] Element child(std::uint64_t wanted, int place = 0, int skipped = 0) const {
    constexpr std::uint64_t kCluster = 0x1F43B675;
    for (std::int64_t at = begin_ + skipped; at < end_;) {
      file_->clear();
      file_->seekg(at);
      const auto [id, length] = ebml_ ? ebml_header() : box_header();
      if (!*file_ || id == kCluster) break;
      const std::int64_t begin = file_->tellg();
      at = begin + static_cast<std::int64_t>(
                       std::min<std::uint64_t>(length, std::max<std::int64_t>(end_ - begin, 0)));
      if ((wanted == 0 || id == wanted) && place-- == 0) return {*file_, ebml_, begin, at};
    }
    return {*file_, ebml_, 0, 0};
  }

  [[nodiscard]] Element box(const char* name, int place = 0, int skipped = 0) const {
    return child(MKBETAG(name[0], name[1], name[2], name[3]), place, skipped);
  }

  /// The bytes from that offset on, up to four, as a signed number.
  [[nodiscard]] int number(int offset = 0) const {
    file_->clear();
    file_->seekg(begin_ + offset);
    return static_cast<int>(
        next(static_cast<int>(std::min<std::int64_t>(end_ - begin_ - offset, ebml_ ? 8 : 4))));
  }

 private:
  using Header = std::pair<std::uint64_t, std::uint64_t>;

  [[nodiscard]] std::uint64_t next(int bytes) const {
    std::uint64_t value = 0;
    while (bytes-- > 0) value = value << 8 | static_cast<std::uint8_t>(file_->get());
    return value;
  }

  [[nodiscard]] Header box_header() const {
    const std::uint64_t length = next(4);
    const std::uint64_t id = next(4);
    return {id, length == 1 ? next(8) - 16 : length - 8};
  }

  /// The first set bit of each number says how many bytes it has.
  [[nodiscard]] Header ebml_header() const {
    const auto width = [&] {
      return std::min(std::countl_zero(static_cast<std::uint8_t>(file_->peek())) + 1, 8);
    };
    const std::uint64_t id = next(width());
    const int bytes = width();
    const std::uint64_t unknown = (std::uint64_t{1} << 7 * bytes) - 1;
    const std::uint64_t length = next(bytes) & unknown;
    return {id, length == unknown ? UINT64_MAX : length};
  }

  std::istream* file_;
  bool ebml_;
  std::int64_t begin_, end_;
};

/// Four fractions: the size, and how far its middle lies from the picture's.
Rect clean_aperture(const Element& file, int track, Size whole) {
  constexpr int kEntryHeader = 78;
  const Element box = file.box("moov")
                          .box("trak", track)
                          .box("mdia")
                          .box("minf")
                          .box("stbl")
                          .box("stsd")
                          .child(0, 0, 8)
                          .box("clap", 0, kEntryHeader);
  const auto fraction = [&](int place) {
    return std::clamp(1.0 * box.number(8 * place) / std::max(box.number(8 * place + 4), 1), -1e6, 1e6);
  };
  const auto whole_number = [](double value) { return static_cast<int>(std::lround(value)); };
  const Size size{whole_number(fraction(0)), whole_number(fraction(1))};
  return {whole_number(fraction(2) + (whole.width - size.width) / 2.0),
          whole_number(fraction(3) + (whole.height - size.height) / 2.0), size};
}

Rect pixel_crop(const Element& file, int track, Size whole) {
  const Element video = file.child(0x18538067)
                            .child(0x1654AE6B)
                            .child(0xAE, track)
                            .child(0xE0);  // Segment, Tracks, TrackEntry.
  const auto margin = [&](int id) { return std::clamp(video.child(id).number(), 0, kMaxSide); };
  const int bottom = margin(0x54AA), top = margin(0x54BB), left = margin(0x54CC), right = margin(0x54DD);
  return {left, top, {whole.width - left - right, whole.height - top - bottom}};
}

}  // namespace

Rect container_crop(const AVFormatContext& input, const AVStream& track, const Path& file) {
  const bool ebml = av::is_format(input, "matroska");
  if (!ebml && !av::is_format(input, "mov")) return {};
  std::ifstream bytes(file, std::ios::binary | std::ios::ate);
  const Size whole{track.codecpar->width, track.codecpar->height};
  const Rect crop = (ebml ? pixel_crop : clean_aperture)({bytes, ebml, 0, bytes.tellg()}, track.index, whole);
  const bool fits = std::min(crop.x, crop.y) >= 0 && std::min(crop.size.width, crop.size.height) > 0 &&
                    crop.x + crop.size.width <= whole.width && crop.y + crop.size.height <= whole.height;
  return fits && crop.size != whole ? crop : Rect();
}

}  // namespace halotone
