#include "app/media/read/video/gif_palette.hpp"

#include <algorithm>

namespace halotone {

void GifPalette::hand_out(AVPacket& packet) {
  constexpr std::size_t kScreenFlags = 10;
  constexpr std::size_t kScreenBytes = 13;
  constexpr std::size_t kFrameFlags = 9;
  constexpr int kHasPalette = 0x80;
  std::string bytes(packet.data, packet.data + packet.size);
  std::size_t place = 0;
  if (bytes.starts_with("GIF8") && bytes.size() > kScreenBytes) {
    size_code_ = static_cast<char>(bytes[kScreenFlags] & 7);
    colors_ = bytes.substr(kScreenBytes, (bytes[kScreenFlags] & kHasPalette) != 0 ? 6 << size_code_ : 0);
    bytes.erase(kScreenBytes, colors_.size());
    bytes[kScreenFlags] &= ~kHasPalette;
    place = kScreenBytes;
  }
  // An extension is a label, and then blocks with their lengths in front, up to an empty one.
  while (place < bytes.size() && bytes[place] == '!') {
    for (place += 2; place < bytes.size() && bytes[place] != 0;)
      place += 1 + static_cast<std::uint8_t>(bytes[place]);
    ++place;
  }
  const std::size_t flags = place + kFrameFlags;
  if (colors_.empty()) return;
  if (flags < bytes.size() && bytes[place] == ',' && (bytes[flags] & kHasPalette) == 0) {
    bytes[flags] = static_cast<char>((bytes[flags] & ~7) | kHasPalette | size_code_);
    bytes.insert(flags + 1, colors_);
  }
  const av::Packet changed(av_packet_alloc());
  av::check(av_new_packet(changed.get(), static_cast<int>(bytes.size())), "read a GIF");
  av::check(av_packet_copy_props(changed.get(), &packet), "read a GIF");
  std::ranges::copy(bytes, changed->data);
  av_packet_unref(&packet);
  av_packet_move_ref(&packet, changed.get());
}

}  // namespace halotone
