#include "interop/gl/painter.hpp"
#include <glad/gl.h>

#include <array>
#include <cmath>
#include <map>

#include "kernels/base/error.hpp"

namespace halotone {

std::map<std::string_view, std::string_view> embedded_shaders();

namespace {

void attach_shader(GLuint program, GLenum stage, std::string_view name, std::string_view definitions) {
  const GlObject shader(glCreateShader(stage), glDeleteShader);
  std::string source(embedded_shaders().at(name));
  source.insert(source.find('\n') + 1, definitions);  // The version must come first.
  const char* text = source.c_str();
  glShaderSource(shader.name(), 1, &text, nullptr);
  glCompileShader(shader.name());
  glAttachShader(program, shader.name());
}

GLuint make_vertex_array() {
  GLuint name = 0;
  glGenVertexArrays(1, &name);
  return name;
}

int whole(float pixels) { return static_cast<int>(std::lround(pixels)); }

GlObject make_program(std::string_view definitions) {
  GlObject program(glCreateProgram(), glDeleteProgram);
  attach_shader(program.name(), GL_VERTEX_SHADER, "rectangle", definitions);
  attach_shader(program.name(), GL_FRAGMENT_SHADER, "picture", definitions);
  glLinkProgram(program.name());
  GLint linked = 0;
  glGetProgramiv(program.name(), GL_LINK_STATUS, &linked);
  if (linked != 0) return program;
  std::array<char, 1024> reason{};
  glGetProgramInfoLog(program.name(), reason.size(), nullptr, reason.data());
  throw Error(std::string("the graphics driver will not build the picture's shader: ") + reason.data());
}

}  // namespace

Painter::Painter()
    : opaque_program_(make_program("")),
      transparent_program_(make_program("#define TRANSPARENT\n")),
      vertices_(make_vertex_array(), [](GLuint name) { glDeleteVertexArrays(1, &name); }) {}

void Painter::begin(Size framebuffer, Color background) {
  framebuffer_ = framebuffer;
  const auto fraction = [background](int shift) {
    return static_cast<float>(background >> shift & 255) / 255;
  };
  glViewport(0, 0, framebuffer.width, framebuffer.height);
  glClearColor(fraction(16), fraction(8), fraction(0), 1);
  glClear(GL_COLOR_BUFFER_BIT);
}

void Painter::draw(const Texture& texture, const Placement& placement) const {
  const Area& area = placement.picture;
  const Area& clip = placement.clip;
  if (texture.size().area() == 0 || area.width < 1 || area.height < 1 || clip.width < 1 || clip.height < 1)
    return;
  const GLuint program = (placement.checker_side > 0 ? transparent_program_ : opaque_program_).name();
  const auto uniform = [&](const char* name) { return glGetUniformLocation(program, name); };
  const auto across = [&](float x) { return 2 * x / static_cast<float>(framebuffer_.width) - 1; };
  const auto down = [&](float y) { return 1 - 2 * y / static_cast<float>(framebuffer_.height); };
  const float first = across(placement.mirror ? area.left + area.width : area.left);
  const float last = across(placement.mirror ? area.left : area.left + area.width);
  glUseProgram(program);
  glUniform4f(uniform("corners"), first, down(area.top), last, down(area.top + area.height));
  glUniform1f(uniform("footprint"), static_cast<float>(texture.size().width) / area.width);
  glUniform1i(uniform("hard"), placement.hard ? 1 : 0);
  glUniform1f(uniform("checker_side"), placement.checker_side);
  glUniform2f(uniform("checker_levels"), kCheckerLevels[0] / 255.0F, kCheckerLevels[1] / 255.0F);
  glBindTexture(GL_TEXTURE_2D, texture.name());
  glBindVertexArray(vertices_.name());
  glEnable(GL_SCISSOR_TEST);
  glScissor(whole(clip.left), framebuffer_.height - whole(clip.top + clip.height), whole(clip.width),
            whole(clip.height));
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  glDisable(GL_SCISSOR_TEST);
  glFlush();  // So that it is drawn while the overlay is being queued.
}

}  // namespace halotone
