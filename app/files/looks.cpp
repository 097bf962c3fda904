#include "app/files/looks.hpp"

#include "kernels/base/error.hpp"

namespace halotone {

namespace fs = std::filesystem;

Path saved_look_path(const std::string& name) {
  if (name.empty() || name.starts_with('.') || name.find('/') != std::string::npos) {
    throw UsageError("a look's name cannot be empty, start with a dot or hold a slash.");
  }
  return saved_look_file(name);
}

void save_look(const Path& path, Chain chain) {
  const Path folder = fs::absolute(path).parent_path();
  for (Stage& stage : chain) {
    if (!stage.kernel.path.empty())
      stage.kernel.path = ("." / Path(stage.kernel.path).lexically_relative(folder)).string();
    for (Value& value : stage.values) {
      if (auto* picture = std::get_if<NamedPicture>(&value); picture != nullptr && picture->is_file()) {
        picture->name = ("." / Path(picture->name).lexically_relative(folder)).string();
      }
    }
  }
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) cannot_write(folder, failure.value());
  save_document(path, look_text(carrying_colors(without_tuning(chain))));
}

}  // namespace halotone
