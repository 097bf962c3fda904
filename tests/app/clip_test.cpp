// The awkward files that people bring, each against what FFmpeg makes of it.

#include <opencv2/imgcodecs.hpp>

#include <array>
#include <utility>

#include "app/media/source.hpp"
#include "app/session/open_source.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/sources.hpp"

namespace halotone::test {
namespace {

using namespace std::string_literals;
using testing::Contains;
using testing::HasSubstr;
using ClipTest = SandboxTest;

void expect_as_ffmpeg_shows_it(const std::string& file, double tolerance) {
  EXPECT_LT(
      mean_difference(read_all(*open_source(file)).frames.at(3).view(), decode(file).frames.at(3).view()),
      tolerance)
      << file;
}

TEST_F(ClipTest, TurnsRotatedVideoUpright) {
  make_base_clip(0.2);
  ffmpeg("-i base.mkv"s + kX264 + "plain.mp4");
  // The track header's matrix is patched, since FFmpeg's option for it differs by version.
  const std::string plain = read_file("plain.mp4");
  const std::size_t matrix = plain.find("tkhd") + 44;
  for (const auto& turn : {std::array{0, 1, -1, 0}, {-1, 0, 0, -1}, {0, -1, 1, 0}, {-1, 0, 0, 1}}) {
    std::string bytes = plain;
    for (std::size_t i = 0; i < 4; ++i)
      bytes.replace(matrix + 4 * (i + i / 2), 2,
                    {static_cast<char>(turn[i] >> 8), static_cast<char>(turn[i])});
    write_file("turned.mp4", bytes);
    EXPECT_EQ(open_source("turned.mp4")->info().size.width, turn[0] == 0 ? 120 : 160);
    expect_as_ffmpeg_shows_it("turned.mp4", 3);
  }
}

TEST_F(ClipTest, PlaysThroughDamageAndCountsIt) {
  make_base_clip(5);
  ffmpeg("-i base.mkv"s + kX264 + "-movflags +faststart plain.mp4");
  std::string bytes = read_file("plain.mp4");
  write_file("damaged.mp4", bytes.replace(bytes.size() / 2, 2048, 2048, '\0'));
  const std::unique_ptr<Source> source = open_source("damaged.mp4");
  const Movie movie = read_all(*source);
  EXPECT_EQ(movie.frames.size(), times_of("damaged.mp4").size());
  EXPECT_EQ(source->status().damaged, 150 - std::ssize(movie.frames));
  EXPECT_GT(source->status().damaged, 0);
  EXPECT_EQ(movie.numbers().back(), 149);
  EXPECT_NEAR(movie.times.back(), 149 / 30.0, 0.001);
  EXPECT_THAT(source->status().warning, HasSubstr("damaged"));
}

TEST_F(ClipTest, WarnsOfAFileThatIsCutShortAndOfNoOther) {
  make_base_clip(2);
  ffmpeg("-i base.mkv"s + kX264 + "-movflags +faststart a.mp4" + kX264 + "a.mkv -c:v mjpeg a.avi");
  for (const std::string file : {"a.mp4", "a.mkv", "a.avi"}) {
    const std::string bytes = read_file(file);
    write_file("cut", bytes.substr(0, bytes.size() * 3 / 4));
    const std::unique_ptr<Source> cut = open_source("cut");
    EXPECT_THAT(cut->info().warnings, Contains(HasSubstr("cut short"))) << file;
    EXPECT_GT(frames_of(*cut).size(), 30) << file;
    EXPECT_EQ(open_source(file)->info().warnings, Words()) << file;
  }
  // A recording of a broadcast starts between keyframes.
  write_file("late.ts", ffmpeg("-i a.mp4 -c copy -f mpegts -").substr(20 * 188));
  write_file("piped.avi", ffmpeg("-i a.avi -c copy -f avi -"));
  for (const auto& [file, first] : {std::pair{"late.ts", 30}, {"piped.avi", 0}}) {
    const std::unique_ptr<Source> source = open_source(file);
    EXPECT_EQ(read_all(*source).numbers(), counting(60 - first, first));
    EXPECT_EQ(source->info().warnings, Words()) << file;
    EXPECT_EQ(source->status().warning, "") << file;
  }
}

TEST_F(ClipTest, SquaresPixelsAndKeepsOddSizes) {
  make_base_clip(0.2);
  ffmpeg("-i base.mkv -vf scale=720:576,setsar=64/45"s + kX264 + "anamorphic.mp4");
  ffmpeg("-i base.mkv -vf scale=161:121,setsar=1 -c:v libvpx-vp9 odd.webm");
  EXPECT_EQ(read_all(*open_source("anamorphic.mp4")).frames.at(0).layout().size, (Size{1024, 576}));
  expect_as_ffmpeg_shows_it("odd.webm", 4);
}

TEST_F(ClipTest, TurnsAPhotoByItsExifTag) {
  std::vector<std::uint8_t> jpeg;
  cv::imencode(".jpg", as_mat(scene({40, 24}).view()), jpeg);
  const std::string exif =
      "\xFF\xE1\0\x22"
      "Exif\0\0MM\0\x2A\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0"s;
  write_file("photo.jpg", std::string(jpeg.begin(), jpeg.end()).insert(2, exif));
  EXPECT_EQ(open_source("photo.jpg")->info().size, (Size{24, 40}));
}

TEST_F(ClipTest, OpensAnyName) {
  make_base_clip(0.2);
  for (const char* name :
       {"take-12:30.mkv", "100%d.mkv", "vidéo 動画.mkv", "pipe:0", "no extension", "frame%04d.png"}) {
    std::filesystem::copy("base.mkv", name);
    EXPECT_EQ(read_all(*open_source(name)).numbers(), counting(6)) << name;
  }
}

TEST_F(ClipTest, RefusesWhatIsNoVideoWithTheReason) {
  make_base_clip(1);
  ffmpeg("-i base.mkv"s + kX264 + "whole.mp4");
  ffmpeg("-i base.mkv -frames:v 1 still.jpg");
  ffmpeg("-f lavfi -i sine=d=1 sound.m4a");
  ffmpeg("-f lavfi -i sine=d=1 -i still.jpg -map 0 -map 1 -c:v copy cover.mp3");
  write_file("unfinished.mp4", read_file("whole.mp4").substr(0, 3000));
  const std::string key(32, 'a');
  ffmpeg("-i whole.mp4 -c copy -encryption_scheme cenc-aes-ctr -encryption_key " + key + " -encryption_kid " +
         key + " locked.mp4");
  write_file("empty.mp4", "");
  write_file("notes.txt", std::string(9000, 'x'));
  write_file("list.mp4", "ffconcat version 1.0\nfile whole.mp4\n");
  const std::vector<std::pair<std::string, std::string>> files{
      {"sound.m4a", "no video"},    {"cover.mp3", "cover art"}, {"unfinished.mp4", "moov"},
      {"empty.mp4", "is empty"},    {"notes.txt", "no video"},  {"list.mp4", "no video"},
      {"gone.mp4", "No such file"}, {".", "a folder"},          {"locked.mp4", "is encrypted"}};
  for (const auto& [file, cause] : files)
    EXPECT_THAT([&name = file] { open_source(name); }, fails_with(cause));
}

}  // namespace
}  // namespace halotone::test
