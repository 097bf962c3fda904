#pragma once

#include "app/devices/speaker.hpp"
#include "app/editing/editor.hpp"
#include "app/files/settings.hpp"
#include "app/ui/widgets/file_pictures.hpp"
#include "app/ui/widgets/widgets.hpp"

namespace halotone::ui {

/// A clip's pictures, sound and keys along its time, and the playing of that sound.
class Timeline {
 public:
  Timeline(Session& session, Editor& editor, Habits& habits)
      : session_(session), editor_(editor), habits_(habits), is_scripted_(session.job().frames > 0) {}

  static float height() {
    return std::clamp(std::round(ImGui::GetIO().DisplaySize.y * 0.07F), em(2.5F), em(5));
  }
  void draw(const Box& box);
  /// Call it after each frame, even while hidden.
  void play_sound();

 private:
  static constexpr int kFilmPictures = 32;

  void draw_track(const Box& track);
  void draw_film(const Box& box);
  void draw_waveform(const Box& box);
  void draw_volume();

  Session& session_;
  Editor& editor_;
  Habits& habits_;
  bool is_scripted_;  // A run that ends by itself makes no sound.
  FilePictures film_{kFilmPictures, {320, 120}};
  std::vector<float> waveform_;
  double waveform_at_ = 0;
  std::string sounding_;  // The clip that the speaker has.
  std::unique_ptr<Speaker> speaker_;
};

}  // namespace halotone::ui
