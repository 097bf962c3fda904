#pragma once

#include <functional>

#include "app/media/framer.hpp"
#include "app/media/source.hpp"
#include "app/media/write/sink.hpp"
#include "kernels/chain/choices.hpp"
#include "kernels/plan/plan.hpp"

namespace halotone {

/// What to filter, how, and where the result goes: all that the viewer and `render` share.
struct Job {
  std::string source;
  SourceOptions source_options;
  FramingOptions framing;
  std::optional<double> start;
  std::optional<double> end;
  int frames = 0;  ///< Stop after this many source frames. Zero for no limit.

  Choices choices;
  double fade = kUsualFade;  ///< Seconds, for a change of look in real time.
  PlanOptions plan;
  bool allow_kernels = false;              ///< Any kernel file may run, whatever names it.
  std::vector<std::string> typed_kernels;  ///< Those that may, since the user typed their names.

  OutputOptions output;  ///< With no path, nothing is written.
  Path virtual_camera;
};

/// Whether the user has said that the file may run: by typing its name, or with --allow-kernels.
bool is_allowed(const Job& job, const std::string& path);

/// For a run with nobody to ask: loads each file that the chain wants. Throws if one is not allowed, does not
/// compile or is wrong.
void load_kernels(Job& job, const std::optional<Gpu>& gpu);

/// Said when a GIF's chain leaves it no palette.
inline constexpr const char* kGifPaletteNote =
    "the chain does not end in a palette, so the GIF gets an automatic one.";

/// The `halotone render` command for the job, quoted for a POSIX shell.
std::string render_command(const Job& job);

/// The chain with its automatic palettes as the colours that they hold now.
Chain with_held_palettes(Chain chain);

/// The same for those that are locked. The others are left to be taken from the picture.
Chain with_locked_palettes_held(Chain chain);

/// Takes their colours away, for a change that leaves them another picture to fit.
void retake_unlocked_palettes(Chain& chain);

/// Whether the result may have transparent pixels.
bool gives_alpha(Chain chain, bool source_has_alpha);

}  // namespace halotone
