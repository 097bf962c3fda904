// Choices by name, for other programs to list and set.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernels/chain/choices.hpp"
#include "kernels/looks/folder_resources.hpp"

namespace halotone {

/// From a look's name, a .look file or chain text. A look hides a filter of its name.
Choices look_or_chain(const std::string& text, const FolderResources& resources);

struct Control {
  std::string
      key;  ///< "blur.k": the stage's name or else its filter's, numbered from a second such stage on.
  Stage* stage;
  const Param* param;
};

/// The look's parameters, and then the background's. They point into `choices`.
std::vector<Control> controls_of(Choices& choices);

/// `key` is a control's, or one of "look", "background", "only", "follow", "strength", "palette", "cell" and
/// "k", which are as the options of those names. If it throws, the choices may have changed.
void set_by_key(Choices& choices, std::string_view key, const std::string& value,
                const FolderResources& resources);

}  // namespace halotone
