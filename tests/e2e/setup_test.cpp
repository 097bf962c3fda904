// Installing packages and choosing what to build for, against stand-ins for the programs that they call.

#include <sys/stat.h>

#include "tests/support/sandbox.hpp"

namespace halotone::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class SetupTest : public SandboxTest {
 protected:
  static void stand_in(const char* name, const std::string& script) {
    write_file(name, "#!/bin/sh\n" + script + "\n");
    chmod(name, S_IRWXU);
  }

  static Outcome run(const Words& command) {
    return Process(command, {"PATH=" + std::filesystem::current_path().string() + ":/usr/bin:/bin"}).wait();
  }

  /// Installs every group on a machine that has none of it.
  static Outcome install_with(const std::string& apt_get) {
    stand_in("apt-get", apt_get);
    stand_in("dpkg-query", "exit 1");
    stand_in("sudo", R"(exec "$@")");
    return run(Words{HALOTONE_SOURCE_DIR "/scripts/install-packages"} + words("build test lint measure"));
  }
};

TEST_F(SetupTest, EveryCardGetsABuild) {
  // As CUDA 12.0 lists them.
  stand_in("nvcc", R"(printf 'sm_%s\n' 50 52 53 60 61 62 70 72 75 80 86 87 89 90)");
  write_file("choose.cmake", "cmake_minimum_required(VERSION 3.25)\ninclude(\"" HALOTONE_SOURCE_DIR
                             "/scripts/cmake/Architectures.cmake\")\n"
                             "choose_architectures(nvcc chosen why)\nmessage(\"[${chosen}] ${why}\")\n");
  for (const auto& [cards, chosen] : {std::pair{"echo 8.6", "[86]"},
                                      {"echo 12.0", "[90-virtual]"},
                                      {"echo 8.8", "[87-virtual]"},
                                      {"echo 6.1", "[] the card has compute capability 6.1"},
                                      {"echo 6.1; echo 8.9; echo 8.9", "[89]"},
                                      {"echo NVML library version: 550.1; exit 18", "[90]"}}) {
    stand_in("nvidia-smi", cards);
    EXPECT_THAT(run({HALOTONE_CMAKE, "-P", "choose.cmake"}).err, testing::StartsWith(chosen));
  }
}

TEST_F(SetupTest, AnOldFfmpegIsNamedBeforeAnythingIsCompiled) {
  write_file("libavutil.pc", "Name: libavutil\nDescription: FFmpeg 4.4's\nVersion: 56.70.100\n");
  const Outcome outcome = Process(Words{HALOTONE_CMAKE, "-S", HALOTONE_SOURCE_DIR} +
                                      words("-B build -G Ninja -DHALOTONE_CUDA=OFF"),
                                  {"PKG_CONFIG_PATH=" + std::filesystem::current_path().string()})
                              .wait();
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("FFmpeg 5.1"));
}

TEST_F(SetupTest, InstallsNoSoundServer) {
  ASSERT_TRUE(succeeded(install_with(R"(echo "$@" >>asked)")));
  EXPECT_THAT(read_file("asked"), HasSubstr(" cmake "));
  EXPECT_THAT(read_file("asked"),
              Not(testing::ContainsRegex(" (pulseaudio|pipewire|wireplumber|jackd|gstreamer1.0-pipewire)")));
}

TEST_F(SetupTest, StopsRatherThanRemoveAPackage) {
  // On a conflict, apt-get gives up with status 100 under --no-remove, and with -y alone goes ahead.
  const Outcome outcome =
      install_with(R"(case "$*" in *--no-remove*) exit 100 ;; install*) touch removed ;; esac)");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("Nothing was removed"));
  EXPECT_FALSE(std::filesystem::exists("removed"));
}

TEST_F(SetupTest, AUsableToolkitAndHostCompilerAreFoundOrTheReasonGiven) {
  write_file("choose.cmake",
             "cmake_minimum_required(VERSION 3.25)\ninclude(\"" HALOTONE_SOURCE_DIR
             "/scripts/cmake/ChooseCuda.cmake\")\n"
             "function(list_nvccs result)\nset(${result} ./gone ./old ./new PARENT_SCOPE)\nendfunction()\n"
             "choose_cuda(nvcc host why)\nmessage(\"[${nvcc}] ${host}${why}\")\n");
  const auto choice = [] { return run({HALOTONE_CMAKE, "-P", "choose.cmake"}).err; };
  EXPECT_THAT(choice(), testing::StartsWith("[] no nvcc"));
  stand_in("old", "echo Cuda compilation tools, release 11.8, V11.8.89");
  EXPECT_THAT(choice(), testing::StartsWith("[] ./old is from CUDA 11.8"));
  // As crt/host_config.h words it.
  stand_in("new", R"(case $1 in --version) echo release 12.4, V12.4.131 ;; -ccbin=$PWD/g++-13) ;; *)
    echo 'host_config.h:143:2: error: #error -- unsupported GNU version! gcc versions later than 13 are not supported!' >&2; exit 1 ;; esac)");
  stand_in("g++-15", "");
  EXPECT_THAT(choice(),
              testing::StartsWith("[] CUDA 12.4 takes no host compiler here (unsupported GNU version)"));
  stand_in("g++-13", "");
  EXPECT_THAT(choice(), testing::MatchesRegex("\\[./new\\] /.*/g..-13\n"));
}

TEST_F(SetupTest, AnOldCmakeIsNamedBeforeAnythingIsInstalled) {
  stand_in("cmake", "echo cmake version 3.22.1");
  EXPECT_THAT(install_with("touch asked").err, HasSubstr("CMake 3.25"));
  EXPECT_FALSE(std::filesystem::exists("asked"));
}

}  // namespace
}  // namespace halotone::test
