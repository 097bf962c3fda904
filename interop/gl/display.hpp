#pragma once

#include "interop/gl/mapped_buffer.hpp"

namespace halotone {

enum class Route : std::uint8_t {
  Interop,  ///< The last kernel writes into OpenGL's pixel buffer.
  Copy,     ///< CUDA's result comes through host memory.
  Cpu,
};

const char* to_text(Route route);

/// Gets a pipeline's result into a texture.
class Display {
 public:
  /// Takes the best route that works, or the one that is `forced`, which throws if it does not.
  Display(const GpuSearch& search, std::optional<Route> forced);

  [[nodiscard]] Route route() const { return route_; }
  [[nodiscard]] const std::string& why() const { return why_; }
  [[nodiscard]] const std::optional<Gpu>& gpu() const { return gpu_; }

  /// Where the pipeline is to write a Bgra picture of that layout.
  Targets targets(Layout layout);

  /// Moves what it wrote into the texture.
  void present();

  [[nodiscard]] const Texture& texture() const { return texture_; }

 private:
  std::optional<Gpu> gpu_;
  Route route_ = Route::Cpu;
  std::string why_;
  Layout layout_;
  Texture texture_;
  Image host_;
  std::unique_ptr<GlObject> buffer_;
  std::unique_ptr<DeviceSurface> surface_;
};

}  // namespace halotone
