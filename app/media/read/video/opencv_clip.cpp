// --decoder opencv: a file as cv::VideoCapture gives it, turned upright. docs/sources.md says what that
// lacks.

#include <fmt/format.h>
#include <opencv2/videoio.hpp>
#include <opencv2/videoio/registry.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/base/file_descriptor.hpp"
#include "app/base/mat.hpp"
#include "app/media/read/video/clip.hpp"
#include "app/media/read/video/clip_facts.hpp"
#include "app/media/read/video/decoders.hpp"
#include "app/media/read/video/video_packets.hpp"
#include "app/media/standard_input.hpp"
#include "kernels/run/backend.hpp"

namespace halotone {
namespace {

class OpenCvClip final : public Source {
 public:
  OpenCvClip(const Path& path, const SourceOptions& options)
      : file_(FileDescriptor::for_reading(path)), pool_(memory_for(options.gpu)) {
    VideoPackets packets(path);
    const ClipFacts facts = facts_of(packets.demuxer(), packets.stream(), path);
    if (facts.has_alpha_layer) throw lost_alpha_layer(av::quoted_name(path));
    const AVRational aspect = av_guess_sample_aspect_ratio(&packets.input(), &packets.stream(), nullptr);
    info_ = clip_info(path, {});
    rewind();
    if (!capture_.read(decoded_))
      throw Error(fmt::format("OpenCV cannot decode '{}'. Use --decoder auto.", path.string()));
    pending_ = true;
    format_ = Layout{{decoded_.cols, decoded_.rows}, Format::Bgr};
    format_.orientation = facts.orientation;
    format_.pixel_aspect = aspect.num > 0 ? av_q2d(aspect) : 1;
    info_.size = format_.upright_size();
    info_.rate = facts.rate;
    info_.start = next_time_ = std::max(0.0, packets.next_time().value_or(0));
    info_.plays = facts.plays;
    cut_short_ = facts.cut_short;
    if (cut_short_) info_.warnings.push_back(damage_warning(av::quoted_name(path)));
    status_ = {.decoder = to_text(Decoder::OpenCv),
               .why = "--decoder opencv was given",
               .end = facts.end.value_or(0)};
  }

  Read read(SourceFrame& frame) override {
    if (!std::exchange(pending_, false) && !capture_.read(decoded_)) {
      status_.cut_short = cut_short_;
      if (cut_short_) status_.end = next_time_;
      return Read::End;
    }
    const LentImage image = pool_.lend_image({{decoded_.cols, decoded_.rows}, Format::Bgr});
    decoded_.copyTo(as_mat(image.view));
    // OpenCV says zero for the last few frames.
    const double said = info_.start + capture_.get(cv::CAP_PROP_POS_MSEC) / 1000;
    frame = {image.frame, said > info_.start ? said : next_time_, 1 / info_.rate};
    format_.size = image.view.size();
    frame.picture.format = format_;
    next_time_ = frame.time + frame.duration;
    status_.end = std::max(status_.end, next_time_);
    return Read::Picture;
  }

  void seek(double time) override {
    const double frames = std::max(0.0, std::floor((time - info_.start + kTimeSlack) * info_.rate));
    if (frames == 0 && pending_) return;
    if (frames == 0) {
      rewind();
    } else {
      capture_.set(cv::CAP_PROP_POS_FRAMES, frames);
    }
    pending_ = false;
    next_time_ = info_.start + frames / info_.rate;
  }

 private:
  /// OpenCV never sees the file's name, which it might take for a protocol or a numbered sequence.
  void rewind() {
    capture_.open(file_.path().string(), cv::CAP_FFMPEG);
    capture_.set(cv::CAP_PROP_ORIENTATION_AUTO, 0);  // 4.6 turns the wrong way.
  }

  FileDescriptor file_;
  BufferPool pool_;
  cv::VideoCapture capture_;
  cv::Mat decoded_;
  bool pending_ = false;  // The first frame is decoded, and not given yet.
  bool cut_short_ = false;
  FrameFormat format_;
  double next_time_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_opencv_clip(const Path& path, const SourceOptions& options) {
  if (path == kStandardInput) throw Error("OpenCV cannot read standard input. Use --decoder auto.");
  return std::make_unique<OpenCvClip>(path, options);
}

std::string opencv_support() {
  return cv::videoio_registry::hasBackend(cv::CAP_FFMPEG) ? "files, when --decoder opencv is given"
                                                          : "none: this OpenCV was built without FFmpeg";
}

}  // namespace halotone
