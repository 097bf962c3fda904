#pragma once

// The user's own folders, where the desktop keeps them.

#include "app/base/files.hpp"

namespace halotone {

/// The desktop's own name for one such as "Videos", which is translated on many systems. It need not exist.
Path user_folder(std::string_view folder);

/// A free, dated name in the user's "Videos" or "Pictures" folder, which is made if need be.
Path dated_path(std::string_view folder, std::string_view extension);

}  // namespace halotone
