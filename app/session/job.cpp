#include "app/session/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "kernels/base/text.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/custom/loader.hpp"
#include "kernels/image/notation.hpp"
#include "kernels/palette/palette_follower.hpp"

namespace halotone {
namespace {

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("%+,-./:=@_").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

}  // namespace

bool is_allowed(const Job& job, const std::string& path) {
  return job.allow_kernels || std::ranges::count(job.typed_kernels, path) > 0;
}

void load_kernels(Job& job, const std::optional<Gpu>& gpu) {
  for (const Stage& stage : job.choices.look) {
    if (wants_kernel(stage) && !is_allowed(job, stage.kernel.path)) {
      throw UsageError(
          fmt::format("the look would run the code in '{}'. If you trust that file, add --allow-kernels.",
                      stage.kernel.path));
    }
  }
  load_kernels(job.choices.look, job.plan.block, gpu);
}

Chain with_held_palettes(Chain chain) {
  for (Stage& stage : chain) {
    NamedPalette* palette = stage.palette();
    if (palette != nullptr && palette->automatic() && !palette->colors.empty()) palette->name.clear();
  }
  return chain;
}

void retake_unlocked_palettes(Chain& chain) {
  for (Stage& stage : chain) {
    if (follows_picture(stage, true)) stage.palette()->colors.clear();
  }
}

Chain with_locked_palettes_held(Chain chain) {
  retake_unlocked_palettes(chain);
  return with_held_palettes(std::move(chain));
}

/// Only the stages that can ask for the person add alpha or cover it, and planning just those tells which.
bool gives_alpha(Chain chain, bool source_has_alpha) {
  for (Stage& stage : chain) stage.enabled = stage.enabled && stage.filter->finds_person != nullptr;
  const FrameFormat tiny({16, 16}, source_has_alpha ? Format::Bgra : Format::Bgr);
  return make_plan(without_tuning(std::move(chain)), tiny, {}, std::nullopt).has_alpha();
}

std::string render_command(const Job& job) {
  std::vector<std::string> words{"halotone", "render", job.source, "--chain",
                                 chain_text(job.choices.chain())};
  const auto add_if = [&](bool wanted, std::initializer_list<std::string> more) {
    if (wanted) words.insert(words.end(), more);
  };
  const SourceOptions& source = job.source_options;
  add_if(!source.camera_mode.empty(), {"--camera-mode", source.camera_mode});
  add_if(source.decoder != Decoder::Auto, {"--decoder", to_text(source.decoder)});
  const FramingOptions& framing = job.framing;
  add_if(!framing.crop.empty(), {"--crop", to_text(framing.crop)});
  add_if(framing.size.width > 0,
         {"--size", framing.size.height > 0 ? to_text(framing.size) : std::to_string(framing.size.width)});
  add_if(framing.mirror, {"--mirror"});
  add_if(job.start.has_value(), {"--start", fmt::format("{:.4f}", job.start.value_or(0))});
  add_if(job.end.has_value(), {"--end", fmt::format("{:.4f}", job.end.value_or(0))});
  add_if(job.plan.native, {"--native"});
  add_if(job.plan.scale > 1, {"--scale", std::to_string(job.plan.scale)});
  add_if(job.output.plays.has_value(), {"--loop", std::to_string(job.output.plays.value_or(0))});
  add_if(job.output.matte.has_value(), {"--matte", color_text(job.output.matte.value_or(0))});
  add_if(job.output.encoder != OutputOptions().encoder, {"--encoder", job.output.encoder});
  add_if(job.output.fps > 0, {"--fps", fmt::format("{}", job.output.fps)});
  add_if(job.output.lossless, {"--lossless"});
  add_if(job.output.quality != OutputOptions().quality, {"--quality", std::to_string(job.output.quality)});
  add_if(job.output.most_bytes > 0, {"--max-size", std::to_string(job.output.most_bytes)});
  add_if(job.output.sheet, {"--sheet"});
  add_if(job.output.microphone, {"--microphone"});
  add_if(true, {"-o", job.output.path.string()});
  return join(words, " ", shell_word);
}

}  // namespace halotone
