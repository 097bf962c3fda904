#pragma once

// Owners for OpenGL's objects. All of this belongs to the thread that has the context.

#include <string>
#include <utility>

#include "kernels/image/image.hpp"

namespace halotone {

using GlFunction = void (*)();

/// Loads OpenGL's functions for the current context.
void load_gl(GlFunction (*address_of)(const char*));

/// The renderer and its version.
std::string gl_description();

/// Waits until all that was drawn is done.
void finish_drawing();

class GlObject {
 public:
  GlObject(unsigned name, void (*destroy)(unsigned)) : name_(name), destroy_(destroy) {}
  GlObject(GlObject&& other) noexcept : name_(std::exchange(other.name_, 0)), destroy_(other.destroy_) {}
  GlObject& operator=(GlObject&&) = delete;
  ~GlObject() { destroy_(name_); }

  [[nodiscard]] unsigned name() const { return name_; }

 private:
  unsigned name_;
  void (*destroy_)(unsigned);
};

class Texture {
 public:
  Texture();

  /// From Bgr or Bgra pixels on the host.
  void upload(ImageView pixels);

  /// From a pixel buffer, without leaving the GPU.
  void upload(const GlObject& buffer, Layout layout);

  [[nodiscard]] unsigned name() const { return object_.name(); }
  [[nodiscard]] Size size() const { return size_; }

 private:
  GlObject object_;
  Size size_;
};

GlObject make_pixel_buffer(std::size_t bytes);

}  // namespace halotone
