#pragma once

#include <atomic>
#include <string>

#include "app/media/write/formats.hpp"
#include "app/media/write/sink.hpp"

namespace halotone {

/// Makes the bytes of a PNG, JPEG or WebP file of one picture, whichever the output is made of.
class PictureEncoder {
 public:
  explicit PictureEncoder(const OutputOptions& options);

  /// What `encode` takes. A PNG is indexed where that is exact, if it may be.
  [[nodiscard]] Sink::Wish wish(bool may_index) const;

  /// In a palette's colours, a WebP is lossless. Several threads may call it at once.
  std::string encode(const OutputFrame& frame);

 private:
  std::string png(const OutputFrame& given);
  std::string webp(ImageView picture, bool lossless) const;

  OutputKind kind_;
  bool alpha_;
  bool lossless_;
  bool live_;
  int quality_;
  std::atomic<bool> noted_ = false;
};

}  // namespace halotone
