#pragma once

#include "app/cli/arguments.hpp"
#include "app/session/job.hpp"
#include "interop/gl/display.hpp"
#include "kernels/bench/gpu_bench.hpp"

namespace halotone {

/// Runs the program, and returns its exit status: 0, 1 for a failure, or 2 for wrong usage.
int run_program(int argc, char** argv, Baseline* baseline = nullptr);

// Each throws if it fails.
void run_command(const ViewArguments& arguments);
void run_command(const RenderArguments& arguments);
void run_command(const BenchArguments& arguments, Baseline* baseline);
void run_command(const KernelArguments& arguments);
void run_command(const PaletteArguments& arguments);
void run_command(const ListArguments& arguments);
void run_command(const InfoArguments& arguments);
void run_command(const ControlArguments& arguments);

/// Gives the arguments their meaning, shorthands included. The viewer has defaults of its own.
Job make_job(const JobArguments& arguments, bool for_viewer);

/// A note on each option that does nothing for the job's output. Throws if that is in no known format.
std::vector<std::string> idle_option_notes(const Job& job);

/// The GPU for that --backend, or why there is none. Throws if CUDA is demanded and absent.
GpuSearch choose_gpu(const std::string& backend, int index = 0);

/// The display for that --backend and --route, in the current window.
Display open_display(const std::string& backend, const std::string& route);

/// Throws unless a report can be written there without harming an input, the output or another file that
/// should stay. An empty path is fine.
void require_report_path(const Path& path, const OutputOptions& output);

/// Makes Ctrl-C, SIGTERM and a hang-up ask for a stop rather than kill. Under nohup, a hang-up does nothing.
void catch_stop_signals();
bool stop_requested();

/// Up to `count` colours from a palette file, a picture or a clip. Either backend gives the same ones.
Palette take_colors(const std::string& name, int count, const std::optional<Gpu>& gpu);

}  // namespace halotone
