#include "app/devices/camera.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <thread>
#include <tuple>
#include <utility>

#include "app/devices/camera_frame.hpp"
#include "app/devices/mjpeg.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"
#include "kernels/run/backend.hpp"

namespace halotone {
namespace {

constexpr double kStallSeconds = 2.5;
constexpr double kFirstFrameSeconds = 10;

/// In a usual format, the largest picture that reaches 30 frames a second, or else the fastest. On a tie the
/// rate nearest 30 wins, and then a format that needs no decompressing.
CameraMode best_of(const std::vector<CameraMode>& modes, bool up_to_1080p = false) {
  constexpr Size kFullHd{1920, 1080};
  return std::ranges::max(modes, {}, [&](const CameraMode& mode) {
    return std::tuple(is_read_raw(mode.fourcc), !up_to_1080p || mode.size.area() <= kFullHd.area(),
                      std::min(std::round(mode.rate), kUsualRate), mode.size.area(),
                      -std::abs(mode.rate - kUsualRate), mode.fourcc == "YUYV");
  });
}

CameraMode choose_mode(const CameraInfo& camera, const SourceOptions& options) {
  const std::string_view wanted = options.camera_mode;
  if (wanted.empty()) return best_of(camera.modes, options.up_to_1080p);
  const std::size_t at = wanted.find('@');
  const std::optional<Size> size = parse_size(wanted.substr(0, at));
  const std::optional<double> rate =
      at == std::string_view::npos ? 0.0 : parse_number<double>(wanted.substr(at + 1));
  if (!size || !rate)
    throw UsageError(fmt::format(
        "--camera-mode cannot be '{}'. It takes a mode such as 1280x720 or 1280x720@30.", excerpt(wanted)));
  std::vector<CameraMode> matching;
  std::set<std::string> offered;
  for (const CameraMode& mode : camera.modes) {
    offered.insert(mode.text());
    if (mode.size == *size && (*rate == 0 || std::abs(mode.rate - *rate) < 0.1)) matching.push_back(mode);
  }
  if (matching.empty())
    throw Error(fmt::format("{} has no mode {}. It has {}.", camera.device.string(), wanted, join(offered)));
  return best_of(matching);
}

/// Outlives the device: after an unplug or a stall it keeps trying to open it again.
class CameraSource final : public Source {
 public:
  CameraSource(Path device, const SourceOptions& options)
      : device_(std::move(device)), options_(options), pool_(memory_for(options.gpu)) {
    const std::string name = connect();
    info_ = {.name = device_.string(),
             .label = name,
             .size = format_.size,
             .camera_mode = CameraMode{format_.fourcc, format_.size, rate_}.text(),
             .rate = rate_,
             .live = true,
             .endless = true};
  }

  Read read(SourceFrame& frame) override {
    if (!is_wanted()) {
      stream_.reset();
      status_.trouble.clear();
      return wait();
    }
    if (!stream_) return reconnect();
    const std::optional<CameraBuffer> buffer = stream_->next();
    if (!buffer) return miss();
    last_heard_ = now();
    if (!std::exchange(has_started_, true)) last_picture_ = last_heard_;
    std::optional<Frame> picture = picture_in(*buffer);
    if (!picture) {
      ++status_.damaged;
      if (last_heard_ - last_picture_ > kStallSeconds)
        status_.trouble = "The camera is sending only damaged frames. Try another mode, or another USB port.";
      return Read::NothingYet;
    }
    last_picture_ = last_heard_;
    status_.trouble.clear();
    frame.picture = std::move(*picture);
    frame.decode_us = 1e6 * (now() - buffer->arrived);
    // The driver's stamp is the best, where it is on the monotonic clock as it should be.
    frame.time = std::abs(buffer->time - last_heard_) < 1 ? buffer->time : last_heard_;
    frame.duration = frame.time - last_time_ < 1 ? frame.time - last_time_ : 1 / rate_;
    last_time_ = frame.time;
    return Read::Picture;
  }

