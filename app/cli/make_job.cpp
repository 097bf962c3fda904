#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "app/base/inputs.hpp"
#include "app/base/log.hpp"
#include "app/cli/commands.hpp"
#include "app/files/looks.hpp"
#include "app/files/resources.hpp"
#include "app/media/numbered_name.hpp"
#include "app/media/write/formats.hpp"
#include "app/session/open_source.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/adapt.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/chain/choices.hpp"
#include "kernels/chain/layer_edits.hpp"
#include "kernels/image/notation.hpp"
#include "kernels/looks/built_in_palettes.hpp"

namespace halotone {
namespace {

/// Seconds, M:SS or H:MM:SS, with any decimals.
std::optional<double> parse_time(const std::optional<std::string>& text, const char* option) {
  if (!text) return std::nullopt;
  const std::vector<std::string_view> parts = split(*text, ":");
  double seconds = parts.empty() || parts.size() > 3 ? NAN : 0;
  for (const std::string_view part : parts) {
    const double number = parse_number<double>(part).value_or(NAN);
    seconds = number < 0 ? NAN : 60 * seconds + number;
  }
  if (!std::isfinite(seconds))
    throw UsageError(
        fmt::format("{} cannot be '{}'. It takes a time such as 2.5 or 1:30.", option, excerpt(*text)));
  return seconds;
}

Size parse_output_size(const std::string& text) {
  const Size size = parse_size(text).value_or(Size{parse_number<int>(text).value_or(0), 0});
  if (size.width < 1 || std::max(size.width, size.height) > kMaxSide) {
    throw UsageError(
        fmt::format("--size cannot be '{}'. It takes a size such as 640x360, or a width, up to {} a side.",
                    excerpt(text), kMaxSide));
  }
  return size;
}

/// What --palette means beside --colors. A built-in name hides a file, as it does alone.
NamedPalette palette_of_count(const std::string& name, int count) {
  const std::string word = lower_case(name);
  if (word == kAutoPalette) return {.name = word};
  std::error_code missing;
  if (std::ranges::count(built_in_palettes(), word, &NamedPalette::name) > 0 ||
      (!Path(name).has_extension() && !std::filesystem::exists(name, missing)))
    throw UsageError("--colors goes only with --palette auto or --palette FILE.");
  return {.colors = take_colors(name, count, std::nullopt)};
}

Decoder decoder_named(std::string_view name) {
  return static_cast<Decoder>(std::ranges::find(kDecoderNames, name) - kDecoderNames.begin());
}

FramingOptions make_framing(const JobArguments& arguments) {
  const std::optional<Crop> crop = arguments.crop ? parse_crop(*arguments.crop) : Crop();
  if (!crop) {
    throw UsageError(fmt::format(
        "--crop cannot be '{}'. It takes a shape such as 16:9, or a rectangle such as 640x360+0+60.",
        excerpt(*arguments.crop)));
  }
  return {arguments.size ? parse_output_size(*arguments.size) : Size(), arguments.mirror, *crop};
}

/// Notes the kernel files that the text itself names. Those of a look that it names are read by other
/// resources.
class TypedResources final : public FileResources {
 public:
  explicit TypedResources(std::vector<std::string>& kernels) : kernels_(kernels) {}

  [[nodiscard]] std::string kernel_path(std::string_view path) const override {
    return kernels_.emplace_back(FileResources::kernel_path(path));
  }

