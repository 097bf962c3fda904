#pragma once

#include <string>

#include "app/media/write/formats.hpp"
#include "app/media/write/indexer.hpp"

namespace halotone {

/// Makes the bytes of a PNG, JPEG or WebP file of one Bgra picture, whichever the output is made of.
class PictureEncoder {
 public:
  explicit PictureEncoder(const OutputOptions& options);

  /// `palette` is the picture's own, or empty. With one, a PNG is indexed where that is exact, and a WebP is
  /// lossless.
  std::string encode(ImageView picture, const Palette& palette);

 private:
  std::string png(ImageView picture, const Palette& palette);
  std::string webp(ImageView picture, bool lossless) const;

  OutputKind kind_;
  bool alpha_;
  bool lossless_;
  bool live_;
  int quality_;
  Indexer indexer_;
  Image rgb_;
  bool noted_ = false;
};

}  // namespace halotone
