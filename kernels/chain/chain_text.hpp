#pragma once

#include <string>
#include <string_view>

#include "kernels/chain/filter.hpp"

namespace halotone {

inline constexpr std::string_view kDefaultChain = "grayscale,blur:k=3,quantize:palette=gameboy";
inline constexpr std::string_view kViewerChain =
    "grayscale,blur:k=3,quantize:palette=gameboy:match=luma:dither=bayer4";

/// Reads chain text, as docs/usage.md defines it. In text of several lines, an error names its line.
/// `fade` is for the changes of look that name none.
Chain parse_chain(std::string_view text, const Resources& resources, double fade = kUsualFade);

/// Sets one `key=value` of a stage, as chain text would.
void set_value(Stage& stage, std::string_view key, std::string_view text, const Resources& resources);

enum class Defaults : std::uint8_t {
  LeftOut,  ///< But for a first parameter that says what the stage is, such as a blur's k.
  Named,    ///< For text that is stored, so that a later default does not change it.
};

/// Text that parses back to `chain`.
std::string chain_text(const Chain& chain, std::string_view separator = ",",
                       Defaults defaults = Defaults::LeftOut);

}  // namespace halotone
