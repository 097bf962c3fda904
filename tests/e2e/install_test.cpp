// What `cmake --install` leaves, used from a folder that is not the checkout.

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

}  // namespace
}  // namespace halotone::test
