#pragma once

#include "app/editing/editor.hpp"
#include "app/files/looks.hpp"
#include "app/files/settings.hpp"
#include "kernels/chain/choices.hpp"

namespace halotone {

/// The look that is no look: the empty chain.
inline constexpr const char* kNoLook = "none";

/// What stays the user's when the look changes.
struct LookOptions {
  bool adapt = false;
  std::optional<NamedPalette> palette;
  Choices others;  ///< With no look.

  [[nodiscard]] Choices applied_to(Chain look) const;

  bool operator==(const LookOptions&) const = default;
};

/// Changes the editor's chain from look to look.
class LookPicker {
 public:
  /// `adapts` is the switch, which outlives this.
  LookPicker(Editor& editor, bool& adapts) : editor_(editor), adapts_(adapts) {}

  /// kNoLook, the user's own that start with a digit, the built-in ones with the best first, and the rest by
  /// name.
  static std::vector<LookEntry> looks();
  static Chain load(const std::string& name) { return name == kNoLook ? Chain() : load_look(name); }

  // These throw for a look that cannot be read. Stepping goes on past it the next time.
  void pick(const std::string& name);
  /// Keys 1 to 9 are the places from 1, unless they were given to other looks.
  void pick_number(std::size_t number, const LookKeys& keys = {});
  void step(int direction);

  /// For a file that was opened: its own lengths and palette, with the background and `only` in use.
  void use_file(const Path& file);
  /// Whether the file of the look in use has been saved again. It is true once, when the writing has ended.
  bool was_saved(const std::string& name);
  /// Takes the look in use from its file again.
  void reload();
  /// For a file that the viewer has itself written.
  void forget_file() { watched_.clear(); }

  [[nodiscard]] LookOptions options() const;

  /// Both switches also act on the chain that there is.
  [[nodiscard]] bool adapts() const { return adapts_; }
  void set_adapts(bool on);
  [[nodiscard]] bool keeps_palette() const { return keeps_palette_; }
  void set_keeps_palette(bool on);

  /// The user's own palette: the one in use, or the one that waits for a look that takes one.
  [[nodiscard]] std::optional<NamedPalette> own_palette() const;

 private:
  Editor& editor_;
  bool& adapts_;
  bool keeps_palette_ = true;
  std::optional<NamedPalette> waiting_palette_;
  std::string unread_;                         // The look last picked, if it could not be read.
  std::optional<NamedPalette> looks_palette_;  // What the user's own took the place of.
  Chain before_adapting_, after_adapting_;
  std::string picked_;

  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;
  std::string watched_;
  Stamp loaded_, seen_;
};

}  // namespace halotone
