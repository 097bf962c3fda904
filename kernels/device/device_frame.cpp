#include "kernels/device/device_frame.hpp"

namespace halotone::cuda {

DevicePlanes allocate_planes(const FrameFormat& format, Workspace& workspace) {
  DevicePlanes result;
  for (int plane = 0; plane < format.pixels.planes(); ++plane) {
    const int pitch = padded_pitch(format, plane);
    result.data[plane] = workspace.allocate<std::uint8_t>(
        static_cast<std::size_t>(pitch) * format.pixels.plane_extent(plane, format.size).height);
    result.planes[plane] = {result.data[plane], pitch};
  }
  return result;
}

DeviceFrame::DeviceFrame(const FrameFormat& format, Workspace& workspace)
    : now_(allocate_planes(format, workspace)) {
  if (format.fields == FieldOrder::Progressive) return;
  previous_ = allocate_planes(format, workspace);
  next_ = allocate_planes(format, workspace);
}

Frame DeviceFrame::fill(const Frame& frame, const Stream& stream) const {
  const auto copied = [&](const DevicePlanes& to, const Planes& from) -> Planes {
    if (to.data[0] == nullptr || from[0].data == nullptr) return {};
    for (int plane = 0; plane < frame.format.pixels.planes(); ++plane) {
      const Size extent = frame.format.pixels.plane_extent(plane, frame.format.size);
      const int pitch = to.planes[plane].pitch;
      // The padding is ours, and one long row goes faster than many.
      if (pitch == from[plane].pitch) {
        copy(to.data[plane], from[plane].data,
             static_cast<std::size_t>(pitch) * (extent.height - 1) + extent.width, stream);
      } else {
        copy_rows(to.data[plane], pitch, from[plane].data, from[plane].pitch, extent, stream);
      }
    }
    return to.planes;
  };
  Frame result;
  result.format = frame.format;
  result.time = frame.time;
  result.passed_over = frame.passed_over;
  result.faces = frame.faces;
  result.memory = Memory::Device;
  result.planes = copied(now_, frame.planes);
  result.previous = copied(previous_, frame.previous);
  result.next = copied(next_, frame.next);
  return result;
}

}  // namespace halotone::cuda
