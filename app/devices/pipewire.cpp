#include "app/devices/pipewire.hpp"

#include <pipewire/pipewire.h>
#include <spa/param/video/format-utils.h>

#include <array>
#include <cmath>
#include <mutex>
#include <set>

#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

/// Room for a few parameters.
struct Pods {
  std::array<std::uint8_t, 1024> bytes{};
  spa_pod_builder builder{bytes.data(), static_cast<std::uint32_t>(bytes.size())};

  template <class... Fields>
  const spa_pod* object(std::uint32_t type, std::uint32_t id, Fields... fields) {
    spa_pod_frame frame{};
    spa_pod_builder_push_object(&builder, &frame, type, id);
    spa_pod_builder_add(&builder, fields..., 0);
    return static_cast<const spa_pod*>(spa_pod_builder_pop(&builder, &frame));
  }
};

/// The stream drives its graph, with a cycle for each frame. It streams while a reader is linked to it.
class PipeWireCamera final : public VirtualCamera {
 public:
  explicit PipeWireCamera(const Mode& mode) : size_(mode.size), pitch_(2 * size_.width) {
    static const pw_stream_events kEvents{
        .version = PW_VERSION_STREAM_EVENTS,
        .state_changed = [](void* self, pw_stream_state, pw_stream_state,
                            const char*) { static_cast<PipeWireCamera*>(self)->wipe(); },
        .param_changed =
            [](void* self, std::uint32_t id, const spa_pod* value) {
              if (id == SPA_PARAM_Format && value != nullptr)
                static_cast<PipeWireCamera*>(self)->ask_for_buffers();
            },
        .add_buffer = [](void* self,
                         pw_buffer* buffer) { static_cast<PipeWireCamera*>(self)->buffers_.insert(buffer); },
        .remove_buffer =
            [](void* self, pw_buffer* buffer) { static_cast<PipeWireCamera*>(self)->buffers_.erase(buffer); },
        .process = [](void* self) { static_cast<PipeWireCamera*>(self)->queue_frame(); }};
    static std::once_flag started;
    std::call_once(started, [] {
      pw_log_set_level(SPA_LOG_LEVEL_NONE);
      pw_init(nullptr, nullptr);
    });
    loop_.reset(pw_thread_loop_new("halotone", nullptr));
    if (loop_) {
      stream_.reset(pw_stream_new_simple(
          pw_thread_loop_get_loop(loop_.get()), "halotone",
          pw_properties_new(PW_KEY_MEDIA_CLASS, "Video/Source", PW_KEY_MEDIA_ROLE, "Camera", PW_KEY_NODE_NAME,
                            "halotone", PW_KEY_NODE_DESCRIPTION, "halotone", nullptr),
          &kEvents, this));
    }
    Pods pods;
    const spa_rectangle size{static_cast<std::uint32_t>(size_.width),
                             static_cast<std::uint32_t>(size_.height)};
    const spa_fraction rate{static_cast<std::uint32_t>(std::max(1L, std::lround(mode.rate))), 1};
    const spa_pod* format = pods.object(
        SPA_TYPE_OBJECT_Format, SPA_PARAM_EnumFormat, SPA_FORMAT_mediaType, SPA_POD_Id(SPA_MEDIA_TYPE_video),
        SPA_FORMAT_mediaSubtype, SPA_POD_Id(SPA_MEDIA_SUBTYPE_raw), SPA_FORMAT_VIDEO_format,
        SPA_POD_Id(SPA_VIDEO_FORMAT_YUY2), SPA_FORMAT_VIDEO_size, SPA_POD_Rectangle(&size),
        SPA_FORMAT_VIDEO_framerate, SPA_POD_Fraction(&rate), SPA_FORMAT_VIDEO_colorMatrix,
        SPA_POD_Id(SPA_VIDEO_COLOR_MATRIX_BT601), SPA_FORMAT_VIDEO_colorRange,
        SPA_POD_Id(SPA_VIDEO_COLOR_RANGE_16_235));
    const auto flags = static_cast<pw_stream_flags>(PW_STREAM_FLAG_DRIVER | PW_STREAM_FLAG_MAP_BUFFERS);
    if (!stream_ || pw_stream_connect(stream_.get(), PW_DIRECTION_OUTPUT, PW_ID_ANY, flags, &format, 1) < 0 ||
        pw_thread_loop_start(loop_.get()) < 0)
      throw Error("PipeWire is not running. Start it, or give --virtual-camera a v4l2loopback device.");
  }

