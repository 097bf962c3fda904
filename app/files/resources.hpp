#pragma once

#include "app/base/files.hpp"
#include "kernels/looks/folder_resources.hpp"

namespace halotone {

/// With pictures and clips of every kind that the program reads.
class FileResources : public FolderResources {
 public:
  explicit FileResources(Path folder = {});
};

inline Palette read_palette(const Path& path) {
  return FileResources().palette(std::filesystem::absolute(path).string()).colors;
}

}  // namespace halotone
