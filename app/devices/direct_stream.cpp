#include "app/devices/camera_stream.hpp"
#include "app/devices/mapped_buffers.hpp"
#include "app/devices/node.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

MappedBuffers request_buffers(const FileDescriptor& file, const Path& device, const CameraMode& mode) {
  set_capture_mode(file, device, mode);
  v4l2_requestbuffers request{.count = 4, .type = V4L2_BUF_TYPE_VIDEO_CAPTURE, .memory = V4L2_MEMORY_MMAP};
  if (!try_ioctl(file, VIDIOC_REQBUFS, request)) throw Error(why_not_open(device, errno));
  return {file.get(), device};
}

class DirectStream final : public CameraStream {
 public:
  DirectStream(const Path& device, const CameraMode& mode, BufferPool pool)
      : device_(open_node(device)), pool_(std::move(pool)), buffers_(request_buffers(device_, device, mode)) {
    for (v4l2_buffer& buffer : buffers_of(device_.get())) {
      if (!try_ioctl(device_, VIDIOC_QBUF, buffer)) throw Error(why_not_open(device, errno));
    }
    start_stream(device_.get(), device);
  }

  std::optional<CameraBuffer> next() override {
    v4l2_buffer buffer = capture_buffer(0);
    if (!await_buffer(device_.get()) || !try_ioctl(device_, VIDIOC_DQBUF, buffer)) return std::nullopt;
    CameraBuffer result{.bytes = buffers_.filled(buffer), .time = time_of(buffer), .arrived = now()};
    result.keep_in(pool_.lend(buffer.length));
    try_ioctl(device_, VIDIOC_QBUF, buffer);  // If the camera has gone, the next call finds out.
    return result;
  }

 private:
  FileDescriptor device_;
  BufferPool pool_;
  MappedBuffers buffers_;
};

}  // namespace

std::unique_ptr<CameraStream> open_direct_stream(const Path& device, const CameraMode& mode,
                                                 const BufferPool& pool) {
  return std::make_unique<DirectStream>(device, mode, pool);
}

}  // namespace halotone
