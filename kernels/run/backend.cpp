#include "kernels/run/backend.hpp"

#include <stdexcept>

#include "kernels/image/yuv.hpp"

namespace halotone {

void require_as_planned(const Frame& frame, const Targets& targets, const Plan& plan) {
  const FrameFormat& format = plan.source;
  const Size output = plan.output().size;
  if (frame.format != format) throw std::logic_error("the frame's format is not the plan's");
  for (const Planes* planes : {&frame.planes, &frame.previous, &frame.next}) {
    if (planes != &frame.planes && planes->front().data == nullptr) continue;
    for (int plane = 0; plane < format.pixels.planes(); ++plane) {
      if ((*planes)[plane].data == nullptr ||
          (*planes)[plane].pitch < format.pixels.plane_extent(plane, format.size).width)
        throw std::logic_error("a plane of the frame is missing, or too narrow");
    }
  }
  for (const ImageView& target : targets.host) {
    const Layout wanted =
        target.format == Format::Yuv420 ? yuv420_layout(output) : Layout{output, Format::Bgra};
    if (target.layout() != wanted || target.pitch < target.row_bytes())
      throw std::logic_error("a target's layout is not the plan's");
  }
}

}  // namespace halotone
