#pragma once

#include <memory>

#include "app/base/files.hpp"
#include "app/media/source.hpp"

namespace halotone {

std::unique_ptr<Source> open_camera(const Path& device, const SourceOptions& options);

/// Who decodes a camera's MJPEG here and why, as a line for `halotone info`.
std::string mjpeg_support(const std::optional<Gpu>& gpu);

}  // namespace halotone
