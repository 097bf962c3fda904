#pragma once

#include <memory>
#include <utility>

#include "kernels/base/files.hpp"
#include "kernels/chain/filter.hpp"

namespace halotone {

/// How picture files are read. Each throws with the cause.
struct PictureReaders {
  bool (*is_picture)(const Path&);
  /// The values that the file stores, for a palette or a mask: Bgr or, where alpha is wanted and there is
  /// any, Bgra.
  Image (*stored)(const Path&, bool alpha);
  NamedPicture (*backdrop)(const Path&);
  /// As it should look: Bgr or Bgra.
  Image (*photo)(const Path&);
};

/// The engine's own, which read only PNG.
extern const PictureReaders kPngReaders;

/// What is built in, and files by their path from one folder.
class FolderResources : public Resources {
 public:
  explicit FolderResources(Path folder = {}, const PictureReaders& readers = kPngReaders)
      : folder_(std::move(folder)), readers_(&readers) {}

  [[nodiscard]] NamedPalette palette(std::string_view name) const override;
  [[nodiscard]] NamedPicture picture(std::string_view path) const override;
  [[nodiscard]] NamedPicture backdrop(std::string_view path) const override;
  [[nodiscard]] NamedPicture logo(std::string_view path) const override;
  [[nodiscard]] NamedPicture cube(std::string_view path) const override;
  [[nodiscard]] std::string kernel_path(std::string_view path) const override { return whole(path); }

  [[nodiscard]] std::optional<Chain> find_look(const std::string& name) const override;

  /// A saved or built-in look, or else a file.
  [[nodiscard]] Chain look(const std::string& name) const;

 private:
  [[nodiscard]] std::string whole(std::string_view path) const {
    return std::filesystem::absolute(folder_ / path).lexically_normal().string();
  }
  /// Whether it is a word, rather than a file that is there or is missing.
  [[nodiscard]] bool is_no_file(std::string_view name) const;

  Path folder_;
  const PictureReaders* readers_;
  std::vector<Path> opening_;  // The look files that are being read, each for the one before it.
};

}  // namespace halotone
