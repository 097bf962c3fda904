#pragma once

#include "app/video/sinks/sink.hpp"

namespace halotone {

std::unique_ptr<Sink> open_movie_sink(const OutputOptions& options, const Path& input);
std::unique_ptr<Sink> open_png_sink(const OutputOptions& options, const Path& input);

/// A name split at its "%d" or "%04d".
struct NumberedName {
  std::string before;
  std::size_t digits = 0;
  std::string after;

  [[nodiscard]] std::string with(int number) const;
  [[nodiscard]] bool matches(std::string_view name) const;
};

std::optional<NumberedName> numbered_name(const Path& path);

/// Fits frames into the size of the first, with hard pixels and bars.
class Letterbox {
 public:
  /// The frame's own picture if it has that size already. A bar is black, or the darkest of the frame's
  /// palette.
  ImageView fit(const Frame& frame, Size size);

 private:
  Image image_;
};

}  // namespace halotone
