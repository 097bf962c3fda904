#include "kernels/run/backend.hpp"

#include <stdexcept>

namespace halotone {
namespace {

void require_planes(const FrameFormat& format, const Planes& planes) {
  for (int plane = 0; plane < format.pixels.planes(); ++plane) {
    if (planes[plane].data == nullptr ||
        planes[plane].pitch < format.pixels.plane_extent(plane, format.size).width)
      throw std::logic_error("a plane is missing, or too narrow");
  }
}

}  // namespace

void require_as_planned(const Frame& frame, std::span<const Target> targets, const Plan& plan) {
  const FrameFormat& format = plan.source;
  const Size output = plan.output().size;
  if (frame.format != format) throw std::logic_error("the frame's format is not the plan's");
  for (const Planes* planes : {&frame.planes, &frame.previous, &frame.next}) {
    if (planes == &frame.planes || planes->front().data != nullptr) require_planes(format, *planes);
  }
  for (const Target& target : targets) {
    const PixelFormat& pixels = target.format.pixels;
    if ((target.format.size != output && target.format.size != planar_yuv(1, 1).whole_size(output) &&
         target.format.size != pixels.whole_size(output)) ||
        (pixels.model == PixelFormat::Model::Indexed && target.palette.empty()))
      throw std::logic_error("a target's size is not the plan's, or it lacks its palette");
    require_planes(target.format, target.as_frame().planes);
  }
}

}  // namespace halotone
