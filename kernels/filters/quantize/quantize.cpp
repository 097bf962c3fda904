#include "kernels/filters/quantize/quantize.hpp"

#include <cmath>

#include "kernels/palette/memo_search.hpp"
#include "kernels/palette/ordered_dither.hpp"
#include "kernels/plan/plan.hpp"
#include "kernels/plan/wiring.hpp"
#include "kernels/run/store.hpp"

namespace halotone {
namespace {

std::string_view dither_of(const Stage& stage) {
  return stage.real("strength") == 0 ? "none" : std::string_view(stage.choice("dither"));
}

std::optional<PixelOps> quantize_ops(const Stage& stage, Layout input) {
  if (diffusion_of(stage)) return std::nullopt;
  const std::shared_ptr<const Matcher> matcher = make_matcher(stage);
  PixelOps ops;
  if (matches_luma(stage)) ops.emplace_back(op::Luma{});
  if (format_after(ops, input.format) == Format::Gray && !matcher->dither) {
    op::Ramp ramp{};
    for (int level = 0; level < kLevels; ++level) {
      ramp.colors[level] = matcher->tables.colors[matcher->search(Rule::Nearest, gray_color(level))];
    }
    ops.emplace_back(ramp);
  } else {
    ops.emplace_back(op::Match{matcher});
  }
  return ops;
}

PassFunction diffuse_on_cpu(const Pass& pass, Store& store) {
  const Stage& stage = pass.stage();
  const std::shared_ptr<const Matcher> matcher = make_matcher(stage);
  return [matcher, memo = &store.keep(matcher->answers_from(), [&] { return SearchMemo(matcher); }),
          shares = diffusion_of(stage).value_or(Diffusion()),
          by_luma = matches_luma(stage)](ConstImageView in, ImageView out) {
    constexpr int kMargin = 2;  // Zeros beside each row of errors stand for pixels outside the picture.
    const int pitch = in.width + 2 * kMargin;
    std::vector<Rgb> errors(3 * static_cast<std::size_t>(pitch));
    const auto error_row = [&](int y) { return &errors[(y + 3) % 3 * pitch + kMargin]; };
    const MemoSearch search = memo->search();
    for (int y = 0; y < in.height; ++y) {
      Rgb* row = error_row(y);
      const Rgb* above = error_row(y - 1);
      const Rgb* above2 = error_row(y - 2);
      for (int x = 0; x < in.width; ++x) {
        const Color pixel = by_luma ? gray_color(luma(in.get(x, y))) : in.get(x, y);
        const NearbyErrors nearby{row[x - 2], row[x - 1], above[x - 1], above[x], above[x + 1], above2[x]};
        const Diffused result =
            dither_diffused(matcher->tables.linear, pixel, nearby, shares, matcher->tables, search);
        row[x] = result.error;
        out.set(x, y, matcher->tables.colors[result.index]);
      }
    }
  };
}

template <int kSharedBytes>
Footprint brute_force(const Launch& launch) {
  Footprint footprint = one_pixel_a_thread(launch);
  const int searches = dither_of(*launch.stage) == "none" ? 1 : 4;
  footprint.shared_bytes = kSharedBytes;
  footprint.work += (kSharedBytes == 0 ? 150.0 : 12.0) * searches *
                    static_cast<double>(launch.stage->palette()->colors.size());
  return footprint;
}

std::string unless_per_pixel(const Launch& launch) {
  return diffusion_of(*launch.stage) ? "error diffusion needs the wavefront" : "";
}

std::string unless_diffusing(const Launch& launch) {
  return diffusion_of(*launch.stage) ? "" : "it is only for error diffusion";
}

std::vector<Param> quantize_params() {
  using enum Param::Kind;
  return {
      labelled("Palette", {"palette", "The colours to use. auto takes them from the picture.",
                           Param::Kind::Colors, "gameboy"}),
      labelled("Colours", {"colors",
                           "How many colours an automatic palette has.",
                           Integer,
                           "16",
                           2,
                           kMaxColors,
                           {},
                           [](const Stage& stage) { return stage.palette()->automatic(); },
                           Param::Role::PaletteSize}),
      {.key = "match",
       .help = "What nearest means: in sRGB, as the eye judges it, or by brightness alone, dark to light.",
       .kind = Choice,
       .initial = "rgb",
       .choices = {"rgb", "oklab", "luma"},
       .label = "Matching"},
      {.key = "dither",
       .help = "Mixes palette colours to make the shades between. Bayer and blue noise hold still in video.",
       .kind = Choice,
       .initial = "none",
       .choices = {"none", "bayer2", "bayer4", "bayer8", "blue-noise", "floyd-steinberg", "atkinson"},
       .label = "Dither"},
      labelled("Spread", {"strength",
                          "Below 1, dither stays near the borders between colours.",
                          Real,
                          "1",
                          0,
                          1,
                          {},
                          [](const Stage& stage) { return stage.choice("dither") != "none"; }}),
      {.key = "follow",
       .help = "Whether an automatic palette is taken again when it stops fitting, as after a dark "
               "start or a cut. auto is on in the viewer and on a camera.",
       .kind = Choice,
       .initial = "auto",
       .choices = {"auto", "on", "off"},
       .relevant = [](const Stage& stage) { return stage.palette()->automatic(); },
       .role = Param::Role::PaletteFollow,
       .label = "Follow"},
      {.key = "skin",
       .help = "The share of an automatic palette that is kept for skin and lips.",
       .kind = Real,
       .initial = "0",
       .high = 1,
       .relevant = [](const Stage& stage) { return stage.palette()->automatic(); },
       .role = Param::Role::SkinShare,
       .label = "Skin colours"},
      {.key = "light",
       .help = "What a dither keeps: the level as it is stored, or the light, so that from afar it is as "
               "bright as the picture.",
       .kind = Choice,
       .initial = "srgb",
       .choices = {"srgb", "linear"},
       .relevant = [](const Stage& stage) { return stage.choice("dither") != "none"; },
       .label = "Light"}};
}

}  // namespace

std::shared_ptr<const Matcher> make_matcher(const Stage& stage) {
  MatchSpace space = stage.choice("match") == "oklab" ? MatchSpace::Oklab : MatchSpace::Rgb;
  if (matches_luma(stage)) space = MatchSpace::Luma;
  const std::string_view dither = dither_of(stage);
  const double strength = stage.real("strength");
  OrderedDither tile;
  if (dither.starts_with("bayer")) tile = bayer_dither(dither.back() - '0', strength);
  if (dither == "blue-noise") tile = blue_noise_dither(strength);
  auto matcher = std::make_shared<Matcher>(stage.palette()->colors, space, tile);
  matcher->tables.hue_gain = static_cast<int>(std::lround(256 * strength));
  if (stage.choice("light") == "linear") matcher->make_linear();
  return matcher;
}

std::optional<Diffusion> diffusion_of(const Stage& stage) {
  const auto share = [&](double fraction) {
    return static_cast<int>(std::lround(4096 * fraction * stage.real("strength")));
  };
  if (dither_of(stage) == "floyd-steinberg") {
    return Diffusion{0, share(7.0 / 16), share(1.0 / 16), share(5.0 / 16), share(3.0 / 16), 0};
  }
  if (dither_of(stage) != "atkinson") return std::nullopt;
  const int sixth = share(1.0 / 6);
  return Diffusion{sixth, sixth, sixth, sixth, sixth, sixth};
}

Filter quantize_filter() {
  return {
      .name = "quantize",
      .help = "Limits the picture to a palette.",
      .formula =
          "The palette colour at the least squared distance, the first on a tie: in 8-bit sRGB, or in Oklab "
          "scaled by 1024. `match=luma` sorts the palette by gray and gives its n colours the levels "
          "`round(255 * i / (n - 1))`. kernels/palette defines the dithers.",
      .params = quantize_params(),
      .variants = {{"naive", "Tries every colour, with roots and powers, from global memory.",
                    HALOTONE_LAUNCHER(quantize_naive_launcher), brute_force<0>, unless_per_pixel},
                   {"shared", "Tries every colour, with squared distances, from shared memory.",
                    HALOTONE_LAUNCHER(quantize_shared_launcher), brute_force<sizeof(MatchTables::entries)>,
                    unless_per_pixel},
                   {"indexed", "Looks the answer up, at the same cost for any palette.",
                    HALOTONE_LAUNCHER(pixel_ops_launcher), four_pixels_a_thread, unless_per_pixel, true},
                   {.name = "wavefront",
                    .idea = "Error diffusion: a thread a row, each two pixels behind the row above.",
                    .launcher = HALOTONE_LAUNCHER(wavefront_launcher),
                    .footprint =
                        [](const Launch& launch) {
                          return Footprint{.tile = {launch.input.size.width, kWarp}};
                        },
                    .why_not = unless_diffusing,
                    .block = {kWavefrontThreads, 1},
                    .keeps_block = true}},
      .pixel_ops = quantize_ops,
      .prepare_cpu = diffuse_on_cpu,
      .wire =
          [](const Stage& stage, Wiring& wiring) {
            // Pixel art has hard edges: each cell is there or not.
            std::optional<PictureId> alpha = wiring.picture().alpha;
            if (alpha && wiring.picture().cell > 1)
              alpha = wiring.run({make_curve([](int level) { return level < 128 ? 0 : 255; })}, *alpha);
            return ColorAndAlpha{wiring.filtered(stage).color, alpha, wiring.picture().cell};
          },
      .adapt =
          [](Stage& stage) {
            if (stage.palette()->automatic() && stage.real("skin") == 0) stage["skin"] = 0.35;
          },
      .matches_hue = [](const Stage& stage) { return !matches_luma(stage); },
      .lesson =
          "Palette search. shared drops naive's roots and powers, but still tries every colour. indexed "
          "searches once for each palette, not for each pixel. Try a larger palette.",
      .label = "Limit colours"};
}

}  // namespace halotone
