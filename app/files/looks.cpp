#include "app/files/looks.hpp"

#include <fmt/format.h>

#include <map>

#include "app/base/folders.hpp"
#include "app/files/resources.hpp"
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

Chain read_look(const Path& path) {
  const std::string bytes = read_small_file(path);
  try {
    if (version_of(as_text(bytes)) > kLookVersion)
      throw Error("it is from a later release. Update halotone.");
    return parse_chain(as_text(bytes), FileResources(path.parent_path()));
  } catch (const Error& error) {
    throw Error(fmt::format("look '{}': {}", path.string(), error.what()));
  }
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

Chain built_in_look(const std::string& name) {
  return parse_chain(embedded_looks().at(name), FileResources());
}

Chain load_look(const std::string& name) {
  if (name.find('/') == std::string::npos) {
    std::error_code ignored;
    if (const Path saved = looks_folder() / (name + kExtension); fs::exists(saved, ignored))
      return read_look(saved);
    if (embedded_looks().contains(name)) return built_in_look(name);
    if (!fs::exists(name, ignored) && !Path(name).has_extension()) {
      throw UsageError(fmt::format("there is no look '{}'. Name a .look file, or one of {}.", excerpt(name),
                                   join(list_looks(), ", ", &LookEntry::name)));
    }
  }
  return read_look(name);
}

Path saved_look_path(const std::string& name) {
  if (name.empty() || name.starts_with('.') || name.find('/') != std::string::npos) {
    throw UsageError("a look's name cannot be empty, start with a dot or hold a slash.");
  }
  return looks_folder() / (name + kExtension);
}

void save_look(const Path& path, Chain chain) {
  const Path folder = fs::absolute(path).parent_path();
  for (Stage& stage : chain) {
    if (!stage.kernel.path.empty())
      stage.kernel.path = ("." / Path(stage.kernel.path).lexically_relative(folder)).string();
    for (Value& value : stage.values) {
      if (auto* palette = std::get_if<NamedPalette>(&value);
          palette != nullptr && Path(palette->name).is_absolute())
        palette->name.clear();
      if (auto* picture = std::get_if<NamedPicture>(&value);
          picture != nullptr && (picture->image || picture->clip)) {
        picture->name = ("." / Path(picture->name).lexically_relative(folder)).string();
      }
    }
  }
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) cannot_write(folder, failure.value());
  save_document(path, fmt::format("{}{}\n{}\n", kVersionComment, kLookVersion,
                                  chain_text(without_tuning(chain), "\n", Defaults::Named)));
}

}  // namespace halotone
