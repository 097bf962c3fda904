// Nothing is lost, and nothing is claimed falsely, when things go wrong around the program.

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <set>
#include <tuple>

#include "app/base/file_descriptor.hpp"
#include "app/base/folders.hpp"
#include "app/media/write/output_file.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/viewer_driver.hpp"

namespace halotone::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using SafetyTest = SandboxTest;

/// `script` runs the program as "$0". Only that gets the fake camera, which in a sanitized build would crash
/// any other.
Process in_a_shell(std::string script) {
  script.insert(script.find("\"$0\""), "env \"$@\" ");
  return Process(Words{"sh", "-c", script, built("halotone")} + camera_environment());
}

std::string camera_take(const std::string& file) {
  return "render 0 --camera-mode 320x240 --size 64 --chain none -o " + file;
}

bool grows(const Path& file) {
  const auto size = [&] { return read_file(file).size(); };
  const std::size_t before = size();
  return eventually([&] { return size() > before + 100; });
}

/// A take is in fragments until it is finished.
bool is_finished_mp4(const std::string& file) {
  return read_file(file).find("moof") == std::string::npos && !times_of(file).empty();
}

TEST_F(SafetyTest, UnderNohupARenderOutlivesItsTerminal) {
  std::optional<FileDescriptor> terminal(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK));
  ASSERT_EQ(unlockpt(terminal->get()), 0);
  Process render = in_a_shell(fmt::format("trap '' HUP; echo $$; exec \"$0\" {} 2>{}", camera_take("a.mp4"),
                                          ptsname(terminal->get())));
  ASSERT_TRUE(eventually([&] {
    char letter = 0;
    while (read(terminal->get(), &letter, 1) == 1 && letter != '\r') {
    }
    return letter == '\r' && fs::exists("a.mp4");
  })) << "the progress bar shows";
  terminal.reset();
  kill(std::stoi(render.out()), SIGHUP);
  for (int turn = 0; turn < 4; ++turn) ASSERT_TRUE(grows("a.mp4"));
  ASSERT_TRUE(render.running());
  EXPECT_TRUE(succeeded(render.stop(SIGTERM)));
  EXPECT_TRUE(is_finished_mp4("a.mp4"));
}

TEST_F(SafetyTest, MessagesThatNobodyReadsHarmNoOutput) {
  // The idle --loop gives a note before the take starts. The FIFO has no reader by then.
  const std::string take = " --frames 3 --loop 2 ";
  EXPECT_TRUE(succeeded(
      in_a_shell("mkfifo .p && exec 3<>.p 4>.p 3<&- && exec \"$0\" " + camera_take("a.mp4") + take + "2>&4")
          .wait()));
  EXPECT_TRUE(is_finished_mp4("a.mp4"));
  // With standard error closed, the copy of the pipe could take its number, and get the note on GIF's
  // palette.
  EXPECT_TRUE(succeeded(in_a_shell("cat a.mp4 | \"$0\" render - --chain none -o b.gif 2>&-").wait()));
  EXPECT_EQ(probe("b.gif", "stream=width"), Words{"64"});
}

TEST_F(SafetyTest, ATakeThatIsDeletedOrMovedIsWrittenAgain) {
  for (const auto& [file, deed, word] : {std::tuple{"a.mp4", "rm d/a.mp4", "deleted"},
                                         {"a.mkv", "mv d/a.mkv moved.mkv", "moved.mkv"},
                                         {"a.apng", "rm -r d", "deleted"}}) {
    const std::string path = std::string("d/") + file;
    fs::create_directory("d");
    Process take = in_a_shell("exec \"$0\" " + camera_take(path));
    ASSERT_TRUE(grows(path) && grows(path)) << take.err();
    ASSERT_TRUE(succeeded(Process(words(deed)).wait()));
    const Outcome outcome = take.stop(SIGTERM);
    EXPECT_TRUE(succeeded(outcome)) << file;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(word), HasSubstr("written again"),
                                   HasSubstr(fmt::format("rendered {} frame", decode(path).frames.size()))));
    EXPECT_TRUE(!path.ends_with(".mp4") || is_finished_mp4(path));
  }
}

TEST_F(SafetyTest, ATakeNeverHarmsAFileThatTookItsName) {
  {
    OutputFile take({.path = "a.mkv", .live = true});
    write_file(take.begin(), "take");
    fs::remove("a.mkv");
    write_file("a.mkv", "newcomer");
    EXPECT_THAT([&] { take.finish(); }, fails_with("appeared meanwhile"));
  }
  ASSERT_EQ(files_in().size(), 2);
  EXPECT_EQ(read_file("a.mkv"), "newcomer");
  EXPECT_EQ(read_file(files_in()[1]), "take");

  fs::create_directory("d");
  OutputFile take({.path = "d/a.mkv", .live = true});
  write_file(take.begin(), "take");
  fs::remove_all("d");
  write_file("d", "no folder");
  EXPECT_THAT([&] { take.finish(); }, fails_with("was deleted"));
}

