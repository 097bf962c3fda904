// A camera through OpenCV. It keeps to itself why a stream will not start, and that a buffer is short or
// damaged, so those are asked of the driver, on OpenCV's own descriptor: uvcvideo answers on no other.

#include <fmt/format.h>
#include <opencv2/videoio.hpp>

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "app/devices/camera_frame.hpp"
#include "app/devices/camera_stream.hpp"
#include "app/devices/mapped_buffers.hpp"
#include "app/devices/node.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

/// OpenCV waits with select(), so its descriptor can be no higher than this.
std::set<int> open_descriptors() {
  std::set<int> descriptors;
  for (int descriptor = 0; descriptor < FD_SETSIZE; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) >= 0) descriptors.insert(descriptor);
  }
  return descriptors;
}

class OpenCvStream final : public CameraStream {
 public:
  OpenCvStream(const Path& device, const CameraMode& mode, BufferPool pool)
      : pool_(std::move(pool)), compressed_(is_jpeg(mode.fourcc)), raw_(is_read_raw(mode.fourcc)) {
    const std::set<int> before = open_descriptors();
    if (!open(device, mode)) {
      throw Error(fmt::format("{} would not start in {} {}. Try another --camera-mode.", device.string(),
                              mode.fourcc, mode.text()));
    }
    for (const int descriptor : open_descriptors()) {
      v4l2_buffer buffer = capture_buffer(0);
      if (!before.contains(descriptor) && ioctl(descriptor, VIDIOC_QUERYBUF, &buffer) == 0)
        descriptor_ = descriptor;
    }
    if (raw_ && descriptor_ >= 0) mapped_.emplace(descriptor_, device);
    // The first grab starts the stream. Its frame is let go, since nothing is known of its health.
    if (!grab() && descriptor_ >= 0) start_stream(descriptor_, device);
  }

  std::optional<CameraBuffer> next() override {
    if (descriptor_ >= 0 && !await_buffer(descriptor_)) return std::nullopt;
    // The driver marks a buffer as damaged only until it is taken.
    const std::vector<v4l2_buffer> before = buffers_of(descriptor_);
    if (!grab()) return std::nullopt;
    CameraBuffer result{.time = capture_.get(cv::CAP_PROP_POS_MSEC) / 1000, .arrived = now()};
    const v4l2_buffer* known = grabbed_among(before);
    if (known != nullptr && (known->flags & V4L2_BUF_FLAG_ERROR) != 0) return result;
    if (known != nullptr && mapped_) {
      // OpenCV holds the buffer until the next grab. `retrieve` would copy it twice, and 4.6 keeps the last
      // frame's length if this one's is that rounded up to four, which cuts up to three bytes off a JPEG.
      result.bytes = mapped_->filled(*known);
      if (!compressed_) result.keep_in(pool_.lend(known->length));
      return result;
    }
    try {
      compressed_ ? retrieve_jpeg(result) : retrieve_pixels(result);
    } catch (const cv::Exception&) {
      result.bytes = {};  // It throws for an empty buffer, which is a damaged frame like any other.
    }
    return result;
  }

 private:
  bool open(const Path& device, const CameraMode& mode) {
    if (!capture_.open(device.string(), cv::CAP_V4L2)) return false;
    // In this order: the sizes on offer depend on the format, and the rates on the size.
    const int fourcc =
        cv::VideoWriter::fourcc(mode.fourcc[0], mode.fourcc[1], mode.fourcc[2], mode.fourcc[3]);
    capture_.set(cv::CAP_PROP_FOURCC, fourcc);
    capture_.set(cv::CAP_PROP_FRAME_WIDTH, mode.size.width);
    capture_.set(cv::CAP_PROP_FRAME_HEIGHT, mode.size.height);
    capture_.set(cv::CAP_PROP_FPS, mode.rate);
    if (raw_) capture_.set(cv::CAP_PROP_CONVERT_RGB, 0);
    // `set` returns true for anything.
    return capture_.get(cv::CAP_PROP_FOURCC) == fourcc &&
           capture_.get(cv::CAP_PROP_FRAME_WIDTH) == mode.size.width &&
           capture_.get(cv::CAP_PROP_FRAME_HEIGHT) == mode.size.height;
  }

  bool grab() {
    try {
      return capture_.grab();
    } catch (const cv::Exception&) {
      return false;
    }
  }

  /// The one that was filled, well or not, and that the driver no longer holds. Null if there is none.
  [[nodiscard]] const v4l2_buffer* grabbed_among(const std::vector<v4l2_buffer>& before) const {
    constexpr std::uint32_t kFilled = V4L2_BUF_FLAG_DONE | V4L2_BUF_FLAG_ERROR;
    const auto found = std::ranges::find_if(before, [&](v4l2_buffer buffer) {
      return (buffer.flags & kFilled) != 0 && ioctl(descriptor_, VIDIOC_QUERYBUF, &buffer) == 0 &&
             (buffer.flags & (kFilled | V4L2_BUF_FLAG_QUEUED)) == 0;
    });
    return found != before.end() ? &*found : nullptr;
  }

  /// OpenCV writes straight into the pool's buffer once the shape that it gives is known.
  void retrieve_pixels(CameraBuffer& result) {
    std::shared_ptr<std::uint8_t> buffer = image_.empty() ? nullptr : pool_.lend(bytes_of(image_));
    if (buffer) image_ = cv::Mat(image_.size(), image_.type(), buffer.get());
    if (!capture_.retrieve(image_)) return;
    if (image_.data != buffer.get()) {
      buffer = pool_.lend(bytes_of(image_));
      image_.copyTo(cv::Mat(image_.size(), image_.type(), buffer.get()));
    }
    result.bytes = {buffer.get(), bytes_of(image_)};
    result.owner = buffer;
  }

  void retrieve_jpeg(CameraBuffer& result) {
    if (capture_.retrieve(image_)) result.bytes = {image_.data, bytes_of(image_)};
  }

  static std::size_t bytes_of(const cv::Mat& image) { return image.total() * image.elemSize(); }

  cv::VideoCapture capture_;
  BufferPool pool_;
  bool compressed_;
  bool raw_;
  int descriptor_ = -1;  // OpenCV's.
  cv::Mat image_;
  // After `capture_`: an older kernel will not free buffers that are mapped.
  std::optional<MappedBuffers> mapped_;
};

}  // namespace

std::unique_ptr<CameraStream> open_opencv_stream(const Path& device, const CameraMode& mode,
                                                 const BufferPool& pool) {
  return std::make_unique<OpenCvStream>(device, mode, pool);
}

bool opencv_keeps_rows(const CameraFormat& format) {
  const std::optional<int> bytes = row_bytes(format);
  return !bytes || (format.pitch == *bytes && *bytes % 4 == 0);
}

}  // namespace halotone
