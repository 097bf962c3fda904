#include "kernels/filters/tape/tape.hpp"

#include "kernels/filters/cells/cpu_renderer.hpp"

namespace halotone {

TapeFaults::TapeFaults(double seconds, int rows) : slope_(256 / (1 + rows / 48)), last_row_(rows - 1) {
  // No usual frame rate comes near a seventh of a field, so an error in a time's last digits changes nothing.
  const auto field = static_cast<std::uint32_t>(std::llround(std::floor(60 * seconds + 1.0 / 7)));
  seed_ = scramble(field);
  band_ = (static_cast<int>((field + 152) % 512) - 8) * rows / 160;
}

Filter tape_filter() {
  using enum Param::Kind;
  return {
      .name = "tape",
      .help = "Plays the picture from a worn video tape.",
      .formula =
          "Rows shift, colour is averaged along them, brightness rings, and noise is added. Every draw is a "
          "hash "
          "of the place and the frame's time, so a frame is the same on every run. "
          "kernels/filters/cells/README.md has each step.",
      .params =
          {labelled("Line height", length_param("size", "The height of one of the tape's lines, in pixels.",
                                                Real, "0.28%", 0.5, 32)),
           labelled("Colour bleed", {"smear", "How far colour runs, in line heights.", Real, "20", 0, 32}),
           labelled("Jitter", {"jitter", "How far rows sway and tear.", Real, "0.5", 0, 1}),
           labelled("Noise", {"noise", "How much grain, stain and dropout there is.", Real, "0.5", 0, 1})},
      .variants = {drawing_variant(HALOTONE_LAUNCHER(tape_launcher))},
      .prepare_cpu = draw_on_cpu<Tape>,
      .output = in_color,
      .wire = wire_drawing<Tape>,
      .reads_only_cells = true,
      .label = "Video tape"};
}

}  // namespace halotone
