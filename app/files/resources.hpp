#pragma once

#include "app/base/files.hpp"
#include "kernels/chain/param.hpp"

namespace halotone {

/// Built-in palettes, and files by their path from one folder.
class FileResources final : public Resources {
 public:
  explicit FileResources(Path folder = {}) : folder_(std::move(folder)) {}

  [[nodiscard]] NamedPalette palette(std::string_view name) const override;
  [[nodiscard]] NamedPicture picture(std::string_view path) const override;
  [[nodiscard]] std::string kernel_path(std::string_view path) const override {
    return std::filesystem::absolute(folder_ / path).lexically_normal().string();
  }
  [[nodiscard]] NamedPicture backdrop(std::string_view path) const override;

 private:
  Path folder_;
};

}  // namespace halotone
