#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/base/files.hpp"
#include "app/media/frame.hpp"
#include "kernels/chain/gpu.hpp"
#include "kernels/image/frame.hpp"

namespace halotone {

inline constexpr std::string_view kDemoSource = "demo";
inline constexpr double kNever = std::numeric_limits<double>::infinity();

class SpareDecoders;

/// Who reads a video file.
enum class Decoder : std::uint8_t { Auto, Nvdec, Software, OpenCv };
inline constexpr std::array<std::string_view, 4> kDecoderNames{"auto", "nvdec", "software", "opencv"};
inline std::string to_text(Decoder decoder) { return std::string(kDecoderNames[static_cast<int>(decoder)]); }

struct SourceOptions {
  std::string camera_mode;   ///< "WxH" or "WxH@FPS". Empty for the best at 30 frames a second.
  bool up_to_1080p = false;  ///< With no mode named, a larger one is taken only if there is no other.
  /// If there is one, a camera streams only while it is true.
  std::shared_ptr<std::atomic<bool>> wanted;
  Decoder decoder = Decoder::Auto;
  int threads = 0;                        ///< For a software decoder. Zero for as many as it can use.
  double sequence_rate = 0;               ///< Frames a second for numbered pictures. Zero for their default.
  std::optional<Gpu> gpu;                 ///< The one that will filter the frames. Nothing for the CPU.
  std::shared_ptr<SpareDecoders> spares;  ///< For a batch. Otherwise null.
};

/// Fixed once a source is open.
struct SourceInfo {
  std::string name;         ///< What opens it again: an absolute path, "demo" or "-".
  std::string label;        ///< What to call it.
  Size size;                ///< Of its first picture, upright and with square pixels.
  std::string camera_mode;  ///< A camera's, as --camera-mode takes it.

  double rate = kUsualRate;  ///< Frames a second, nominal or mean.
  Fraction exact_rate;       ///< The same, where the frames keep to it. Zero where they are known not to.
  double start = 0;          ///< When the first frame shows.
  std::optional<int> plays;  ///< How often an animation asks to be played. Zero is for ever.

  bool live = false;        ///< Frames come at their own pace, and only the newest matters: a camera.
  bool endless = false;     ///< It goes on until it is stopped: a camera, or the demo.
  bool seekable = false;    ///< It has a timeline, and any frame of it can be had.
  bool still = false;       ///< It has one picture.
  bool has_alpha = false;   ///< Some of its pixels may be transparent.
  bool has_tracks = false;  ///< A Demuxer opens `name`, for the sound and subtitles beside the picture.

  std::vector<std::string> warnings;
};

/// What a source learns as it goes.
struct SourceStatus {
  std::string decoder = "none";  ///< What makes its pixels: "nvdec", "software", "opencv" and so on.
  std::string why;               ///< A clause that says why it is that one.
  double end = 0;                ///< When the last frame ends, as far as is known.
  bool end_is_guess = false;     ///< It improves as the clip is read.
  bool cut_short = false;        ///< It has been read to `end`, and breaks off there.
  std::string trouble;           ///< Why a camera is giving nothing, while it is.
  std::string warning;           ///< What was found to be wrong with a file.
  int damaged = 0;               ///< Frames left out because they would not decode.
  int skipped = 0;               ///< Frames left out to catch up.
};

/// Whether an output will take the frame that starts then, and lasts as usual.
using Thinning = std::function<bool(double)>;

struct SourceFrame {
  Frame picture;        ///< With an owner, and no framing.
  double time = 0;      ///< Seconds into a clip or the demo. For a camera, on the clock of `now()`.
  double duration = 0;  ///< Until the next frame, as far as is known.

  /// What it took to make the picture. A source that waits for a device sets it, and a Feed times the rest.
  std::optional<double> decode_us;
  bool is_wanted = true;   ///< If not, only its times count, and it may have no pixels.
  bool is_framed = false;  ///< Its picture is cropped and scaled already.
};

/// Gives frames to one thread.
class Source {
 public:
  enum class Read : std::uint8_t { Picture, NothingYet, End };

  virtual ~Source() = default;

  /// Blocks for about a second at most, or until `interrupt`. Throws if the source cannot be read.
  virtual Read read(SourceFrame& frame) = 0;

  /// Makes the frame that shows at `time` the next: the last that starts by `time + kTimeSlack`, or else the
  /// first of all. A still gives its picture again.
  virtual void seek(double /*time*/) {}

  /// The picture at `time`, or one up to `slack` seconds earlier if that is cheaper. Seek before reading on.
  virtual std::optional<Frame> peek(double time, double slack);

  /// Playback has reached `time`, so the next `read` may leave out frames from before it.
  virtual void catch_up(double /*time*/) {}

  /// Frames that are not wanted need not be decoded from now on.
  virtual void thin(const Thinning& /*wanted*/) {}
  /// Times, in order, each of which is soon after a keyframe. Empty if they are not known without reading it
  /// all.
  virtual std::vector<double> entry_points() { return {}; }
  /// Ends a `read` that would wait long, for good. Any thread may call it.
  virtual void interrupt() {}

  /// For one that was opened from a copy.
  void rename(const std::string& name, const std::string& label);

  [[nodiscard]] const SourceInfo& info() const { return info_; }
  [[nodiscard]] const SourceStatus& status() const { return status_; }

 protected:
  SourceInfo info_;
  SourceStatus status_;
};

/// A file's name, label and size.
SourceInfo file_info(const Path& path, Size size);

/// Part of a clip. It starts on the frame that shows at `start`, and its last frame is cut off at `end`.
struct TimeRange {
  double start = 0;
  double end = kNever;

  bool operator==(const TimeRange&) const = default;
};

/// What --start and --end say. Throws if the source has no timeline, or nothing can lie between them.
TimeRange range_between(const SourceInfo& info, std::optional<double> start, std::optional<double> end);

}  // namespace halotone
