#pragma once

#include <string>
#include <vector>

#include "app/base/files.hpp"
#include "kernels/chain/filter.hpp"

namespace halotone {

struct LookEntry {
  std::string name;
  std::string about;  ///< A built-in look's first comment, or a saved one's path.
};

/// The built-in looks and the user's, by name. A saved look hides a built-in one of its name.
std::vector<LookEntry> list_looks();

std::vector<std::string> built_in_look_names();
Chain built_in_look(const std::string& name);

/// A saved or built-in look, or else a file.
Chain load_look(const std::string& name);

/// Where a look of that name is saved. Throws for a name that cannot be a file's.
Path saved_look_path(const std::string& name);

/// Writes a look that works on another machine: it carries the colours of palette files, leaves out variants
/// and blocks, and names masks and backgrounds relative to itself. It names its version and every value.
void save_look(const Path& path, Chain chain);

}  // namespace halotone
