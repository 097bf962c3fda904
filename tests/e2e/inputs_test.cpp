// A run never writes a file that it reads.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/clips.hpp"
#include "tests/support/sandbox.hpp"

namespace halotone::test {
namespace {

namespace fs = std::filesystem;

class InputsTest : public SandboxTest {
 protected:
  static Outcome in_shell(const std::string& arguments) {
    return Process({"sh", "-c", "exec \"$0\" " + arguments, built("halotone")}).wait();
  }
};

TEST_F(InputsTest, NoOutputReplacesAnyFileThatIsRead) {
  ffmpeg("-f lavfi -i testsrc2=s=16x16:d=0.08 f%d.png");
  fs::copy_file("f1.png", "still.png");
  ASSERT_TRUE(succeeded(halotone("palette gameboy -o x1.png")));
  fs::create_hard_link("x1.png", "hard.png");
  fs::create_symlink("x1.png", "soft.png");
  write_file("mine.look", "multiply:mask=x1.png");
  const std::string before = read_file("x1.png");
  for (const char* reader :
       {"x1.png", "x%d.png", "- < x1.png", "still.png --palette x1.png",
        "still.png --palette x1.png --colors 2", "still.png --chain multiply:mask=x1.png",
        "still.png --look mine.look", "still.png --background x1.png", "still.png --background x%d.png"}) {
    for (const char* writer : {"-o x1.png", "-o x%d.png", "-o hard.png", "-o soft.png", "-o - >> x1.png",
                               "-o new.png --stats x1.png", "-o new.png --stats /dev/stdout >> x1.png"}) {
      const std::string command = fmt::format("render {} --overwrite {}", reader, writer);
      const Outcome outcome = in_shell(command);
      EXPECT_EQ(outcome.status, 1) << command;
      EXPECT_THAT(outcome.err, testing::HasSubstr("is an input")) << command;
      ASSERT_EQ(read_file("x1.png"), before) << command;
    }
  }
  EXPECT_TRUE(refused(halotone("render still.png --look mine.look -o a.png --stats mine.look --overwrite"), 1,
                      "is an input"));
  EXPECT_TRUE(refused(in_shell("palette - --colors 2 -o x1.png --overwrite < x1.png"), 1, "is an input"));
}

TEST_F(InputsTest, AReportReplacesOnlyAReportUnasked) {
  const std::string palette = R"({"colors": ["000000", "ffffff"]})";
  write_file("p.json", palette);
  EXPECT_TRUE(refused(halotone("render demo --frames 1 --size 16 -o a.png --stats p.json"), 1, "exists"));
  EXPECT_TRUE(refused(halotone("bench --json p.json"), 1, "exists"));
  EXPECT_EQ(read_file("p.json"), palette);
  EXPECT_TRUE(succeeded(halotone("render demo --frames 1 --size 16 -o a.png --stats p.json --overwrite")));
  EXPECT_TRUE(succeeded(halotone("render demo --frames 1 --size 16 -o b.png --stats p.json")));
  EXPECT_TRUE(refused(halotone("render demo --frames 1 -o c%d.png --stats c1.png"), 2, "is the output"));
}

}  // namespace
}  // namespace halotone::test
