#pragma once

#include <memory>

#include "app/media/source.hpp"

namespace halotone {

/// Whether it is a file that does not move, told without decoding it.
bool is_one_picture(const Path& path);

/// Whichever of the kinds below its name or its bytes say.
std::unique_ptr<Source> open_file(const Path& path, const SourceOptions& options);

std::unique_ptr<Source> open_clip(const Path& path, const SourceOptions& options);
std::unique_ptr<Source> open_still(const Path& path, const SourceOptions& options);
std::unique_ptr<Source> open_sequence(const Path& pattern, const SourceOptions& options);
/// A WebP or a PNG.
std::unique_ptr<Source> open_animation(const Path& path);
std::unique_ptr<Source> open_demo(const SourceOptions& options);

}  // namespace halotone
