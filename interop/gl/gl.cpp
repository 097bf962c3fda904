#include "interop/gl/gl.hpp"
#include <glad/gl.h>

#include <fmt/format.h>

#include "kernels/base/error.hpp"

namespace halotone {
namespace {

GLuint generate(void (*function)(GLsizei, GLuint*)) {
  GLuint name = 0;
  function(1, &name);
  return name;
}

}  // namespace

void load_gl(GlFunction (*address_of)(const char*)) {
  if (gladLoadGL(address_of) < GLAD_MAKE_VERSION(3, 3))
    throw Error("the viewer needs OpenGL 3.3. Update the graphics driver.");
}

std::string gl_description() {
  const auto text = [](GLenum name) { return reinterpret_cast<const char*>(glGetString(name)); };
  return fmt::format("{}, {}", text(GL_RENDERER), text(GL_VERSION));
}

void finish_drawing() { glFinish(); }

Texture::Texture() : object_(generate(glGenTextures), [](GLuint name) { glDeleteTextures(1, &name); }) {
  glBindTexture(GL_TEXTURE_2D, name());
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTexParameteri(GL_TEXTURE_2D, filter, GL_LINEAR);
  for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
    glTexParameteri(GL_TEXTURE_2D, axis, GL_CLAMP_TO_EDGE);
}

void Texture::upload(ImageView pixels) {
  const bool has_alpha = pixels.format == Format::Bgra;
  const GLenum order = has_alpha ? GL_BGRA : GL_BGR;
  const GLenum type = has_alpha ? GL_UNSIGNED_INT_8_8_8_8_REV : GL_UNSIGNED_BYTE;
  glBindTexture(GL_TEXTURE_2D, name());
  glPixelStorei(GL_UNPACK_ROW_LENGTH, pixels.pitch / bytes_per_pixel(pixels.format));
  if (pixels.size() == size_) {
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, pixels.width, pixels.height, order, type, pixels.data);
  } else {
    // Other code may have left errors, at most one of each kind.
    for (int kinds = 8; kinds > 0 && glGetError() != GL_NO_ERROR;) --kinds;
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, pixels.width, pixels.height, 0, order, type, pixels.data);
    if (glGetError() != GL_NO_ERROR)
      throw Error(fmt::format("OpenGL cannot hold a picture of {}x{}. Use a smaller --size.", pixels.width,
                              pixels.height));
    size_ = pixels.size();
  }
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

void Texture::upload(const GlObject& buffer, Layout layout) {
  // While a buffer is bound, the pixels' address is an offset into it.
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer.name());
  upload(view_of(nullptr, layout));
  glFlush();  // So that the copy runs while the rest of the frame is being queued.
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

GlObject make_pixel_buffer(std::size_t bytes) {
  GlObject buffer(generate(glGenBuffers), [](GLuint name) { glDeleteBuffers(1, &name); });
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer.name());
  glBufferData(GL_PIXEL_UNPACK_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, GL_DYNAMIC_COPY);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  return buffer;
}

}  // namespace halotone
