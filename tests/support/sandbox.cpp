#include "tests/support/sandbox.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>
#include <utility>

#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"

namespace halotone::test {

namespace fs = std::filesystem;

Words words(std::string_view text) {
  const auto pieces = split(text, " ");
  return {pieces.begin(), pieces.end()};
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string read_file(const Path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

void write_file(const Path& path, std::string_view bytes) { std::ofstream(path, std::ios::binary) << bytes; }
std::string built(const std::string& name) {
  return fs::read_symlink("/proc/self/exe").replace_filename(name);
}
void sleep_seconds(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

bool eventually(const std::function<bool()>& condition, double seconds) {
  for (const double end = now() + seconds; now() < end; sleep_seconds(0.02)) {
    if (condition()) return true;
  }
  return false;
}

int short_or_long(int short_form, int long_form) {
  return std::getenv("HALOTONE_LONG_TESTS") != nullptr ? long_form : short_form;
}

Process::Process(const Words& command, const Words& environment)
    : out_(memfd_create("out", MFD_CLOEXEC)), err_(memfd_create("err", MFD_CLOEXEC)) {
  Words line = Words{"env"} + environment + command;
  std::vector<char*> arguments;
  for (std::string& word : line) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out_, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err_, STDERR_FILENO);
  EXPECT_EQ(posix_spawnp(&id_, "env", &actions, nullptr, arguments.data(), environ), 0);
  posix_spawn_file_actions_destroy(&actions);
}

Process::~Process() {
  if (id_ != 0) stop(SIGTERM);
  close(out_);
  close(err_);
}

std::string Process::out() const { return read_file("/proc/self/fd/" + std::to_string(out_)); }
std::string Process::err() const { return read_file("/proc/self/fd/" + std::to_string(err_)); }

bool Process::running() const {
  siginfo_t ended{};
  return id_ != 0 && waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0;
}

Outcome Process::wait() {
  if (!eventually([&] { return !running(); }, short_or_long(60, 600))) kill(id_, SIGKILL);
  int status = 0;
  EXPECT_GT(id_ != 0 ? waitpid(std::exchange(id_, 0), &status, 0) : 0, 0) << "no process to wait for";
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out(), err()};
}

void Process::send(int signal) const {
  ASSERT_NE(id_, 0) << "the process is gone, and kill(0) would signal the test runner's whole group";
  kill(id_, signal);
}

Outcome Process::stop(int signal) {
  send(signal);
  return wait();
}

Sandbox::Sandbox() : before_(fs::current_path()) {
  std::string name = fs::temp_directory_path() / "halotone-XXXXXX";
  folder_ = mkdtemp(name.data());
  fs::current_path(folder_);
  setenv("HOME", folder_.c_str(), 1);
  setenv("XDG_RUNTIME_DIR", folder_.c_str(), 1);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  unsetenv("XDG_CONFIG_HOME");
  unsetenv("WAYLAND_DISPLAY");
}

Sandbox::~Sandbox() {
  fs::current_path(before_);
  fs::remove_all(folder_);
}

Words files_in(const Path& folder) {
  Words names;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    if (const std::string name = entry.path().filename(); !name.starts_with('.')) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

Words program(const Words& arguments) { return Words{built("halotone")} + arguments; }

Words camera_environment(const Words& more) {
#ifdef __SANITIZE_THREAD__
  return more;  // It cannot start a program that has the simulated camera.
#endif

  // AddressSanitizer would otherwise insist on being loaded first. Mesa keeps memory until exit.
  return Words{"LD_PRELOAD=" + built("fake-camera.so"), "FAKE_CAMERA_CONTROL=" + fs::current_path().string(),
               "ASAN_OPTIONS=verify_asan_link_order=0"} +
         more;
}

Outcome halotone(const Words& arguments, const Words& environment) {
  return Process(program(arguments), camera_environment(environment)).wait();
}

testing::AssertionResult refused(const Outcome& outcome, int status, const std::string& cause) {
  if (outcome.status == status && outcome.err.find(cause) != std::string::npos &&
      std::ranges::count(outcome.err, '\n') == 1)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "wanted status " << status << " and '" << cause << "', got "
                                     << outcome.status << ": " << outcome.err;
}

testing::AssertionResult succeeded(const Outcome& outcome) {
  return outcome.status == 0
             ? testing::AssertionSuccess()
             : testing::AssertionFailure() << "status " << outcome.status << ": " << outcome.err;
}

testing::Matcher<const std::function<void()>&> fails_with(const std::string& cause) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(cause));
}

}  // namespace halotone::test
