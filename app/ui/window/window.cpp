#include "app/ui/window/window.hpp"

#include <utility>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/format.h>
#include <imgui.h>

#include <cmath>
#include <span>

#include "interop/gl/gl.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

std::string glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "no reason given";
}

/// X11 comes first, also under Wayland, where neither a window nor a dropped file has a position.
bool start_glfw() {
#ifdef GLFW_PLATFORM
  glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
  if (glfwInit() == GLFW_TRUE) return true;
  glfwInitHint(GLFW_PLATFORM, GLFW_ANY_PLATFORM);
#endif
  return glfwInit() == GLFW_TRUE;
}

GLFWwindow* create_window(Size size, Window::Visibility visibility) {
  if (!start_glfw()) {
    throw Error(
        fmt::format("there is no display to open a window on ({}). Set DISPLAY, or use 'halotone render'.",
                    glfw_error()));
  }
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);
  glfwWindowHint(GLFW_VISIBLE, visibility == Window::Visibility::Shown ? GLFW_TRUE : GLFW_FALSE);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "halotone");
#ifdef GLFW_WAYLAND_APP_ID
  glfwWindowHintString(GLFW_WAYLAND_APP_ID, "halotone");  // The desktop entry's name, which gives the icon.
#endif
  GLFWwindow* window = glfwCreateWindow(size.width, size.height, "halotone", nullptr, nullptr);
  if (window != nullptr) return window;
  const std::string why = glfw_error();
  glfwTerminate();
  throw Error(fmt::format(
      "cannot open an OpenGL 3.3 window ({}). Update the graphics driver, or use 'halotone render'.", why));
}

Input& input_of(GLFWwindow* window) {
  Input& input = *static_cast<Input*>(glfwGetWindowUserPointer(window));
  input.any = true;
  return input;
}

/// Of a run of moves only the last matters.
void on_move(GLFWwindow* window, double x, double y) {
  std::vector<InputEvent>& events = input_of(window).events;
  if (!events.empty() && std::holds_alternative<PointerMove>(events.back())) events.pop_back();
  events.emplace_back(PointerMove{x, y});
}

void on_key(GLFWwindow* window, int key, int scancode, int action, int modifiers) {
  input_of(window).events.emplace_back(
      KeyEvent{.press = {printed_key(key, glfwGetKeyName(key, scancode)), (modifiers & GLFW_MOD_CONTROL) != 0,
                         (modifiers & GLFW_MOD_SHIFT) != 0, action == GLFW_REPEAT},
               .physical_key = key,
               .scancode = scancode,
               .action = action,
               .modifiers = modifiers});
}

GLFWmonitor* monitor_at(int x, int y) {
  int count = 0;
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  for (GLFWmonitor* monitor : std::span(monitors, count)) {
    int left = 0;
    int top = 0;
    glfwGetMonitorPos(monitor, &left, &top);
    const GLFWvidmode* mode = glfwGetVideoMode(monitor);
    if (x >= left && x < left + mode->width && y >= top && y < top + mode->height) return monitor;
  }
  return glfwGetPrimaryMonitor();
}

}  // namespace

Window::Window(Size size, Visibility visibility)
    : handle_(create_window(size, visibility), [](GLFWwindow*) { glfwTerminate(); }) {
  glfwMakeContextCurrent(handle());
  load_gl(glfwGetProcAddress);
  // Frames set the pace. A swap that waited for the screen would add latency, and on Wayland it would block
  // for as long as the window was hidden, and stop a recording.
  glfwSwapInterval(0);
  glfwSetWindowSizeLimits(handle(), std::min(size.width, 800), std::min(size.height, 480), GLFW_DONT_CARE,
                          GLFW_DONT_CARE);
  listen();
  read_state();
}

