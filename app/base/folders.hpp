#pragma once

// The user's own folders, where the desktop keeps them.

#include "app/base/files.hpp"

namespace halotone {

/// A free, dated name in the user's "Videos" or "Pictures" folder, which is made if need be.
Path dated_path(std::string_view folder, std::string_view extension);

}  // namespace halotone
