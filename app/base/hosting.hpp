#pragma once

#include "app/base/hang_watch.hpp"
#include "app/base/inputs.hpp"
#include "app/base/log.hpp"
#include "kernels/base/host.hpp"

namespace halotone {

/// Call it first.
inline void host_the_engine() { host = {log::note_once, note_input, watch_for_hang}; }

}  // namespace halotone