TEST_F(SafetyTest, NoNameIsGivenTwice) {
  std::set<Path> names;
  for (int turn = 0; turn < 3; ++turn) names.insert({dated_path("Pictures", ".png"), partial_path("a.mp4")});
  EXPECT_EQ(names.size(), 6);
}

TEST_F(SafetyTest, ASourceThatIsCutShortReplacesNoEarlierOutput) {
  ffmpeg(
      "-f lavfi -i testsrc2=64x48:r=10:d=2 -g 5 w.mkv -g 5 -movflags +faststart w.mp4 w.gif w.y4m w.ts -g 5 "
      "-page_duration 200000 w.ogv");
  for (const std::string& file : files_in()) {
    const std::string whole = read_file(file);
    write_file("cut" + extension_of(file), whole.substr(0, whole.size() * 7 / 10));
  }
  const auto render = [](const std::string& rest) {
    return halotone("render --chain none --overwrite " + rest);
  };
  fs::create_directory("out");
  for (const auto& [arguments, file] : {std::pair{"cut.mkv -o out/a.mp4", "a.mp4"},
                                        {"cut.mp4 -o out/a.webp", "a.webp"},
                                        {"cut.gif -o out/a.apng", "a.apng"},
                                        {"cut.y4m -o out/a-%d.png", "a-1.png"},
                                        {"cut.ts -o out/a.gif", "a.gif"},
                                        {"cut.ogv -o out/a.webm", "a.webm"},
                                        {"cut.mkv --decoder opencv -o out/a.mkv", "a.mkv"},
                                        {"cut.mkv -o out/", "cut.mkv"}}) {
    const Path earlier = Path("out") / file;
    write_file(earlier, "whole");
    const Outcome outcome = render(arguments);
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr("was kept")) << arguments;
    EXPECT_EQ(files_in("out"), Words{file}) << arguments;
    EXPECT_EQ(read_file(earlier), "whole") << arguments;
    fs::remove(earlier);
  }
  const Outcome first = render("cut.mkv -o a.mp4");
  EXPECT_TRUE(succeeded(first));
  EXPECT_THAT(first.err, HasSubstr("cut short"));
  EXPECT_EQ(in_a_shell("cat cut.mkv | \"$0\" render - --overwrite -o a.mp4").wait().status, 1);
  for (const char* unharmed :
       {"cut.mkv --end 0.3", "cut.mkv --frames 2", "w.gif", "w.y4m", "w.ts", "w.ogv"}) {
    write_file("a.mp4", "earlier");
    EXPECT_TRUE(succeeded(render(unharmed + std::string(" -o a.mp4")))) << unharmed;
    EXPECT_NE(read_file("a.mp4"), "earlier") << unharmed;
  }
}

TEST_F(SafetyTest, MistypedArgumentsAreNamedForWhatTheyAre) {
  const std::string render = "render demo --size 16 --frames 1 -o a.gif ";
  const std::string name(300, 'x');
  const std::vector<std::tuple<std::string, int, std::string>> mistakes{
      {render + "--fps nan", 2, "--fps: it takes a number from 0.01 to 1000"},
      {render + "--scale 1.5", 2, "whole number"},
      {"demo --qualty 50", 2, "no option '--qualty'. Did you mean --quality?"},
      {"list --format x filters", 2, "no option '--format'. See"},
      {"render demo -output a.gif", 2, "Did you mean --output?"},
      {"render demo -o " + name + ".mp4", 1, "shorter name"},
      {"render demo -o " + name + "-%d.png", 1, "shorter name"},
      {"render demo -o " + name + "/", 1, "shorter name"},
      {render + "--stats " + name, 1, "shorter name"},
      {"render demo --stats s.json -o " + name + ".gif", 1, "shorter name"},
      {"palette cga -o " + name + ".gpl", 1, "shorter name"},
      {"render -o a.gif " + name, 1, "cannot read"}};
  for (const auto& [arguments, status, cause] : mistakes)
    EXPECT_TRUE(refused(halotone(arguments), status, cause)) << arguments;
  EXPECT_EQ(files_in(), Words());
  EXPECT_THAT(halotone("render demo --size 16 --frames 010 -o a.mkv").err, HasSubstr("10 frames"));
}

class ViewerSafetyTest : public SandboxTest, public ViewerDriver {};

TEST_F(ViewerSafetyTest, SnapshotsAllStayAndALostDisplayFinishesTheTake) {
  launch("demo --size 64 --chain threshold --record take.mp4");
  press("s s s");
  EXPECT_TRUE(eventually([] {
    const Words files = files_in("Pictures");
    return files.size() == 3 && files.back().ends_with(".png");
  }));
  wait_for_frames(3);
  if (!screen().kill_server()) GTEST_SKIP() << "the display was given";
  const Outcome outcome = viewer().wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("display"), HasSubstr("saved 'take.mp4'")));
  EXPECT_TRUE(is_finished_mp4("take.mp4"));
  EXPECT_THAT(read_file(".config/halotone/settings.json"), HasSubstr("threshold"));
}

}  // namespace
}  // namespace halotone::test
