#include "kernels/image/target.hpp"

namespace halotone {

Target::Target(const FrameFormat& form, std::uint8_t* bytes) : format(form) {
  for (int plane = 0; plane < format.pixels.planes(); ++plane) {
    const Size extent = format.pixels.plane_extent(plane, format.size);
    planes[plane] = {bytes, extent.width};
    bytes += extent.area();
  }
}

Frame Target::as_frame() const {
  Frame frame;
  frame.format = format;
  frame.memory = memory;
  for (std::size_t plane = 0; plane < planes.size(); ++plane)
    frame.planes[plane] = {planes[plane].data, planes[plane].pitch};
  return frame;
}

std::size_t tight_bytes(const FrameFormat& format) {
  std::size_t bytes = 0;
  for (int plane = 0; plane < format.pixels.planes(); ++plane)
    bytes += format.pixels.plane_extent(plane, format.size).area();
  return bytes;
}

}  // namespace halotone
