#pragma once

// What is wrong with a user's kernel, in words that name the mistake.

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "kernels/custom/declaration.hpp"

namespace halotone {

/// Where a result differs from the CPU's.
struct WrongPixels {
  Image result;  ///< Bgr.
  Image marks;   ///< Gray: 255 where it is wrong.
  Size tile;     ///< What falls to each block.
  int count = 0;
  int unwritten = 0;  ///< Of those.
  int first_x = 0, first_y = 0;
  std::string text;  ///< How many, and the first one's place, block, thread and both values.
};

struct Finding {
  enum class Kind : std::uint8_t {
    OutOfBounds,
    MissingBarrier,
    MissingHalo,
    UnsetTile,
    NeverWritten,
    WrongBorder,
    WrongValue,
    BadLaunch,
    NotChecked,
    Limit,  ///< No mistake: these settings are too much for the card, or for a rival.
  };

  Kind kind = Kind::Limit;
  int line = 0;           ///< Zero if no one line is to blame.
  std::string detail;     ///< A clause.
  std::string advice;     ///< Sentences.
  std::string setting;    ///< What it was found with, such as "k=2 at 67x35, block 32x8".
  bool harmless = false;  ///< It only gives a wrong picture, so it may be run and timed.
  std::shared_ptr<const WrongPixels> wrong;

  /// "missing halo"
  [[nodiscard]] std::string_view title() const;

  /// "FILE:LINE: title: detail"
  [[nodiscard]] std::string clause(std::string_view file) const;

  /// All of it, in a few lines.
  [[nodiscard]] std::string text(std::string_view file) const;
};

/// Null if the two are equal. `writers` are abi::Checks', or empty.
std::shared_ptr<const WrongPixels> find_wrong_pixels(Image result, const Image& expected,
                                                     std::span<const unsigned long long> writers,
                                                     const KernelShape& shape, Size tile);

/// Names the mistake that those faults and wrong pixels show, if any. `halo` is how far the filter reads.
std::optional<Finding> diagnose(const abi::Faults& faults, const std::shared_ptr<const WrongPixels>& wrong,
                                Block block, int halo);

}  // namespace halotone
