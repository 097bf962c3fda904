#pragma once

// A GPU's search: the answer for all 2^24 colours, compressed so that it stays in a small L2.
//
// Colours are grouped in cells of 4x4x4. A cell's word lists the up to four palette colours that win
// anywhere in it (1 MiB in all). Most cells have one, and that is the answer. In the others, two bits a
// colour say which. Only the rare cell with more than four winners spends a byte a colour.

#include "kernels/device/quad.cuh"
#include "kernels/device/workspace.hpp"
#include "kernels/palette/matcher.hpp"

namespace halotone::cuda {

struct PaletteIndex {
  static constexpr int kCells = 64 * 64 * 64;

  /// A cell with one winner is just that index, below this. A list of winners, one a byte, is above it.
  static constexpr Word kCrowded = kMaxColors;

  // One allocation, in words: the cells, four words of selectors a cell, then 64 bytes a cell.
  static constexpr int kSelectors = kCells;
  static constexpr int kBricks = kSelectors + 4 * kCells;
  static constexpr int kWords = kBricks + 16 * kCells;

  const Word* words;

  /// Four times the number of the colour's cell.
  __device__ static Word cell_offset(Color color) {
    return __dp2a_hi(4096U, color & 0xFCFCFC, __dp2a_lo(1U | 64U << 16, color & 0xFCFCFC, 0U));
  }

  /// A slice is one red level of a cell: 16 colours, and one word of selectors.
  __device__ static Word slice_of(Color color) {
    return __dp4a(color & 0x030303, 0x010000U, cell_offset(color));
  }

  /// Replaces colours with their indices. Each level is read for all of them before the next, so that the
  /// loads overlap.
  template <int kCount>
  __device__ void look_up(Color (&colors)[kCount]) const {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(words);
    const auto twice_place = [](Color color) { return __dp4a(color & 0x030303, 0x0802U, 0U); };
    Word winners[kCount];
    Word selectors[kCount];
    bool crowded = false;
#pragma unroll
    for (int i = 0; i < kCount; ++i)
      winners[i] = __ldg(reinterpret_cast<const Word*>(bytes + cell_offset(colors[i])));
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      selectors[i] = winners[i] > kCrowded ? __ldg(words + kSelectors + slice_of(colors[i])) : 0;
      crowded |= winners[i] == kCrowded;
    }
    if (crowded) {
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        if (winners[i] == kCrowded)
          winners[i] = __ldg(bytes + 4 * kBricks + (16 * slice_of(colors[i]) + twice_place(colors[i]) / 2));
      }
    }
#pragma unroll
    for (int i = 0; i < kCount; ++i)
      colors[i] = __byte_perm(winners[i], 0, 0x4440 | (selectors[i] >> twice_place(colors[i]) & 3));
  }

  __device__ int operator()(Color color) const {
    Color one[1] = {color};
    look_up(one);
    return static_cast<int>(one[0]);
  }

  /// Replaces the first `kWidth` colours of each quad with entries of `table`.
  template <int kWidth, int kQuads>
  __device__ void replace(Quad (&quads)[kQuads], const Color* table) const {
    Color colors[kWidth * kQuads];
#pragma unroll
    for (int i = 0; i < kWidth * kQuads; ++i) colors[i] = quads[i / kWidth].pixel[i % kWidth];
    look_up(colors);
#pragma unroll
    for (int i = 0; i < kWidth * kQuads; ++i) quads[i / kWidth].pixel[i % kWidth] = table[colors[i]];
  }
};

/// A Matcher on the GPU.
struct DeviceMatcher {
  const MatchTables* tables;
  const OklabTables* oklab;
  const std::uint16_t* thresholds;  ///< Null with no ordered dither.
};

DeviceMatcher upload_matcher(const Matcher& matcher, Workspace& workspace);

PaletteIndex build_palette_index(const DeviceMatcher& matcher, Rule rule, Workspace& workspace);

/// A search through indices. An ordered dither asks for Darker and Lighter, anything else for Nearest.
struct IndexSearch {
  PaletteIndex first;  ///< For Nearest or Darker.
  PaletteIndex lighter;

  __device__ int operator()(Rule rule, Color color) const {
    return rule == Rule::Lighter ? lighter(color) : first(color);
  }
};

IndexSearch build_index_search(const DeviceMatcher& matcher, Workspace& workspace);

}  // namespace halotone::cuda
