#pragma once

#include <string>

#include "app/base/files.hpp"
#include "app/files/resources.hpp"
#include "kernels/looks/looks.hpp"

namespace halotone {

inline Chain load_look(const std::string& name) { return FileResources().look(name); }

/// Where a look of that name is saved. Throws for a name that cannot be a file's.
Path saved_look_path(const std::string& name);

/// Writes a look that works on another machine: it carries the colours of palette files, leaves out variants
/// and blocks, and names masks and backgrounds relative to itself. It names its version and every value.
void save_look(const Path& path, Chain chain);

}  // namespace halotone
