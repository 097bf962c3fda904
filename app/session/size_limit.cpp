#include "app/session/size_limit.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <cmath>

#include "app/base/log.hpp"
#include "app/media/numbered_name.hpp"
#include "app/media/standard_input.hpp"
#include "app/session/open_source.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"

namespace halotone {
namespace {

/// A new folder, which goes with all that is in it.
class TrialFolder {
 public:
  explicit TrialFolder(const Path& beside) : path_(partial_path(beside)) {
    if (mkdir(path_.c_str(), S_IRWXU) != 0) cannot_write(beside, errno);
  }
  ~TrialFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TrialFolder(const TrialFolder&) = delete;
  TrialFolder& operator=(const TrialFolder&) = delete;

  [[nodiscard]] Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

struct Fineness {
  int quality, rate, scale, width;
};

/// Something to give up, and how far.
struct Concession {
  int Fineness::* what;
  int least;
};

/// Each goes only part of the way at first, since a little of several shows less than all of one.
std::vector<Concession> concessions(const Job& job, bool is_still) {
  const OutputFormat& format = output_format(job.output.path);
  constexpr auto kQuality = &Fineness::quality, kRate = &Fineness::rate, kScale = &Fineness::scale,
                 kWidth = &Fineness::width;
  std::vector<Concession> all{{kQuality, 50}, {kScale, 1},   {kWidth, 480}, {kQuality, 25}, {kRate, 15},
                              {kWidth, 64},   {kQuality, 0}, {kRate, 2},    {kWidth, 16}};
  if (format.loop)
    all = {{kQuality, 65}, {kRate, 15},  {kScale, 1},   {kWidth, 240}, {kQuality, 40},
           {kRate, 10},    {kWidth, 64}, {kQuality, 0}, {kRate, 2},    {kWidth, 16}};
  const Chain chain = job.choices.chain();
  const Stage* last = last_coloring_stage(chain);
  const bool exact = !format.quality || job.output.lossless ||
                     (format.kind == OutputKind::WebP && last != nullptr && last->palette() != nullptr);
  std::erase_if(all, [&](const Concession& one) {
    return (one.what == kQuality && exact) || (one.what == kRate && (is_still || is_one_frame(job.output)));
  });
  return all;
}

class SizeSearch {
 public:
  SizeSearch(Job job, const SourceInfo& source, const std::optional<Gpu>& gpu, const Monitor& monitor)
      : job_(std::move(job)),
        gpu_(gpu),
        monitor_(monitor),
        limit_(static_cast<double>(std::exchange(job_.output.most_bytes, 0))),
        size_(framing_for(job_.framing, source.size).size),
        rate_(job_.output.fps > 0 ? std::min(job_.output.fps, source.rate) : source.rate),
        is_sequence_(is_sequence(job_.source)),
        asked_{job_.output.quality, static_cast<int>(std::lround(rate_)), job_.plan.scale, size_.width},
        folder_(job_.output.path) {}

  RunStats run(const std::vector<Concession>& concessions) {
    constexpr double kLeastShare = 0.75;
    Trial over = attempt(asked_);
    for (const auto& [what, least] : concessions) {
      if (over.bytes <= limit_ || (best_ && best_->bytes >= kLeastShare * limit_)) break;
      // With numbered pictures, another rate is another speed.
      if (over.fineness.*what <= least || (what == &Fineness::rate && is_sequence_)) continue;
      Fineness fineness = over.fineness;
      fineness.*what = least;
      const Trial furthest = attempt(fineness);
      // Where one step makes the file far smaller, the next concession goes on from just above the limit.
      over = furthest.bytes > limit_ ? furthest : close_in(what, over, furthest);
    }
    if (!best_) {
      throw Error(fmt::format(
          "'{}' cannot be made to fit in {}: it comes to about {} even with {}. Allow more, or choose a "
          "shorter part.",
          job_.output.path.string(), text_of(limit_), text_of(over.bytes), given_up(over.fineness)));
    }
    publish(folder_ / "best", job_.output.path, job_.output.overwrite);
    if (const std::string loss = given_up(best_->fineness); !loss.empty())
      log::note(fmt::format("to fit in {}, it has {}.", text_of(limit_), loss));
    return best_stats_;
  }

 private:
  struct Trial {
    Fineness fineness;
    double bytes;  ///< An estimate, where that is far past the limit.
  };

  static std::string text_of(double bytes) { return size_text(std::llround(bytes)); }

  [[nodiscard]] Size size_at(int width) const {
    return {width, std::max(1, static_cast<int>(std::lrint(1.0 * size_.height * width / size_.width)))};
  }

  [[nodiscard]] std::string given_up(const Fineness& fineness) const {
    std::vector<std::string> losses;
    if (fineness.width != asked_.width)
      losses.push_back(fmt::format("a size of {} for {}", to_text(size_at(fineness.width)), to_text(size_)));
    if (fineness.scale != asked_.scale)
      losses.push_back(fmt::format("a scale of {} for {}", fineness.scale, asked_.scale));
    if (fineness.rate != asked_.rate)
      losses.push_back(fmt::format("{} frames a second for {:.4g}", fineness.rate, rate_));
    if (fineness.quality != asked_.quality)
      losses.push_back(fmt::format("a quality of {} for {}", fineness.quality, asked_.quality));
    return join(losses);
  }

