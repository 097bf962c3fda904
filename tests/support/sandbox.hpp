#pragma once

#include <gmock/gmock.h>
#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "app/base/files.hpp"

namespace halotone::test {

using Words = std::vector<std::string>;

/// Splits at spaces. Arguments that hold spaces are added with `+`.
Words words(std::string_view text);
Words operator+(Words first, const Words& second);

std::string read_file(const Path& path);
void write_file(const Path& path, std::string_view bytes);

/// A file that was built beside the tests.
std::string built(const std::string& name);

/// The command for a program of the servers that scripts/test unpacks.
inline Words unpacked(std::string_view command) {
  return Words{built("../release/servers/run")} + words(command);
}

#define HALOTONE_NEEDS_SERVERS()                                                 \
  if (!std::filesystem::exists(unpacked("").front())) {                          \
    ASSERT_EQ(std::getenv("CI"), nullptr) << "CI must have the servers";         \
    GTEST_SKIP() << "no servers: scripts/test unpacks them, where there is apt"; \
  }

void sleep_seconds(double seconds);

/// Polls until `condition` holds. The limit is generous, since it is only reached by a test that fails.
bool eventually(const std::function<bool()>& condition, double seconds = 30);

/// The long form's figure when HALOTONE_LONG_TESTS is set, as scripts/reliability does.
int short_or_long(int short_form, int long_form);

struct Outcome {
  int status = -1;  ///< 128 and up for a signal.
  std::string out, err;
};

/// A child process, killed if it is still there at the end.
class Process {
 public:
  /// `environment` has "NAME=value" entries on top of this process's own.
  explicit Process(const Words& command, const Words& environment = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  Outcome wait();
  void send(int signal) const;
  Outcome stop(int signal);
  [[nodiscard]] bool running() const;

  /// What it has written so far.
  [[nodiscard]] std::string out() const;
  [[nodiscard]] std::string err() const;

  [[nodiscard]] bool says(const std::string& text) const {
    return eventually([&] { return err().find(text) != std::string::npos; });
  }

 private:
  pid_t id_ = 0;
  int out_, err_;
};

/// While it lives, the current folder and the home folder are a new, empty one.
class Sandbox {
 public:
  Sandbox();
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

 private:
  Path before_, folder_;
};

class SandboxTest : public testing::Test {
  Sandbox sandbox_;
};

/// The names in a folder, in order.
Words files_in(const Path& folder = ".");

/// The real program, on the fake camera, whose control folder is the current one.
Words program(const Words& arguments);
Words camera_environment(const Words& more = {});
Outcome halotone(const Words& arguments, const Words& environment = {});
inline Outcome halotone(std::string_view arguments) { return halotone(words(arguments)); }

/// Checks for that status, and one line on standard error that holds `cause`.
testing::AssertionResult refused(const Outcome& outcome, int status, const std::string& cause);
testing::AssertionResult succeeded(const Outcome& outcome);

/// Matches a call that throws an Error with `cause` in its message.
testing::Matcher<const std::function<void()>&> fails_with(const std::string& cause);

}  // namespace halotone::test
