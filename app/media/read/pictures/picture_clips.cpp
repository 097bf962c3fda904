// Clips that are a list of whole pictures: numbered files, and animated WebP and PNG.

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

#include "app/base/inputs.hpp"
#include "app/base/mat.hpp"
#include "app/media/buffer_pool.hpp"
#include "app/media/file_headers.hpp"
#include "app/media/libav.hpp"
#include "app/media/numbered_name.hpp"
#include "app/media/read/pictures/apng_file.hpp"
#include "app/media/read/pictures/still.hpp"
#include "app/media/read/pictures/webp_file.hpp"
#include "app/media/read/video/clip.hpp"
#include "app/media/source_kinds.hpp"

namespace halotone {
namespace {

class PictureList : public Source {
 public:
  Read read(SourceFrame& frame) override {
    if (next_ >= count()) return Read::End;
    Image image = picture(next_);
    // One format throughout, so that the plan stands.
    if (info_.has_alpha && image.layout().format != Format::Bgra)
      image = converted(image.view(), Format::Bgra);
    frame = {frame_of(std::move(image)), times_[next_], times_[next_ + 1] - times_[next_]};
    ++next_;
    return Read::Picture;
  }

  void seek(double time) override { next_ = showing_at(time); }

  void catch_up(double time) override {
    const int behind = std::max(showing_at(time) - next_, 0);
    status_.skipped += behind;
    next_ += behind;
  }

 protected:
  /// `times` has each picture's start, and then the end of the last.
  void describe(const Path& path, Size size, std::vector<double> times, const char* why) {
    times_ = std::move(times);
    info_ = file_info(path, size);
    info_.rate = count() / times_.back();
    info_.seekable = true;
    status_ = {.decoder = to_text(Decoder::Software), .why = why, .end = times_.back()};
  }

  virtual Image picture(int index) = 0;

 private:
  [[nodiscard]] int count() const { return static_cast<int>(times_.size()) - 1; }

  [[nodiscard]] int showing_at(double time) const {
    const auto after = std::ranges::upper_bound(times_, time + kTimeSlack);
    return std::clamp(static_cast<int>(after - times_.begin()) - 1, 0, count() - 1);
  }

  std::vector<double> times_;
  int next_ = 0;
};

class NumberedPictures final : public PictureList {
 public:
  NumberedPictures(const Path& pattern, double rate) {
    const std::map<int, Path> found = sequence_files(pattern);
    if (found.empty()) {
      throw Error(
          fmt::format("cannot read '{}': No such file, and none with a number in its place, such as '{}'.",
                      pattern.string(), numbered_name(pattern)->with(1)));
    }
    std::vector<double> times{0};
    for (const auto& [number, file] : found) {
      note_input(file);
      files_.push_back(file);
      times.push_back(static_cast<double>(files_.size()) / rate);
    }
    first_ = read_photo(files_.front());
    describe(pattern, first_->layout().size, std::move(times), "it is a sequence of pictures");
    const AVRational exact = av_d2q(rate, 100000);
    info_.exact_rate = {exact.num, exact.den};
    // Later pictures may be transparent where the first is not.
    info_.has_alpha = first_->layout().format == Format::Bgra || std::ranges::any_of(files_, declares_alpha);
    const int lowest = found.begin()->first;
    const int highest = found.rbegin()->first;
    if (highest - lowest >= std::ssize(found)) {
      info_.warnings.push_back(
          fmt::format("'{}' has only {} of the numbers from {} to {}. They play one after another.",
                      pattern.string(), found.size(), lowest, highest));
    }
  }

 private:
  Image picture(int index) override {
    std::optional<Image> first = std::exchange(first_, std::nullopt);
    return index == 0 && first ? std::move(*first) : read_photo(files_[index]);
  }

