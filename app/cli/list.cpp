#include <fmt/format.h>

#include <map>

#include "app/base/log.hpp"
#include "app/cli/commands.hpp"
#include "app/devices/cameras.hpp"
#include "app/files/looks.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/chain/registry.hpp"
#include "kernels/looks/built_in_palettes.hpp"

namespace halotone {
namespace {

void list_cameras_and_modes() {
  const std::vector<CameraInfo> cameras = list_cameras();
  if (cameras.empty()) log::note("no camera was found.");
  for (const CameraInfo& camera : cameras) {
    fmt::print("{}  {}\n", camera.device.string(), camera.trouble.empty() ? camera.name : camera.trouble);
    std::map<std::string, std::vector<std::string>> by_format;
    for (const CameraMode& mode : camera.modes) by_format[mode.fourcc].push_back(mode.text());
    for (const auto& [format, modes] : by_format) fmt::print("  {}  {}\n", format, join(modes, " "));
  }
}

void print_filter(const Filter& filter) {
  fmt::print("{:<12} {}\n", filter.name, filter.help);
  for (const Param& param : filter.params)
    fmt::print("  {:<20} {} Takes {}.\n", fmt::format("{}={}", param.key, param.initial), param.help,
               accepted_values(param));
  fmt::print("  {:<20} {}\n", "variant=auto", join(filter.variants, ", ", &Variant::name));
}

void explain_filter(const Filter& filter) {
  print_filter(filter);
  for (const Variant& variant : filter.variants) fmt::print("    {:<18} {}\n", variant.name, variant.idea);
  fmt::print("\n{}\n", filter.formula);
}

void list_filters() {
  for (const Filter& filter : registry().filters()) print_filter(filter);
  fmt::print("{:<12} {}\n  {:<20} Its sliders are the other keys. 'halotone kernel new effect' writes one.\n",
             kCustomFilter, unloaded_effect().help, "file=FILE.cu");
}

void print_filter_reference() {
  fmt::print(
      "# Filters\n\nThese are the stages of [chain text](usage.md#chain-text). Every variant, block shape "
      "and backend gives "
      "the same bytes.\n`halotone list filters NAME` prints a filter's exact formula, and the idea of each "
      "variant. "
      "`halotone list filters --markdown`\nwrites this page.\n");
  for (const Filter& filter : registry().filters()) {
    fmt::print("\n## {}\n\n{}\n\n| Parameter | Default | Takes | Meaning |\n| --- | --- | --- | --- |\n",
               filter.name, filter.help);
    for (const Param& param : filter.params)
      fmt::print("| `{}` | {} | {} | {} |\n", param.key, param.initial, accepted_values(param), param.help);
    if (filter.variants.size() > 1)
      fmt::print("\nVariants, from plain to tuned: {}.\n", join(filter.variants, ", ", &Variant::name));
  }
}

}  // namespace

void run_command(const ListArguments& arguments) {
  if (arguments.markdown && arguments.what != "filters")
    throw UsageError("--markdown goes only with 'list filters'.");
  if (arguments.name && arguments.what == "filters") {
    explain_filter(registry().find(*arguments.name));
  } else if (arguments.name) {
    if (arguments.what != "looks") throw UsageError("a NAME goes only with 'list looks' or 'list filters'.");
    fmt::print("{}\n", chain_text(load_look(*arguments.name)));
  } else if (arguments.what == "cameras") {
    list_cameras_and_modes();
  } else if (arguments.what == "filters") {
    (arguments.markdown ? print_filter_reference : list_filters)();
  } else if (arguments.what == "palettes") {
    for (const NamedPalette& palette : built_in_palettes())
      fmt::print("{:<16} {} colours\n", palette.name, palette.colors.size());
  } else {
    for (const LookEntry& look : list_looks()) fmt::print("{:<12} {}\n", look.name, look.about);
  }
}

}  // namespace halotone
