#include "kernels/image/frame.hpp"

#include <algorithm>
#include <vector>

#include "kernels/image/memory.hpp"

namespace halotone {

int padded_pitch(const FrameFormat& format, int plane) {
  const int step = std::ranges::find(format.pixels.channels, plane, &ChannelPlace::plane)->step;
  return round_up(format.pixels.plane_extent(plane, format.size).width, kRowAlignment * step);
}

bool has_whole_words(const Frame& frame) {
  return std::ranges::all_of(frame.planes, [bytes = frame.format.pixels.sample_bytes()](const Plane& plane) {
    return (reinterpret_cast<std::uintptr_t>(plane.data) | plane.pitch) % bytes == 0;
  });
}

Frame on_host(const Frame& frame) {
  if (frame.memory != Memory::Device && has_whole_words(frame)) return frame;
  const auto storage = std::make_shared<std::vector<std::vector<std::uint8_t>>>();
  Frame copy = frame;
  copy.memory = Memory::Pageable;
  copy.owner = storage;
  for (Planes* planes : {&copy.planes, &copy.previous, &copy.next}) {
    for (int index = 0; index < frame.format.pixels.planes() && (*planes)[index].data != nullptr; ++index) {
      Plane& plane = (*planes)[index];
      const Size extent = frame.format.pixels.plane_extent(index, frame.format.size);
      std::uint8_t* bytes = storage->emplace_back(extent.area()).data();
      if (frame.memory == Memory::Device) download_rows(bytes, plane.data, plane.pitch, extent);
      for (std::ptrdiff_t y = 0; y < extent.height && frame.memory != Memory::Device; ++y)
        std::copy_n(plane.data + y * plane.pitch, extent.width, bytes + y * extent.width);
      plane = {bytes, extent.width};
    }
  }
  return copy;
}

}  // namespace halotone
