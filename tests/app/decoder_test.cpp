// Which decoder reads a clip, how one gives way to another, and what is skipped to keep up.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <tuple>

#include "app/base/file_descriptor.hpp"
#include "app/media/framer.hpp"
#include "app/media/read/samples.hpp"
#include "app/media/read/side_by_side.hpp"
#include "app/media/read/video/clip.hpp"
#include "app/media/read/video/decoders.hpp"
#include "app/media/read/video/spare_decoders.hpp"
#include "app/session/open_source.hpp"
#include "app/session/player.hpp"
#include "kernels/backends/cpu/unpack.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/sources.hpp"

namespace halotone::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using DecoderTest = SandboxTest;

struct Card {
  int packets = 0;
  int fails_at = -1;   ///< That packet, from zero, is refused.
  double seconds = 0;  ///< What each takes.
};

/// Stands in for NVDEC.
class CardDecoder final : public SoftwareDecoder {
 public:
  CardDecoder(const AVStream& stream, Card& card) : SoftwareDecoder(stream, Memory::Pageable), card_(card) {}

  int send(const AVPacket* packet) override {
    if (card_.packets++ == card_.fails_at) throw HardwareFailure("the card gave up");
    sleep_seconds(card_.seconds);
    return SoftwareDecoder::send(packet);
  }

 private:
  Card& card_;
};

std::unique_ptr<Source> open_on_card(const std::string& file, Card& card, Decoder decoder = Decoder::Auto) {
  return open_libav_clip(file, {.decoder = decoder},
                         [&](const AVStream& stream) { return std::make_unique<CardDecoder>(stream, card); });
}

TEST_F(DecoderTest, SoftwareTakesOverAtAnyPacketWithNoFrameLostOrRepeated) {
  make_base_clip(2.5);
  ffmpeg("-i base.mkv"s + kX264 + "-x264opts open-gop=1 open.mp4" + kX264 + "stream.ts" + kX264 + "raw.h264");
  for (const char* file : {"open.mp4", "stream.ts", "raw.h264"}) {
    const Movie expected = read_all(*open_source(file));
    for (const int packet : {0, 1, 17, 30, 31, 33, 74, 75}) {
      SCOPED_TRACE(fmt::format("{} at {}", file, packet));
      Card card{.fails_at = packet};
      const std::unique_ptr<Source> source = open_on_card(file, card);
      const Movie movie = read_all(*source);
      ASSERT_EQ(movie.times, expected.times);
      for (std::size_t i = 0; i < movie.frames.size(); ++i)
        ASSERT_TRUE(same(movie.frames[i].view(), expected.frames[i].view())) << i;
      const SourceStatus& status = source->status();
      EXPECT_EQ(std::tuple(status.decoder, status.why, status.damaged),
                std::tuple("software", "the card gave up", 0));
    }
    for (const int further : {0, 9}) {
      Card card;
      const std::unique_ptr<Source> source = open_on_card(file, card);
      EXPECT_EQ(source->status().decoder, "nvdec");
      card.fails_at = card.packets + further;
      EXPECT_EQ(number_of(frame_at(*source, expected.times[50])), 50) << "in a seek, in " << file;
      EXPECT_EQ(source->status().decoder, "software");
    }
  }
}

TEST_F(DecoderTest, AForcedDecoderThatCannotIsAnError) {
  make_base_clip(2);
  ffmpeg("-i base.mkv"s + kX264 + "a.mp4");
  Card card{.fails_at = 50};
  EXPECT_THAT([&] { read_all(*open_on_card("a.mp4", card, Decoder::Nvdec)); },
              fails_with("the card gave up"));
  EXPECT_TRUE(refused(halotone("render a.mp4 --decoder nvdec --backend cpu -o a.gif"), 1, "CUDA backend"));
  EXPECT_TRUE(refused(halotone("render base.mkv --decoder nvdec -o a.gif"), 1, "it is ffv1"));
  EXPECT_THAT(halotone("info base.mkv").out, HasSubstr("software: it is ffv1, and NVDEC is used for H.264"));
}

