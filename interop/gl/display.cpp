#include "interop/gl/display.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/base/error.hpp"

namespace halotone {
namespace {

/// Why pixel buffers cannot be shared with CUDA. Empty if they can.
std::string why_no_interop() {
  if (!gpu_of_gl_context())
    return fmt::format("OpenGL is not running on the NVIDIA GPU, but on {}", gl_description());
  try {
    register_pixel_buffer(make_pixel_buffer(1024));
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

const char* to_text(Route route) {
  if (route == Route::Interop) return "interop";
  return route == Route::Copy ? "copy" : "cpu";
}

Display::Display(const GpuSearch& search, std::optional<Route> forced)
    : gpu_(search.gpu), why_(search.why_not) {
  if (gpu_) {
    why_ = forced == Route::Copy ? "--route copy was given" : why_no_interop();
    route_ = why_.empty() ? Route::Interop : Route::Copy;
  }
  if (forced && route_ != *forced)
    throw Error(fmt::format("route {} is not available: {}. Leave out --route.", to_text(*forced), why_));
  if (route_ == Route::Interop) why_ = "kernels write straight into OpenGL's pixel buffer";
}

Targets Display::targets(Layout layout) {
  if (std::exchange(layout_, layout) != layout && route_ == Route::Interop) {
    surface_.reset();
    buffer_ = std::make_unique<GlObject>(make_pixel_buffer(layout.bytes()));
    try {
      surface_ = register_pixel_buffer(*buffer_);
    } catch (const Error& error) {
      route_ = Route::Copy;
      why_ = error.what();
    }
  }
  if (route_ == Route::Interop) return {.surface = surface_.get()};
  host_.reshape(layout, memory_for(gpu_));
  return {.pictures = {host_.view()}};
}

void Display::present() {
  if (route_ == Route::Interop) {
    texture_.upload(*buffer_, layout_);
  } else {
    texture_.upload(host_.view());
  }
}

}  // namespace halotone
