#pragma once

#include <algorithm>
#include <map>

#include "kernels/run/pipeline.hpp"

namespace halotone {

/// The parameter of a stage with an automatic palette that says whether it follows the picture, or null.
const Param* follow_param(const Stage& stage);

/// Whether the stage is on, and has an automatic palette that follows the picture. By default one does only
/// where frames come in real time.
bool follows_picture(const Stage& stage, bool real_time);

inline bool any_follows(const Chain& chain, bool real_time) {
  return std::ranges::any_of(chain, [=](const Stage& stage) { return follows_picture(stage, real_time); });
}

/// Takes automatic palettes again once they have stopped fitting, as after a dark start or a cut. Most frames
/// cost only a look at a tiny copy. The same frames and times always give the same palettes.
class PaletteFollower {
 public:
  PaletteFollower(std::unique_ptr<Backend> backend, bool real_time)
      : pipeline_(std::move(backend)), real_time_(real_time) {}

  /// Returns whether it gave a stage new colours. Stages that follow must have some. `time` is in seconds.
  bool update(Chain& chain, const Frame& frame, double time);

  /// Whether it wants to look again soon, even at the same picture.
  [[nodiscard]] bool undecided() const { return !retrials_.empty(); }

 private:
  /// A second trial, to see whether a change lasts, or where it has come to rest.
  struct Retrial {
    double time;
    double gain;  ///< What the new palette must then gain.
  };

  Image result_of(const Chain& chain, const Frame& frame);
  std::vector<std::uint8_t> sorted_levels(Frame frame);
  bool try_stage(Chain& chain, std::size_t place, const Frame& frame, double time);

  Pipeline pipeline_;
  bool real_time_;
  Chain tried_chain_;  // As of the last trial.
  std::vector<std::uint8_t> tried_levels_;
  double tried_at_ = 0;
  std::map<StageId, Retrial> retrials_;
};

}  // namespace halotone
