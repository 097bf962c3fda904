#pragma once

#include <string_view>

namespace halotone {

/// Whether text gives a place on Earth, as drones and dashboard cameras write one into subtitles and tags.
bool has_coordinates(std::string_view text);

}  // namespace halotone
