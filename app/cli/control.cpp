#include <fmt/format.h>

#include "app/base/control_socket.hpp"
#include "app/cli/commands.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"

namespace halotone {
namespace {

int only_process() {
  const std::vector<int> processes = controllable_processes();
  if (processes.size() == 1) return processes.front();
  if (processes.empty()) throw Error("no viewer or live render is running.");
  const auto option = [](int process) {
    const std::string status = send_control(process, {"status"}).text;
    return fmt::format("--to {} ({})", process, status.substr(0, status.find('\n')));
  };
  throw Error(
      fmt::format("{} are running. Choose one with {}.", processes.size(), join(processes, " or ", option)));
}

}  // namespace

void run_command(const ControlArguments& arguments) {
  const ControlAnswer answer =
      send_control(arguments.process > 0 ? arguments.process : only_process(), arguments.words);
  if (!answer.done) throw Error(answer.text);
  fmt::print("{}", answer.text);
}

}  // namespace halotone
