#pragma once

#include <deque>

#include "app/base/files.hpp"
#include "app/base/worker.hpp"
#include "interop/gl/gl.hpp"

namespace halotone::ui {

/// Small pictures from evenly spaced places in a clip, or of a still, made in the background.
class FilePictures {
 public:
  /// Each fits in `most`.
  FilePictures(int count, Size most) : count_(count), most_(most) {}

  /// Call it whenever they are drawn. An empty path is none.
  void follow(const Path& file);

  /// Those that are there so far, in order. None for a file that has no picture.
  [[nodiscard]] const std::deque<Texture>& pictures() const { return textures_; }
  [[nodiscard]] Size picture_size() const { return found_.pictures.front()->layout().size; }
  /// The source's size and length. Empty until it is known.
  [[nodiscard]] const std::string& facts() const { return found_.facts; }

 private:
  struct Found {
    std::vector<std::shared_ptr<const Image>> pictures;
    std::string facts;
  };

  int count_;
  Size most_;
  Path file_;
  bool started_ = false;
  Found found_;
  std::deque<Texture> textures_;
  Worker<Found> worker_;
};

}  // namespace halotone::ui
