#pragma once

#include "kernels/run/backend.hpp"

namespace halotone {

/// The picture that a chain would be given, on the host: Bgr, or Bgra if it has alpha.
inline Image unpacked(const Frame& frame) {
  Image picture = run_on_cpu({}, frame);
  if (picture.layout().format == Format::Gray) return converted(picture.view(), Format::Bgr);
  return picture;
}

}  // namespace halotone