TEST_F(DecoderTest, OpenCvReadsAPlainClipWhenAsked) {
  make_base_clip(2);
  ffmpeg("-i base.mkv"s + kX264 + "a.mp4");
  ASSERT_TRUE(
      succeeded(halotone("render a.mp4 --decoder opencv --chain none --start 0.5 -o a.mkv --stats s.json")));
  EXPECT_EQ(decode("a.mkv").numbers(), counting(45, 15));
  EXPECT_NEAR(duration_of("a.mkv"), 1.5, 0.002);
  EXPECT_THAT(read_file("s.json"), HasSubstr(R"("decoder": "opencv")"));
}

TEST_F(DecoderTest, ASeekDecodesOnlyFromTheKeyframeBefore) {
  make_base_clip(2);
  ffmpeg("-i base.mkv"s + kX264 + "short.mp4");
  ffmpeg("-stream_loop 9 -i short.mp4 -c copy long.mp4 -c copy long.ts -c copy long.h264");
  write_file("live.mkv", ffmpeg("-i long.mp4 -c copy -f matroska -live 1 -"));
  for (const char* file : {"long.mp4", "long.ts", "long.h264", "live.mkv"}) {
    Card card;
    const std::unique_ptr<Source> source = open_on_card(file, card);
    for (const int index : {545, 65, 305, 365, 335}) {
      card.packets = 0;
      EXPECT_EQ(number_of(frame_at(*source, index / 30.0)), index % 60) << file;
      // Five frames, the one after, and those that the decoder holds: two, and one for each of its threads.
      EXPECT_LT(card.packets, 26) << file << " at " << index;
    }
  }
}

TEST_F(DecoderTest, AGlimpseWithSlackCostsOneFrame) {
  make_base_clip(3);
  ffmpeg("-i base.mkv"s + kX264 + "a.mp4");
  Card card;
  const std::unique_ptr<Source> source = open_on_card("a.mp4", card);
  const auto peeked = [&](double time, double slack) {
    return number_of({source->peek(time, slack).value()});
  };
  card.packets = 0;
  EXPECT_EQ(peeked(2.4, 0.5), 60);
  EXPECT_EQ(peeked(2.45, 0.5), 60);
  EXPECT_EQ(card.packets, 2) << "the keyframe, and the request for it";
  EXPECT_EQ(peeked(1.9, 0.5), 57);
  EXPECT_EQ(number_of(frame_at(*source, 0.1)), 3);
}

TEST_F(DecoderTest, ALateClipLeavesOutFramesAndCountsEach) {
  make_base_clip(4);
  ffmpeg("-i base.mkv"s + kX264 + "-x264opts b-adapt=0 a.mp4");
  const std::unique_ptr<Source> source = open_source("a.mp4");
  const Movie whole = read_all(*source);
  for (const double lag : {0.3, 1.2}) {
    SourceFrame frame = frame_at(*source, 0);
    const int before = source->status().skipped;
    int shown = 1;
    for (; source->catch_up(frame.time + lag), source->read(frame) == Source::Read::Picture; ++shown)
      ASSERT_TRUE(same(unpacked(frame.picture).view(), whole.frames.at(std::lround(30 * frame.time)).view()));
    EXPECT_LT(shown, lag < 1 ? 90 : 10);
    EXPECT_EQ(shown + source->status().skipped - before, 120) << lag;
  }
  EXPECT_EQ(source->status().damaged, 0);
  EXPECT_EQ(number_of(frame_at(*source, 1.1)), 33);
}