void Window::listen() {
  glfwSetWindowUserPointer(handle(), &input_);
  glfwSetKeyCallback(handle(), on_key);
  glfwSetCursorPosCallback(handle(), on_move);
  glfwSetCharCallback(handle(), [](GLFWwindow* window, unsigned letter) {
    input_of(window).events.emplace_back(TypedLetter{letter});
  });
  glfwSetScrollCallback(handle(), [](GLFWwindow* window, double across, double up) {
    input_of(window).events.emplace_back(Scroll{across, up});
  });
  glfwSetMouseButtonCallback(handle(), [](GLFWwindow* window, int button, int action, int modifiers) {
    input_of(window).events.emplace_back(ButtonEvent{button, action, modifiers});
  });
  glfwSetCursorEnterCallback(handle(), [](GLFWwindow* window, int entered) {
    input_of(window).events.emplace_back(PointerCrossing{entered != 0});
  });
  glfwSetWindowFocusCallback(handle(), [](GLFWwindow* window, int focused) {
    input_of(window).events.emplace_back(FocusChange{focused != 0});
  });
  glfwSetFramebufferSizeCallback(handle(), [](GLFWwindow* window, int, int) { input_of(window); });
  glfwSetWindowIconifyCallback(handle(), [](GLFWwindow* window, int) { input_of(window); });
  glfwSetWindowRefreshCallback(handle(), [](GLFWwindow* window) { input_of(window); });
  glfwSetDropCallback(handle(), [](GLFWwindow* window, int count, const char** paths) {
    input_of(window).events.emplace_back(DroppedFiles{{paths, paths + count}});
  });
}

Input Window::wait(double seconds) {
  if (seconds > 0) {
    glfwWaitEventsTimeout(seconds);
  } else {
    glfwPollEvents();
  }
  if (input_.any) read_state();
  return std::exchange(input_, {});
}

void Window::wake() { glfwPostEmptyEvent(); }
void Window::swap() { glfwSwapBuffers(handle()); }
void Window::set_closing(bool wanted) { glfwSetWindowShouldClose(handle(), wanted ? GLFW_TRUE : GLFW_FALSE); }
bool Window::closing() const { return glfwWindowShouldClose(handle()) != 0; }

void Window::set_title(const std::string& title) {
  if (std::exchange(title_, title) != title) glfwSetWindowTitle(handle(), title.c_str());
}

void Window::toggle_full_screen() {
  if (glfwGetWindowMonitor(handle()) != nullptr) {
    glfwSetWindowMonitor(handle(), nullptr, windowed_left_, windowed_top_, windowed_size_.width,
                         windowed_size_.height, 0);
    return;
  }
  glfwGetWindowPos(handle(), &windowed_left_, &windowed_top_);
  glfwGetWindowSize(handle(), &windowed_size_.width, &windowed_size_.height);
  GLFWmonitor* monitor =
      monitor_at(windowed_left_ + windowed_size_.width / 2, windowed_top_ + windowed_size_.height / 2);
  if (monitor == nullptr) return;
  const GLFWvidmode* mode = glfwGetVideoMode(monitor);
  glfwSetWindowMonitor(handle(), monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
}

void Window::read_state() {
  minimized_ = glfwGetWindowAttrib(handle(), GLFW_ICONIFIED) != 0;
  glfwGetFramebufferSize(handle(), &framebuffer_.width, &framebuffer_.height);
}

Size Window::size() const {
  Size size = windowed_size_;
  if (glfwGetWindowMonitor(handle()) == nullptr) glfwGetWindowSize(handle(), &size.width, &size.height);
  const double scale = content_scale() / pixel_ratio();
  return {static_cast<int>(std::lround(size.width / scale)),
          static_cast<int>(std::lround(size.height / scale))};
}

float Window::content_scale() const {
  float scale = 1;
  glfwGetWindowContentScale(handle(), &scale, nullptr);
  return std::max(scale, 1.0F);
}

float Window::pixel_ratio() const {
  int width = 0;
  glfwGetWindowSize(handle(), &width, nullptr);
  return width > 0 ? static_cast<float>(framebuffer().width) / static_cast<float>(width) : 1;
}

std::string Window::library_versions() {
  return fmt::format("GLFW {}.{}.{}, Dear ImGui {}", GLFW_VERSION_MAJOR, GLFW_VERSION_MINOR,
                     GLFW_VERSION_REVISION, IMGUI_VERSION);
}

}  // namespace halotone
