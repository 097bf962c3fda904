// What a clip's frames look like: colour, fields, size and alpha.

#include <fmt/format.h>
#include <opencv2/imgcodecs.hpp>

#include <array>
#include <tuple>

#include "app/session/open_source.hpp"
#include "kernels/backends/cpu/unpack.hpp"
#include "tests/support/picture_files.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/sources.hpp"

namespace halotone::test {
namespace {

using ClipPictureTest = SandboxTest;

constexpr std::array<Color, 8> kSaturatedBars{0xFF0000, 0x00FF00, 0x0000FF, 0xFFFF00,
                                              0x00FFFF, 0xFF00FF, 0xFFFFFF, 0x000000};

/// Writes bars.png, and encodes it in each way. A way ends in the file's name.
void encode_bars(const Words& ways) {
  Image bars({{256, 16}, Format::Bgr});
  for (int y = 0; y < 16; ++y) {
    for (int x = 0; x < 256; ++x) bars.view().set(x, y, kSaturatedBars[x / 32]);
  }
  cv::imwrite("bars.png", as_mat(bars.view()));
  std::string command = "-i bars.png";
  for (const std::string& way : ways) command += " -sws_flags accurate_rnd+area " + way;
  ffmpeg(command);
}

Image first_picture(const std::string& file) { return unpacked(frame_at(*open_source(file), 0).picture); }

int worst_bar(const std::string& way) {
  const Image picture = first_picture(words(way).back());
  int worst = 0;
  for (int bar = 0; bar < 8; ++bar) {
    const Color seen = picture.view().get((2 * bar + 1) * picture.view().width / 16, 8);
    worst = std::max(worst, color_distance(seen, kSaturatedBars[bar]));
  }
  return worst;
}

TEST_F(ClipPictureTest, SaturatedColorsAreRightInEveryMatrixRangeAndDepth) {
  Words ways;
  for (const auto& [matrix, tag] :
       {std::pair{"bt601", "smpte170m"}, {"bt709", "bt709"}, {"bt2020", "bt2020nc"}}) {
    for (const char* range : {"tv", "pc"}) {
      for (const char* format : {"yuv420p", "yuv422p10le", "yuv444p12le"}) {
        ways.push_back(
            fmt::format("-vf scale=out_color_matrix={0}:out_range={2},format={3} -colorspace {1} "
                        "-color_range {2} -c:v ffv1 {0}-{2}-{3}.mkv",
                        matrix, tag, range, format));
      }
    }
  }
  const std::string bt709 = "-vf scale=out_color_matrix=bt709,format=yuv420p -colorspace bt709 ";
  ways.push_back(bt709 + "-c:v libx264 -crf 1 h264.mp4");
  ways.push_back(bt709 + "-c:v libvpx-vp9 -lossless 1 vp9.webm");
  ways.emplace_back(
      "-vf scale=1280:16:out_color_matrix=bt709,format=yuv420p -colorspace unknown untagged-hd.y4m");
  ways.emplace_back("-pix_fmt yuv420p untagged-sd.y4m");
  ways.emplace_back("-vf scale=1280:16,format=yuvj422p -c:v mjpeg -q:v 1 jpeg-hd.avi");
  encode_bars(ways);
  for (const std::string& way : ways) EXPECT_LE(worst_bar(way), 2) << way;
}

TEST_F(ClipPictureTest, ReadsCommonAndRarePixelFormats) {
  Words ways;
  for (const char* format :
       {"nv12", "nv21", "yuyv422", "uyvy422", "yuv440p", "yuv411p", "yuv410p", "yuv420p10be", "yuv444p16le",
        "bgr0", "0rgb", "rgb24", "rgb48le", "rgb48be", "rgb565le", "gbrp10le"})
    ways.push_back(fmt::format("-pix_fmt {0} -c:v rawvideo {0}.nut", format));
  ways.emplace_back("-vf split[a][b];[a]palettegen[p];[b][p]paletteuse -c:v rawvideo palette.avi");
  ways.emplace_back("-pix_fmt bgr24 -c:v rawvideo -flipped_raw_rgb 1 bottom-up.avi");
  encode_bars(ways);
  for (const std::string& way : ways) {
    EXPECT_LE(worst_bar(way), way.find("565") != std::string::npos ? 7 : 2) << way;
    EXPECT_FALSE(open_source(words(way).back())->info().has_alpha) << way;
  }
}

TEST_F(ClipPictureTest, FullRangeKeepsEveryLevel) {
  ffmpeg(
      "-f lavfi -i color=s=256x16:d=0.04,format=gbrp,geq=r=X:g=X:b=X -vf "
      "scale=out_range=pc,format=yuv420p10le "
      "-color_range pc -c:v ffv1 deep.mkv -pix_fmt gray -c:v ffv1 gray.mkv");
  for (const char* file : {"deep.mkv", "gray.mkv"}) {
    const Image ramp = first_picture(file);
    for (int x = 0; x < 256; ++x)
      ASSERT_LE(color_distance(ramp.view().get(x, 8), gray_color(x)), 1) << file << x;
  }
}

TEST_F(ClipPictureTest, HdrIsToneMappedBackToThePictureThatItWasMadeFrom) {
  ffmpeg("-f lavfi -i testsrc2=160x90 -vf eq=saturation=0.7,format=rgb24 -frames:v 1 sdr.png");
  for (const char* transfer : {"smpte2084", "arib-std-b67"}) {
    ffmpeg(fmt::format(
        "-i sdr.png -vf format=gbrp,zscale=tin=bt709:pin=bt709:min=gbr:rin=full:t={0}:p=bt2020:"
        "m=bt2020nc:r=limited:npl=203,format=yuv420p10le -color_trc {0} -color_primaries bt2020 "
        "-colorspace bt2020nc -c:v libx265 -crf 8 -x265-params log-level=none:max-cll=600,200 hdr.mp4",
        transfer));
    const Frame frame = frame_at(*open_source("hdr.mp4"), 0).picture;
    EXPECT_LT(mean_difference(unpacked(frame).view(), to_image(cv::imread("sdr.png")).view()), 15)
        << transfer;
    EXPECT_EQ(frame.format.color.peak_nits, transfer[0] == 's' ? 600 : 0);
  }
}

TEST_F(ClipPictureTest, InterlacedVideoShowsItsEarlierFieldWithNoCombs) {
  // An edge that moves 8 pixels a field, so that frame n's earlier field has it at 16 n.
  for (const auto& [order, coding] :
       {std::pair{"tff", "-c:v libx264 -crf 5 -flags +ilme+ildct -x264opts tff=1 -f mpegts a.mts"},
        {"bff", "-c:v mpeg2video -q:v 1 -flags +ilme+ildct -top 0 a.mpg"},
        {"bff", "-c:v huffyuv -field_order bb a.mkv"}}) {
    ffmpeg(
        fmt::format("-f lavfi -i nullsrc=128x64:r=50:d=0.24,geq=lum=16+219*lt(X\\,8*N):cb=128:cr=128 -vf "
                    "interlace={}:lowpass=0 {}",
                    order, coding));
    const Movie movie = read_all(*open_source(words(coding).back()));
    ASSERT_EQ(movie.frames.size(), 6) << coding;
    for (int y = 8; y < 56; ++y) {
      ASSERT_GT(luma(movie.frames[3].view().get(44, y)), 235) << coding;
      ASSERT_LT(luma(movie.frames[3].view().get(52, y)), 20) << coding;
    }
  }
}

TEST_F(ClipPictureTest, AChangeOfSizeIsFittedToTheFirst) {
  write_file("both.h264", ffmpeg("-f lavfi -i color=red:64x48:d=0.2 -c:v libx264 -f h264 -") +
                              ffmpeg("-f lavfi -i color=blue:96x96:d=0.2 -c:v libx264 -f h264 -"));
  ASSERT_TRUE(succeeded(halotone("render both.h264 --chain none --lossless -o out.mkv")));
  const Movie movie = decode("out.mkv");
  ASSERT_EQ(movie.frames.size(), 10);
  EXPECT_EQ(movie.frames[5].layout().size, (Size{64, 48}));
  EXPECT_LE(color_distance(movie.frames[4].view().get(2, 24), 0xFF0000), 3);
  EXPECT_LE(color_distance(movie.frames[5].view().get(32, 24), 0x0000FF), 3);
  EXPECT_EQ(movie.frames[5].view().get(2, 24), 0) << "a bar beside the square";
}

TEST_F(ClipPictureTest, PlaysTheDefaultTrackAndNeverTheCover) {
  ffmpeg(
      "-f lavfi -i color=red:32x32:d=0.2 -f lavfi -i color=blue:16x16:d=0.2 -map 0 -map 1 -c:v ffv1 "
      "-disposition:v:0 0 -disposition:v:1 default second.mkv -map 0 -frames:v 1 cover.png");
  ffmpeg(
      "-i cover.png -i second.mkv -map 0 -map 1:1 -c:v:0 copy -c:v:1 libx264 -disposition:v:0 attached_pic "
      "covered.mp4");
  for (const char* file : {"second.mkv", "covered.mp4"})
    EXPECT_LE(color_distance(first_picture(file).view().get(8, 8), 0x0000FF), 3) << file;
}

TEST_F(ClipPictureTest, ReadsAlphaFromEveryFormatThatHasIt) {
  const Words ways{"-c:v prores_ks -profile:v 4444 -pix_fmt yuva444p10le prores.mov",
                   "-c:v qtrle qtrle.mov",
                   "-c:v libvpx-vp9 -pix_fmt yuva420p vp9.webm",
                   "-c:v libvpx -auto-alt-ref 0 -pix_fmt yuva420p vp8.webm",
                   "-f apng animated.png",
                   "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse a.gif",
                   "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse -c:v png palette.mov"};
  const std::string half =
      "-f lavfi -i color=red:64x32:r=10:d=0.3,format=rgba,geq=r=255:g=0:b=0:a=255*lt(X\\,32+N)";
  std::string command = half;
  for (const std::string& way : ways) command += " " + way;
  ffmpeg(command);
  ffmpeg(half +
         " -filter_complex split[a][b];[a]format=yuv420p[c];[b]alphaextract[d] -map [c] -map [d] "
         "-c:v libaom-av1 -cpu-used 8 -color_range:v:1 pc a.avif");
  for (const std::string& way : ways + Words{"a.avif"}) {
    const std::unique_ptr<Source> source = open_source(words(way).back());
    EXPECT_TRUE(source->info().has_alpha) << way;
    const Movie movie = read_all(*source);
    ASSERT_EQ(movie.frames.size(), 3) << way;
    const ImageView last = movie.frames.back().view();
    ASSERT_EQ(last.format, Format::Bgra) << way;
    EXPECT_LE(color_distance(last.get(8, 8), 0xFF0000), 4) << way;
    EXPECT_GE(last.row(8)[4 * 8 + 3], 253) << way;
    EXPECT_LE(last.row(8)[4 * 56 + 3], 2) << way;
  }
}

TEST_F(ClipPictureTest, HevcWhoseAlphaWouldBeLostIsRefused) {
  ffmpeg(
      "-f lavfi -i color=red:64x64:d=0.08 -c:v libx265 -preset ultrafast -x265-params log-level=none a.mov");
  EXPECT_THAT(open_source("a.mov")->info().warnings, testing::IsEmpty());
  // This x265 writes no alpha, so the message that holds its name is given the type of one that declares it.
  std::string file = read_file("a.mov");
  file.at(file.find("\x4E\x01\x05", file.rfind("hvcC")) + 2) = '\xA5';
  write_file("a.mov", file);
  EXPECT_THAT([] { open_source("a.mov"); }, fails_with("HEVC with alpha"));
}

TEST_F(ClipPictureTest, AGifIsOpaqueUnlessAFrameShowsThrough) {
  // FFmpeg stores what stays the same as transparent pixels, which hide nothing.
  ffmpeg("-f lavfi -i testsrc2=64x48:r=5:d=1 -vf split[a][b];[a]palettegen[p];[b][p]paletteuse plain.gif");
  const std::unique_ptr<Source> plain = open_source("plain.gif");
  EXPECT_FALSE(plain->info().has_alpha);
  EXPECT_TRUE(same(read_all(*plain).frames.at(4).view(), decode("plain.gif").frames.at(4).view()));

  // The first frame is opaque, and is cleared away. The second is one transparent pixel.
  using namespace std::string_literals;
  const auto frame = [](char index) {
    return "!\xF9\4\x09\x0A\0\1\0,\0\0\0\0\1\0\1\0\0\2\2"s + (index == 0 ? "\x44" : "\x4C") + "\1\0"s;
  };
  write_file("later.gif", "GIF89a\1\0\1\0\x80\0\0\xFF\0\0\0\0\0"s + frame(0) + frame(1) + ";");
  const Movie later = read_all(*open_source("later.gif"));
  ASSERT_EQ(later.frames.size(), 2);
  ASSERT_EQ(later.frames[0].layout().format, Format::Bgra);
  EXPECT_EQ(later.frames[0].view().data[3], 255);
  EXPECT_EQ(later.frames[1].view().data[3], 0);
}

TEST_F(ClipPictureTest, ColourTagsAreFollowedOrRefusedByName) {
  const auto color_with = [](const std::string& tags, Color stored) {
    const Rgb samples = channels_of(stored);
    write_file("raw", std::string(256, static_cast<char>(samples.r)) +
                          std::string(256, static_cast<char>(samples.g)) +
                          std::string(256, static_cast<char>(samples.b)));
    // On both sides, or FFmpeg 7 converts.
    ffmpeg(fmt::format("-y -f rawvideo -pix_fmt yuv444p -s 16x16 {0} -i raw -c:v libx264 -qp 0 {0} a.mp4",
                       "-color_range pc " + tags));
    return read_all(*open_source("a.mp4")).frames.at(0).view().get(0, 0);
  };
  EXPECT_EQ(color_with("-colorspace ycgco", 0x7174CB), 0xC86532);
  EXPECT_EQ(color_with("-color_trc linear", 0x378080), 0x808080);
  // Display P3's (200, 100, 50), with sRGB's curve, is sRGB's (215, 93, 31).
  EXPECT_LE(color_distance(
                color_with("-colorspace ycgco -color_primaries smpte432 -color_trc iec61966-2-1", 0x7174CB),
                0xD75D1F),
            2);
  for (const auto& [tags, name] : {std::pair{"-colorspace ictcp", "ictcp"},
                                   {"-colorspace bt2020c", "bt2020c"},
                                   {"-color_trc log100", "log100"}})
    EXPECT_THAT([&] { color_with(tags, 0x808080); }, fails_with(name));
}

/// Adds a box to the first track's description of its frames. The file's index must come last.
void add_to_sample_entry(const Path& path, const std::string& name, const std::string& data) {
  std::string bytes = read_file(path);
  const auto length_at = [&](std::size_t place) {
    return 256 * std::uint8_t(bytes[place + 2]) + std::uint8_t(bytes[place + 3]);
  };
  std::vector<std::size_t> places{bytes.rfind("moov") - 4};
  for (const char* box : {"trak", "mdia", "minf", "stbl", "stsd"})
    places.push_back(bytes.find(box, places.back()) - 4);
  places.push_back(places.back() + 16);
  bytes.insert(places.back() + length_at(places.back()), number_bytes(data.size() + 8) + name + data);
  for (const std::size_t place : places)
    bytes.replace(place, 4, number_bytes(length_at(place) + data.size() + 8));
  write_file(path, bytes);
}

TEST_F(ClipPictureTest, DolbyVisionWithNoBaseIsRefusedByName) {
  ffmpeg("-f lavfi -i color=s=16x16:d=0.1 a.mp4");
  add_to_sample_entry("a.mp4", "dvcC", number_bytes(0x01000A0D) + std::string(20, '\0'));
  EXPECT_THAT([] { open_source("a.mp4"); }, fails_with("Dolby Vision profile 5"));
}

TEST_F(ClipPictureTest, AContainersCropIsKept) {
  ffmpeg("-f lavfi -i color=white:s=80x48:d=0.1,pad=96:64:4:10 -qp 0 a.mp4 -qp 0 whole.mkv");
  std::string aperture;
  for (const int value : {80, 48, -4, 2})
    aperture += number_bytes(static_cast<std::uint32_t>(value)) + number_bytes(1);
  add_to_sample_entry("a.mp4", "clap", aperture);
  for (const char* output : {"a.mkv", "b.mkv --display-dimensions 0:80x48"})
    ASSERT_TRUE(succeeded(
        Process(words(std::string("mkvmerge -q -o ") + output + " --cropping 0:4,10,12,6 whole.mkv"))
            .wait()));
  for (const char* file : {"a.mp4", "a.mkv", "b.mkv"})
    EXPECT_TRUE(same(read_all(*open_source(file)).frames.at(0).view(), flat({80, 48}, kWhite).view()))
        << file;
}

}  // namespace
}  // namespace halotone::test