TEST_F(DecoderTest, AClipTooSlowToDecodeKeepsItsPace) {
  make_base_clip(1);
  ffmpeg("-i base.mkv -c:v libx264 -g 10 short.mp4");
  ffmpeg("-stream_loop 59 -i short.mp4 -c copy a.mp4");
  Card card;
  std::unique_ptr<Source> source = open_on_card("a.mp4", card);
  card.seconds = 0.1;
  Player player(std::move(source), {.framing = framing_for({}, {160, 120})}, Clock::RealTime);
  int shown = 0;
  ASSERT_TRUE(eventually([&] {
    shown += player.next(0.05) ? 1 : 0;
    return player.position() > 2;
  }));
  EXPECT_LT(shown, 40);
  EXPECT_GE(shown + player.dropped(), 30 * player.position());
}

TEST_F(DecoderTest, AReadErrorIsNotTheEndOfTheFile) {
  make_base_clip(5);
  const std::unique_ptr<Source> source = open_source("base.mkv");
  // The file's descriptor becomes a folder's, which cannot be read.
  for (const std::string& descriptor : files_in("/proc/self/fd")) {
    if (std::error_code gone; std::filesystem::equivalent("/proc/self/fd/" + descriptor, "base.mkv", gone))
      dup2(FileDescriptor::for_reading(".").get(), std::stoi(descriptor));
  }
  EXPECT_THAT([&] { read_all(*source); }, fails_with("cannot read 'base.mkv'"));
}

class NvdecTest : public BackendTest {
 protected:
  /// Plays the clip both ways, with seeks, and returns how the GPU's ended.
  SourceStatus expect_as_in_software(const std::string& file) {
    SCOPED_TRACE(file);
    const std::unique_ptr<Source> card = open_source(file, {.gpu = test_gpu()});
    const std::unique_ptr<Source> host = open_source(file, {.decoder = Decoder::Software, .gpu = test_gpu()});
    EXPECT_EQ(card->info().size, host->info().size);
    int frames = 0;
    for (SourceFrame a, b; frames < 300 && host->read(b) == Source::Read::Picture && !HasFailure();
         ++frames) {
      EXPECT_EQ(card->read(a), Source::Read::Picture);
      expect_same(a, b);
    }
    EXPECT_GT(frames, 0);
    if (SourceFrame more; frames < 300) {
      EXPECT_EQ(card->read(more), Source::Read::End);
    }
    for (const double share : {0.9, 0.0, 0.55, 0.6, 0.2})
      expect_same(frame_at(*card, share * host->status().end), frame_at(*host, share * host->status().end));
    EXPECT_EQ(card->status().damaged, 0);
    fmt::print("{}: {} ({})\n", file, card->status().decoder, card->status().why);
    return card->status();
  }

 private:
  Image on_gpu(const Frame& frame) {
    pipeline().configure({}, frame.format, {});
    Image result(pipeline().bgra_layout());
    pipeline().run(frame, {.pictures = {result.view()}});
    return result;
  }

  void expect_same(const SourceFrame& card, const SourceFrame& host) {
    EXPECT_EQ(std::pair(card.time, card.duration), std::pair(host.time, host.duration));
    const Image expected = unpacked(host.picture);
    EXPECT_TRUE(same(on_gpu(card.picture).view(), expected.view())) << "at " << host.time;
    EXPECT_TRUE(same(on_gpu(host.picture).view(), expected.view())) << "from pinned memory, at " << host.time;
  }

  Sandbox sandbox_;
};
HALOTONE_ON_BACKENDS(NvdecTest, "cuda");

std::string test_card(const char* size) { return fmt::format("-f lavfi -i testsrc2={}:r=30:d=2.5 ", size); }

