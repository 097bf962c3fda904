// The manual's own commands and links.
#include <fmt/format.h>
#include <opencv2/imgcodecs.hpp>

#include <regex>
#include <sstream>

#include "tests/support/clips.hpp"
#include "tests/support/faces.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/screen.hpp"

namespace halotone::test {
namespace {

namespace fs = std::filesystem;

std::vector<Path> manual_pages() {
  const Path root = HALOTONE_SOURCE_DIR;
  std::vector<Path> pages{root / "README.md", root / "CONTRIBUTING.md", root / "CHANGELOG.md"};
  std::ranges::copy_if(fs::recursive_directory_iterator(root / "docs"), std::back_inserter(pages),
                       [](const Path& page) { return page.extension() == ".md"; });
  return pages;
}

/// The lines of its shell blocks that run halotone, without their comments.
Words commands_in(const Path& page) {
  Words commands;
  std::istringstream text(read_file(page));
  bool in_shell = false;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("```")) in_shell = line == "```sh";
    if (in_shell && std::regex_search(line, std::regex("(^|[|] )halotone ")))
      commands.push_back(line.substr(0, line.find(" # ")));
  }
  return commands;
}

void make_manuals_files() {
  ffmpeg(
      "-f lavfi -i testsrc2=768x432:r=30:d=0.1 -f lavfi -i sine=d=0.1 -preset ultrafast -pix_fmt yuv420p "
      "clip.mp4");
  for (const char* name : {"song.mp4", "beach.mp4", "street.mp4", "talk.mov"}) fs::copy("clip.mp4", name);
  for (const char* name : {"logo.png", "me.jpg"}) cv::imwrite(name, as_mat(astronaut({64, 64}).view()));
  for (const char* name : {"mine.gpl", "big.gpl"}) write_file(name, "GIMP Palette\n0 0 0\n255 128 0\n");
  write_file("loopback", "");
}

TEST(ManualTest, ItsCommandsRun) {
  HALOTONE_NEEDS_PERSON_MODEL()
  const Screen screen;
  int ran = 0;
  for (const Path& page : manual_pages()) {
    const Sandbox sandbox;
    std::optional<Process> running;
    for (std::string command : commands_in(page)) {
      // A kernel of one's own needs a GPU, and PipeWire a server. Each has tests of its own.
      if (command.find(".cu") != std::string::npos && command.find("kernel new") == std::string::npos)
        continue;
      command = std::regex_replace(command, std::regex("camera pipewire"), "camera /dev/video10");
      if (!fs::exists("clip.mp4")) make_manuals_files();
      if (command.starts_with("halotone control")) {
        running.emplace(program(words("render 0 --size 16 -o take.mkv")), camera_environment());
        ASSERT_TRUE(eventually([] { return halotone("control status").status == 0; }));
      }
      const bool is_endless = std::regex_search(command, std::regex("^halotone (--|render 0|[a-z]+[.])"));
      const std::string script =
          fmt::format(R"(p=("$@"); halotone() {{ "${{p[@]}}" "$@"; }}; set -o pipefail; {} {})", command,
                      is_endless ? "--frames 2" : "");
      // The simulated camera is not for the shell, which cannot load one that is sanitized.
      const Words shell = Words{"bash", "-c", script, "bash", "env"} + camera_environment() + program({});
      EXPECT_TRUE(succeeded(Process(shell).wait())) << command;
      running.reset();
      ++ran;
    }
  }
  EXPECT_GT(ran, 20);
}

TEST(ManualTest, ItsLinksLeadSomewhere) {
  const std::regex link(R"(\]\(([^)#]*)#?([^)]*)\))");
  for (const Path& page : manual_pages()) {
    const std::string text = read_file(page);
    for (std::sregex_iterator match(text.begin(), text.end(), link); match != std::sregex_iterator();
         ++match) {
      const Path target = match->length(1) > 0 ? page.parent_path() / match->str(1) : page;
      ASSERT_TRUE(fs::exists(target)) << page << match->str();
      const std::regex heading(
          "# `?" + std::regex_replace(match->str(2), std::regex("-"), "[- `,]+") + "`?\n", std::regex::icase);
      EXPECT_TRUE(match->length(2) == 0 || std::regex_search(read_file(target), heading))
          << page << match->str();
    }
  }
}

}  // namespace
}  // namespace halotone::test
