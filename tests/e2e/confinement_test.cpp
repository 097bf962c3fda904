// A file reaches only a decoder that the manual lists, and no decoder opens anything else.
#include <gmock/gmock.h>
#include <sys/inotify.h>

#include <filesystem>

#include "app/base/file_descriptor.hpp"
#include "tests/support/clips.hpp"

namespace halotone::test {
namespace {

using ConfinementTest = SandboxTest;

TEST_F(ConfinementTest, NoFileMakesAnotherBeOpened) {
  std::filesystem::create_directory("private");
  ffmpeg("-f lavfi -i color=s=16x16:d=0.2 -frames:v 1 private/a.png private/a.ts");
  ffmpeg("-i private/a.png fine.png");
  const std::string folder = std::filesystem::absolute("private");
  const Words files{
      std::string(R"(<VRTDataset rasterXSize="16" rasterYSize="16">)").append(90, ' ') +
          R"(<!--DTED--><VRTRasterBand dataType="Byte" band="1"><SimpleSource><SourceFilename>)" + folder +
          "/a.png</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>",
      R"(<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><image href=")" +
          folder + R"(/a.png"/></svg>)",
      "ffconcat version 1.0\nfile private/a.ts\n",
      "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + folder + "/a.ts\n#EXT-X-ENDLIST\n"};
  const FileDescriptor watch(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  ASSERT_GE(inotify_add_watch(watch.get(), "private", IN_OPEN), 0);
  std::array<char, 4096> events{};
  for (const std::string& text : files) {
    write_file("f1.png", text);
    for (const char* use : {"f1.png", "f%d.png", "f1.png --decoder opencv", "fine.png --palette f1.png",
                            "fine.png --background f1.png", "fine.png --chain multiply:mask=f1.png"}) {
      const Outcome outcome = halotone(std::string("render -o out.png ") + use);
      EXPECT_THAT(outcome.status, testing::AnyOf(1, 2)) << use << text;
      EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr("damaged"))) << use << text;
      EXPECT_LT(read(watch.get(), events.data(), events.size()), 0) << use << text;
    }
  }
  read_file("private/a.png");
  EXPECT_GT(read(watch.get(), events.data(), events.size()), 0) << "the watch works";
}

TEST_F(ConfinementTest, WhatIsNotReadIsNamed) {
  using namespace std::string_literals;
  for (const auto& [bytes, cause] : {std::pair{"<svg width=\"1\"/>"s, "SVG"},
                                     {"%PDF-1.4"s, "PDF"},
                                     {std::string(128, '\0') + "DICM", "DICOM"},
                                     {"GIF89a\x30\x75\x30\x75\0\0\0;"s, "30000x30000 pixels"},
                                     {"YUV4MPEG2 W30000 H30000 F1:1\nFRAME\n"s, "30000x30000 pixels"}}) {
    write_file("file", bytes);
    EXPECT_TRUE(refused(halotone("render file -o a.png"), 1, cause));
  }
  EXPECT_TRUE(refused(halotone("render rtsp://camera.invalid/a -o a.png"), 1, "Pipe a stream in"));
}

}  // namespace
}  // namespace halotone::test
