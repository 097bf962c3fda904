#include "kernels/filters/halftone/halftone.hpp"

#include <numbers>

#include "kernels/filters/cells/cpu_renderer.hpp"

namespace halotone {

std::vector<int> DotShape::sizes() const {
  constexpr int kSamples = 16;  // A side, of one quarter of the square.
  std::vector<int> by_ink;
  for (int size = 0; size < kLevels; ++size) {
    int sum = 0;
    for (int place = 0; place < kSamples * kSamples; ++place)
      sum += cover(size, 32 * (place % kSamples) + 16, 32 * (place / kSamples) + 16);
    by_ink.resize(sum / (kSamples * kSamples) + 1, size);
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
              "[Drawing filters](drawing.md#halftone) has each step.",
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
          .label = "Halftone"};
}

}  // namespace halotone
