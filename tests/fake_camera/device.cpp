#include "tests/fake_camera/device.hpp"

#include <sys/mman.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>
#include <tuple>
#include <utility>

namespace fake_camera {
namespace {

constexpr std::uint32_t kClientUsage = V4L2_EVENT_PRIVATE_START + 0x08E00000 + 1;

std::string setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

const std::vector<Mode>& modes() {
  static const std::vector<Mode> kModes = [] {
    std::vector<Mode> list;
    std::istringstream text(
        setting("FAKE_CAMERA_MODES", "YUYV:320x240@30 YUYV:1280x720@10 MJPG:320x240@30 MJPG:640x480@30"));
    Mode mode;
    for (char mark = 0; (text >> std::ws).read(reinterpret_cast<char*>(&mode.fourcc), 4) >> mark >>
                        mode.width >> mark >> mode.height >> mark >> mode.rate;) {
      list.push_back(mode);
    }
    return list;
  }();
  return kModes;
}

v4l2_pix_format format_of(const Mode& mode) {
  const bool jpeg = mode.fourcc == V4L2_PIX_FMT_MJPEG;
  const auto [row_bytes, rows] = frame_shape(mode.fourcc, mode.width, mode.height);
  const std::uint32_t pitch = row_bytes + std::stoi(setting("FAKE_CAMERA_PADDING", "0"));
  const std::string color = setting("FAKE_CAMERA_COLOR", "");
  return {.width = mode.width,
          .height = mode.height,
          .pixelformat = mode.fourcc,
          .field = V4L2_FIELD_NONE,
          .bytesperline = jpeg ? 0 : pitch,
          .sizeimage = pitch * rows,
          .colorspace = color == "bt709" ? V4L2_COLORSPACE_REC709 : V4L2_COLORSPACE_SRGB,
          .priv = V4L2_PIX_FMT_PRIV_MAGIC,
          .quantization = color == "full" ? V4L2_QUANTIZATION_FULL_RANGE : V4L2_QUANTIZATION_DEFAULT};
}

/// The `index`th of the distinct values that `key` gives for the modes. Zero stands for no value.
template <class Key>
const Mode* enumerate(std::uint32_t index, const Key& key) {
  std::vector<std::uint32_t> seen{0};
  for (const Mode& mode : modes()) {
    if (std::ranges::count(seen, key(mode)) > 0) continue;
    if (seen.size() == index + 1) return &mode;
    seen.push_back(key(mode));
  }
  return nullptr;
}

int list_format(v4l2_fmtdesc& format) {
  const Mode* found = enumerate(format.index, [](const Mode& mode) { return mode.fourcc; });
  if (found == nullptr) return EINVAL;
  format.pixelformat = found->fourcc;
  return 0;
}

int list_size(v4l2_frmsizeenum& size) {
  const Mode* found = enumerate(size.index, [&](const Mode& mode) {
    return mode.fourcc == size.pixel_format ? mode.width << 16 | mode.height : 0;
  });
  if (found == nullptr) return EINVAL;
  size.type = V4L2_FRMSIZE_TYPE_DISCRETE;
  size.discrete = {found->width, found->height};
  return 0;
}

int list_interval(v4l2_frmivalenum& interval) {
  const Mode* found = enumerate(interval.index, [&](const Mode& mode) {
    return mode.fourcc == interval.pixel_format && mode.width == interval.width &&
                   mode.height == interval.height
               ? mode.rate
               : 0;
  });
  if (found == nullptr) return EINVAL;
  interval.type = V4L2_FRMIVAL_TYPE_DISCRETE;
  interval.discrete = {1, found->rate};
  return 0;
}

/// A driver never refuses a format. It gives the nearest that it has.
Mode nearest(const Mode& wanted) {
  const auto gap = [](std::uint32_t a, std::uint32_t b) { return std::max(a, b) - std::min(a, b); };
  return std::ranges::min(modes(), {}, [&](const Mode& mode) {
    return std::tuple(mode.fourcc != wanted.fourcc,
                      gap(mode.width, wanted.width) + gap(mode.height, wanted.height),
                      gap(mode.rate, wanted.rate));
  });
}

int exchange_rate(Mode& mode, v4l2_streamparm& parameters, bool set) {
  v4l2_fract& interval = parameters.parm.capture.timeperframe;
  if (set && interval.numerator > 0)
    mode = nearest({mode.fourcc, mode.width, mode.height, interval.denominator / interval.numerator});
  interval = {1, mode.rate};
  return 0;
}

timespec to_timespec(double seconds) {
  const auto nanoseconds = static_cast<long>(seconds * 1e9);
  return {nanoseconds / 1000000000, nanoseconds % 1000000000};
}

/// In turn: cut short, with no header, and empty.
void damage(std::vector<std::uint8_t>& jpeg, unsigned turn) {
  if (turn % 3 == 1) {
    std::fill_n(jpeg.begin(), 64, 0);
  } else {
    jpeg.resize(turn % 3 == 0 ? jpeg.size() / 2 : 0);
  }
}

/// Lengthens a JPEG with a comment, so that its end marker stays last.
void make_uneven(std::vector<std::uint8_t>& jpeg, unsigned turn) {
  constexpr std::size_t kWhole = 20004;
  const std::size_t added = kWhole - (turn % 2 == 0 ? 1 + turn / 2 % 3 : 0) - jpeg.size();
  std::vector<std::uint8_t> comment{0xFF, 0xFE, static_cast<std::uint8_t>((added - 2) >> 8),
                                    static_cast<std::uint8_t>(added - 2)};
  comment.resize(added, ' ');
  jpeg.insert(jpeg.begin() + 2, comment.begin(), comment.end());
}

const std::vector<std::uint8_t>& fixed_frame() {
  static const std::vector<std::uint8_t> kBytes = [] {
    std::ifstream file(setting("FAKE_CAMERA_FRAME", "/dev/null"), std::ios::binary);
    return std::vector<std::uint8_t>(std::istreambuf_iterator<char>(file), {});
  }();
  return kBytes;
}

}  // namespace

std::string control_file(const char* name) {
  return setting("FAKE_CAMERA_CONTROL", "/nonexistent") + "/" + name;
}
bool is(const char* state) { return access(control_file(state).c_str(), F_OK) == 0; }

Handle::Handle(Node node, int descriptor) : node_(node), descriptor_(descriptor), mode_(modes().front()) {}

/// With exclusive_caps, v4l2loopback 0.12.7 stops offering output at the first write(), and offers it again
/// at close() only to one who started a stream.
Handle::~Handle() {
  if (node_ == Node::Loopback && lseek(descriptor_, 0, SEEK_CUR) > 0 && !streaming_ && !is("newer"))
    std::ofstream(control_file("spent")) << '\n';
  stop();
  allocate(0);
}

int Handle::describe(v4l2_capability& capability) const {
  capability = {.card = "Fake Camera",
                .capabilities = V4L2_CAP_DEVICE_CAPS | V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_META_CAPTURE |
                                V4L2_CAP_STREAMING};
  capability.device_caps =
      V4L2_CAP_STREAMING | (node_ != Node::Metadata ? V4L2_CAP_VIDEO_CAPTURE : V4L2_CAP_META_CAPTURE);
  if (is("infrared") && node_ == Node::Camera)
    std::ranges::copy("Integrated IR Camera: Integrate", std::begin(capability.card));
  if (is("sensor") && node_ == Node::Camera) capability.device_caps |= V4L2_CAP_IO_MC;
  if (node_ == Node::Loopback)
    capability.device_caps = V4L2_CAP_READWRITE | (is("spent") ? 0 : V4L2_CAP_VIDEO_OUTPUT);
  return 0;
}

int Handle::set_format(v4l2_format& format, bool for_real) {
  if (node_ == Node::Loopback)
    return format.type == V4L2_BUF_TYPE_VIDEO_OUTPUT && format.fmt.pix.width % 2 == 0 ? 0 : EINVAL;
  if (for_real && is("busy")) return EBUSY;
  const Mode mode =
      nearest({format.fmt.pix.pixelformat, format.fmt.pix.width, format.fmt.pix.height, mode_.rate});
  if (for_real) mode_ = mode;
  format.fmt.pix = format_of(mode);
  return 0;
}

void Handle::arm(double first_seconds) const {
  const double rate = std::stod(setting("FAKE_CAMERA_RATE", std::to_string(mode_.rate).c_str()));
  const itimerspec schedule{to_timespec(1 / rate), to_timespec(first_seconds)};
  timerfd_settime(descriptor_, 0, &schedule, nullptr);
}

/// As in videobuf2, starting a stream that runs changes nothing.
int Handle::start() {
  if (streaming_) return 0;
  if (node_ == Node::Loopback) {
    streaming_ = !is("newer");
    return streaming_ ? 0 : EINVAL;
  }
  if (is("crowded") || is("sensor")) return is("crowded") ? ENOSPC : EPIPE;
  streaming_ = true;
  std::ofstream(control_file("light")) << '\n';
  arm(std::stod(setting("FAKE_CAMERA_WARM_UP", "0.01")));
  return 0;
}

void Handle::stop() {
  if (std::exchange(streaming_, false) && node_ == Node::Camera) unlink(control_file("light").c_str());
}

/// v4l2loopback queues one with each change, and one at first if that was asked for.
int Handle::next_event(v4l2_event& event) {
  const bool read = is("read");
  if (!subscribed_ || std::exchange(told_of_reader_, read) == read) return ENOENT;
  event = {.type = kClientUsage};
  event.u.data[0] = read ? 1 : 0;
  return 0;
}

/// A frame that is due goes into the oldest queued buffer when somebody first looks.
void Handle::fill_next() {
  std::uint64_t due = 0;
  if (done_ || queued_.empty() || read(descriptor_, &due, sizeof due) < 0) return;
  if (is("stalled")) {
    arm(1.2);
    return;
  }
  // The picture spells the monotonic clock in hundredths of a second, so a test can tell when it was taken.
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  std::vector<std::uint8_t> bytes =
      !fixed_frame().empty()
          ? fixed_frame()
          : draw_frame(format_of(mode_), static_cast<unsigned>(time.tv_sec * 100 + time.tv_nsec / 10000000));
  static unsigned sequence = 0;
  if ((++sequence % 4 == 0 && is("corrupt")) || is("garbled")) damage(bytes, sequence / 4);
  if (is("uneven")) make_uneven(bytes, sequence);
  done_ = queued_.front();
  queued_.pop_front();
  v4l2_buffer& state = buffers_.at(*done_);
  state.flags = V4L2_BUF_FLAG_DONE;
  state.bytesused = static_cast<std::uint32_t>(bytes.size());
  state.timestamp = {time.tv_sec, time.tv_nsec / 1000};
  if (sequence % 4 == 0 && is("torn")) {
    std::fill(bytes.begin() + std::ssize(bytes) / 2, bytes.end(), 0);
    if (sequence % 8 == 0) state.flags |= V4L2_BUF_FLAG_ERROR;
    if (sequence % 8 != 0) state.bytesused /= 2;
  }
  std::ranges::copy(bytes, memory_.subspan(*done_ * offset_step_).begin());
}

int Handle::enqueue(const v4l2_buffer& buffer) {
  if (buffer.index >= buffers_.size() || buffers_[buffer.index].flags != 0) return EINVAL;
  buffers_[buffer.index].flags = V4L2_BUF_FLAG_QUEUED;
  queued_.push_back(buffer.index);
  return 0;
}

int Handle::query(v4l2_buffer& buffer) {
  if (buffer.index >= buffers_.size()) return EINVAL;
  if (buffer.index == 0) fill_next();
  const v4l2_buffer& state = buffers_[buffer.index];
  buffer.flags = is("stateless") ? V4L2_BUF_FLAG_QUEUED : state.flags;
  buffer.bytesused = state.bytesused;
  buffer.timestamp = state.timestamp;
  buffer.length = format_of(mode_).sizeimage;
  buffer.m.offset = buffer.index * offset_step_;
  return 0;
}

/// The mark of an error is the buffer's state in videobuf2, so it is gone once the buffer is taken.
int Handle::dequeue(v4l2_buffer& buffer) {
  if (!streaming_) return EINVAL;
  fill_next();
  if (!done_) return EAGAIN;
  buffer.index = *done_;
  query(buffer);
  buffer.flags &= V4L2_BUF_FLAG_ERROR;
  buffers_[buffer.index].flags = 0;
  done_.reset();
  return 0;
}

/// As in videobuf2, the memory is the driver's, and every mapping of a buffer shows the same bytes.
void Handle::allocate(std::size_t count) {
  if (memory_file_ >= 0) {
    munmap(memory_.data(), memory_.size());
    close(std::exchange(memory_file_, -1));
  }
  buffers_.assign(count, {});
  queued_.clear();
  done_.reset();
  if (count == 0) return;
  const auto page = static_cast<std::size_t>(getpagesize());
  offset_step_ = (format_of(mode_).sizeimage + page - 1) / page * page;
  const std::size_t bytes = count * offset_step_;
  memory_file_ = memfd_create("fake-camera", MFD_CLOEXEC);
  if (ftruncate(memory_file_, static_cast<off_t>(bytes)) != 0) std::abort();
  memory_ = {static_cast<std::uint8_t*>(mmap(nullptr, bytes, PROT_WRITE, MAP_SHARED, memory_file_, 0)),
             bytes};
}

int Handle::control(std::uint32_t request, void* argument) {
  dead_ = dead_ || (node_ != Node::Loopback && is("unplugged"));
  if (dead_) return ENODEV;
  if (request == VIDIOC_QUERYCAP) return describe(*static_cast<v4l2_capability*>(argument));
  if (node_ == Node::Metadata) return EINVAL;
  auto* buffer = static_cast<v4l2_buffer*>(argument);
  switch (request) {
    case VIDIOC_ENUM_FMT:
      return list_format(*static_cast<v4l2_fmtdesc*>(argument));
    case VIDIOC_ENUM_FRAMESIZES:
      return list_size(*static_cast<v4l2_frmsizeenum*>(argument));
    case VIDIOC_ENUM_FRAMEINTERVALS:
      return list_interval(*static_cast<v4l2_frmivalenum*>(argument));
    case VIDIOC_G_FMT:
      static_cast<v4l2_format*>(argument)->fmt.pix = format_of(mode_);
      return 0;
    case VIDIOC_S_FMT:
    case VIDIOC_TRY_FMT:
      return set_format(*static_cast<v4l2_format*>(argument), request == VIDIOC_S_FMT);
    case VIDIOC_G_PARM:
    case VIDIOC_S_PARM:
      return exchange_rate(mode_, *static_cast<v4l2_streamparm*>(argument), request == VIDIOC_S_PARM);
    case VIDIOC_QUERYCTRL:
    case VIDIOC_QUERYMENU:
    case VIDIOC_G_CTRL:
    case VIDIOC_S_CTRL:
      return node_ == Node::Camera ? handle_control(request, argument) : EINVAL;
    case VIDIOC_REQBUFS:
      allocate(static_cast<v4l2_requestbuffers*>(argument)->count);
      return is("busy") ? EBUSY : 0;
    case VIDIOC_QUERYBUF:
      return query(*buffer);
    case VIDIOC_QBUF:
      return enqueue(*buffer);
    case VIDIOC_DQBUF:
      return dequeue(*buffer);
    case VIDIOC_STREAMON:
      return start();
    case VIDIOC_SUBSCRIBE_EVENT: {
      const auto& wanted = *static_cast<v4l2_event_subscription*>(argument);
      subscribed_ = node_ == Node::Loopback && is("newer") && wanted.type == kClientUsage;
      if ((wanted.flags & V4L2_EVENT_SUB_FL_SEND_INITIAL) == 0) told_of_reader_ = is("read");
      return subscribed_ ? 0 : EINVAL;
    }
    case VIDIOC_DQEVENT:
      return next_event(*static_cast<v4l2_event*>(argument));
    case VIDIOC_STREAMOFF:
      stop();
      for (v4l2_buffer& each : buffers_) each.flags = 0;
      queued_.clear();
      done_.reset();
      arm(0);
      return 0;
    default:
      return EINVAL;
  }
}

}  // namespace fake_camera
