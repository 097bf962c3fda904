#include "app/cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "app/editing/remote_control.hpp"
#include "app/files/kernel_files.hpp"
#include "app/media/source.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/chain_text.hpp"

namespace halotone {
namespace {

constexpr const char* kSourceHelp =
    "A camera number, /dev/videoN, a video or image file, pictures such as frame-%04d.png, - for standard "
    "input, or demo";

constexpr const char* kHowToWrite = "To write a file, use 'halotone render SOURCE -o FILE'. ";

CLI::Validator one_of(const std::vector<std::string>& words) { return CLI::IsMember(words); }

/// CLI11's own check of a range lets NaN through, and reads 010 as octal.
template <class Number>
CLI::Validator number_from(Number low, Number high) {
  const auto check = [=](std::string& text) {
    constexpr bool kWhole = std::is_integral_v<Number>;
    double number = 0;
    const bool is_number = CLI::detail::lexical_cast(std::string(trim(text)), number);
    if (is_number && number >= low && number <= high && (!kWhole || number == std::floor(number))) {
      text = fmt::to_string(static_cast<Number>(number));
      return std::string();
    }
    return fmt::format("it takes a {}number from {} to {}, not '{}'", kWhole ? "whole " : "", low, high,
                       excerpt(text));
  };
  return {check, ""};
}

void add_backend(CLI::App& app, std::string& backend) {
  app.add_option("--backend", backend, "Where the filters run")
      ->check(one_of({"auto", "cuda", "cpu"}))
      ->capture_default_str();
}

void add_chain_options(CLI::App& app, JobArguments& job) {
  app.option_defaults()->group("Filters");
  auto* chain = app.add_option("--chain", job.chain,
                               "The filters, in order. The default is " + std::string(kDefaultChain));
  app.add_option("--look", job.looks,
                 "A built-in or saved look, or a .look file. Each one more takes over at its time")
      ->type_name("NAME|FILE[@TIME]")
      ->allow_extra_args(false)
      ->excludes(chain);
  app.add_option("--fade", job.fade, "How long one look fades into the next")
      ->type_name("SECONDS")
      ->transform(number_from(0.0, kLongestFade))
      ->capture_default_str();
  app.add_option("-k", job.k, "The first blur's radius, in pixels or as a percentage of the height")
      ->type_name("N");
  app.add_option("--cell", job.cell, "The first pixelate's cell, in the same way")->type_name("N");
  app.add_option("--palette", job.palette,
                 "The first quantize's palette: a name, a file, RRGGBB-RRGGBB-... or auto")
      ->type_name("P");
  app.add_option("--colors", job.colors, "How many colours --palette auto has, or --palette FILE keeps")
      ->type_name("N");
  app.add_flag(
      "--adapt", job.adapt,
      "Fit the chain to the picture: its lengths scale from 480 rows, and its levels follow the light");
  app.add_option("--background", job.background,
                 "What goes behind the person. With no --chain or --look, the chain is empty")
      ->type_name("blur|RRGGBB|FILE|transparent");
  app.add_option("--only", job.only, "Where the chain applies")
      ->check(one_of({"person", "background", "faces"}));
  app.add_flag("--follow", job.follow,
               "Keep people framed: zoom to them, or move the shape that --crop gives");
  app.add_option("--strength", job.strength, "How much of the look shows")->type_name("0..1");
  app.add_option("--block", job.block, "The CUDA block shape")->type_name("WxH|auto")->capture_default_str();
  app.add_option("--fuse", job.fuse, "Merge stages into fewer kernels. Off in the viewer, on in render")
      ->check(one_of({"on", "off"}));
  add_backend(app, job.backend);
  app.add_flag("--allow-kernels", job.allow_kernels, "Let a look or the saved settings run a kernel file");
}

void add_source_options(CLI::App& app, JobArguments& job) {
  app.option_defaults()->group("Source");
  app.add_option("--camera-mode", job.camera_mode, "One of the modes that 'list cameras' shows")
      ->type_name("WxH[@FPS]");
  app.add_option("--decoder", job.decoder,
                 "The decoder for video files. auto is NVDEC if the card supports the file")
      ->check(one_of(std::vector<std::string>(kDecoderNames.begin(), kDecoderNames.end())))
      ->capture_default_str();
  app.add_option("--start", job.start, "Where a clip starts, as seconds or M:SS")->type_name("TIME");
  app.add_option("--end", job.end, "Where a clip ends")->type_name("TIME");
  app.add_option("--frames", job.frames, "Exit after this many source frames")
      ->type_name("N")
      ->transform(number_from(1, std::numeric_limits<int>::max()));
  app.add_option("--crop", job.crop, "Use the largest centred part of that shape, or that rectangle")
      ->type_name("W:H|WxH+X+Y");
  app.add_option("--size", job.size,
                 "Scale the picture before the filters. With only a width, the shape is kept")
      ->type_name("W[xH]");
  app.add_flag("--mirror", job.mirror, "Flip the picture left to right, in the output too");
}

void add_output_options(CLI::App& app, JobArguments& job, const std::string& file_option) {
  OutputOptions& output = job.output;
  app.option_defaults()->group("Output");
  app.add_option(file_option, output.path,
                 "Write .mp4, .mkv, .webm, .mov, .gif, .webp, .apng, .png or .jpg (a sequence with %04d), or "
                 "Y4M to -")
      ->type_name("FILE");
  app.add_option("--virtual-camera", job.virtual_camera,
                 "Send the picture to pipewire, or to a v4l2loopback device")
      ->type_name("pipewire|/dev/videoN");
  app.add_flag("--overwrite", output.overwrite, "Replace an output that exists");
  auto* lossless = app.add_flag("--lossless", output.lossless, "Keep every RGB value");
  app.add_option("--quality", output.quality, "Higher is better and larger")
      ->type_name("0..100")
      ->transform(number_from(0, OutputOptions::kBestQuality))
      ->capture_default_str()
      ->excludes(lossless);
  app.add_option("--max-size", job.max_size,
                 "Give up quality, frames and size until the file fits. k is 1,000, and M a million")
      ->type_name("BYTES");
  app.add_flag("--sheet", output.sheet, "Put every frame in one picture, with a .json list as Aseprite's");
  app.add_option("--encoder", output.encoder, "For H.264. auto is NVENC where it opens")
      ->check(one_of({"auto", "nvenc", "x264"}))
      ->capture_default_str();
  app.add_option("--fps", output.fps, "A lower frame rate for the output, or the rate of numbered pictures")
      ->type_name("RATE")
      ->transform(number_from(0.01, 1000.0));
  app.add_flag("--native", job.native, "After pixelate, write one pixel a cell");
  app.add_option("--scale", job.scale, "After the filters, repeat each pixel this many times a side")
      ->type_name("N")
      ->transform(number_from(1, kMaxSide));
  app.add_option("--loop", output.plays,
                 "How often an animation plays. 0 is forever. The default is the source's, else 0")
      ->type_name("N")
      ->transform(number_from(0, OutputOptions::kMostPlays));
  app.add_option(
         "--matte", job.matte,
         "The colour behind a transparent picture in a format with no transparency. The default is black")
      ->type_name("RRGGBB");
  app.add_flag("--microphone", output.microphone, "Record sound from the default input");
  app.add_option("--stats", job.stats, "Write timings and counts as JSON at exit")->type_name("FILE");
}

void add_job_options(CLI::App& app, JobArguments& job, const std::string& file_option) {
  add_chain_options(app, job);
  add_source_options(app, job);
  add_output_options(app, job, file_option);
  app.option_defaults()->group("Options");
}

void add_bench(CLI::App& app, BenchArguments& bench) {
  app.add_option("PICTURE", bench.picture, "An image or a clip to measure on. The default is the demo");
  auto* compare = app.add_option("--compare", bench.compare, "Time each variant of this chain's last stage")
                      ->type_name("CHAIN");
  auto* sweep = app.add_option("--sweep", bench.sweep, "Time its last stage in each block shape")
                    ->type_name("CHAIN")
                    ->excludes(compare);
  app.add_option("--radii", bench.radii, "Time each variant of its last stage against k")
      ->type_name("CHAIN")
      ->excludes(compare, sweep);
  app.add_option("--kernel", bench.kernel, "Check your own kernel, and race it in one of those three")
      ->type_name("FILE.cu");
  app.add_option("--size", bench.size, "The picture's size for those three")
      ->type_name("WxH")
      ->capture_default_str();
  app.add_option("--block", bench.block, "The block shape for --compare and --radii")
      ->type_name("WxH|auto")
      ->capture_default_str();
  app.add_option("--json", bench.json, "Also write the results as JSON")->type_name("FILE");
  app.add_option("--csv", bench.csv, "Also write the results as CSV")->type_name("FILE");
  app.add_flag("--overwrite", bench.overwrite, "Let those two replace a file that is no report");
}

void add_kernel(CLI::App& app, KernelArguments& kernel) {
  app.require_subcommand(1);
  CLI::App* write = app.add_subcommand("new", "Write a starter to make your own");
  write->add_option("WHAT", kernel.starter, "One of " + join(starter_names()))->required();
  write->add_option("-o,--output", kernel.output, "Write it here instead of printing it")
      ->type_name("FILE.cu");
  write->add_flag("--overwrite", kernel.overwrite, "Replace an output that exists");
  app.add_subcommand("check", "Compile a file with no GPU, and print its registers and shared memory")
      ->add_option("FILE", kernel.file, "An effect or a rival")
      ->required();
}

void add_palette(CLI::App& app, PaletteArguments& palette) {
  app.add_option("PALETTE", palette.palette,
                 "A built-in name or a file. With --colors, also a picture or a clip")
      ->required();
  app.add_option("-o,--output", palette.output, "Write .gpl, .hex or .png instead of printing")
      ->type_name("FILE");
  app.add_option("--colors", palette.colors, "Extract or keep this many colours")->type_name("N");
  app.add_flag("--overwrite", palette.overwrite, "Replace an output that exists");
  add_backend(app, palette.backend);
}

const CLI::App& command_of(const CLI::App& app) {
  return app.get_subcommands().empty() ? app : command_of(*app.get_subcommands().front());
}

std::string see_help(const CLI::App& app) {
  std::string words;
  for (const CLI::App* command = &command_of(app); command != nullptr; command = command->get_parent())
    words.insert(0, command->get_name() + " ");
  return fmt::format("See '{}--help'.", words);
}

/// How many letters must be added, dropped or changed.
int edit_distance(std::string_view from, std::string_view to) {
  std::vector<int> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    int diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const int changed = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({changed, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

/// The value of an unknown option passes for a positional argument, so any other complaint would mislead.
void refuse_unknown_options(const CLI::App& app, std::span<char* const> typed) {
  constexpr int kMostSlips = 2;
  std::vector<std::string> known;
  for (const CLI::Option* option : command_of(app).get_options()) {
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  std::vector<std::string> suspects = app.remaining(true);
  suspects.erase(std::ranges::find(suspects, "--"), suspects.end());
  // With one dash, "-output" would be read as "-o utput".
  for (const char* text : typed) {
    const std::string word = text;
    if (word == "--") break;
    if (std::ranges::count(known, "-" + word) > 0) suspects.insert(suspects.begin(), word);
  }
  for (const std::string& word : suspects) {
    if (word.size() < 2 || word[0] != '-' || parse_number<double>(word)) continue;
    const std::string name = word.substr(0, word.find('='));
    const auto slips = [&](const std::string& option) { return edit_distance(lower_case(name), option); };
    const std::string nearest = std::ranges::min(known, {}, slips);
    std::string advice = slips(nearest) <= kMostSlips ? "Did you mean " + nearest + "? " : "";
    if (app.get_subcommands().empty() && (name == "-o" || name == "--output")) advice = kHowToWrite;
    throw UsageError(fmt::format("there is no option '{}'. {}{}", excerpt(name), advice, see_help(app)));
  }
}

/// What to do about a command line that would not parse.
std::string advice_on(const CLI::ParseError& error, const CLI::App& app) {
  const bool second_source =
      app.get_subcommands().empty() && dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
  return second_source ? fmt::format("The viewer takes one SOURCE. {}{}", kHowToWrite, see_help(app))
                       : see_help(app);
}

}  // namespace

Arguments parse_arguments(int argc, char** argv) {
  CLI::App app("Real-time video filters on the GPU. With no command, opens the viewer.", "halotone");
  app.set_version_flag("--version", "halotone " HALOTONE_VERSION);
  app.require_subcommand(0, 1);

  // Commands come first, since each takes a copy of the settings that the viewer's options then change.
  RenderArguments render;
  CLI::App* render_app =
      app.add_subcommand("render", "Filter a source into a file, or several into a folder, with no window");
  render_app->add_option("SOURCE", render.sources, kSourceHelp)->required();
  add_job_options(*render_app, render.job, "-o,--output");
  render_app
      ->add_option("--format", render.format,
                   "With -o FOLDER/, the format of every file. The default is each source's own")
      ->type_name("EXT")
      ->group("Output");
  BenchArguments bench;
  add_bench(*app.add_subcommand("bench", "Check and time the kernels"), bench);
  KernelArguments kernel;
  add_kernel(*app.add_subcommand("kernel", "Start or compile a CUDA kernel of your own"), kernel);
  PaletteArguments palette;
  add_palette(*app.add_subcommand("palette", "Print, convert or extract a palette"), palette);
  ListArguments list;
  CLI::App* list_app = app.add_subcommand("list", "List cameras, filters, palettes or looks");
  list_app->add_option("WHAT", list.what, "What to list")
      ->required()
      ->check(one_of({"cameras", "filters", "palettes", "looks"}));
  list_app->add_option("NAME", list.name, "Print this look's chain, or this filter's exact formula");
  list_app->add_flag("--markdown", list.markdown, "Print the filters as the manual's reference page");
  ControlArguments control;
  CLI::App* control_app = app.add_subcommand("control", "Drive the running viewer, or a live render");
  control_app->add_option("COMMAND", control.words, kControlCommands)->required();
  control_app->add_option("--to", control.process, "Which one, where several are running")
      ->type_name("PID")
      ->transform(number_from(1, std::numeric_limits<int>::max()));

  InfoArguments info;
  app.add_subcommand("info", "Show the GPU, driver, route, libraries, decoders and encoders")
      ->add_option("SOURCE", info.source, "Also say which decoder reads this, and why");

  ViewArguments view{.restore = argc == 1 || (argc == 2 && std::string_view(argv[1]) == "--allow-kernels")};
  app.add_option("SOURCE", view.job.source,
                 std::string(kSourceHelp) + ". The default is the first camera, or else the demo");
  app.add_option("--route", view.route, "How pixels reach the screen")
      ->check(one_of({"auto", "interop", "copy"}))
      ->capture_default_str();
  add_job_options(app, view.job, "--record");

  const std::span typed(argv, argc);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return NothingToDo();
  } catch (const CLI::ParseError& error) {
    refuse_unknown_options(app, typed);
    throw UsageError(fmt::format("{}. {}", error.what(), advice_on(error, app)));
  }
  refuse_unknown_options(app, typed);
  if (app.get_subcommands().empty()) return view;
  const std::string command = app.get_subcommands().front()->get_name();
  if (!app.parse_order().empty())
    throw UsageError("put '" + command + "' first, and its arguments after it.");
  if (command == "render") return render;
  if (command == "bench") return bench;
  if (command == "kernel") return kernel;
  if (command == "palette") return palette;
  if (command == "list") return list;
  if (command == "control") return control;
  return info;
}

}  // namespace halotone
