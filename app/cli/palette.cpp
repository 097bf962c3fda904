#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/files/palette_file.hpp"
#include "app/files/resources.hpp"
#include "app/session/open_source.hpp"
#include "kernels/base/error.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/chain/registry.hpp"

namespace halotone {

Palette take_colors(const std::string& name, int count, const std::optional<Gpu>& gpu) {
  if (auto colors = read_reduced_palette(name, count)) return *colors;
  Pipeline pipeline(make_backend(gpu));
  return extract_palette({}, pictures_of(*open_source(name, {.gpu = gpu})), count, pipeline);
}

void run_command(const PaletteArguments& arguments) {
  const FileResources resources;
  Stage quantize = make_stage(registry().find("quantize"), resources);
  note_source(arguments.palette);
  if (!arguments.output.empty()) require_safe_output(arguments.output, arguments.overwrite);
  Palette colors;
  if (arguments.colors) {
    set_value(quantize, "colors", *arguments.colors, resources);
    colors = take_colors(arguments.palette, quantize.integer("colors"), choose_gpu(arguments.backend).gpu);
  } else {
    set_value(quantize, "palette", arguments.palette, resources);
    colors = quantize.palette()->colors;
    if (colors.empty())
      throw UsageError("an automatic palette needs a picture. Use 'halotone palette FILE --colors N'.");
  }
  if (arguments.output.empty()) {
    fmt::print("{}", hex_lines(colors));
  } else {
    write_atomically(arguments.output, palette_file_bytes(arguments.output, colors));
  }
}

}  // namespace halotone
