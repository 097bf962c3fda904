#include "kernels/filters/halftone/halftone.hpp"

#include <array>
#include <numbers>

#include "kernels/filters/cells/cpu_renderer.hpp"
#include "kernels/image/vectors.hpp"

namespace halotone {

namespace {

constexpr int kDotSamples = 16;  // A side, of one quarter of the square.

/// For each size. The samples on either side of the diagonal are the same.
HALOTONE_WIDE_VECTORS std::array<int, kLevels> summed_covers(const DotShape dot) {
  std::array<int, kLevels> sums{};
  for (int v = 0; v < kDotSamples; ++v) {
    for (int u = 0; u <= v; ++u) {
      for (int size = 0; size < kLevels; ++size)
        sums[size] += dot.cover(size, 32 * u + 16, 32 * v + 16) << int{u != v};
    }
  }
  return sums;
}

}  // namespace

std::vector<int> DotShape::sizes() const {
  std::vector<int> by_ink;
  by_ink.reserve(kLevels);
  const std::array<int, kLevels> sums = summed_covers(*this);
  for (int size = 0; size < kLevels; ++size) {
    by_ink.resize(sums[size] / (kDotSamples * kDotSamples) + 1, size);
  }
  by_ink.back() = 255;  // Which also reaches the very corners.
  return by_ink;
}

DotScreen::DotScreen(double pitch, double degrees)
    : cosine_(fixed_point(std::cos(degrees * std::numbers::pi / 180) / pitch, 1 << 24) * 256U),
      sine_(fixed_point(std::sin(degrees * std::numbers::pi / 180) / pitch, 1 << 24) * 256U) {}

Filter halftone_filter() {
  using enum Param::Kind;
  return {.name = "halftone",
          .help = "Prints the picture in round dots, on a screen for each ink.",
          .formula =
              "Each ink's dots cover the share of the paper that its tone asks for. Black's screen lies at "
              "`angle`, "
              "cyan's 30° less, magenta's 30° more and yellow's 45° less. "
              "kernels/filters/cells/README.md has each step.",
          .params = {labelled("Dot spacing", length_param("pitch", "Pixels from one dot to the next.", Real,
                                                          "1.1%", 3, 128)),
                     {.key = "inks",
                      .help = "Black alone, or with cyan, magenta and yellow.",
                      .kind = Choice,
                      .initial = "four",
                      .choices = {"one", "four"},
                      .label = "Inks"},
                     labelled("Angle", {"angle", "Of the black screen, in degrees.", Real, "45", 0, 90})},
          .variants = {drawing_variant(HALOTONE_LAUNCHER(halftone_launcher))},
          .prepare_cpu = draw_on_cpu<Halftone>,
          .output = in_color,
          .wire = wire_drawing<Halftone>,
          .reads_only_cells = true,
          .label = "Halftone"};
}

}  // namespace halotone