  ~PipeWireCamera() override { pw_thread_loop_stop(loop_.get()); }
  PipeWireCamera(const PipeWireCamera&) = delete;
  PipeWireCamera& operator=(const PipeWireCamera&) = delete;

  [[nodiscard]] Size size() const override { return size_; }

  bool is_watched() override {
    const LoopLock lock = hold_loop();
    const pw_stream_state state = pw_stream_get_state(stream_.get(), nullptr);
    if (state == PW_STREAM_STATE_UNCONNECTED)
      throw Error("PipeWire has gone, and the virtual camera with it.");
    return state == PW_STREAM_STATE_STREAMING;
  }

  void send(const TargetPlane& rows) override {
    if (!is_watched()) return;
    const LoopLock lock = hold_loop();
    frame_.resize(static_cast<std::size_t>(pitch_) * size_.height);
    for (int y = 0; y < size_.height; ++y)
      std::copy_n(rows.row(y), pitch_, &frame_[static_cast<std::size_t>(y) * pitch_]);
    if (std::exchange(wiped_, false)) {
      for (const pw_buffer* buffer : buffers_) fill(*buffer->buffer);
    }
    waiting_ = true;
    pw_stream_trigger_process(stream_.get());
  }

 private:
  using LoopLock = std::unique_ptr<pw_thread_loop, void (*)(pw_thread_loop*)>;

  [[nodiscard]] LoopLock hold_loop() const {
    pw_thread_loop_lock(loop_.get());
    return {loop_.get(), pw_thread_loop_unlock};
  }

  void ask_for_buffers() {
    Pods pods;
    std::array params{pods.object(SPA_TYPE_OBJECT_ParamBuffers, SPA_PARAM_Buffers, SPA_PARAM_BUFFERS_buffers,
                                  SPA_POD_CHOICE_RANGE_Int(8, 2, 32), SPA_PARAM_BUFFERS_blocks,
                                  SPA_POD_Int(1), SPA_PARAM_BUFFERS_size, SPA_POD_Int(pitch_ * size_.height),
                                  SPA_PARAM_BUFFERS_stride, SPA_POD_Int(pitch_)),
                      pods.object(SPA_TYPE_OBJECT_ParamMeta, SPA_PARAM_Meta, SPA_PARAM_META_type,
                                  SPA_POD_Id(SPA_META_Header), SPA_PARAM_META_size,
                                  SPA_POD_Int(static_cast<int>(sizeof(spa_meta_header))))};
    pw_stream_update_params(stream_.get(), params.data(), params.size());
  }

  /// Buffers outlive a reader, and one may be left on its way to the next. So all go black, until they get
  /// that one's first frame.
  void wipe() {
    waiting_ = false;
    if (std::exchange(wiped_, true)) return;
    paint_black(frame_);
    for (const pw_buffer* buffer : buffers_) fill(*buffer->buffer);
  }

  void queue_frame() {
    pw_buffer* buffer = std::exchange(waiting_, false) ? pw_stream_dequeue_buffer(stream_.get()) : nullptr;
    if (buffer == nullptr) return;
    fill(*buffer->buffer);
    pw_stream_queue_buffer(stream_.get(), buffer);
  }

  void fill(const spa_buffer& buffer) {
    const spa_data& block = buffer.datas[0];
    const bool fits = block.data != nullptr && block.maxsize >= frame_.size();
    if (fits) std::ranges::copy(frame_, static_cast<std::uint8_t*>(block.data));
    *block.chunk = {.size = fits ? static_cast<std::uint32_t>(frame_.size()) : 0, .stride = pitch_};
    if (void* header = spa_buffer_find_meta_data(&buffer, SPA_META_Header, sizeof(spa_meta_header)))
      *static_cast<spa_meta_header*>(header) = {.pts = static_cast<std::int64_t>(1e9 * now()),
                                                .seq = frames_++};
  }

  Size size_;
  int pitch_;
  std::vector<std::uint8_t> frame_;  // This group is under the loop's lock.
  std::set<const pw_buffer*> buffers_;
  bool waiting_ = false;
  bool wiped_ = true;
  std::uint64_t frames_ = 0;
  std::unique_ptr<pw_thread_loop, void (*)(pw_thread_loop*)> loop_{nullptr, pw_thread_loop_destroy};
  std::unique_ptr<pw_stream, void (*)(pw_stream*)> stream_{nullptr, pw_stream_destroy};
};

}  // namespace

std::shared_ptr<VirtualCamera> open_pipewire_camera(const VirtualCamera::Mode& mode) {
  return std::make_shared<PipeWireCamera>(mode);
}

}  // namespace halotone
