#include <fmt/format.h>

#include <csignal>
#include <set>
#include <tuple>

#include "tests/support/clips.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;
using RenderTest = SandboxTest;

/// With no fake camera, so that these also run under ThreadSanitizer.
Outcome render(const std::string& arguments) { return Process(program(words("render " + arguments))).wait(); }

TEST_F(RenderTest, ExactFormatsDecodeToTheFilteredPixels) {
  ffmpeg("-f lavfi -i testsrc2=160x120:r=25:d=0.2,format=bgr0,scale=67:45,setsar=1 -c:v ffv1 in.mkv");
  const Movie source = decode("in.mkv");
  const std::string chain = "pixelate:cell=2,quantize:palette=pico8:dither=bayer4";
  for (const std::string output :
       {"a.mp4 --lossless", "a.mkv --lossless", "a.webm --lossless", "a.gif", "a%02d.png"}) {
    ASSERT_TRUE(succeeded(render(fmt::format("in.mkv --chain {} -o {}", chain, output))));
    const Movie movie = decode(words(output).front());
    ASSERT_EQ(movie.frames.size(), 5) << output;
    for (std::size_t i = 0; i < 5; ++i)
      EXPECT_TRUE(same(movie.frames[i].view(), run_on_cpu(chain_of(chain), source.frames[i].view()).view()))
          << output;
  }
  EXPECT_EQ(probe("a01.png", "stream=pix_fmt"), Words{"pal8"});
  ASSERT_TRUE(succeeded(render("in.mkv --chain none -o first.png")));
  EXPECT_TRUE(same(decode("first.png").frames.at(0).view(), source.frames[0].view()));
  ASSERT_TRUE(succeeded(render("in.mkv --chain pixelate --native --size 40 -o small.gif")));
  EXPECT_EQ(probe("small.gif", "stream=width,height"), words("10 7"));
}

TEST_F(RenderTest, LossyVideoIsTaggedAndTrueInColor) {
  for (const char* output : {"a.mp4", "a.mkv", "a.webm"}) {
    ASSERT_TRUE(
        succeeded(render(fmt::format("demo --frames 3 --size 65x33 --palette 20c040 -o {}", output))));
    EXPECT_EQ(probe(output, "stream=width,height,color_space"), words("66 34 bt709"));
    EXPECT_LE(color_distance(decode(output).frames.at(2).view().get(65, 33), 0x20C040), 3) << output;
  }
}

TEST_F(RenderTest, KeepsEachFramesTimeAndTheSoundInSync) {
  make_base_clip(3);
  const std::string inputs =
      "-i base.mkv -f lavfi -i aevalsrc='sin(6000*t)*between(mod(t,1),0.5,0.6)':d=3:s=44100 "
      "-vf settb=1/9000,setpts='if(lt(N,60),N/60,1+(N-60)/15)/TB' -fps_mode passthrough -enc_time_base:v "
      "1/9000 ";
  ffmpeg(inputs + "-c:v libx264 -bf 0 -c:a aac aac.mp4");
  ffmpeg(inputs + "-c:v ffv1 -c:a pcm_s16le pcm.mkv");
  for (const auto& [input, output, codec] : {std::tuple{"aac.mp4", "a.mp4", "aac"},
                                             {"aac.mp4", "a.mkv", "aac"},
                                             {"aac.mp4", "a.webm", "opus"},
                                             {"pcm.mkv", "b.mp4", "aac"},
                                             {"pcm.mkv", "b.mkv", "pcm_s16le"}}) {
    SCOPED_TRACE(output);
    ASSERT_TRUE(succeeded(render(fmt::format("{} --chain none -o {}", input, output))));
    const Movie movie = decode(output);
    EXPECT_EQ(movie.numbers(), counting(90));
    EXPECT_THAT(movie.times, Pointwise(DoubleNear(0.001), times_of(input)));
    EXPECT_EQ(probe(output, "stream=codec_name", "a:0"), Words{codec});
    EXPECT_THAT(sound_onsets(output), Pointwise(DoubleNear(0.01), {0.5, 1.5, 2.5}));

    ASSERT_TRUE(succeeded(
        render(fmt::format("{} --chain none --start 1.2 --end 0:02 --overwrite -o {}", input, output))));
    EXPECT_EQ(decode(output).numbers(), counting(12, 63));
    EXPECT_THAT(sound_onsets(output), Pointwise(DoubleNear(0.01), {0.3}));
  }
}

TEST_F(RenderTest, GifDelaysAddUpAndNeverGoUnderTwentyMilliseconds) {
  for (const auto& [rate, option, frames] : {std::tuple{30, "", 60}, {120, "", 100}, {30, "--fps 12", 24}}) {
    ffmpeg(fmt::format("-f lavfi -i testsrc2=64x48:r={}:d=2 -c:v libx264 in.mp4", rate));
    const Outcome outcome = render(fmt::format("in.mp4 --chain blur --overwrite -o a.gif {}", option));
    EXPECT_THAT(outcome.err, HasSubstr("automatic"));
    const std::vector<double> times = times_of("a.gif");
    EXPECT_EQ(times.size(), frames);
    EXPECT_NEAR(duration_of("a.gif"), 2, 0.011);
    for (std::size_t i = 1; i < times.size(); ++i) EXPECT_GT(times[i] - times[i - 1], 0.0199);
  }
}

