#pragma once

// A V4L2 webcam for tests, with no kernel module: LD_PRELOAD this library, and /dev/video0 is a camera and
// /dev/video1 its metadata node.
//
//   FAKE_CAMERA_MODES     such as "YUYV:640x480@30 MJPG:1280x720@30". Also UYVY, NV12, NV21, YU12, YV12,
//                         GREY, RGB3 and BGR3.
//   FAKE_CAMERA_PADDING   bytes after each row's pixels.
//   FAKE_CAMERA_RATE      frames a second that really come, whatever was agreed: a camera in dim light.
//   FAKE_CAMERA_CONTROL   a folder. While it holds a file named unplugged, stalled, busy, denied, corrupt or
//   garbled,
//                         the camera is so. A file named loopback is /dev/video10, a virtual camera.

#include <linux/videodev2.h>

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

namespace fake_camera {

enum class Node : std::uint8_t { Camera = 0, Metadata = 1, Loopback = 10 };

std::string control_file(const char* name);
bool is(const char* state);

struct Mode {
  std::uint32_t fourcc = 0, width = 0, height = 0, rate = 0;
};

/// One open descriptor. A camera's is a timerfd, so that select() finds it readable when a frame is due.
class Handle {
 public:
  Handle(Node node, int descriptor);

  /// Returns an errno, or zero.
  int control(std::uint32_t request, void* argument);

  /// The program has mapped the buffer at that offset.
  void mapped(long offset, void* memory);

 private:
  int describe(v4l2_capability& capability) const;
  int set_format(v4l2_format& format, bool for_real);
  int dequeue(v4l2_buffer& buffer);
  void arm(double first_seconds) const;

  Node node_;
  int descriptor_;
  Mode mode_;          // Most drivers share it among descriptors, but a program cannot count on that.
  bool dead_ = false;  // A descriptor that has seen an unplug never works again.
  std::vector<void*> buffers_;
  std::deque<std::uint32_t> queued_;
};

/// The bytes of a row of the first plane, and how many such rows a frame fills.
std::pair<std::uint32_t, std::uint32_t> frame_shape(std::uint32_t fourcc, std::uint32_t width,
                                                    std::uint32_t height);

/// The top quarter is 16 bars that spell `number`, lowest bit first. Below are white, yellow, cyan, green,
/// magenta, red, blue and black.
std::vector<std::uint8_t> draw_frame(const v4l2_pix_format& format, unsigned number);

}  // namespace fake_camera
