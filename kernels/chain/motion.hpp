// Numbers that move. A value depends only on a frame's time and sound, so it is the same on every run.
#pragma once

#include "kernels/chain/filter.hpp"
#include "kernels/image/frame.hpp"

namespace halotone {

inline constexpr std::size_t kMaxKeys = 1000;

/// `0@0/20@2`, `2..20@4s` or `2..20@beat`. Throws with the cause.
Motion parse_motion(const Param& param, std::string_view text);
std::string motion_text(const Motion& motion);

/// A number or a Relative.
Value value_at(const Param& param, const Motion& motion, double time, const SoundLevels& sound = {});
/// The most that a number, which may move, ever is.
double highest(const Value& value);
/// Puts a key in its place, in that of any other at the same time.
void set_key(Motion& motion, Motion::Key key);

/// Whether a stage that is on has a number that moves, and one that follows the sound.
bool moves(const Chain& chain);
bool listens(const Chain& chain);

/// The chain as it is on that frame, with nothing that moves. Where keys take a blend to one end, the stages
/// that then cannot show are switched off.
Chain chain_at(Chain chain, const Frame& frame);

}  // namespace halotone
