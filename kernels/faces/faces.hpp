// Where the faces are. Each kind of search is one pass, on the source alone, however many stages ask for it.

#pragma once

#include "kernels/faces/tracks.hpp"
#include "kernels/plan/wiring.hpp"

namespace halotone {

class Pipeline;

enum class FaceSearch : std::uint8_t {
  ToMeter,           ///< Four times a second, for faces from a tenth of the height.
  ToMeterEachFrame,  ///< The same, on each frame by itself.
  ToFollow,  ///< Ten times a second and after a cut, for small faces too, and those at the picture's edge.
  ToCover,   ///< The same, on each frame.
};

/// A picture that holds Faces. Throws without the models.
PictureId find_faces(FaceSearch search, Wiring& wiring);

FaceSearch search_of(const Pass& pass);

/// Gray, at the source's size, and 255 on and around every face.
PictureId faces_mask(Wiring& wiring);

/// A last stage whose result is that search's Faces, for `reported_faces`.
Stage face_report(FaceSearch search);

/// Runs a chain that ends in such a stage, and waits for it.
Faces reported_faces(Pipeline& pipeline, const Chain& chain, const Frame& frame, Continuity step);

namespace cuda {
Launcher faces_launcher, cover_launcher;
}

}  // namespace halotone
