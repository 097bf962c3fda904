#pragma once

#include <array>

#include "kernels/chain/pass_function.hpp"
#include "kernels/run/store.hpp"

namespace halotone {

/// What a pass remembers from frame to frame. It reads one picture and writes another, so a frame can run
/// again.
class Remembered {
 public:
  /// That owner's. It lasts for as long as the owner is in the plan, and the layout stays.
  static Remembered& of(const Owner& owner, Layout layout, Store& store) {
    return store.keep(owner, layout, [&] { return Remembered(store.image(layout), store.image(layout)); });
  }

  /// Sets `last` and `next`. Call it once each time that the pass runs.
  void turn(const History& history) {
    const int now = static_cast<int>(history.frame & 1);
    last = history.valid && frames_[now ^ 1] == history.frame - 1 ? pictures_[now ^ 1] : ImageView();
    next = pictures_[now];
    frames_[now] = history.frame;
  }

  ConstImageView last;  ///< With no data unless the pass ran on the frame before.
  ImageView next;

 private:
  Remembered(ImageView even, ImageView odd) : pictures_{even, odd} {}

  std::array<ImageView, 2> pictures_;
  std::array<std::int64_t, 2> frames_{-2, -2};
};

/// For remembering that many values of another type than pixels.
template <class T>
Layout layout_for_values(int count = 1) {
  return {{count * static_cast<int>(sizeof(T)), 1}, Format::Gray};
}

}  // namespace halotone
