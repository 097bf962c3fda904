#pragma once

#include <array>
#include <string>

#include "app/files/resources.hpp"
#include "app/media/framer.hpp"
#include "app/media/write/output_options.hpp"
#include "kernels/chain/choices.hpp"
#include "kernels/plan/plan.hpp"

namespace halotone {

/// For the next recording or export.
struct OutputSettings {
  OutputOptions options;
  std::string ending = ".mp4";        ///< Of its name, which sets its format.
  std::string still_ending = ".png";  ///< The same for exporting a still.
};

/// The options for a file there, less those that its format has no use for.
OutputOptions options_for(const OutputSettings& output, const Path& path);

/// How the window is laid out, and what picking a look there does.
struct PanelSettings {
  static constexpr double kNarrowest = 20.5;
  static constexpr double kWidest = 100;

  double side_width = kNarrowest;  ///< In font heights.
  bool looks = true;
  bool timing = false;  ///< Unfolded.
  bool adapt = true;

  bool operator==(const PanelSettings&) const = default;
};

/// The look for each of the keys 1 to 9. Empty for the one in that place.
using LookKeys = std::array<std::string, 9>;

/// What holds for every run of the viewer, whatever its arguments.
struct Habits {
  static constexpr std::size_t kMostFolders = 5;

  LookKeys look_keys;
  std::vector<std::string> folders;  ///< Where files were last opened or saved, latest first.
  double volume = 1;
  bool muted = false;
  bool operator==(const Habits&) const = default;
};

/// How the viewer was left.
struct Settings {
  std::string source;  ///< Empty for the first camera.
  std::string camera_mode;
  std::string chain;           ///< The look's stages. Empty for the default.
  std::string resolved_chain;  ///< The same, with each palette as the colours that it had.
  std::string look;            ///< Its name.
  std::string background;      ///< The stage, or empty.
  std::string follow;          ///< The same.
  std::string mix;             ///< The blend. Empty in version 1, where `chain` holds every choice.
  PlanOptions plan;
  double fade = kUsualFade;
  bool mirror = false;
  Size window{1280, 720};
  Size size;  ///< As FramingOptions has these.
  Crop crop;
  OutputSettings output;
  PanelSettings panels;
  Habits habits;
};

void remember_choices(Settings& settings, const Choices& choices);

/// An automatic palette gets back the colours that it held, and so does one whose file has gone. A
/// stage whose mask has gone is switched off. Whatever else is wrong, a background stays, if only as a blur.
Choices restore_choices(const Settings& settings, const Resources& resources = FileResources());

/// The text of settings.json. Parsing throws with the cause.
Settings parse_settings(std::string_view text);
std::string settings_text(const Settings& settings);

/// The defaults if nothing is saved. A file that cannot be read is set aside, and the error says where.
Settings load_settings();
void save_settings(const Settings& settings);

/// Saves what differs between the two. The rest stays as it is saved now, by whichever run.
void save_changes(const Settings& before, const Settings& after);

}  // namespace halotone