TEST_P(NvdecTest, GivesTheSoftwareDecodersBytes) {
  ASSERT_THAT(nvdec_support(test_gpu()), testing::StartsWith("H.264, HEVC"));
  for (const std::string& way :
       {kX264 + "-colorspace bt709 plain.mp4"s, kX264 + "-x264opts open-gop=1:ref=16 open.ts"s,
        kX264 + "-pix_fmt yuvj420p full.mkv"s, kX264 + "-x264opts crop-rect=6,10,2,4 cropped.mp4"s,
        kX264 + "-flags +ilme+ildct -x264opts tff=1 interlaced.ts"s,
        "-c:v libvpx-vp9 -deadline realtime -g 30 a.webm"s,
        "-c:v libvpx-vp9 -deadline realtime -g 30 -pix_fmt yuv420p10le deep.webm"s}) {
    ffmpeg(test_card("328x252") + way);
    EXPECT_EQ(expect_as_in_software(words(way).back()).decoder, "nvdec") << way;
  }
}

TEST_P(NvdecTest, FollowsAChangeOfSizeAndGivesWayInMidClip) {
  const auto part = [](const char* size, const char* format) {
    return ffmpeg(test_card(size) + kX264 + "-pix_fmt " + format + " -f mpegts -");
  };
  write_file("grows.ts", part("320x240", "yuv420p") + part("640x360", "yuv420p"));
  EXPECT_EQ(expect_as_in_software("grows.ts").decoder, "nvdec");
  write_file("deepens.ts", part("320x240", "yuv420p") + part("320x240", "yuv444p"));
  EXPECT_EQ(expect_as_in_software("deepens.ts").decoder, "software");
}

TEST_P(NvdecTest, LeavesWhatTheCardRefusesToSoftware) {
  for (const auto& [size, way] : {std::pair{"16x16", kX264 + "tiny.mp4"s},
                                  {"320x240", kX264 + "-pix_fmt yuv444p full-chroma.mp4"s},
                                  {"320x240", "-s 321x241 -c:v libvpx-vp9 -deadline realtime odd.webm"s}}) {
    ffmpeg(test_card(size) + way);
    const std::string file = words(way).back();
    EXPECT_THAT(expect_as_in_software(file).why, HasSubstr("does not take"));
    EXPECT_THAT([&] { open_source(file, {.decoder = Decoder::Nvdec, .gpu = test_gpu()}); },
                fails_with("NVDEC cannot read"));
  }
}

TEST_P(NvdecTest, AnyNumberOfFramesMayBeHeld) {
  ffmpeg(test_card("320x240") + kX264 + "a.mp4");
  const std::vector<SourceFrame> frames =
      frames_of(*open_source("a.mp4", {.decoder = Decoder::Nvdec, .gpu = test_gpu()}));
  const Movie expected = read_all(*open_source("a.mp4"));
  ASSERT_EQ(frames.size(), expected.frames.size());
  for (std::size_t i = 0; i < frames.size(); ++i) {
    ASSERT_EQ(frames[i].picture.memory, Memory::Device);
    ASSERT_TRUE(same(unpacked(frames[i].picture).view(), expected.frames[i].view())) << i;
  }
  EXPECT_EQ(
      frame_at(*open_source("a.mp4", {.decoder = Decoder::Software, .gpu = test_gpu()}), 0).picture.memory,
      Memory::Pinned);
}

// Not every FFmpeg encodes HEVC and AV1, so these come ready made.
TEST_P(NvdecTest, GivesTheSoftwareDecodersBytesForAFolderOfClips) {
  const char* folder = std::getenv("HALOTONE_TEST_CLIPS");
  if (folder == nullptr) GTEST_SKIP() << "HALOTONE_TEST_CLIPS names no folder of opaque, undamaged clips";
  ASSERT_FALSE(files_in(folder).empty());
  for (const std::string& name : files_in(folder)) expect_as_in_software(Path(folder) / name);
}