 private:
  [[nodiscard]] bool is_wanted() const { return !options_.wanted || *options_.wanted; }

  /// Returns the camera's name. One that is not wanted is only asked for its mode, which leaves its light
  /// off.
  std::string connect() {
    const CameraInfo camera = query_camera(device_);
    CameraMode mode = choose_mode(camera, options_);
    format_ = format_for(device_, mode);
    mode = {format_.fourcc, format_.size, mode.rate};
    if (is_jpeg(mode.fourcc) && !jpeg_) jpeg_.emplace(options_.gpu, pool_);
    if (is_wanted())
      stream_ = (opencv_keeps_rows(format_) ? open_opencv_stream : open_direct_stream)(device_, mode, pool_);
    if (!is_read_raw(mode.fourcc)) format_ = {"BGR3", format_.size};
    name_decoder(mode.fourcc);
    rate_ = mode.rate;
    last_heard_ = now();
    has_started_ = false;
    previous_ = {};
    return camera.name;
  }

  void name_decoder(const std::string& fourcc) {
    if (!is_jpeg(fourcc)) {
      status_.decoder = is_read_raw(fourcc) ? "none" : to_text(Decoder::OpenCv);
      status_.why = fmt::format("the camera gives {}", trim(fourcc));
    } else if (jpeg_->why_software().empty()) {
      status_.decoder = "nvjpeg";
      status_.why = "the camera gives MJPEG";
    } else {
      status_.decoder = to_text(Decoder::Software);
      status_.why = jpeg_->why_software();
    }
  }

  std::optional<Frame> picture_in(const CameraBuffer& buffer) {
    if (is_jpeg(format_.fourcc)) {
      std::optional<Frame> picture = jpeg_->decode(buffer.bytes);
      name_decoder(format_.fourcc);
      return picture;
    }
    std::optional<Frame> picture = raw_frame(buffer, format_, pool_.memory());
    if (!picture || format_.fields == FieldOrder::Progressive) return picture;
    // Waiting for the next frame too would delay this one.
    const Frame previous = std::exchange(previous_, *picture);
    picture->previous = previous.planes;
    picture->owner = std::make_shared<std::pair<Frame, Frame>>(previous, previous_);
    return picture;
  }

  Read miss() {
    const bool unplugged = access(device_.c_str(), F_OK) != 0;
    const double silence = now() - last_heard_;
    if (!unplugged && !has_started_ && silence < kFirstFrameSeconds) return wait();
    status_.trouble = unplugged ? "The camera was unplugged. Waiting for it to come back."
                                : "The camera has stalled. Waiting for it.";
    if (unplugged || silence > kStallSeconds) stream_.reset();
    return wait();
  }

  Read reconnect() {
    try {
      connect();
      return Read::NothingYet;
    } catch (const Error& error) {
      if (status_.trouble.empty()) status_.trouble = error.what();
      return wait();
    }
  }

  static Read wait() {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    return Read::NothingYet;
  }

  Path device_;
  SourceOptions options_;
  BufferPool pool_;
  std::optional<MjpegDecoder> jpeg_;
  std::unique_ptr<CameraStream> stream_;
  CameraFormat format_;
  Frame previous_;
  double rate_ = kUsualRate;
  bool has_started_ = false;  // A buffer has come since it was last opened.
  double last_heard_ = 0;
  double last_picture_ = 0;
  double last_time_ = -1;
};

}  // namespace

std::string mjpeg_support(const std::optional<Gpu>& gpu) {
  const std::string why = MjpegDecoder(gpu, BufferPool(Memory::Pageable)).why_software();
  return why.empty() ? "nvjpeg" : "software: " + why;
}

std::unique_ptr<Source> open_camera(const Path& device, const SourceOptions& options) {
  return std::make_unique<CameraSource>(device, options);
}

}  // namespace halotone
