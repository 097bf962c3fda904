#pragma once

#include <cstdint>

/// Compiles a function for AVX2 too, and picks the form when the program starts. A sanitizer is not ready by
/// then.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define HALOTONE_WIDE_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define HALOTONE_WIDE_VECTORS
#endif

namespace halotone {

/// `byte_product` in 16 bits, of which a vector holds twice as many.
inline std::uint8_t narrow_product(std::uint8_t a, std::uint8_t b) {
  const auto product = static_cast<std::uint16_t>(a * b + 128);
  return static_cast<std::uint8_t>(static_cast<std::uint16_t>(product + (product >> 8)) >> 8);
}

}  // namespace halotone
