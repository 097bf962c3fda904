#pragma once

#include <memory>

#include "app/media/framer.hpp"
#include "app/media/source_kinds.hpp"
#include "kernels/palette/auto_palette.hpp"

namespace halotone {

/// `name` is a camera's number or device, a video or image file, "demo", or "-" for standard input. Throws
/// with the cause and the mend.
std::unique_ptr<Source> open_source(const std::string& name, const SourceOptions& options = {});

/// Throws if the camera or the file is not there to be read. That takes no GPU and no time.
void require_source(const std::string& name);

/// Makes its files inputs before it is opened, so that an output which would replace one is refused at once.
void note_source(const std::string& name);

/// Whether a name is a camera's or the demo's, without opening it.
bool is_endless(const std::string& name);

/// Pictures to take a palette from, as the chain would be given them. It moves the source.
PictureSeries pictures_of(Source& source, const FramingOptions& framing = {}, TimeRange range = {});

}  // namespace halotone
