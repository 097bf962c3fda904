#pragma once

#include <deque>
#include <optional>

#include "app/media/read/feed.hpp"
#include "kernels/faces/tracks.hpp"
#include "kernels/run/pipeline.hpp"

namespace halotone {

/// Holds frames back, so that each face is covered from a little before it is first found, as it turns or
/// comes into view.
class FaceLookahead {
 public:
  /// Whether the chain covers faces.
  static bool serves(const Chain& chain);

  FaceLookahead(const Chain& chain, const std::optional<Gpu>& gpu);

  void push(FeedFrame frame);

  /// The oldest frame, with its faces, once enough have come after it or no more will.
  std::optional<FeedFrame> pop(bool ended);

  [[nodiscard]] bool empty() const { return held_.empty(); }

 private:
  Chain chain_;
  Pipeline pipeline_;
  std::deque<std::pair<FeedFrame, Faces>> held_;
};

}  // namespace halotone
