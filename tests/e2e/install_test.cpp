// What `cmake --install` leaves, used from a folder that is not the checkout.

#include <fmt/format.h>
#include <opencv2/imgcodecs.hpp>

#include "tests/support/clips.hpp"
#include "tests/support/sandbox.hpp"

namespace halotone::test {
namespace {

using testing::HasSubstr;

class InstallTest : public SandboxTest {
 protected:
  void SetUp() override {
    // Naming the component keeps the manifest of a real installation from being replaced.
    ASSERT_TRUE(succeeded(
        Process({HALOTONE_CMAKE, "--install", built("."), "--prefix", "usr", "--component", "Unspecified"})
            .wait()));
  }

  /// What bash offers for the last word, one a line.
  static std::string completions(std::string_view line) {
    const std::string script = R"(. usr/share/bash-completion/completions/halotone
        COMP_WORDS=("$0" "$@") COMP_CWORD=$#
        _halotone "$0" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        printf '%s\n' "${COMPREPLY[@]}" | sort -u)";
    return Process(Words{"bash", "-c", script, "usr/bin/halotone"} + words(line)).wait().out;
  }
};

TEST_F(InstallTest, GivesOneProgramWithItsManualAndCompletion) {
  EXPECT_EQ(files_in("usr/bin"), Words{"halotone"});
  EXPECT_TRUE(succeeded(
      Process(words("usr/bin/halotone render demo --look gameboy --size 64 --frames 1 -o a.png")).wait()));
  EXPECT_THAT(read_file("a.png"), testing::StartsWith("\x89PNG"));

  EXPECT_THAT(read_file("usr/share/man/man1/halotone.1"), HasSubstr(".TP\n.B \\-k N\n\\&The first blur's"));
  EXPECT_THAT(read_file("usr/share/applications/halotone.desktop"), HasSubstr("\nIcon=halotone\n"));
  EXPECT_EQ(files_in("usr/share/icons/hicolor/scalable/apps"), Words{"halotone.svg"});

  EXPECT_EQ(completions("re"), "render\n");
  EXPECT_EQ(completions("render demo --lo"), "--look\n--loop\n--lossless\n");
  EXPECT_EQ(completions("--look game"), "gameboy\n");
  EXPECT_EQ(completions("--backend c"), "cpu\ncuda\n");
  EXPECT_EQ(completions("--background t"), "transparent\n");
  EXPECT_EQ(completions("--only p"), "person\n");
  EXPECT_EQ(completions("list looks sep"), "sepia\n");
}

TEST_F(InstallTest, TheManualsCExampleBuildsBothWaysAndGivesRendersBytes) {
  if (Process({"ldd", built("libhalotone.so")}).wait().out.find("san.so") != std::string::npos)
    GTEST_SKIP() << "a sanitized library";
  const std::string manual = read_file(Path(HALOTONE_SOURCE_DIR) / "docs/library.md");
  const std::size_t start = manual.find("```c\n") + 5;
  write_file("example.c", manual.substr(start, manual.find("```", start) - start));
  write_file("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
      project(example C)
      find_package(halotone 1 REQUIRED)
      add_executable(example example.c)
      target_link_libraries(example halotone::halotone))");
  ffmpeg("-f lavfi -i testsrc2=322x242 -frames:v 1 in.ppm");
  const char* script = R"(set -e
      "$0" -S . -B build -G Ninja -DCMAKE_PREFIX_PATH="$PWD/usr" && "$0" --build build
      export PKG_CONFIG_PATH=$PWD/usr/$1/pkgconfig LD_LIBRARY_PATH=$PWD/usr/$1
      cc -std=c99 -Wall -Wextra -Wpedantic -Werror example.c $(pkg-config --cflags --libs halotone) -o example
      ./example pico8 < in.ppm > pico8.ppm
      build/example toon < in.ppm > toon.ppm)";
  const Outcome outcome = Process({"bash", "-c", script, HALOTONE_CMAKE, HALOTONE_LIBDIR}).wait();
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_EQ(outcome.err, "");
  for (const std::string look : {"pico8", "toon"}) {
    ASSERT_TRUE(succeeded(halotone(fmt::format("render in.ppm --strength 0.8 --look {0} -o {0}.png", look))));
    EXPECT_EQ(cv::norm(cv::imread(look + ".ppm"), cv::imread(look + ".png"), cv::NORM_INF), 0) << look;
  }
}

TEST_F(InstallTest, TheLibraryLinksLittleAndExportsOnlyItsOwn) {
  const std::string library = "usr/" HALOTONE_LIBDIR "/libhalotone.so";
  const std::string needs = Process({"ldd", library}).wait().out;
  EXPECT_THAT(needs, HasSubstr("libtbb"));
  EXPECT_THAT(needs, testing::Not(testing::ContainsRegex("opencv|libav|libGL|libcuda|glfw")));
  const std::string symbols =
      Process({"nm", "-D", "--defined-only", "--format=just-symbols", library}).wait().out;
  EXPECT_THAT(symbols, testing::MatchesRegex("(halotone_[a-z_]+\n){5,}"));
}

TEST_F(InstallTest, ThePluginsLoadWhereTheyAreInstalledForAllOrForOneUser) {
  EXPECT_THAT(read_file("usr/share/kdenlive/effects/halotone.xml"), HasSubstr(";pico8;"));
  EXPECT_EQ(files_in("usr/share/shotcut/qml/filters/halotone"), (Words{"meta.qml", "ui.qml"}));
  ASSERT_TRUE(succeeded(Process({HALOTONE_SOURCE_DIR "/scripts/install-plugins", built(".")}).wait()));
  const Path own_obs = ".config/obs-studio/plugins/halotone/bin/64bit/halotone.so";
  for (const std::string plugin :
       {"usr/" HALOTONE_LIBDIR "/obs-plugins/halotone.so", "usr/lib/frei0r-1/halotone.so", own_obs.c_str()}) {
    EXPECT_THAT(Process({"ldd", plugin}).wait().out,
                HasSubstr("libhalotone.so.1 => " + std::filesystem::current_path().string()));
  }
  unsetenv("FREI0R_PATH");
  EXPECT_EQ(ffmpeg("-f lavfi -i color=0x304050:16x2 -vf frei0r=halotone:threshold -frames:v 1 -pix_fmt gray "
                   "-f rawvideo -"),
            std::string(32, '\0'));
}

}  // namespace
}  // namespace halotone::test
