#pragma once

#include <string>
#include <vector>

#include "app/base/files.hpp"
#include "kernels/custom/loader.hpp"

namespace halotone {

/// "effect", the filters that take a rival, and the example effects.
std::vector<std::string> starter_names();

/// Its text, whose comments call it `file`. Throws, listing the names, for one that does not exist.
std::string starter_text(const std::string& name, const Path& file);

/// Throws if the file is not named .cu, or exists and may not be replaced.
void write_starter(const std::string& name, const Path& file, bool overwrite);

}  // namespace halotone