 private:
  std::vector<std::string>& kernels_;
};

/// Each is NAME or NAME@TIME.
Choices choices_for_looks(const std::vector<std::string>& looks, double fade) {
  std::optional<std::string> first;
  std::multimap<double, std::string> changes;
  for (const std::string& text : looks) {
    const std::size_t at = text.rfind('@');
    std::error_code missing;
    if (at != std::string::npos && extension_of(text) != ".look" && !std::filesystem::exists(text, missing) &&
        !std::filesystem::exists(saved_look_file(text), missing)) {
      const std::string time = text.substr(at + 1, text.size() - at - 1 - int{text.ends_with('s')});
      changes.emplace(*parse_time(time, "a look's time"), text.substr(0, at));
    } else if (std::exchange(first, text)) {
      throw UsageError(fmt::format(
          "a second --look needs its time, as in --look {0}@4. To apply both, use --chain.", excerpt(text)));
    }
  }
  const auto load = [](const std::string& name) { return name == "none" ? Chain() : load_look(name); };
  Chain chain = first ? load(*first) : Chain();
  for (const auto& [time, name] : changes) append_change(chain, load(name), time, fade);
  Choices choices = choices_for(std::move(chain));
  if (changes.empty()) choices.look_name = *first;
  return choices;
}

Choices make_choices(const JobArguments& arguments, std::string_view usual,
                     std::vector<std::string>& typed_kernels) {
  const TypedResources resources(typed_kernels);
  const bool is_default =
      arguments.looks.empty() && !arguments.chain && !arguments.background && !arguments.follow;
  const std::string text = arguments.chain.value_or(is_default ? std::string(usual) : "none");
  Choices choices = arguments.looks.empty() ? choices_for(parse_chain(text, resources, arguments.fade))
                                            : choices_for_looks(arguments.looks, arguments.fade);
  Chain& chain = choices.look;
  const auto set = [&](const char* filter, const char* key, const std::optional<std::string>& value) {
    if (value) set_value(ensure_stage(chain, filter, resources), key, *value, resources);
  };
  set("blur", "k", arguments.k);
  set("pixelate", "cell", arguments.cell);
  set("quantize", "colors", arguments.colors);
  if (arguments.colors) {
    Stage& quantize = *first_stage(chain, "quantize");
    *quantize.palette() =
        palette_of_count(arguments.palette.value_or(std::string(kAutoPalette)), quantize.integer("colors"));
  } else {
    set("quantize", "palette", arguments.palette);
  }
  // The default's grayscale would drain a colour palette.
  if ((arguments.palette || arguments.colors) && is_default) {
    first_stage(chain, "grayscale")->enabled = false;
    (*first_stage(chain, "quantize"))["match"] = "rgb";
  }
  if (arguments.adapt) chain = adapted(std::move(chain));
  if (arguments.background == "")
    throw UsageError("--background cannot be empty. It takes blur, transparent, RRGGBB or a file.");
  if (arguments.background) choices.set_background(*arguments.background, resources);
  if (arguments.only) choices.set_scope(*arguments.only);
  if (arguments.follow) choices.set_follows(true);
  if (arguments.strength) choices.set_strength(*arguments.strength);
  return choices;
}

}  // namespace

Job make_job(const JobArguments& arguments, bool for_viewer) {
  const Block block = parse_block(arguments.block);
  Job job{.source = arguments.source.value_or(""),
          .source_options = {.camera_mode = arguments.camera_mode,
                             .decoder = decoder_named(arguments.decoder),
                             .sequence_rate = arguments.output.fps},
          .framing = make_framing(arguments),
          .start = parse_time(arguments.start, "--start"),
          .end = parse_time(arguments.end, "--end"),
          .frames = arguments.frames,
          .fade = arguments.fade,
          .plan = {.block = block,
                   .fuse = arguments.fuse ? *arguments.fuse == "on" : !for_viewer,
                   .native = arguments.native,
                   .scale = arguments.scale},
          .output = arguments.output,
          .virtual_camera = arguments.virtual_camera};
  job.allow_kernels = arguments.allow_kernels;
  job.choices = make_choices(arguments, for_viewer ? kViewerChain : kDefaultChain, job.typed_kernels);
  for (const Stage& stage : job.choices.chain()) note_input(stage.kernel.path);
  job.output.stop_requested = stop_requested;
  if (arguments.max_size) job.output.most_bytes = parse_bytes(*arguments.max_size);
  if (arguments.max_size && for_viewer && !job.output.path.empty())
    throw UsageError(
        "a recording cannot be made to fit --max-size. Record first, and then render or export it.");
  if (job.output.sheet && !job.output.path.empty() && !arguments.stats.empty() &&
      std::filesystem::weakly_canonical(std::filesystem::absolute(arguments.stats)) ==
          std::filesystem::weakly_canonical(std::filesystem::absolute(sheet_list_path(job.output.path))))
    throw UsageError("--stats names the sheet's own list. Choose another name.");
  if (arguments.matte) job.output.matte = parse_color(*arguments.matte);
  if (arguments.matte && !job.output.matte) {
    throw UsageError(
        fmt::format("--matte cannot be '{}'. It takes a colour such as FFFFFF.", excerpt(*arguments.matte)));
  }
  note_source(job.source);
  require_report_path(arguments.stats, job.output);
  if (!job.output.path.empty()) std::ranges::for_each(idle_option_notes(job), log::note);
  return job;
}

std::vector<std::string> idle_option_notes(const Job& job) {
  OutputOptions options = job.output;
  if (!job.virtual_camera.empty()) options.matte.reset();
  if (is_sequence(job.source)) options.fps = 0;
  return drop_idle_options(options);
}

}  // namespace halotone
