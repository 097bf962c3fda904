#include "kernels/looks/looks.hpp"

#include <fmt/format.h>

#include <map>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/chain_text.hpp"

namespace halotone {

std::map<std::string_view, std::string_view> embedded_looks();

namespace {

namespace fs = std::filesystem;

constexpr const char* kExtension = ".look";

Path looks_folder() { return config_folder() / "looks"; }

constexpr int kLookVersion = 2;
constexpr std::string_view kVersionComment = "# halotone look ";

/// A look that names none is of version 1.
int version_of(std::string_view text) {
  const std::string line = lower_case(trim(trim(text).substr(0, trim(text).find_first_of("\r\n"))));
  return line.starts_with(kVersionComment)
             ? parse_number<int>(trim(std::string_view(line).substr(kVersionComment.size()))).value_or(1)
             : 1;
}

}  // namespace

std::vector<LookEntry> list_looks() {
  std::map<std::string, std::string> about;
  for (const auto& [name, text] : embedded_looks())
    about[std::string(name)] = trim(text.substr(1, text.find('\n')));
  std::error_code no_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(looks_folder(), no_folder)) {
    if (entry.path().extension() == kExtension) about[entry.path().stem().string()] = entry.path().string();
  }
  std::vector<LookEntry> looks;
  looks.reserve(about.size());
  for (const auto& [name, text] : about) looks.push_back({name, text});
  return looks;
}

std::vector<std::string> built_in_look_names() {
  std::vector<std::string> names;
  for (const auto& look : embedded_looks()) names.emplace_back(look.first);
  return names;
}

Chain built_in_look(const std::string& name) { return parse_chain(embedded_looks().at(name), Resources()); }

Path saved_look_file(const std::string& name) { return looks_folder() / (name + kExtension); }

Chain parse_look(std::string_view text, const Resources& resources) {
  if (version_of(text) > kLookVersion) throw Error("it is from a later release. Update halotone.");
  return parse_chain(text, resources);
}

Chain carrying_colors(Chain chain) {
  for (Stage& stage : chain) {
    if (NamedPalette* palette = stage.palette(); palette != nullptr && Path(palette->name).is_absolute())
      palette->name.clear();
  }
  return chain;
}

std::string look_text(const Chain& chain) {
  return fmt::format("{}{}\n{}\n", kVersionComment, kLookVersion, chain_text(chain, "\n", Defaults::Named));
}

}  // namespace halotone