TEST_F(DecoderTest, AnyNumberOfDecodersGivesTheSameFramesAndLeavesOutTheUnwanted) {
  make_base_clip(2);
  ffmpeg("-stream_loop 3 -i base.mkv"s + kX264 + "-g 20 a.mp4" + kX264 + "-g 25 -x264opts open-gop=1 a.mkv" +
         kX264 + "-g 20 -flags +ildct -top 1 fields.mp4");
  const Framing framing = framing_for({.size = {80, 0}}, {160, 120});
  const Thinning every_fourth = [](double time) { return std::lround(30 * time) % 4 == 0; };
  for (const char* file : {"a.mp4", "a.mkv", "fields.mp4"}) {
    std::vector<SourceFrame> all;
    const std::unique_ptr<Source> plain = open_source(file);
    while (plain->read(all.emplace_back()) == Source::Read::Picture) continue;
    for (const int lanes : {1, 2, 5}) {
      std::array<Card, 5> cards;
      std::atomic<std::size_t> opened = 0;
      const auto open = [&] { return open_on_card(file, cards.at(opened++)); };
      std::optional<Frame> sample;
      const auto look_about = [&](Source& reader) { sample = reader.peek(all[201].time, 0); };
      const auto source = read_side_by_side(
          open(), {open, lanes, 30, framing, {.start = 0.4}, every_fourth, 7.5, {}, look_about});
      ASSERT_TRUE(
          same(unpacked(sample.value()).view(), unpacked(plain->peek(all[201].time, 0).value()).view()))
          << "none is thinned out yet";
      source->seek(0.4);
      int number = 12, undecoded = 0;
      for (SourceFrame frame; source->read(frame) == Source::Read::Picture; ++number, frame = {}) {
        SCOPED_TRACE(fmt::format("{}, {} lanes, frame {}", file, lanes, number));
        ASSERT_NEAR(frame.time, all.at(number).time, 1e-9);
        ASSERT_NEAR(frame.duration, all[number].duration, 1e-9);
        ASSERT_EQ(frame.is_wanted, number % 4 == 0);
        undecoded += int{frame.picture.planes[0].data == nullptr};
        if (!frame.is_wanted) continue;
        ASSERT_EQ(frame.is_framed, lanes > 1);
        ASSERT_TRUE(same(unpacked(frame.is_framed ? frame.picture : framed(frame.picture, framing)).view(),
                         unpacked(framed(all[number].picture, framing)).view()));
      }
      EXPECT_EQ(number, 240) << file;
      EXPECT_EQ(undecoded > 0, lanes > 1 || file[0] == 'a') << file;
      EXPECT_EQ(source->status().damaged, 0);
    }
  }
}

TEST_F(DecoderTest, ABatchReusesADecoderAndNothingOfTheLastFile) {
  make_base_clip(1);
  const std::string hevc = " -c:v libx265 -preset ultrafast -g 10 -x265-params log-level=none:info=0";
  ffmpeg("-i base.mkv" + hevc + " a.mp4 -vf negate" + hevc + " b.mp4 -s 64x64" + hevc + " small.mp4" + hevc +
         ":repeat-headers=1:signhide=1:cbqpoffs=9 other.mp4");
  std::ofstream("list.txt") << "file a.mp4\nfile other.mp4\n";
  ffmpeg("-f concat -i list.txt -c copy new-headers.mp4");
  const auto spares = std::make_shared<SpareDecoders>();
  Card card;
  int made = 0;
  const auto open = [&](const char* file) {
    return open_libav_clip(file, {.spares = spares}, [&](const AVStream& stream) {
      ++made;
      return std::make_unique<CardDecoder>(stream, card);
    });
  };
  open("b.mp4");  // Left with pictures inside.
  for (const auto& [file, decoders] :
       {std::pair("a.mp4", 1), {"new-headers.mp4", 1}, {"b.mp4", 1}, {"small.mp4", 2}, {"a.mp4", 3}}) {
    const Movie movie = read_all(*open(file)), expected = read_all(*open_source(file));
    EXPECT_EQ(made, decoders) << file;
    ASSERT_EQ(movie.times, expected.times) << file;
    for (std::size_t i = 0; i < movie.frames.size(); ++i)
      ASSERT_TRUE(same(movie.frames[i].view(), expected.frames[i].view())) << file << " " << i;
  }
}

}  // namespace
}  // namespace halotone::test
