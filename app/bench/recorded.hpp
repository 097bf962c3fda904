#pragma once

// Studies that were measured on one card and are part of the program, for the Lab to show where there is no
// GPU. scripts/record-studies writes them.

#include <optional>

#include "app/bench/study.hpp"

namespace halotone {

/// Those of the card that they were recorded on, for working out tiles where there is none to ask.
inline constexpr GpuLimits kRecordedLimits{90, 132, 227 * 1024};

bool has_recorded_study(std::string_view filter, Study::Kind kind);

/// Throws std::out_of_range if there is none.
Study recorded_study(std::string_view filter, Study::Kind kind);

}  // namespace halotone
