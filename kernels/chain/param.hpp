#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kernels/image/image.hpp"

namespace halotone {

inline constexpr std::string_view kAutoPalette = "auto";

struct NamedPalette {
  std::string name;  ///< A built-in name, an absolute path or kAutoPalette. Empty for loose colours.
  Palette colors;    ///< Empty only for an automatic palette that has not been taken from a picture yet.

  [[nodiscard]] bool automatic() const { return name == kAutoPalette; }
  bool operator==(const NamedPalette&) const = default;
};

/// Moving pictures, which start again when they end.
class PictureClip {
 public:
  /// Gives the picture for a time in seconds: the same Image for as long as it shows. It belongs to one
  /// thread.
  using Player = std::function<std::shared_ptr<const Image>(double)>;

  virtual ~PictureClip() = default;

  /// Its pictures are Bgr, cropped about their middle and scaled to `size`.
  [[nodiscard]] virtual Player play(Size size) const = 0;
};

struct ColorCube;

/// What a file holds, or a word that stands in its place.
struct NamedPicture {
  std::string name;                    ///< One of the parameter's choices, a colour, or an absolute path.
  std::shared_ptr<const Image> image;  ///< Set for a still's path.
  std::shared_ptr<const PictureClip> clip;  ///< Set for a clip's.
  std::shared_ptr<const ColorCube> cube;    ///< Set for a colour table's.

  [[nodiscard]] bool is_file() const { return image || clip || cube; }

  bool operator==(const NamedPicture&) const = default;
};

/// A length as a share of the height of the picture that the stage receives.
struct Relative {
  double percent = 0;

  bool operator==(const Relative&) const = default;
};

/// A number that changes with the source's time or sound.
struct Motion {
  enum class Driver : std::uint8_t { Keys, Swing, Sound, Bass, Treble, Beat };
  struct Key {
    double value = 0;
    double time = 0;
    bool operator==(const Key&) const = default;
  };

  Driver driver = Driver::Keys;
  std::vector<Key> keys;  ///< In order of time. For another driver, the two ends of its range.
  double period = 0;      ///< Of a swing, in seconds.
  bool relative = false;  ///< The values are Relative lengths.

  [[nodiscard]] bool listens() const { return driver >= Driver::Sound; }
  bool operator==(const Motion&) const = default;
};

/// A number, a choice, a palette, a picture, a relative length or a moving number.
using Value = std::variant<double, std::string, NamedPalette, NamedPicture, Relative, Motion>;

class Registry;
struct Stage;

/// Finds what a chain's text refers to, and throws when it cannot. This one knows what is built in, and no
/// files.
class Resources {
 public:
  virtual ~Resources() = default;

  /// By default, the program's own.
  [[nodiscard]] virtual const Registry& filters() const;
  [[nodiscard]] virtual NamedPalette palette(std::string_view name) const;
  [[nodiscard]] virtual NamedPicture picture(std::string_view path) const;

  /// A picture or a clip.
  [[nodiscard]] virtual NamedPicture backdrop(std::string_view path) const { return picture(path); }

  /// A picture as it should look, in Bgra.
  [[nodiscard]] virtual NamedPicture logo(std::string_view path) const { return picture(path); }
  [[nodiscard]] virtual NamedPicture cube(std::string_view path) const { return picture(path); }
  /// The stages of a look, or nothing for a word that names none.
  [[nodiscard]] virtual std::optional<std::vector<Stage>> find_look(const std::string& name) const;
  /// A kernel file's absolute path. It need not exist.
  [[nodiscard]] virtual std::string kernel_path(std::string_view path) const { return std::string(path); }
};

/// One setting of a filter. Parsing, help, sliders, looks, docs and tests all read this declaration.
struct Param {
  enum class Kind : std::uint8_t {
    Integer,
    Real,
    Choice,
    Colors,
    Picture,
    Backdrop,  ///< One of the choices, a colour, a picture or a clip.
    Logo,      ///< One of the choices, or a picture with its alpha.
    Cube,      ///< One of the choices, or a colour table.
    Layer,     ///< One of the choices, or an earlier stage's name.
  };
  enum class Role : std::uint8_t {
    Plain,
    Length,         ///< In pixels, or Relative.
    Radius,         ///< A length: how far the filter looks, which is what its cost grows with.
    PaletteSize,    ///< How many colours the stage's automatic palette has.
    SkinShare,      ///< How many of those are kept for skin.
    PaletteFollow,  ///< Whether that palette is taken again when the scene changes.
  };

  std::string_view key;
  std::string_view help;
  Kind kind = Kind::Integer;
  std::string_view initial;  ///< The default, as chain text spells it.
  double low = 0;
  double high = 0;
  std::vector<std::string_view> choices;  ///< For a picture, the ones that the filter draws itself.

  /// Whether the value matters, given the stage's other values. Null for always.
  bool (*relevant)(const Stage&) = nullptr;

  Role role = Role::Plain;
  std::string_view label;  ///< What the window calls it, in an artist's words. Empty for its key.

  /// A palette is taken once with its share of skin, so that number alone cannot.
  [[nodiscard]] bool can_move() const {
    return (kind == Kind::Integer || kind == Kind::Real) && role != Role::SkinShare;
  }
  [[nodiscard]] bool is_length() const { return role == Role::Length || role == Role::Radius; }
};

inline Param labelled(std::string_view label, Param param) {
  param.label = label;
  return param;
}

inline Param length_param(std::string_view key, std::string_view help, Param::Kind kind,
                          std::string_view initial, double low, double high,
                          bool (*relevant)(const Stage&) = nullptr) {
  return {key, help, kind, initial, low, high, {}, relevant, Param::Role::Length};
}

inline Param radius_param(std::string_view key, std::string_view help, Param::Kind kind,
                          std::string_view initial, double low, double high,
                          bool (*relevant)(const Stage&) = nullptr) {
  return {key, help, kind, initial, low, high, {}, relevant, Param::Role::Radius};
}

/// The length in a picture of that many rows: rounded if it is whole, within its range, and never nothing
/// where something was asked for.
double in_pixels(const Param& param, Relative length, int rows);

/// The length that comes to `pixels` in a picture of that many rows, in four digits.
Relative relative_length(double pixels, int rows);

/// A stage's name, in lower case. Throws for text that is no plain word.
std::string parse_name(std::string_view key, std::string_view text);

Value parse_value(const Param& param, std::string_view text, const Resources& resources);
std::string value_text(const Value& value);

/// The values that `param` takes, in words: "0 to 64".
std::string accepted_values(const Param& param);

}  // namespace halotone
