#pragma once

// Where the person is. Three passes find out, from the source alone and once for the whole chain: `shrink`
// makes a small copy, `person` runs the network on that, and `edge` fits the result to the picture's own
// edges.

#include <string>

#include "kernels/plan/wiring.hpp"

namespace halotone {

/// Why this build cannot find people, and how to get one that can. Empty if it can.
std::string why_no_person();

/// Throws that.
void require_models();

/// Whether a stage that is on asks where the person is.
bool finds_person(const Chain& chain);

/// The network's mask: Gray, small, and 255 on the person. Throws without the
/// model.
PictureId rough_person_mask(Wiring& wiring);

/// The same at the source's size, with a clean edge.
PictureId person_mask(Wiring& wiring);

/// The picture, which has the source's size, with no trace of the room in the person's edge.
PictureId in_own_colors(const Stage& served, PictureId picture, Wiring& wiring);

namespace cuda {
Launcher shrink_launcher, person_launcher, edge_launcher, own_colors_launcher;
}

}  // namespace halotone
