// Where C meets the engine: no exception leaves, and no struct is trusted.

#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <string>

#include "kernels/api/halotone.h"
#include "kernels/base/error.hpp"
#include "kernels/image/target.hpp"

namespace halotone::api {

/// Runs `work`, and turns what it throws into a status and this thread's message.
halotone_status guarded(const std::function<halotone_status()>& work) noexcept;

template <class T>
T* required(T* argument, const char* name) {
  if (argument == nullptr) throw UsageError(std::string(name) + " is null.");
  return argument;
}

/// A later header's struct may be longer.
template <class Struct>
Struct& sized(Struct* given, const char* name) {
  constexpr std::size_t kLongest = 4096;
  if (required(given, name)->size < sizeof(Struct) || given->size > kLongest)
    throw UsageError(std::string(name) + "'s size is wrong. Set it to the struct's sizeof.");
  return *given;
}

/// `gpu` is the pipeline's, by its number. Throws, calling it `name`, for a picture that cannot be read or
/// written as it says.
Target target_of(const halotone_image* image, const char* name, std::optional<int> gpu);

}  // namespace halotone::api
