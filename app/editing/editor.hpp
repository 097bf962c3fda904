#pragma once

#include <deque>

#include "app/files/recent_palettes.hpp"
#include "app/session/session.hpp"
#include "kernels/chain/choices.hpp"

namespace halotone {

/// The choices as the user is changing them, with undo. Controls write to `choices` and `plan`, between
/// `begin` and `commit`.
class Editor {
 public:
  explicit Editor(Session& session) : session_(session), settled_(current()) {}

  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;

  void begin();

  /// Hands any change to the session. One that cannot run is dropped, and `refusal` says why. Changes made
  /// while `in_gesture` are undone together, so a whole drag is one step.
  void commit(bool in_gesture);

  /// A whole step, from outside the controls. It throws the reason for a refusal.
  void change(const std::function<void()>& edit);

  void undo() { travel(undo_, redo_); }
  void redo() { travel(redo_, undo_); }
  [[nodiscard]] bool can_undo() const { return !undo_.empty(); }

  /// Why the last change was not applied. Empty if it was.
  [[nodiscard]] const std::string& refusal() const { return refusal_; }

  /// It takes the place of the chain's first palette. A quantize stage is added if need be.
  void use_palette(NamedPalette palette);

  /// As --background and --only. An empty `fill` is none.
  void use_background(std::string_view fill);
  void use_scope(std::string_view scope);

  /// The height of the picture that the stage receives, which its relative lengths are shares of.
  [[nodiscard]] int rows_at(const Stage& stage) const;

  /// The source frame on show, whose time and sound moving numbers go by.
  [[nodiscard]] Frame frame() const {
    return session_.frame() != nullptr ? session_.frame()->framed : Frame();
  }
  /// Its time, for a key. A clip stops there.
  double stop_for_key();
  /// The numbers that have keys.
  std::vector<Motion*> keyed();

  Choices choices;
  Chain& chain = choices.look;
  PlanOptions plan;
  RecentPalettes recent_palettes;

 private:
  using State = std::pair<Choices, PlanOptions>;

  [[nodiscard]] State current() const { return {session_.choices(), session_.plan_options()}; }
  void travel(std::deque<State>& from, std::deque<State>& to);

  Session& session_;
  State begun_;
  State settled_;  // What the next step of undo will go back to.
  bool unsettled_ = false;
  std::deque<State> undo_, redo_;
  std::string refusal_;
};

/// The first palette that has a say in the picture, or null.
NamedPalette* first_palette(Chain& chain);

/// Whether some pass of a plan for a GPU runs in the block shape that all stages share.
bool heeds_shared_block(const Plan& plan, const Chain& chain);

/// The grayscale stage that leaves that palette stage with only grays to match, if its palette has hues to
/// lose.
Stage* draining_grayscale(Chain& chain, std::size_t place);

}  // namespace halotone
