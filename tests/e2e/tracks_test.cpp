// What travels beside the picture through `render`: sound, subtitles, chapters and tags.

#include <fmt/format.h>

#include "tests/support/clips.hpp"

namespace halotone::test {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;
using TracksTest = SandboxTest;

Outcome pass_through(const std::string& arguments) {
  Outcome outcome = Process(program(words("render --chain none --overwrite " + arguments))).wait();
  EXPECT_TRUE(succeeded(outcome)) << arguments;
  return outcome;
}

/// By the samples that decode, whatever their timestamps say.
double seconds_of_sound(const std::string& file) {
  return static_cast<double>(ffmpeg("-threads 16 -i " + file + " -map 0:a -ac 1 -ar 48000 -f u8 -").size()) /
         48000;
}

TEST_F(TracksTest, ACutEndsPictureAndSoundAtTheTimeGiven) {
  // One frame is held from 1 to 6 s, as a screen recorder holds it.
  ffmpeg(
      "-f lavfi -i testsrc2=64x48:r=10 -f lavfi -i sine=r=48000 -t 7 -vf select='lt(t,1)+gte(t,6)' -fps_mode "
      "passthrough "
      "-c:v libx264 -bf 0 -c:a aac screen.mp4");
  for (const auto& [range, seconds] : {std::pair{"--end 4", "4.000000"},
                                       {"--start 3", "4.000000"},
                                       {"--start 2 --end 4", "2.000000"},
                                       {"--start 0.25 --end 0.8125 --fps 3", "0.562500"},
                                       {"--frames 3", "0.300000"}}) {
    pass_through(fmt::format("screen.mp4 {} -o a.mp4", range));
    EXPECT_EQ(probe("a.mp4", "stream=duration", "v") + probe("a.mp4", "stream=duration", "a"),
              Words(2, seconds))
        << range;
  }
  // These can drop the rest of a packet. Matroska's times are whole milliseconds.
  ffmpeg(
      "-i screen.mp4 -t 2 -c:v copy -c:a flac flac.mkv -t 2 -c:v copy -c:a pcm_s16le pcm.mov -t 2 -c:v copy "
      "-c:a libopus opus.mkv");
  for (const auto& [arguments, tolerance] : {std::pair{"screen.mp4 --start 0.33 --end 1.03 -o a.mov", 1e-6},
                                             {"pcm.mov --start 0.33 --end 1.03 -o a.mkv", 1e-6},
                                             {"flac.mkv --end 0.7 -o a.mkv", 1e-6},
                                             {"opus.mkv --end 0.7 -o a.webm", 0.001},
                                             {"screen.mp4 --start 0.33 --end 1.03 -o a.webm", 0.001}}) {
    pass_through(arguments);
    EXPECT_NEAR(seconds_of_sound(words(arguments).back()), 0.7, tolerance) << arguments;
  }
}

TEST_F(TracksTest, SoundFollowsThePictureAcrossAJoinAndPastAWildTimestamp) {
  ffmpeg(
      "-f lavfi -i testsrc2=64x48:r=25 -f lavfi -i aevalsrc='sin(6000*t)*between(mod(t,1),0.5,0.6)':s=48000 "
      "-t 3 -c:v libx264 -c:a aac whole.ts");
  std::string bytes = read_file("whole.ts");
  write_file("joined.ts", bytes + bytes);
  std::size_t header = 0;
  for (int seen = 0; seen < 3; ++seen) header = bytes.find(std::string("\0\0\1\xC0", 4), header + 1);
  bytes.at(header + 10) ^= 0x10;
  write_file("wild.ts", bytes);
  for (const auto& [input, onsets] :
       {std::pair{"joined.ts", std::vector{0.5, 1.5, 2.5, 3.5, 4.5, 5.5}}, {"wild.ts", {0.5, 1.5, 2.5}}}) {
    for (const char* output : {"a.mp4", "a.webm"}) {
      SCOPED_TRACE(fmt::format("{} to {}", input, output));
      pass_through(fmt::format("{} -o {}", input, output));
      EXPECT_NEAR(duration_of(output), static_cast<double>(onsets.size()), 0.06);
      EXPECT_NEAR(seconds_of_sound(output), static_cast<double>(onsets.size()), 0.06);
      std::vector<double> heard = sound_onsets(output);
      const double first_frame = times_of(output).at(0);
      for (double& time : heard) time -= first_frame;
      EXPECT_THAT(heard, Pointwise(DoubleNear(0.03), onsets));
    }
  }
}

TEST_F(TracksTest, ALongSilenceIsFilledInItsPlace) {
  ffmpeg(
      "-f lavfi -i color=s=16x16:r=1:d=40 -f lavfi -i aevalsrc='sin(6000*t)*between(mod(t,1),0.5,0.6)':d=2 "
      "-af asetpts='PTS+gte(T,1)*35/TB' -c:v ffv1 -c:a pcm_s16le gap.mkv");
  pass_through("gap.mkv -o a.mov");
  EXPECT_THAT(sound_onsets("a.mov"), Pointwise(DoubleNear(0.003), {0.5, 36.5}));
}

TEST_F(TracksTest, AnMp4GetsAacAndAConstantRate) {
  ffmpeg(
      "-f lavfi -i testsrc2=64x48:r=60:d=0.5 -f lavfi -i sine=r=48000:d=0.5 -map 0 -map 1 -map 1 -map 1 -map "
      "1 -c:v libx264 "
      "-c:a:0 libmp3lame -c:a:1 libopus -c:a:2 ac3 -c:a:3 aac -metadata:s:a:1 language=fra in.mkv");
  EXPECT_THAT(pass_through("in.mkv --fps 75 -o a.apng").err, HasSubstr("--fps 75 does nothing"));
  pass_through("in.mkv -o a.mp4");
  EXPECT_EQ(probe("a.mp4", "stream=codec_name", "a"), Words(4, "aac"));
  EXPECT_EQ(probe("a.mp4", "stream_tags=language", "a:1"), Words{"fra"});
  for (const auto& [stream, step] : {std::pair{"v:0", 1500}, {"a:3", 1024}}) {
    const Words stamps = probe("a.mp4", "frame=pts", stream);
    ASSERT_GT(stamps.size(), 20);
    for (std::size_t i = 2; i < stamps.size(); ++i)
      EXPECT_EQ(std::stoi(stamps[i]) - std::stoi(stamps[i - 1]), step) << stream;
  }
}

TEST_F(TracksTest, SubtitlesChaptersAndTagsAreCutToTheRangeOrNamed) {
  write_file("tags.txt",
             ";FFMETADATA1\ntitle=Holiday\nlocation=+48.8577+002.2950/\ncreation_time=2021-06-01T12:00:00Z\n"
             "[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=10\ntitle=One\n[CHAPTER]\nTIMEBASE=1/"
             "10\nSTART=10\nEND=15\ntitle=Two\n"
             "[CHAPTER]\nTIMEBASE=1/10\nSTART=15\nEND=20\ntitle=Three\n");
  write_file("words.srt",
             "1\n00:00:00,100 --> 00:00:00,400\nBefore\n\n2\n00:00:00,400 --> 00:00:00,700\nHello\n\n"
             "3\n00:00:01,000 --> 00:00:01,500\nAgain\n\n4\n00:00:01,600 --> 00:00:01,900\nAfter\n");
  const std::string maps = " -map 0 -map 1 -map_metadata 2 -map_chapters 2 -c:v libx264 ";
  ffmpeg("-f lavfi -i testsrc2=64x48:r=10:d=2 -i words.srt -i tags.txt" + maps + "in.mkv" + maps +
         "-c:s mov_text in.mp4");
  for (const std::string arguments :
       {"in.mkv --end 1.3 -o a.mkv", "in.mkv --end 1.3 -o a.mp4", "in.mkv --frames 8 -o a.webm",
        "in.mp4 --frames 8 -o a.mov", "in.mp4 --end 1.3 -o a.mkv"}) {
    SCOPED_TRACE(arguments);
    const std::string output = words(arguments).back();
    pass_through("--start 0.5 " + arguments);
    EXPECT_EQ(ffmpeg("-i " + output + " -map 0:s -c:s text -f srt -"),
              "1\n00:00:00,000 --> 00:00:00,200\nHello\n\n2\n00:00:00,500 --> 00:00:00,800\nAgain\n\n");
    EXPECT_EQ(probe(output, "chapter=start_time,end_time:chapter_tags=title"),
              words("0.000000 0.500000 One 0.500000 0.800000 Two"));
    const Words tags = probe(output, "format_tags");
    EXPECT_THAT(tags, testing::IsSupersetOf({"Holiday", "2021-06-01T12:00:00.000000Z"}));
    EXPECT_THAT(tags, testing::Each(testing::Not(HasSubstr("48.85"))));
  }
  EXPECT_THAT(pass_through("in.mkv -o a.apng").err,
              AllOf(HasSubstr("subtitles"), HasSubstr("chapters"), HasSubstr("title"), HasSubstr("date")));
}

TEST_F(TracksTest, AnMp4JoinsSubtitlesThatOverlap) {
  write_file("words.srt",
             "1\n00:00:01,000 --> 00:00:03,000\nOne\n\n2\n00:00:01,000 --> 00:00:02,000\nTwo\n\n"
             "3\n00:00:03,000 --> 00:00:04,000\nNext\n\n4\n00:00:38,000 --> 00:00:39,000\nLate\n");
  ffmpeg("-f lavfi -i color=s=16x16:r=1:d=40 -i words.srt -c:v ffv1 in.mkv");
  for (const std::string output : {"a.mp4", "a.mov"}) {
    pass_through("in.mkv -o " + output);
    std::string text = ffmpeg("-i " + output + " -map 0:s -c:s text -f srt -");
    std::erase(text, '\r');
    EXPECT_EQ(text,
              "1\n00:00:01,000 --> 00:00:02,000\nOne\nTwo\n\n2\n00:00:02,000 --> 00:00:03,000\nOne\n\n"
              "3\n00:00:03,000 --> 00:00:04,000\nNext\n\n4\n00:00:38,000 --> 00:00:39,000\nLate\n\n")
        << output;
  }
}

TEST_F(TracksTest, NoFormOfALocationIsCarried) {
  const auto subtitles = [](const Words& lines) {
    std::string text;
    for (std::size_t i = 0; i < lines.size(); ++i)
      text += fmt::format("{}\n00:00:0{},000 --> 00:00:0{},500\n{}\n\n", i + 1, i, i, lines[i]);
    return text;
  };
  for (const std::string place : {"F/2.8, ISO 100, GPS (48.8577, -45.6789, 19), H 30.0m",
                                  "<font size=\"28\">[latitude: 48.857] [longtitude: 2.29]</font>",
                                  "$GPRMC,123519,A,4851.46,N,00217.70,E", "48°51'27\"N 2°17'42\"E",
                                  "52 KM/H N48.857 E2.295", "+48.8577+002.2950/"}) {
    SCOPED_TRACE(place);
    write_file("drone.srt", subtitles({place, place}));
    write_file("words.srt", subtitles({"It costs 3.50, or 4.25 at 20°", place, "Home by 10"}));
    ffmpeg(words("-y -f lavfi -i color=s=16x16:r=2:d=3 -i drone.srt -i words.srt -map 0 -map 1 -map 2 "
                 "-attach drone.srt "
                 "-metadata:s:t mimetype=text/plain -c:v ffv1") +
           Words{"-metadata", "comment=" + place, "-metadata:s:s:1", "title=" + place, "in.mkv"});
    for (const std::string output : {"a.mp4", "a.mkv", "a.webm"}) {
      EXPECT_THAT(pass_through("in.mkv -o " + output).err, HasSubstr("subtitle track gives the location"));
      EXPECT_EQ(probe(output, "stream=index", "s").size(), 1);
      EXPECT_THAT(read_file(output), AllOf(HasSubstr("It costs"), HasSubstr("Home by"),
                                           testing::Not(testing::ContainsRegex("48\\.85|4851|48°"))));
    }
  }
}

TEST_F(TracksTest, WebVttIsReadAsMkvmergeStoresIt) {
  write_file("words.vtt", "WEBVTT\n\n00:00.000 --> 00:01.000\nHello\n");
  ffmpeg("-f lavfi -i color=s=16x16:r=2:d=1 -c:v ffv1 video.mkv");
  ASSERT_TRUE(succeeded(Process(words("mkvmerge -q -o in.mkv video.mkv words.vtt")).wait()));
  for (const std::string output : {"a.mp4", "a.mkv", "a.webm"}) {
    pass_through("in.mkv -o " + output);
    EXPECT_THAT(ffmpeg("-i " + output + " -map 0:s -f srt -"), HasSubstr("Hello")) << output;
  }
}

TEST_F(TracksTest, CutSoundHoldsTheRangeAlone) {
  const auto loudest = [](const std::string& arguments) {
    int most = 0;
    for (const char sample : ffmpeg(arguments + " -map 0:a -ac 1 -f s8 -"))
      most = std::max(most, std::abs(sample));
    return most;
  };
  // Loud up to 0.96 s, and from 2 s on.
  ffmpeg(
      "-f lavfi -i color=s=16x16:r=10 -f lavfi -i aevalsrc='0.9*sin(6000*t)*not(between(t,0.96,2))':s=44100 "
      "-t 3 -c:a aac in.mp4");
  pass_through("in.mp4 --start 1 --end 1.9 -o a.mp4");
  EXPECT_LE(loudest("-ignore_editlist 1 -i a.mp4"), 2);
  for (const std::string output : {"a.mp4", "a.mkv", "a.webm"}) {
    pass_through("in.mp4 --start 0.51 -o " + output);
    EXPECT_GT(loudest("-i " + output + " -af atrim=end_sample=200"), 80) << output;
  }
  EXPECT_EQ(probe("a.mkv", "stream=codec_name,sample_rate", "a"), words("flac 44100"));
}

TEST_F(TracksTest, TimecodeAndStereoStayWhileTheyHoldAndAreElseNamed) {
  ffmpeg("-f lavfi -i color=s=32x32:r=25:d=2 -c:v prores_ks -timecode 01:00:00:00 timecode.mov");
  pass_through("timecode.mov --start 1.2 -o a.mov");
  EXPECT_EQ(probe("a.mov", "stream_tags=timecode"), Words{"01:00:01:05"});
  for (const char* output : {"--fps 10 -o a.mov", "-o a.gif"})
    EXPECT_THAT(pass_through(std::string("timecode.mov ") + output).err, HasSubstr("timecode"));

  ffmpeg("-f lavfi -i color=s=32x32:r=25:d=0.2 -c:v ffv1 flat.mkv");
  ASSERT_TRUE(succeeded(
      Process(words("mkvmerge -q -o sphere.mkv --stereo-mode 0:3 --projection-type 0:1 flat.mkv")).wait()));
  for (const std::string output : {"a.mp4", "a.mkv", "a.webm"}) {
    pass_through("sphere.mkv -o " + output);
    EXPECT_THAT(probe(output, "stream_side_data"), testing::Contains("equirectangular")) << output;
  }
  for (const char* output : {"a.mkv", "a.webm"})
    EXPECT_THAT(probe(output, "stream_side_data"), testing::Contains("top and bottom")) << output;
  // The box itself, since ffprobe 7.1 does not report its mode.
  EXPECT_THAT(read_file("a.mp4"), HasSubstr(std::string("st3d\0\0\0\0\1", 9)));
  EXPECT_THAT(pass_through("sphere.mkv --crop 16x16+0+0 -o a.mp4").err,
              HasSubstr("360° projection and stereo layout"));
}

}  // namespace
}  // namespace halotone::test