  std::vector<Path> files_;
  std::optional<Image> first_;  // Decoded already, for its size.
};

class WebpAnimation final : public PictureList {
 public:
  explicit WebpAnimation(const Path& path) : file_({path}), to_srgb_(file_.color()) {
    to_srgb_.warn_if_unusable(av::quoted_name(path));
    // Browsers show a frame of 10 ms or less for 100.
    std::vector<int> delays;
    for (const WebpFile::FrameFacts& frame : file_.frames())
      delays.push_back(frame.milliseconds > 10 ? frame.milliseconds : 100);
    std::vector<double> times{0};
    std::int64_t sum = 0;
    for (const int delay : delays) times.push_back(static_cast<double>(sum += delay) / 1000);
    const bool transposed = file_.orientation() >= 5 && file_.orientation() <= 8;
    const Size stored{file_.size().width, file_.size().height};
    describe(path, transposed ? Size{stored.height, stored.width} : stored, std::move(times),
             "it is an animated WebP");
    if (std::ranges::count(delays, delays.front()) == std::ssize(delays)) {
      const int common = std::gcd(1000, delays.front());
      info_.exact_rate = {1000 / common, delays.front() / common};
    }
    info_.plays = file_.plays();
    info_.has_alpha = finds_transparency();
  }

 private:
  /// Encoders use alpha to leave out what has not changed, so only the pictures can tell.
  bool finds_transparency() {
    if (std::ranges::none_of(file_.frames(), &WebpFile::FrameFacts::may_leave_holes)) return false;
    for (int index = 0; index < std::ssize(file_.frames()); ++index) {
      if (has_transparency(file_.picture(index))) return true;
    }
    return false;
  }

  Image picture(int index) override {
    cv::Mat pixels = file_.picture(index);
    if (!info_.has_alpha) cv::cvtColor(pixels, pixels, cv::COLOR_BGRA2BGR);
    return to_image(turned_upright(to_srgb_(pixels), file_.orientation()));
  }

  WebpFile file_;
  ToSrgb to_srgb_;
};

class PngAnimation final : public PictureList {
 public:
  explicit PngAnimation(const Path& path)
      : file_({path}), to_srgb_(png_color_tags(path)), warning_(damage_warning(av::quoted_name(path))) {
    to_srgb_.warn_if_unusable(av::quoted_name(path));
    const ApngFile::FrameFacts& first = file_.frames().front();
    std::vector<double> times{0};
    bool steady = true;
    for (const ApngFile::FrameFacts& frame : file_.frames()) {
      steady = steady && std::int64_t{frame.delay} * first.ticks == std::int64_t{first.delay} * frame.ticks;
      times.push_back(steady ? static_cast<double>(times.size()) * first.delay / first.ticks
                             : times.back() + 1.0 * frame.delay / frame.ticks);
    }
    describe(path, {file_.size().width, file_.size().height}, std::move(times), "it is an animated PNG");
    if (const int common = std::gcd(first.ticks, first.delay); steady)
      info_.exact_rate = {first.ticks / common, first.delay / common};
    info_.plays = apng_plays(path);
    info_.has_alpha = png_declares_alpha(path) || file_.leaves_holes();
    status_.cut_short = file_.cut_short();
    if (status_.cut_short) info_.warnings.push_back(warning_);
  }

 private:
  Image picture(int index) override {
    cv::Mat pixels = file_.picture(index);
    status_.damaged = file_.damaged();
    if (status_.damaged > 0 && !status_.cut_short) status_.warning = warning_;
    if (!info_.has_alpha) cv::cvtColor(pixels, pixels, cv::COLOR_BGRA2BGR);
    return to_image(to_srgb_(pixels));
  }

  ApngFile file_;
  ToSrgb to_srgb_;
  std::string warning_;
};

}  // namespace

std::unique_ptr<Source> open_sequence(const Path& pattern, const SourceOptions& options) {
  return std::make_unique<NumberedPictures>(
      pattern, options.sequence_rate > 0 ? options.sequence_rate : av::kFallbackRate);
}

std::unique_ptr<Source> open_animation(const Path& path) {
  if (apng_plays(path)) return std::make_unique<PngAnimation>(path);
  return std::make_unique<WebpAnimation>(path);
}

}  // namespace halotone
