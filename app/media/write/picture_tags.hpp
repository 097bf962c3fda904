// What a clip says of its picture: its timecode, and whether it is 360° or stereo.
#pragma once

#include <string_view>
#include <vector>

#include "app/media/write/muxer.hpp"
#include "app/media/write/output_options.hpp"

namespace halotone {

/// Gives the muxer's first stream those that still hold of it. Returns the names of the others: with no
/// muxer, of all.
std::vector<std::string_view> carry_picture_tags(const AVFormatContext& clip, const OutputOptions& options,
                                                 Muxer* muxer);

}  // namespace halotone
