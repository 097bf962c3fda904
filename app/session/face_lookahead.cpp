#include "app/session/face_lookahead.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "kernels/faces/faces.hpp"

namespace halotone {

bool FaceLookahead::serves(const Chain& chain) {
  return std::ranges::any_of(chain, [&](const Stage& stage) { return masks_by_faces(chain, stage); });
}

FaceLookahead::FaceLookahead(const Chain& chain, const std::optional<Gpu>& gpu)
    : pipeline_(make_backend(gpu)) {
  std::ranges::copy_if(chain, std::back_inserter(chain_),
                       [](const Stage& stage) { return stage.filter->reframes; });
  chain_.push_back(face_report(FaceSearch::ToCover));
}

void FaceLookahead::push(FeedFrame frame) {
  const Faces found = reported_faces(pipeline_, chain_, frame.framed,
                                     frame.follows_jump ? Continuity::Restart : Continuity::Next);
  held_.emplace_back(std::move(frame), found);
}

std::optional<FeedFrame> FaceLookahead::pop(bool ended) {
  constexpr double kAhead = 0.4;
  constexpr std::size_t kMostHeld = 24;
  if (held_.empty() || (!ended && held_.size() < kMostHeld &&
                        held_.back().first.time < held_.front().first.time + kAhead - kTimeSlack))
    return std::nullopt;
  auto [frame, all] = std::move(held_.front());
  held_.pop_front();
  // A face that is missing now is covered both where it was and where it comes back.
  std::set<int> placed;
  for (const Face& face : std::span(all.faces, all.count)) {
    if (all.is_fresh(face)) placed.insert(face.id);
  }
  for (const auto& [later_frame, later] : held_) {
    all.crowded |= later.crowded;
    for (Face face : std::span(later.faces, later.count)) {
      if (!later.is_fresh(face) || !placed.insert(face.id).second) continue;
      face.seen = all.searched -
                  (later.searched - all.searched);  // Its cover grows with the time, as a missing one's does.
      if (all.count == Faces::kMost) {
        all.crowded = 1;
      } else {
        all.faces[all.count++] = face;
      }
    }
  }
  frame.framed.faces = std::make_shared<Faces>(all);
  return std::move(frame);
}

}  // namespace halotone
