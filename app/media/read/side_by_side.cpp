#include "app/media/read/side_by_side.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "app/media/framer.hpp"
#include "kernels/run/pipeline.hpp"

namespace halotone {
namespace {

/// For all the frames that wait.
constexpr double kMostWaitingBytes = 1 << 30;

class SideBySideSource final : public Source {
 public:
  SideBySideSource(const Source& source, SideBySide options, const std::vector<double>& starts)
      : options_(std::move(options)), parts_(starts.size()) {
    info_ = source.info();
    status_ = source.status();
    for (std::size_t place = 0; place < starts.size(); ++place)
      parts_[place].range = {starts[place],
                             place + 1 < starts.size() ? starts[place + 1] : options_.range.end};
  }

  /// With null, the lane opens a reader of its own.
  void add_lane(std::unique_ptr<Source> source) {
    lanes_.emplace_back([this, own = std::move(source)]() mutable { run_lane(std::move(own)); });
  }
  ~SideBySideSource() override { interrupt(); }
  SideBySideSource(const SideBySideSource&) = delete;
  SideBySideSource& operator=(const SideBySideSource&) = delete;

  Read read(SourceFrame& frame) override {
    std::unique_lock lock(mutex_);
    for (; reading_ < parts_.size(); ++reading_, changed_.notify_all()) {
      Part& part = parts_[reading_];
      changed_.wait(lock, [&] { return stopped_ || part.done || !part.frames.empty(); });
      if (stopped_) break;
      if (!part.frames.empty()) {
        frame = std::move(part.frames.front());
        part.frames.pop_front();
        return Read::Picture;
      }
      if (part.failure) std::rethrow_exception(part.failure);
      part.status.damaged += status_.damaged;
      if (part.status.warning.empty()) part.status.warning = status_.warning;
      status_ = part.status;
    }
    return Read::End;
  }

  void interrupt() override {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    changed_.notify_all();
  }

 private:
  struct Part {
    TimeRange range;
    std::deque<SourceFrame> frames;
    SourceStatus status;  // Its count of damage is the part's own.
    std::exception_ptr failure;
    bool done = false;
  };

  /// Null once there are no more. Lanes go no further ahead of the reader than keeps them busy.
  Part* take_part() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return stopped_ || taken_ < reading_ + 2 * options_.lanes; });
    return stopped_ || taken_ == parts_.size() ? nullptr : &parts_[taken_++];
  }

  void run_lane(std::unique_ptr<Source> source) {
    std::optional<Pipeline> pipeline;
    for (Part* part = nullptr; (part = take_part()) != nullptr;) {
      try {
        if (!pipeline) {
          if (!source) source = options_.open();
          if (options_.wanted) source->thin(options_.wanted);
          pipeline.emplace(make_backend(options_.gpu));
        }
        read_part(*source, *pipeline, *part);
      } catch (const std::exception&) {
        part->failure = std::current_exception();
      }
      const std::scoped_lock lock(mutex_);
      part->done = true;
      changed_.notify_all();
    }
  }

  void read_part(Source& source, Pipeline& pipeline, Part& part) {
    const int damaged = source.status().damaged;
    const bool is_first = &part == &parts_.front();
    source.seek(part.range.start);
    for (SourceFrame frame; source.read(frame) == Read::Picture && frame.time < part.range.end; frame = {}) {
      if (frame.time < part.range.start && !is_first) continue;
      frame.picture = frame.is_wanted ? shrunk(pipeline, framed(frame.picture, options_.framing)) : Frame();
      frame.is_framed = true;
      const std::scoped_lock lock(mutex_);
      if (stopped_) break;
      part.frames.push_back(std::move(frame));
      changed_.notify_all();
    }
    part.status = source.status();
    part.status.damaged -= damaged;
  }

  /// What the chain would be given.
  Frame shrunk(Pipeline& pipeline, const Frame& frame) const {
    pipeline.configure({}, frame.format, {.fuse = true, .result = Format::Bgr});
    const LentImage result = pool_.lend_image({pipeline.output_size(), Format::Bgr});
    pipeline.run(frame, {.pictures = {result.view}});
    return result.frame;
  }

  const SideBySide options_;
  BufferPool pool_{Memory::Pageable};
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Part> parts_;
  std::size_t taken_ = 0;
  std::size_t reading_ = 0;
  bool stopped_ = false;
  std::vector<std::jthread> lanes_;
};

}  // namespace

std::unique_ptr<Source> read_side_by_side(std::unique_ptr<Source> source, SideBySide options) {
  const SourceInfo& info = source->info();
  const double end = std::min(options.range.end, source->status().end);
  const double least = options.frames_a_part / info.rate;
  std::vector<double> starts{options.range.start};
  double longest = 0;
  for (const double time :
       options.lanes > 1 && !info.has_alpha ? source->entry_points() : std::vector<double>()) {
    if (time < starts.back() + 0.95 * least || time > end - least / 2) continue;
    longest = std::max(longest, time - starts.back());
    starts.push_back(time);
  }
  longest = std::max(longest, end - starts.back());
  const double part_bytes =
      longest * options.kept_rate * static_cast<double>(Layout{options.framing.size, Format::Bgr}.bytes());
  options.lanes = static_cast<int>(std::min(
      {1.0 * options.lanes, static_cast<double>(starts.size()), kMostWaitingBytes / (2 * part_bytes)}));
  auto shared = options.lanes > 1 ? std::make_unique<SideBySideSource>(*source, options, starts) : nullptr;
  for (int lane = 1; lane < options.lanes; ++lane) shared->add_lane(nullptr);
  if (options.meanwhile) options.meanwhile(*source);
  if (shared) {
    shared->add_lane(std::move(source));
    return shared;
  }
  if (options.wanted) source->thin(options.wanted);
  return source;
}

}  // namespace halotone
