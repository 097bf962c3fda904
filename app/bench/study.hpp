#pragma once

// The Lab's measurements, which `halotone bench` offers too.

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "kernels/bench/gpu_bench.hpp"

namespace halotone {

/// One variant of a stage, in one block shape.
struct Trial {
  const Variant* variant = nullptr;
  Block block;
  int radius = 0;       ///< The stage's k or radius, if it has one.
  std::string refusal;  ///< Why it cannot run. Then nothing below is set.
  Measurement measured;
  Footprint footprint;

  /// The share of what a block reads that lies outside its tile.
  [[nodiscard]] double halo_share() const;
};

struct Study {
  enum class Kind : std::uint8_t {
    Variants,  ///< Each variant, in the block shape in use.
    Blocks,    ///< The variant in use, or else the fastest, in each block shape.
    Radii,     ///< Each variant, against k.
  };

  Kind kind = Kind::Variants;
  Gpu gpu;
  std::string stage;  ///< As chain text.
  Size size;
  std::size_t bytes = 0;  ///< The least that the stage must read and write.
  Spread floor;
  std::vector<Trial> trials;
  std::size_t planned = 0;  ///< How many trials there will be.
  std::shared_ptr<const UserKernel>
      rival;              ///< The user's kernel, if it takes part. It owns the variants then.
  bool recorded = false;  ///< It was measured on another machine.

  [[nodiscard]] double gigabytes_a_second(const Spread& time) const {
    return static_cast<double>(bytes) / time.median / 1e3;
  }

  /// The fastest trial that gave the right picture, or null.
  [[nodiscard]] const Trial* best() const;
};

/// The widths, and the heights, of a Blocks study. Its trials go along each row in turn.
inline constexpr std::array kSweepSides{1, 2, 4, 8, 16, 32, 64, 128, 256};

/// The parameter that a Radii study varies, or null.
inline const Param* radius_param(const Filter& filter) { return filter.param_with(Param::Role::Radius); }

struct StudyRequest {
  Study::Kind kind = Study::Kind::Variants;
  Chain chain;  ///< With colours in its automatic palettes.
  int place = 0;
  Block block;
};

/// Measures one stage on the picture as it reaches that stage. `report` sees each step, and may stop it.
Study run_study(const StudyRequest& request, ConstImageView source, const Gpu& gpu,
                const std::function<bool(const Study&)>& report);

std::string study_table(const Study& study);
std::string study_json(const Study& study);
std::string study_csv(const Study& study);

}  // namespace halotone
