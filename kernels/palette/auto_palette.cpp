#include "kernels/palette/auto_palette.hpp"

#include <algorithm>

#include "kernels/base/error.hpp"
#include "kernels/chain/choices.hpp"
#include "kernels/chain/motion.hpp"
#include "kernels/chain/registry.hpp"
#include "kernels/palette/kmeans.hpp"
#include "kernels/palette/skin.hpp"

namespace halotone {
namespace {

struct PaletteSamples {
  bool seeks_skin = false;
  std::vector<Color> skin, others;
};

/// One pixel from each of `wanted` equal runs of the picture, at a scrambled place so that no pattern in the
/// picture can beat against the grid. Hidden pixels are left out.
void add_samples(ConstImageView picture, std::size_t wanted, PaletteSamples& samples) {
  const std::size_t area = picture.size().area();
  wanted = std::min(wanted, area);
  const std::size_t start = samples.skin.size() + samples.others.size();
  // Places first, then pixels: with nothing else in that loop, its cache misses overlap.
  std::vector<std::pair<int, int>> places(wanted);
  const double run = static_cast<double>(area) / static_cast<double>(wanted);
  for (std::size_t i = 0; i < wanted; ++i) {
    const double jitter = scramble(static_cast<std::uint32_t>(start + i)) / 4294967296.0;
    const int place =
        static_cast<int>(std::min((static_cast<double>(i) + jitter) * run, static_cast<double>(area - 1)));
    places[i] = {place % picture.width, place / picture.width};
  }
  for (const auto& [x, y] : places) {
    if (picture.format == Format::Bgra && picture.row(y)[4 * x + 3] == 0) continue;
    // Wood and brick have skin's colours too, but it is a face that is in the middle.
    const bool in_middle = 5 * x >= picture.width && 5 * x < 4 * picture.width;
    const Color color = picture.get(x, y);
    (samples.seeks_skin && in_middle && has_skin_color(color) ? samples.skin : samples.others)
        .push_back(color);
  }
}

bool lacks_colors(const Stage& stage) {
  return stage.enabled && stage.palette() != nullptr && stage.palette()->colors.empty();
}

}  // namespace

Palette extract_palette(const Chain& chain, const PictureSeries& pictures, int colors, Pipeline& pipeline,
                        double skin) {
  const bool filtered = std::ranges::any_of(chain, &Stage::enabled);
  PaletteSamples samples{.seeks_skin = skin > 0};
  Image result;
  bool seen = false;
  for (int i = 0; i < pictures.count; ++i) {
    const std::optional<Frame> frame = pictures.fetch(i);
    if (!frame) continue;
    seen = true;
    ConstImageView picture;
    if (const auto plain = plain_layout(frame->format);
        plain && !filtered && frame->memory != Memory::Device) {
      picture = {frame->planes[0].data, plain->size.width, plain->size.height, frame->planes[0].pitch,
                 plain->format};
    } else {
      pipeline.configure_for(chain, *frame, {.fuse = true, .native = true});
      result.reshape(pipeline.bgra_layout());
      pipeline.run(*frame, {.pictures = {result.view()}}, Continuity::Restart);
      picture = result.view();
    }
    add_samples(picture, divide_up(kClusterSamples, pictures.count), samples);
  }
  if (!seen) throw Error("there is no picture to take a palette from.");
  if (samples.skin.empty() && samples.others.empty()) return {0};  // All of it is transparent.

  Palette palette = cluster_with_skin(
      std::move(samples.skin), std::move(samples.others), colors, skin,
      [&](std::span<const Color> part, int count) { return pipeline.backend().cluster(part, count); });
  std::ranges::sort(palette, {}, [](Color color) { return std::pair(luma(color), color); });
  palette.erase(std::unique(palette.begin(), palette.end()), palette.end());
  return palette;
}

Chain sampled_chain(const Chain& chain, std::size_t place) {
  Chain earlier(chain.begin(), chain.begin() + static_cast<long>(place));
  // A palette is never given the room, though the background may come after it.
  if (const Stage* hider = room_hider(chain); hider != nullptr && room_hider(earlier) == nullptr)
    earlier.push_back(*hider);
  // Where a last blend shows the chain only on the person, or only behind them, the rest needs no colours.
  const Stage& last = chain.back();
  if (last.enabled && last.filter->name == "blend" && last.choice("mode") == "normal" &&
      (last.choice("mask") == "person" || last.choice("mask") == "background")) {
    earlier.push_back(built_in_stage("background"));
    earlier.back()["fill"] =
        NamedPicture{.name = last.choice("mask") == "person" ? kPersonAlone : kHiddenPerson};
  }
  return earlier;
}

bool lacks_auto_palette(const Chain& chain) { return std::ranges::any_of(chain, lacks_colors); }

void resolve_auto_palettes(Chain& chain, const PictureSeries& pictures, Pipeline& pipeline) {
  for (auto stage = chain.begin(); stage != chain.end(); ++stage) {
    if (!lacks_colors(*stage)) continue;
    const auto key_of = [&](Param::Role role) { return stage->filter->param_with(role)->key; };
    stage->palette()->colors =
        extract_palette(sampled_chain(chain, stage - chain.begin()), pictures,
                        static_cast<int>(highest((*stage)[key_of(Param::Role::PaletteSize)])), pipeline,
                        stage->real(key_of(Param::Role::SkinShare)));
  }
}

}  // namespace halotone
