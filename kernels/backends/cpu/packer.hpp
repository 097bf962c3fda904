#pragma once

#include <optional>

#include "kernels/image/target.hpp"
#include "kernels/palette/memo_search.hpp"

namespace halotone {

/// Writes pictures on the host to targets on the host, as kernels/image/packing.hpp defines it.
class Packer {
 public:
  /// The picture is Gray, Bgr, or Bgra with its alpha.
  void pack(ConstImageView picture, const Target& target);

 private:
  Palette palette_;
  std::optional<SearchMemo> memo_;
};

}  // namespace halotone
