#pragma once

#include "kernels/image/image.hpp"

namespace halotone {

/// Gives one row of a host picture in the format that a loop wants, while it is still in the cache.
class RowConverter {
 public:
  /// The result lasts until the next call.
  ConstImageView operator()(ConstImageView picture, int y, Format format) {
    const ConstImageView row{picture.row(y), picture.width, 1, picture.pitch, picture.format};
    if (format == row.format) return row;
    converted_.reshape({row.size(), format});
    convert(row, converted_.view());
    return converted_.view();
  }

 private:
  Image converted_;
};

}  // namespace halotone
