#pragma once

#include "app/media/read/video/video_decoder.hpp"
#include "app/media/source.hpp"
#include "kernels/base/error.hpp"

namespace halotone {

/// A clip that is decoded by libavcodec, and first by whatever `open_hardware` gives.
std::unique_ptr<Source> open_libav_clip(const Path& path, const SourceOptions& options,
                                        const OpenHardware& open_hardware);

std::unique_ptr<Source> open_opencv_clip(const Path& path, const SourceOptions& options);

/// For a file, or for standard input.
SourceInfo clip_info(const Path& path, Size size);

std::string damage_warning(const std::string& quoted_name);
Error lost_alpha_layer(const std::string& quoted_name);

}  // namespace halotone
