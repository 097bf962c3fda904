#pragma once

// Stages that name a file of the user's CUDA. Naming one neither reads nor runs it: until kernels/custom has
// loaded it, an effect changes nothing, and a built-in variant stands in for a rival.

#include <string_view>

#include "kernels/chain/filter.hpp"

namespace halotone {

inline constexpr std::string_view kCustomFilter = "custom";

/// An effect whose file is not loaded. It is in no registry, since it is nothing without a file.
const Filter& unloaded_effect();

inline bool is_effect(const Stage& stage) { return stage.filter->name == kCustomFilter; }

/// Whether a file or a variant of that name is the user's: it ends in .cu.
bool is_kernel_file(std::string_view name);

/// Makes the file at that absolute path the stage's effect, or else its variant.
void name_kernel_file(Stage& stage, const std::string& path);

/// Whether the stage is on, and its effect or its chosen variant is a file's.
bool wants_kernel(const Stage& stage);

/// Whether the user's code runs in the chain.
bool runs_kernel(const Chain& chain);

}  // namespace halotone
