#pragma once

// The command line as it was typed. kernels/ and the commands give it meaning.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "app/media/write/output_options.hpp"
#include "kernels/chain/filter.hpp"

namespace halotone {

/// What the viewer and `render` share.
struct JobArguments {
  std::optional<std::string> source;
  std::string camera_mode;
  std::string decoder = "auto";
  std::optional<std::string> crop, size;
  bool mirror = false;
  std::optional<std::string> start, end;
  int frames = 0;

  std::optional<std::string> chain, k, cell, palette, colors, background, only, strength;
  std::vector<std::string> looks;
  double fade = kUsualFade;
  bool adapt = false;
  bool follow = false;
  std::string block = "auto";
  std::optional<std::string> fuse;
  bool native = false;
  int scale = 1;
  std::string backend = "auto";
  bool allow_kernels = false;

  OutputOptions output;
  std::optional<std::string> matte, max_size;
  std::string virtual_camera;
  std::string stats;
};

struct ViewArguments {
  JobArguments job;
  std::string route = "auto";
  bool restore = false;  ///< There were no arguments, or only --allow-kernels.
};

struct RenderArguments {
  JobArguments job;  ///< With no source.
  std::vector<std::string> sources;
  std::optional<std::string> format;
};

struct BenchArguments {
  std::optional<std::string> picture;
  std::optional<std::string> compare, sweep, radii, kernel;
  std::string size = "3840x2160";
  std::string block = "auto";
  std::string json, csv;
  bool overwrite = false;
};

struct KernelArguments {
  std::optional<std::string> file;  ///< To check. Without one, the starter is written.
  std::string starter;
  std::string output;
  bool overwrite = false;
};

struct PaletteArguments {
  std::string palette;
  std::string output;
  std::optional<std::string> colors;
  std::string backend = "auto";
  bool overwrite = false;
};

struct ListArguments {
  std::string what;
  std::optional<std::string> name;
  bool markdown = false;
};

struct InfoArguments {
  std::optional<std::string> source;
};

struct ControlArguments {
  std::vector<std::string> words;
  int process = 0;  ///< Zero for the only one that is running.
};

/// Help or the version was asked for, and has been printed.
struct NothingToDo {};

using Arguments = std::variant<NothingToDo, ViewArguments, RenderArguments, BenchArguments, KernelArguments,
                               PaletteArguments, ListArguments, InfoArguments, ControlArguments>;

/// Throws UsageError.
Arguments parse_arguments(int argc, char** argv);

}  // namespace halotone
