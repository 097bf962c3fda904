#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "app/base/hosting.hpp"
#include "app/base/log.hpp"
#include "app/cli/commands.hpp"
#include "app/media/libraries.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

/// A file would take the number of a stream that was closed, as by 2>&-, and messages would go into it. Each
/// stand-in is opened the wrong way round, so that using it still fails.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace

int run_program(int argc, char** argv, Baseline* baseline) {
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit then fails the write, like a full disk.
  fill_closed_streams();
  host_the_engine();
  try {
    configure_video_libraries();
    std::visit(
        [baseline]<class Command>(const Command& arguments) {
          // A command that only prints ends with its reader, as other programs do. These have files to
          // finish.
          if (std::is_same_v<Command, ViewArguments> || std::is_same_v<Command, RenderArguments>)
            std::signal(SIGPIPE, SIG_IGN);
          if constexpr (std::is_same_v<Command, BenchArguments>) {
            run_command(arguments, baseline);
          } else if constexpr (!std::is_same_v<Command, NothingToDo>) {
            run_command(arguments);
          }
        },
        parse_arguments(argc, argv));
    if (std::fflush(stdout) != 0) throw Error("cannot write to standard output.");
    return 0;
  } catch (const UsageError& error) {
    log::error(error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    log::error("out of memory. Try a smaller --size.");
  } catch (const std::exception& error) {
    log::error(error.what());
  }
  return 1;
}

}  // namespace halotone
