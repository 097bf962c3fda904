#include "app/media/file_headers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <string>
#include <utility>

namespace halotone {
namespace {

constexpr double kMostPlays = 65535;

/// Zeros past the end of the file.
std::string next_bytes(std::istream& file, std::size_t count) {
  std::string bytes(count, '\0');
  file.read(bytes.data(), std::ssize(bytes));
  return bytes;
}

double big_endian_at(std::string_view bytes, std::size_t place, std::size_t count) {
  double number = 0;
  for (const char byte : bytes.substr(std::min(place, bytes.size()), count))
    number = 256 * number + static_cast<unsigned char>(byte);
  return number;
}

/// Passes a GIF's run of blocks, each with its length in front, and returns how it starts.
std::string gif_blocks(std::istream& file) {
  constexpr std::size_t kKept = 16;
  std::string start;
  for (int length = 0; (length = file.get()) > 0;) {
    if (start.size() < kKept) {
      start += next_bytes(file, length);
    } else {
      file.ignore(length);
    }
  }
  start.resize(kKept);
  return start;
}

/// The first eight bytes of a PNG's chunk. Empty if there is none.
std::string chunk_before_pixels(const Path& path, std::string_view name) {
  std::ifstream file(path, std::ios::binary);
  if (next_bytes(file, 8) != "\x89PNG\r\n\x1A\n") return {};
  for (std::string chunk; (chunk = next_bytes(file, 8), file) && !chunk.ends_with("IDAT");) {
    if (chunk.ends_with(name)) return next_bytes(file, 8);
    file.seekg(std::llround(big_endian_at(chunk, 0, 4)) + 4, std::ios::cur);
  }
  return {};
}

void skip_gif_palette(std::istream& file, char flags) {
  if ((flags & 0x80) != 0) file.ignore(3 << ((flags & 7) + 1));
}

}  // namespace

std::string read_head(const Path& path, std::size_t count) {
  std::ifstream file(path, std::ios::binary);
  return next_bytes(file, count);
}

/// A writer that cannot go back leaves the size as all ones.
bool lacks_its_end(const Path& path) {
  std::string head = read_head(path, 256);
  const auto size = static_cast<double>(std::filesystem::file_size(path));
  if (head.starts_with("RIFF")) {
    std::reverse(head.begin() + 4, head.begin() + 8);
    return big_endian_at(head, 4, 4) != UINT32_MAX && big_endian_at(head, 4, 4) > size;
  }
  const std::size_t segment = head.find("\x18\x53\x80\x67");
  if (segment > head.size() - 12) return false;
  // The number's first set bit says how many bytes it has, and is no part of it.
  const int bytes = std::countl_zero(static_cast<unsigned char>(head[segment + 4])) + 1;
  const double marker = std::pow(2.0, 7 * bytes);
  head[segment + 4] = static_cast<char>(head[segment + 4] & 0xFF >> bytes);
  const double length = big_endian_at(head, segment + 4, bytes);
  return length < marker - 1 && length > size;
}

bool ends_inside_ogg_page(const Path& path) {
  // A header, whose last byte counts the lengths that follow it, and then parts of those lengths.
  constexpr std::size_t kHeaderBytes = 27;
  constexpr std::uintmax_t kLongestPage = kHeaderBytes + 255 + 255 * 255;
  const std::uintmax_t size = std::filesystem::file_size(path);
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(size - std::min(size, kLongestPage)));
  const std::string tail = next_bytes(file, std::min(size, kLongestPage));
  const std::size_t page = tail.rfind(std::string_view("OggS\0", 5));
  if (page == std::string::npos) return false;
  const std::size_t lengths = page + kHeaderBytes;
  if (lengths > tail.size()) return true;
  const auto parts = static_cast<unsigned char>(tail[lengths - 1]);
  std::size_t end = lengths + parts;
  for (const char length : tail.substr(lengths, parts)) end += static_cast<unsigned char>(length);
  return end > tail.size();
}

GifHeaders read_gif_headers(const Path& path) {
  constexpr int kGraphicControl = 0xF9;
  constexpr int kToBackground = 2;
  constexpr int kToPrevious = 3;
  GifHeaders headers;
  std::ifstream file(path, std::ios::binary);
  const std::string screen = next_bytes(file, 13);
  skip_gif_palette(file, screen[10]);
  int frames = 0;
  int control = 0;      // The next frame's flags.
  bool cleared = true;  // Some of the screen is, as all of it is at first.
  for (int kind = 0; (kind = file.get()) == '!' || kind == ','; headers.cut_short = !file) {
    if (kind == ',') {
      const std::string frame = next_bytes(file, 9);
      const bool covers =
          (control & 1) == 0 && frame.substr(0, 8) == std::string(4, '\0') + screen.substr(6, 4);
      headers.clears_pixels = headers.clears_pixels || (cleared && !covers && frames > 0);
      const int disposal = std::exchange(control, 0) >> 2 & 7;
      if (disposal != kToPrevious) cleared = disposal == kToBackground;
      skip_gif_palette(file, frame[8]);
      file.get();
      gif_blocks(file);
      ++frames;
      continue;
    }
    const int label = file.get();
    const std::string block = gif_blocks(file);
    if (label == kGraphicControl) {
      control = static_cast<unsigned char>(block[0]);
    } else if (block.starts_with("NETSCAPE2.0\1") || block.starts_with("ANIMEXTS1.0\1")) {
      // It counts the plays after the first.
      const int repeats = static_cast<unsigned char>(block[12]) | static_cast<unsigned char>(block[13]) << 8;
      headers.plays = repeats == 0 ? 0 : repeats + 1;
    }
  }
  return headers;
}

std::optional<int> apng_plays(const Path& path) {
  const std::string control = chunk_before_pixels(path, "acTL");
  if (big_endian_at(control, 0, 4) < 2) return std::nullopt;
  return static_cast<int>(std::min(big_endian_at(control, 4, 4), kMostPlays));
}

bool is_lone_apng_frame(const Path& path) {
  return big_endian_at(chunk_before_pixels(path, "acTL"), 0, 4) == 1 &&
         chunk_before_pixels(path, "fcTL").empty();
}

/// An edit list that is flagged to repeat fills the track's duration, which for ever is all ones.
std::optional<int> avif_plays(const Path& path) {
  constexpr std::size_t kHeaderBytes = 1 << 16;
  const std::string head = read_head(path, kHeaderBytes);
  const std::size_t track = head.find("tkhd");
  const std::size_t edits = head.find("elst", track);
  if (edits == std::string::npos) return std::nullopt;
  if (std::fmod(big_endian_at(head, edits + 7, 1), 2) == 0) return 1;
  const auto is_wide = [&](std::size_t box) { return big_endian_at(head, box + 4, 1) == 1; };
  const double whole =
      is_wide(track) ? big_endian_at(head, track + 32, 8) : big_endian_at(head, track + 24, 4);
  const double plays = std::ceil(whole / big_endian_at(head, edits + 12, is_wide(edits) ? 8 : 4));
  return plays <= kMostPlays && whole != UINT32_MAX ? static_cast<int>(plays) : 0;
}

}  // namespace halotone
