#pragma once

// Changes to a chain that keep its layers whole: no stage is left asking for a name that has gone.

#include "kernels/chain/filter.hpp"

namespace halotone {

/// The stage's name. One that has none is given its filter's, with a number if that is taken.
const std::string& ensure_name(Chain& chain, std::size_t place);

/// The stages that take it follow. With an empty name they go back to their defaults. Throws for a name that
/// is taken, or is none.
void rename_stage(Chain& chain, std::size_t place, std::string_view name);

/// The stages that took it get what it was given, as when it is switched off.
void remove_stage(Chain& chain, std::size_t place);

/// Whether the stage after it takes its result by name, so that the two cannot change places.
bool feeds_next(const Chain& chain, std::size_t place);

}  // namespace halotone