  /// The largest result that fits is kept.
  Trial attempt(const Fineness& fineness) {
    constexpr double kHopeless = 1.3;
    Job job = job_;
    job.output.stands_for = job.output.path;
    job.output.path = folder_ / ("trial" + job.output.path.extension().string());
    job.output.overwrite = true;
    job.output.quality = fineness.quality;
    job.plan.scale = fineness.scale;
    if (fineness.rate != asked_.rate) job.output.fps = fineness.rate;
    if (fineness.width != asked_.width)
      job.framing.size = {fineness.width, job.framing.size.height > 0 ? size_at(fineness.width).height : 0};
    double estimate = 0;
    try {
      const RunStats stats = render(job, gpu_, [&](const Progress& progress) {
        const auto bytes = static_cast<double>(progress.bytes);
        if (bytes > kHopeless * limit_ && progress.total > 0)
          estimate = std::max(bytes, bytes * progress.total / std::max(progress.done, 1));
        if (estimate > 0) throw Error("too large");
        return monitor_(progress);
      });
      const Trial trial{fineness, static_cast<double>(stats.bytes_written)};
      if (trial.bytes <= limit_ && (!best_ || trial.bytes > best_->bytes)) {
        std::filesystem::rename(job.output.path, folder_ / "best");
        std::tie(best_, best_stats_) = std::pair(trial, stats);
      }
      return trial;
    } catch (const Error&) {
      if (estimate == 0) throw;
      return {fineness, estimate};
    }
  }

  /// Looks between the two for a result just under the limit. Returns the nearest that is over.
  Trial close_in(int Fineness::* what, Trial over, Trial under) {
    constexpr double kAim = 0.95, kEnough = 0.88;
    constexpr int kMostTrials = 6;
    for (int trials = 0; trials < kMostTrials && under.bytes < kEnough * limit_ &&
                         over.fineness.*what > under.fineness.*what + 1;
         ++trials) {
      // Bytes go as a power of a width or a rate, and grow by a factor with each step of quality.
      const double share =
          std::clamp(std::log(kAim * limit_ / under.bytes) / std::log(over.bytes / under.bytes), 0.15, 0.9);
      const double low = under.fineness.*what, high = over.fineness.*what;
      const double guess =
          what == &Fineness::quality ? std::lerp(low, high, share) : low * std::pow(high / low, share);
      Fineness between = over.fineness;
      between.*what = static_cast<int>(std::clamp(std::round(guess), low + 1, high - 1));
      const Trial trial = attempt(between);
      (trial.bytes > limit_ ? over : under) = trial;
    }
    return over;
  }

  Job job_;
  const std::optional<Gpu>& gpu_;
  const Monitor& monitor_;
  double limit_;
  Size size_;
  double rate_;
  bool is_sequence_;
  Fineness asked_;
  TrialFolder folder_;
  std::optional<Trial> best_;
  RunStats best_stats_;
};

}  // namespace

RunStats render_within_limit(Job job, const std::optional<Gpu>& gpu, const Monitor& monitor) {
  const Path& path = job.output.path;
  if (path.empty() || path == kStandardOutput || output_format(path).sequence || job.output.sheet ||
      !job.virtual_camera.empty())
    throw UsageError(
        "--max-size is for one file, such as a .gif, .webp, .mp4 or .webm, and nothing beside it.");
  const bool repeatable = job.source != kStandardInput &&
                          (!is_endless(job.source) || (job.source == kDemoSource && job.frames > 0));
  if (!repeatable)
    throw UsageError("--max-size reads its source several times, so that must be a file. Record one first.");
  require_safe_output(path, job.output.overwrite);
  job.source_options.sequence_rate = job.output.fps;
  const SourceInfo source = open_source(job.source, job.source_options)->info();
  const log::NoRepeats quiet;
  const std::vector<Concession> all = concessions(job, source.still);
  return SizeSearch(std::move(job), source, gpu, monitor).run(all);
}

std::int64_t estimate_bytes(Job job, TimeRange range, const std::optional<Gpu>& gpu, const Monitor& monitor) {
  constexpr double kSampleSeconds = 2;
  const TrialFolder folder(std::filesystem::temp_directory_path() / "halotone");
  const double length = range.end - range.start;
  job.output.path = folder / job.output.path.filename();
  job.output.most_bytes = 0;
  if (length > kSampleSeconds) {
    job.start = range.start + (length - kSampleSeconds) / 2;
    job.end = *job.start + kSampleSeconds;
  }
  const log::NoRepeats quiet;
  return std::llround(static_cast<double>(render(std::move(job), gpu, monitor).bytes_written) *
                      std::max(1.0, length / kSampleSeconds));
}

}  // namespace halotone
