#include "kernels/filters/outline/outline.hpp"

#include <algorithm>
#include <vector>

#include "kernels/base/parallel.hpp"
#include "kernels/filters/cells/cpu_renderer.hpp"
#include "kernels/image/vectors.hpp"
#include "kernels/plan/plan.hpp"
#include "kernels/run/store.hpp"

namespace halotone {
namespace {

/// Sobel's sums are separable. This is the half that runs down each column.
HALOTONE_WIDE_VECTORS void sobel_columns(const std::uint8_t* up, const std::uint8_t* own,
                                         const std::uint8_t* down, int count, std::int16_t* __restrict sums,
                                         std::int16_t* __restrict slopes) {
  for (int x = 0; x < count; ++x) {
    sums[x] = static_cast<std::int16_t>(up[x] + 2 * own[x] + down[x]);
    slopes[x] = static_cast<std::int16_t>(down[x] - up[x]);
  }
}

/// `Outline::kept` in 16 bits. `sums` and `slopes` reach the outline's width past each end.
HALOTONE_WIDE_VECTORS void sobel_shares(const std::int16_t* sums, const std::int16_t* slopes, int count,
                                        const Outline& outline, std::uint8_t* __restrict shares) {
  const int reach = outline.width;
  const auto cut_off = static_cast<std::int16_t>(4 * outline.level);
  const auto strength = static_cast<std::uint8_t>(outline.strength);
  for (int x = 0; x < count; ++x) {
    const auto across = static_cast<std::int16_t>(sums[x + reach] - sums[x - reach]);
    const auto along = static_cast<std::int16_t>(slopes[x - reach] + 2 * slopes[x] + slopes[x + reach]);
    const auto edge = static_cast<std::int16_t>(4 * (std::abs(across) + std::abs(along) - cut_off));
    shares[x] =
        255 - narrow_product(static_cast<std::uint8_t>(std::clamp<std::int16_t>(edge, 0, 255)), strength);
  }
}

HALOTONE_WIDE_VECTORS void repeat_thrice(const std::uint8_t* shares, std::size_t count,
                                         std::uint8_t* __restrict to) {
  for (std::size_t x = 0; x < count; ++x) to[3 * x] = to[3 * x + 1] = to[3 * x + 2] = shares[x];
}

HALOTONE_WIDE_VECTORS void darken_bytes(const std::uint8_t* bytes, int count,
                                        std::uint8_t* __restrict shares) {
  for (int i = 0; i < count; ++i) shares[i] = narrow_product(bytes[i], shares[i]);
}

void outline_rows(const Outline& outline, ConstImageView in, ConstImageView gray, ImageView out, int top,
                  int bottom) {
  const int reach = outline.width;
  std::vector<std::int16_t> sums(in.width + 2 * reach), slopes(sums.size());
  std::vector<std::uint8_t> shares(in.width);
  for (int y = top; y < bottom; ++y) {
    sobel_columns(gray.row(std::max(y - reach, 0)), gray.row(y), gray.row(std::min(y + reach, in.height - 1)),
                  in.width, &sums[reach], &slopes[reach]);
    for (std::int16_t* padded : {sums.data(), slopes.data()}) {
      std::fill_n(padded, reach, padded[reach]);
      std::fill_n(padded + reach + in.width, reach, padded[reach + in.width - 1]);
    }
    const bool in_color = in.format == Format::Bgr;
    sobel_shares(&sums[reach], &slopes[reach], in.width, outline, in_color ? shares.data() : out.row(y));
    if (in_color) repeat_thrice(shares.data(), shares.size(), out.row(y));
    darken_bytes(in.row(y), in.row_bytes(), out.row(y));
  }
}

PassFunction outline_on_cpu(const Pass& pass, Store& /*store*/) {
  const Stage& stage = pass.stage();
  return [outline = Outline(stage), scratch = std::make_shared<Image>()](ConstImageView in, ImageView out) {
    ConstImageView gray = in;
    if (in.format != Format::Gray) {
      scratch->reshape({in.size(), Format::Gray});
      convert(in, scratch->view());
      gray = scratch->view();
    }
    for_each_band(in.height, [&](int top, int bottom) { outline_rows(outline, in, gray, out, top, bottom); });
  };
}

bool draws_single_lines(const Stage& stage) { return stage.choice("lines") == "single"; }

ColorAndAlpha wire_outline(const Stage& stage, Wiring& wiring) {
  return draws_single_lines(stage) ? wire_drawing<SingleOutline>(stage, wiring) : wiring.filtered(stage);
}

std::vector<Variant> outline_variants() {
  Variant direct{"direct", "One pixel a thread, with its neighbours from the cache.",
                 HALOTONE_LAUNCHER(outline_launcher)};
  direct.why_not = [](const Launch& launch) -> std::string {
    return draws_single_lines(*launch.stage) ? "it is only for lines=edges" : "";
  };
  Variant vectorized{
      "vectorized", "Eight pixels a thread, a row of taps an instruction, fused with the stages that follow.",
      HALOTONE_LAUNCHER(outline_vectorized_launcher), four_pixels_a_thread};
  vectorized.why_not = [](const Launch& launch) -> std::string {
    return draws_single_lines(*launch.stage) || Outline(*launch.stage).width > 1
               ? "it is only for lines=edges and width=1"
               : "";
  };
  vectorized.fuses = true;
  Variant cells = drawing_variant(HALOTONE_LAUNCHER(single_outline_launcher));
  cells.why_not = [](const Launch& launch) -> std::string {
    return draws_single_lines(*launch.stage) ? "" : "it is only for lines=single";
  };
  return {direct, vectorized, cells};
}

void adapt_outline(Stage& stage) {
  if (!draws_single_lines(stage)) stage.variant.clear();
  stage["lines"] = "single";
}

}  // namespace

Filter outline_filter() {
  using enum Param::Kind;
  return {
      .name = "outline",
      .help = "Draws edges in dark ink, for a cartoon look.",
      .formula =
          "With `lines=edges`, and gx and gy the Sobel sums of the picture's gray, their taps `round(width)` "
          "apart "
          "and the border "
          "repeated: `ink = 4 * (|gx| + |gy| - 4 * level)`, clamped to 0..255. The pixel is multiplied, "
          "as in `multiply`, by `255 - round(ink * round(255 * strength) / 255)`. `lines=single` draws the "
          "lines of `cartoon`.",
      .params = {labelled("Cut-off",
                          {"level", "The step in brightness at which ink begins. Lower draws more lines.",
                           Integer, "24", 0, 255}),
                 labelled("Thickness", length_param("width", "How thick the lines are.", Real, "1", 1, 32)),
                 labelled("Darkness", {"strength", "How dark the ink is.", Real, "1", 0, 1}),
                 {.key = "lines",
                  .help =
                      "edges inks both sides of a dark line. single inks it once, and spares eyes and teeth.",
                  .kind = Choice,
                  .initial = "edges",
                  .choices = {"edges", "single"},
                  .label = "Lines"}},
      .variants = outline_variants(),
      .prepare_cpu =
          [](const Pass& pass, Store& store) {
            return (draws_single_lines(pass.stage()) ? draw_on_cpu<SingleOutline> : outline_on_cpu)(pass,
                                                                                                    store);
          },
      .wire = wire_outline,
      .adapt = adapt_outline,
      .label = "Outline"};
}

}  // namespace halotone
