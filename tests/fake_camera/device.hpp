#pragma once

// A V4L2 webcam for tests, with no kernel module: LD_PRELOAD this library, and /dev/video0 is a camera and
// /dev/video1 its metadata node.
//
//   FAKE_CAMERA_MODES     such as "YUYV:640x480@30 MJPG:1280x720@30". Also UYVY, NV12, NV21, YU12, YV12,
//                         GREY, RGB3 and BGR3.
//   FAKE_CAMERA_PADDING   bytes after each row's pixels.
//   FAKE_CAMERA_RATE      frames a second that really come, whatever was agreed: a camera in dim light.
//   FAKE_CAMERA_COLOR     bt709 or full: how YUV is coded and tagged, instead of BT.601's video range.
//   FAKE_CAMERA_WARM_UP   seconds from each start of the stream to its first frame.
//   FAKE_CAMERA_FRAME     a file that holds the bytes of every frame, instead of the bars.
//   FAKE_CAMERA_CONTROL   a folder. While it holds a file of one of these names, the camera is so:
//     unplugged, stalled, busy, denied
//     corrupt, garbled    every fourth JPEG is damaged, or every one
//     torn                every fourth buffer is half filled, and by turns short or marked as an error
//     uneven              JPEGs are by turns 1, 2 or 3 bytes short of a multiple of four, and then that long
//     stateless           it calls every buffer queued, whatever its state, as v4l2loopback 0.12 does
//     crowded             the USB bus has no room for the stream
//     sensor              a node that only a media controller's pipeline can start, as Intel's IPU6 has
//     infrared, usb       video0 is a laptop's infrared camera; there is another camera to list, at video64
//     loopback            /dev/video10 is a virtual camera, and the file gets its frames
//     newer               that virtual camera is v4l2loopback 0.15, and not 0.12.7
//     read                some program is reading from it
//     fixed-focus         it has no focus controls
//     stubborn            it refuses every change to a control
//     dark                its frames are black
//   The file "light" is there while the camera streams. The file "changes" gets a line for each control that
//   is set, such as "focus=25".

#include <linux/videodev2.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace fake_camera {

enum class Node : std::uint8_t { Camera = 0, Metadata = 1, Loopback = 10, Usb = 64 };

std::string control_file(const char* name);
bool is(const char* state);

struct Mode {
  std::uint32_t fourcc = 0, width = 0, height = 0, rate = 0;
};

/// One open descriptor. A camera's is a timerfd, so that select() finds it readable when a frame is due.
class Handle {
 public:
  Handle(Node node, int descriptor);
  ~Handle();
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  /// Returns an errno, or zero.
  int control(std::uint32_t request, void* argument);

  /// What mmap() maps in this descriptor's place.
  [[nodiscard]] int memory_file() const { return memory_file_; }

 private:
  int describe(v4l2_capability& capability) const;
  int set_format(v4l2_format& format, bool for_real);
  void allocate(std::size_t count);
  int start();
  void stop();
  int next_event(v4l2_event& event);
  void fill_next();
  int enqueue(const v4l2_buffer& buffer);
  int query(v4l2_buffer& buffer);
  int dequeue(v4l2_buffer& buffer);
  void arm(double first_seconds) const;

  Node node_;
  int descriptor_;
  Mode mode_;          // Most drivers share it among descriptors, but a program cannot count on that.
  bool dead_ = false;  // A descriptor that has seen an unplug never works again.
  bool streaming_ = false;
  bool subscribed_ = false;
  std::optional<bool> told_of_reader_;

  int memory_file_ = -1;
  std::span<std::uint8_t> memory_;  // Of every buffer, `offset_step_` apart.
  std::size_t offset_step_ = 0;
  std::vector<v4l2_buffer> buffers_;
  std::optional<std::uint32_t> done_;
  std::deque<std::uint32_t> queued_;
};

/// VIDIOC_QUERYCTRL, QUERYMENU, G_CTRL or S_CTRL. Returns an errno, or zero.
int handle_control(std::uint32_t request, void* argument);

/// The bytes of a row of the first plane, and how many such rows a frame fills.
std::pair<std::uint32_t, std::uint32_t> frame_shape(std::uint32_t fourcc, std::uint32_t width,
                                                    std::uint32_t height);

/// The top quarter is 16 bars that spell `number`, lowest bit first. Below are white, yellow, cyan, green,
/// magenta, red, blue and black.
std::vector<std::uint8_t> draw_frame(const v4l2_pix_format& format, unsigned number);

}  // namespace fake_camera