TEST_F(RenderTest, AnInterruptedRenderLeavesTheEarlierOutputAlone) {
  ffmpeg("-f lavfi -i testsrc2=64x48:d=600 -c:v libx264 -preset ultrafast long.mp4");
  for (const auto& [output, earlier] : {std::pair{"a.mp4", "a.mp4"}, {"f%d.png", "f1.png"}}) {
    write_file(earlier, "earlier");
    const Words before = files_in();
    Process process(program(words("render long.mp4 --size 1280 --overwrite -o") + Words{output}));
    ASSERT_TRUE(eventually([&] { return files_in() != before; }));
    EXPECT_TRUE(refused(process.stop(SIGINT), 1, "interrupted"));
    EXPECT_EQ(files_in(), before);
    EXPECT_EQ(read_file(earlier), "earlier");
  }
}

TEST_F(RenderTest, AFailedRenderLeavesNothing) {
  EXPECT_TRUE(refused(Process(words("prlimit --fsize=20000") +
                              program(words("render demo --chain none --frames 90 -o a.mp4")))
                          .wait(),
                      1, "cannot write 'a.mp4'"));
  EXPECT_EQ(files_in(), Words());
}

TEST_F(RenderTest, QualityAndEncoderAreHeeded) {
  for (const char* quality : {"20", "95"})
    ASSERT_TRUE(succeeded(
        render(fmt::format("demo --chain none --size 320 --frames 5 --quality {0} -o {0}.mp4", quality))));
  EXPECT_GT(read_file("95.mp4").size(), 3 * read_file("20.mp4").size());
  const bool has_nvenc = Process(program({"info"})).wait().out.find("nvenc") != std::string::npos;
  EXPECT_EQ(read_file("95.mp4").find("x264") == std::string::npos, has_nvenc);
  const Outcome forced = render("demo --frames 5 --encoder nvenc -o a.mp4");
  EXPECT_TRUE(has_nvenc ? succeeded(forced) : refused(forced, 1, "--encoder x264"));
}

TEST_F(RenderTest, FpsGivesAConstantRateAndDropsNothingForWaveringTimes) {
  make_base_clip(2);
  for (const char* late : {"180", "-180", "900"}) {
    ffmpeg(fmt::format(
        "-y -i base.mkv -vf settb=1/90000,setpts='N*3000+if(eq(mod(N,4),1),{},0)' -vsync passthrough "
        "-enc_time_base 1:90000 -video_track_timescale 90000 jitter.mp4",
        late));
    ASSERT_TRUE(succeeded(halotone("render jitter.mp4 --chain none --fps 30 --overwrite -o a.mp4")));
    EXPECT_EQ(decode("a.mp4").numbers(), counting(60)) << late;
  }
  ffmpeg("-i base.mkv -vf select='lt(n,15)+gte(n,45)' -vsync vfr screen.mp4");
  for (const int fps : {15, 30, 60}) {
    ASSERT_TRUE(succeeded(
        halotone(fmt::format("render screen.mp4 --chain none --fps {} --overwrite -o a.mov", fps))));
    const Movie movie = decode("a.mov");
    ASSERT_EQ(movie.times.size(), 2 * fps);
    for (int i = 0; i < 2 * fps; ++i) EXPECT_NEAR(movie.times[i], 1.0 * i / fps, 1e-4);
    EXPECT_EQ(movie.numbers()[fps], 14);
  }
  ASSERT_TRUE(succeeded(halotone("render screen.mp4 --fps 30 -o frames/ --format %04d.png")));
  EXPECT_EQ(files_in("frames").size(), 60);
}

TEST_F(RenderTest, ProResFramesNameTheirColours) {
  ASSERT_TRUE(succeeded(halotone("render demo --frames 1 --size 64 -o a.mov")));
  const std::string bytes = read_file("a.mov");
  EXPECT_EQ(bytes.substr(bytes.find("icpf") + 18, 3), "\1\1\1");  // Primaries, transfer and matrix: BT.709.
}

TEST_F(RenderTest, ATransparentPictureThroughAPaletteIsASprite) {
  ffmpeg(
      "-f lavfi -i testsrc2=64x64,format=rgba,geq=r='r(X,Y)':g='g(X,Y)':b='b(X,Y)':a='4*X' -frames:v 1 "
      "in.png");
  for (const std::string output :
       {"--look pico8 -o a.png", "--palette ega -o b.png", "--look gameboy --cell 4 -o a.webp"}) {
    ASSERT_TRUE(succeeded(halotone("render in.png " + output)));
    const std::string file = words(output).back();
    const std::string alpha =
        ffmpeg("-i " + file + " -vf format=rgba,alphaextract -f rawvideo -pix_fmt gray -");
    EXPECT_EQ(std::set(alpha.begin(), alpha.end()), (std::set{'\0', '\xFF'})) << output;
    EXPECT_EQ(probe(file, "stream=pix_fmt") == Words{"pal8"}, file.ends_with("png")) << output;
  }
}

}  // namespace
}  // namespace halotone::test
