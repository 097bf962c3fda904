#pragma once

#include <memory>
#include <string>

#include "app/ui/window/input.hpp"
#include "kernels/image/image.hpp"

struct GLFWwindow;

namespace halotone {

/// The window and its OpenGL 3.3 context, current on the thread that made it. There is one at a time.
class Window {
 public:
  enum class Visibility : std::uint8_t { Shown, Hidden };

  /// `size` is before any scaling for a dense screen. Throws if there is no display.
  explicit Window(Size size, Visibility visibility = Visibility::Shown);

  /// Sleeps until there is input, `wake` is called, or the time is up.
  Input wait(double seconds);

  /// Safe on any thread.
  static void wake();

  void swap();
  void set_closing(bool wanted);
  void toggle_full_screen();
  void set_title(const std::string& title);

  [[nodiscard]] bool closing() const;
  [[nodiscard]] bool minimized() const { return minimized_; }
  [[nodiscard]] Size framebuffer() const { return framebuffer_; }

  /// As the constructor takes it, and as it was before going full screen.
  [[nodiscard]] Size size() const;

  /// How much larger than usual things should be drawn.
  [[nodiscard]] float content_scale() const;

  /// Framebuffer pixels to a unit of the window's coordinates.
  [[nodiscard]] float pixel_ratio() const;

  [[nodiscard]] GLFWwindow* handle() const { return handle_.get(); }
  static std::string library_versions();

 private:
  void listen();
  void read_state();

  std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> handle_;
  Input input_;
  // Asking for these is a round trip to the display server, so they are kept from one input to the next.
  bool minimized_ = false;
  Size framebuffer_;
  std::string title_;
  int windowed_left_ = 0;
  int windowed_top_ = 0;
  Size windowed_size_;
};

}  // namespace halotone
