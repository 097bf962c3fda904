#pragma once

// Changes to a chain that keep its layers whole: no stage is left asking for a name that has gone.

#include "kernels/chain/filter.hpp"

namespace halotone {

/// Adds a look that is given the chain's picture, and is mixed with that by `strength`.
void append_look(Chain& chain, Chain look, const Value& strength = 1.0);
/// Adds a look that starts again from the source, and lies over the chain's picture by `share`.
void append_over(Chain& chain, const Chain& look, const Value& share);
/// The same, for one that takes over from `time` on, in `fade` seconds. Throws if there is no room.
void append_change(Chain& chain, const Chain& look, double time, double fade);
/// Throws for more than kMaxStages.
void require_room(const Chain& chain);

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
