#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/chain/param.hpp"
#include "kernels/chain/pixel_op.hpp"
#include "kernels/chain/variant.hpp"

namespace halotone {

struct ColorAndAlpha;
class Store;
class UserKernel;
class Wiring;

/// What a filter is and does. It has `pixel_ops`, `prepare_cpu`, or both where that depends on its values.
struct Filter {
  std::string_view name;
  std::string_view help;
  std::string_view formula;  ///< The exact result, as `list filters NAME` prints it.
  std::vector<Param> params;
  std::vector<Variant> variants;  ///< From plain to tuned. The planner takes the last that can run.

  /// The stage as per-pixel operations, or nothing when these values make it look at other pixels.
  std::function<std::optional<PixelOps>(const Stage&, Layout input)> pixel_ops;
  PassFunction (*prepare_cpu)(const Pass&, Store&) = nullptr;

  /// How many input pixels a side become one output pixel. Null for one.
  int (*cell)(const Stage&) = nullptr;

  /// Whether it makes a pixel from its neighbours' colours, which must then be weighed by alpha. Null for
  /// never.
  bool (*mixes_pixels)(const Stage&) = nullptr;

  /// What it writes, given what it reads. Null for the same.
  Layout (*output)(const Stage&, Layout input) = nullptr;

  /// For a filter that takes several passes or several pictures: plans them, and returns the result.
  ColorAndAlpha (*wire)(const Stage&, Wiring&) = nullptr;

  /// Whether it asks where the person is. Null for never.
  bool (*finds_person)(const Stage&) = nullptr;

  /// Sets what fits the stage to any picture, beyond its lengths. Null for nothing.
  void (*adapt)(Stage&) = nullptr;

  /// Whether it writes no colour that it was not given. Null for never.
  bool (*keeps_colors)(const Stage&) = nullptr;

  /// Whether it hides what is behind the person, so that no other stage may show that. Null for never.
  bool (*hides_room)(const Stage&) = nullptr;
  /// It may be given the room, for a later stage to hide, since it takes no pixel to another place or frame.
  bool may_see_room = false;
  /// It chooses the part of the source that the chain is given, so it runs first wherever it stands.
  bool reframes = false;
  /// It enlarges a pixelated picture first, so its percentages are of the full height.
  bool enlarges = false;
  bool removes_color = false;  ///< It writes only gray.
  /// Its pass takes nothing from the picture but its size, and paints from the cells, its second input.
  bool reads_only_cells = false;

  /// For a filter with a palette: whether hue has a say in which colour a pixel gets. Null for never.
  bool (*matches_hue)(const Stage&) = nullptr;

  std::string_view lesson;  ///< What comparing its variants shows, if they are there to teach.

  std::string_view label;  ///< What the window calls it, in an artist's words. Empty for its name.

  std::shared_ptr<const void> owner;  ///< For a filter made at run time: what holds its text.
  int rank = 0;                       ///< Its place in the registry.

  /// Its first parameter with that role, or null.
  [[nodiscard]] const Param* param_with(Param::Role role) const;
};

/// A file of the user's CUDA, which is a stage's effect or one more variant of it.
struct KernelFile {
  std::string path;  ///< Absolute. Empty for none.

  /// An effect's keys and values as they were written, until the file is loaded and says what they mean.
  std::vector<std::pair<std::string, std::string>> settings;

  std::shared_ptr<const UserKernel> loaded;  ///< Null until it may run, and can. It owns the stage's filter.

  [[nodiscard]] std::string name() const { return path.substr(path.rfind('/') + 1); }
  bool operator==(const KernelFile&) const = default;
};

/// A filter with its settings.
struct Stage {
  const Filter* filter = nullptr;
  std::vector<Value> values;  ///< One for each of the filter's parameters.
  bool enabled = true;
  std::string variant;  ///< Empty for the fastest.
  Block block;
  std::string name;  ///< By which later stages can take its result. May be empty.
  KernelFile kernel;
  StageId id = 0;  ///< Stays with it when it is moved or set. It is no part of its text, nor of equality.

  [[nodiscard]] const Value& operator[](std::string_view key) const;
  Value& operator[](std::string_view key);

  /// A number that moves gives its first value.
  [[nodiscard]] double real(std::string_view key) const;
  [[nodiscard]] int integer(std::string_view key) const { return static_cast<int>(real(key)); }
  [[nodiscard]] const std::string& choice(std::string_view key) const {
    return std::get<std::string>((*this)[key]);
  }

  /// Its own block shape, or else the one that all stages share.
  [[nodiscard]] Block block_or(Block shared) const { return block.automatic() ? shared : block; }

  /// The only colours that the stage writes, or null for a filter that takes no palette.
  [[nodiscard]] const NamedPalette* palette() const;
  NamedPalette* palette();

  bool operator==(const Stage& other) const;
};

using Chain = std::vector<Stage>;
inline constexpr std::size_t kMaxStages = 128;
/// Seconds for which one look fades into the next.
inline constexpr double kUsualFade = 0.4;
inline constexpr double kLongestFade = 60;

/// The layer that is the chain's input, with any background in place.
inline constexpr std::string_view kSourceLayer = "source";

/// The mask that is on every face. A stage may have this name too, and is then what a later one means.
inline constexpr std::string_view kFacesLayer = "faces";

/// Whether the stage, which is in the chain or follows it, is a blend by that mask.
bool masks_by_faces(std::span<const Stage> chain, const Stage& stage);

/// Throws unless each layer that `stage` takes is among its parameter's choices, or a stage of `earlier` has
/// that name.
void require_layers(std::span<const Stage> earlier, const Stage& stage);

/// Throws, listing the keys that exist, for one that does not.
const Param& find_param(const Filter& filter, std::string_view key);

/// The filter with its defaults, and an id that no other stage has had.
Stage make_stage(const Filter& filter, const Resources& resources);

/// The stage with its relative lengths in pixels, for a picture of that many rows. Filters see only such
/// stages. A number that still moves is as it is at the start.
Stage in_pixels(Stage stage, int rows);

/// The stage with that id, or null if it has gone.
Stage* find_stage(Chain& chain, StageId id);

/// Adds a stage with the filter's defaults. Throws if the chain is full.
Stage& insert_stage(Chain& chain, Chain::iterator place, std::string_view filter, const Resources& resources);

/// The chain's first stage of that filter, or null.
Stage* first_stage(Chain& chain, std::string_view filter);

/// The first stage that is on and hides the room, or null.
const Stage* room_hider(std::span<const Stage> chain);

/// The same as `first_stage`, switched on, and added at its usual place if there is none.
Stage& ensure_stage(Chain& chain, std::string_view filter, const Resources& resources);

/// The same for the first filter that takes a palette.
Stage& ensure_palette_stage(Chain& chain, const Resources& resources);

/// Sets a number of any form. An automatic palette whose making it changes loses its colours, to be taken
/// again.
void set_number(Stage& stage, const Param& param, const Value& number);

/// Where a new stage of that filter usually goes: after the last one that precedes it in the registry.
Chain::iterator usual_place(Chain& chain, const Filter& filter);

/// The chain with every variant and block shape left to the planner.
Chain without_tuning(Chain chain);

/// The last stage that is on and can make new colours, or null.
const Stage* last_coloring_stage(const Chain& chain);

/// The only colours that the chain writes, if it ends in a palette. Otherwise empty.
Palette output_palette(const Chain& chain);

}  // namespace halotone
