#pragma once

#include <utility>

#include "kernels/device/workspace.hpp"

namespace halotone::cuda {

/// The two pictures of a pass that remembers, on the card.
class Past {
 public:
  /// That of the stage with that identity. It lasts as long as the stage is in the plan.
  static Past& of(const std::shared_ptr<const void>& identity, Layout layout, Workspace& workspace) {
    return *workspace.keep(identity, [&] { return std::make_shared<Past>(layout, workspace); });
  }

  Past(Layout layout, Workspace& workspace) : pictures_{workspace.image(layout), workspace.image(layout)} {}

  /// The picture that a frame reads, and the one that it must write. The first has no data if there is no
  /// past, as for a stage that is new while others are not.
  std::pair<ConstImageView, ImageView> turn(const History& history) {
    written_[history.read ^ 1] = true;
    return {history.valid && written_[history.read] ? pictures_[history.read] : ImageView(),
            pictures_[history.read ^ 1]};
  }

 private:
  ImageView pictures_[2];
  bool written_[2] = {};
};

}  // namespace halotone::cuda
