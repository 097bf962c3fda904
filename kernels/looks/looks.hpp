#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernels/base/files.hpp"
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

/// Where the user's look of that name is, or would be.
Path saved_look_file(const std::string& name);

/// The text of a .look file of any version.
Chain parse_look(std::string_view text, const Resources& resources);

/// With colours in place of the names of palette files.
Chain carrying_colors(Chain chain);

/// It names its version and every value, so that a later default does not change it.
std::string look_text(const Chain& chain);

}  // namespace halotone
