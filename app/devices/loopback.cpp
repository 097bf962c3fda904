#include "app/devices/loopback.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <mutex>

#include "app/devices/node.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"

namespace halotone {

namespace {

FileDescriptor open_for_writing(const Path& device) {
  FileDescriptor file = open_node(device);
  if (file.get() < 0 && errno != ENOENT) throw Error(why_not_open(device, errno));
  if ((identify(file).abilities & V4L2_CAP_VIDEO_OUTPUT) == 0) {
    throw Error(
        fmt::format("there is no free virtual camera{}. Use --virtual-camera pipewire, or install "
                    "v4l2loopback-dkms, and load it with "
                    "'sudo modprobe v4l2loopback exclusive_caps=1 video_nr=10 card_label=halotone'.",
                    device.empty() ? "" : " at " + device.string()));
  }
  return file;
}

/// Asks for YUYV, starts the stream, and returns what the driver settled on.
CameraFormat set_output_format(const FileDescriptor& device, Size size) {
  const auto width = static_cast<std::uint32_t>(size.width);
  const auto height = static_cast<std::uint32_t>(size.height);
  v4l2_format format{.type = V4L2_BUF_TYPE_VIDEO_OUTPUT};
  format.fmt.pix = {.width = width,
                    .height = height,
                    .pixelformat = V4L2_PIX_FMT_YUYV,
                    .field = V4L2_FIELD_NONE,
                    .bytesperline = 2 * width,
                    .sizeimage = 2 * width * height,
                    .colorspace = V4L2_COLORSPACE_SRGB};
  if (!try_ioctl(device, VIDIOC_S_FMT, format) || format.fmt.pix.pixelformat != V4L2_PIX_FMT_YUYV) {
    throw Error(fmt::format(
        "the virtual camera will not take YUYV at {}. Close any program that is using it.", to_text(size)));
  }
  // v4l2loopback 0.12 frees the device for the next writer only if this one started a stream. 0.15 refuses,
  // and takes writes all the same.
  try_ioctl(device, VIDIOC_STREAMON, format.type);
  return format_from(format.fmt.pix);
}

/// From 0.13 on, the driver has an event that counts its readers. No header declares it.
bool subscribe_to_readers(const FileDescriptor& device) {
  v4l2_event_subscription readers{.type = V4L2_EVENT_PRIVATE_START + 0x08E00001,
                                  .flags = V4L2_EVENT_SUB_FL_SEND_INITIAL};
  return try_ioctl(device, VIDIOC_SUBSCRIBE_EVENT, readers);
}

class LoopbackCamera final : public VirtualCamera {
 public:
  LoopbackCamera(const Path& device, const Mode& mode)
      : device_(open_for_writing(device)), format_(set_output_format(device_, mode.size)) {
    format_.pitch = std::max(format_.pitch, 2 * format_.size.width);
    buffer_.resize(static_cast<std::size_t>(format_.pitch) * format_.size.height);
    counts_readers_ = mode.on_demand && subscribe_to_readers(device_);
    if (counts_readers_) go_dark();
  }

  [[nodiscard]] Size size() const override { return format_.size; }

  bool is_watched() override {
    const std::scoped_lock lock(mutex_);
    for (v4l2_event event{}; counts_readers_ && try_ioctl(device_, VIDIOC_DQEVENT, event);) {
      std::uint32_t readers = 0;
      std::memcpy(&readers, event.u.data, sizeof readers);
      if (std::exchange(watched_, readers > 0) && !watched_) go_dark();
    }
    return watched_;
  }

  void send(const TargetPlane& rows) override {
    const std::scoped_lock lock(mutex_);
    if (!watched_) return;
    for (int y = 0; y < format_.size.height; ++y)
      std::copy_n(rows.row(y), std::min(rows.pitch, format_.pitch),
                  &buffer_[static_cast<std::size_t>(y) * format_.pitch]);
    write_buffer();
  }

 private:
  /// It is no camera until it has had a frame, and the next reader starts on the last one.
  void go_dark() {
    watched_ = false;
    paint_black(buffer_);
    write_buffer();
  }

  void write_buffer() {
    if (::write(device_.get(), buffer_.data(), buffer_.size()) < 0 && errno != EAGAIN && errno != EINTR)
      throw Error(fmt::format("the virtual camera stopped taking frames: {}.", std::strerror(errno)));
  }

  FileDescriptor device_;
  CameraFormat format_;
  std::mutex mutex_;
  std::vector<std::uint8_t> buffer_;
  bool counts_readers_ = false;
  bool watched_ = true;
};

}  // namespace

std::vector<Path> list_virtual_cameras() {
  std::vector<Path> devices;
  for (int number = 0; number < kNodes; ++number) {
    if ((identify(open_node(node(number))).abilities & V4L2_CAP_VIDEO_OUTPUT) != 0)
      devices.push_back(node(number));
  }
  return devices;
}

std::shared_ptr<VirtualCamera> open_loopback_camera(const Path& device, const VirtualCamera::Mode& mode) {
  return std::make_shared<LoopbackCamera>(device, mode);
}

}  // namespace halotone
