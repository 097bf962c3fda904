// The queues, and the threads on either side of them.

#include <semaphore>
#include <thread>
#include <tuple>

#include "app/media/read/feed.hpp"
#include "app/media/write/recorder.hpp"
#include "kernels/base/error.hpp"
#include "tests/support/clips.hpp"

namespace halotone::test {
namespace {

TEST(QueueTest, KeepsOrderAcrossThreadsAndDrainsAfterClosing) {
  Queue<int> queue(2);
  const std::jthread producer([&] {
    for (const int number : counting(2000)) queue.push(number);
    queue.close();
  });
  std::vector<int> taken;
  while (const std::optional<int> number = queue.pop(30)) taken.push_back(*number);
  EXPECT_EQ(taken, counting(2000));
  EXPECT_TRUE(queue.drained());
  EXPECT_FALSE(queue.push(1));
}

TEST(BufferPoolTest, LendsTheSameBytesAgainUntilAnotherSizeIsWanted) {
  const BufferPool pool(Memory::Pageable);
  EXPECT_EQ((*pool.lend(1000))++, 0);
  const std::shared_ptr<std::uint8_t> held = pool.lend(900);
  EXPECT_EQ(*held, 1);
  EXPECT_NE(pool.lend(1000), held);
  EXPECT_EQ(pool.lend(5000).get()[4999], 0);
}

/// Ten frames of a second each, and then the end or an error.
class CountingSource final : public Source {
 public:
  explicit CountingSource(const SourceInfo& info, bool fails = false) : fails_(fails) { info_ = info; }

  Read read(SourceFrame& frame) override {
    if (next_ == 10 && fails_) throw Error("broken");
    frame = {.time = 1.0 * next_, .duration = 1};
    return next_++ < 10 ? Read::Picture : Read::End;
  }
  void seek(double time) override { next_ = static_cast<int>(time); }

 private:
  bool fails_;
  int next_ = 0;
};

TEST(FeedTest, AClipLosesNothingIsCutToItsRangeLoopsAndSeeks) {
  const TimeRange range{2.25, 5.5};
  Feed feed(std::make_unique<CountingSource>(SourceInfo{.seekable = true}), {.range = range, .loop = true});
  for (const auto& [time, duration] :
       {std::pair{2.25, 0.75}, {3, 1}, {4, 1}, {5, 0.5}, {2.25, 0.75}, {3, 1}}) {
    const FeedFrame frame = feed.next(30).value();
    EXPECT_EQ(std::tuple(frame.time, frame.duration, frame.follows_jump),
              std::tuple(time, duration, time == range.start));
  }
  for (int turn = 0; turn < 200; ++turn) {
    feed.seek(3 + turn % 3, range);
    EXPECT_EQ(feed.next(30).value().time, 3 + turn % 3);
  }
}

TEST(FeedTest, ACameraKeepsOnlyItsNewestAndAFailureComesThrough) {
  Feed feed(std::make_unique<CountingSource>(SourceInfo{.live = true}, true), {});
  ASSERT_TRUE(eventually([&] { return feed.dropped() == 9; }));
  EXPECT_EQ(feed.next(30).value().time, 9);
  EXPECT_THAT([&] { feed.next(30); }, fails_with("broken"));
  EXPECT_TRUE(feed.ended());
}

struct Written {
  std::counting_semaphore<> permits{0};
  std::vector<double> times;
  bool finished = false;
};

/// Writes a frame only when it is given a permit.
class GatedSink final : public Sink {
 public:
  explicit GatedSink(Written& written) : written_(written) {}
  [[nodiscard]] Wish wish() const override {
    return [](Size size, const Palette&) { return FrameFormat(size, Format::Bgra); };
  }
  [[nodiscard]] std::int64_t bytes() const override { return 0; }
  void finish() override { written_.finished = true; }
  void write(const OutputFrame& frame) override {
    written_.permits.acquire();
    written_.times.push_back(frame.time);
  }

 private:
  Written& written_;
};

void offer(Recorder& recorder, int frames) {
  for (int frame = 0; frame < frames; ++frame) {
    if (auto admitted = recorder.admit(frame / 30.0, 1 / 30.0, {1, 1}, {}))
      recorder.push(std::move(*admitted));
  }
}

TEST(RecorderTest, AStuckEncoderCostsFramesButNeverBlocksALiveTake) {
  Written written;
  {
    Recorder recorder(std::make_unique<GatedSink>(written), {.live = true}, Memory::Pageable);
    offer(recorder, 1000);
    EXPECT_LE(recorder.frames(), 31) << "a second's worth, and the one being written";
    EXPECT_EQ(recorder.frames() + recorder.dropped(), 1000);
    written.permits.release(1000);
  }
  EXPECT_TRUE(written.finished) << "destroying a live recorder finishes its file";
}

TEST(RecorderTest, ALowerRateKeepsFramesOnItsGrid) {
  Written written;
  written.permits.release(1000);
  Recorder recorder(std::make_unique<GatedSink>(written), {.path = "a.mp4", .fps = 12}, Memory::Pageable);
  offer(recorder, 60);
  recorder.finish();
  ASSERT_EQ(written.times.size(), 24);
  for (int slot = 0; slot < 24; ++slot) EXPECT_DOUBLE_EQ(written.times[slot], slot / 12.0);
}

}  // namespace
}  // namespace halotone::test
