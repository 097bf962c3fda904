#include "app/editing/look_picker.hpp"

#include <algorithm>

#include "kernels/chain/adapt.hpp"
#include "kernels/chain/layer_edits.hpp"

namespace halotone {
Choices LookOptions::applied_to(Chain look) const {
  Choices picked = choices_for(std::move(look));
  if (NamedPalette* slot = first_palette(picked.look); slot != nullptr && palette) *slot = *palette;
  if (adapt && !picked.look.empty()) picked.look = adapted(std::move(picked.look));
  Choices all = others;
  all.wear(std::move(picked));
  return all;
}

std::vector<LookEntry> LookPicker::looks() {
  std::vector<LookEntry> all = list_looks();
  std::erase_if(all, [](const LookEntry& look) { return look.name == kNoLook; });
  static constexpr std::array<std::string_view, 13> kBest{"toon",  "pico8",    "gameboy", "pencil", "vhs",
                                                          "comic", "halftone", "ascii",   "arcade", "pulse",
                                                          "rave",  "tide",     "sketch"};
  std::ranges::stable_sort(all, {}, [built_in = built_in_look_names()](const LookEntry& look) {
    if (std::isdigit(static_cast<unsigned char>(look.name.front())) != 0) return -1L;
    return std::ranges::find(kBest, look.name) - kBest.begin() +
           long{std::ranges::count(built_in, look.name) == 0};
  });
  all.insert(all.begin(), {kNoLook, "The picture as it is, with any background."});
  return all;
}

std::optional<NamedPalette> LookPicker::own_palette() const {
  const NamedPalette* palette = first_palette(editor_.chain);
  if (palette != nullptr && editor_.recent_palettes.has(*palette)) return *palette;
  return palette != nullptr && keeps_palette_ ? std::nullopt : waiting_palette_;
}

LookOptions LookPicker::options() const {
  Choices others = editor_.choices;
  others.wear({});
  return {adapts_, keeps_palette_ ? own_palette() : std::nullopt, std::move(others)};
}

void LookPicker::pick(const std::string& name) {
  unread_ = name;
  Chain look = load(name);
  unread_.clear();
  waiting_palette_ = own_palette();
  const NamedPalette* palette = first_palette(look);
  looks_palette_ = palette != nullptr ? std::optional(*palette) : std::nullopt;
  editor_.choices = options().applied_to(look);
  editor_.choices.look_name = picked_ = name;
  before_adapting_ = std::move(look);
  after_adapting_ = editor_.chain;
}

void LookPicker::pick_number(std::size_t number, const LookKeys& keys) {
  if (!keys.at(number - 1).empty()) {
    pick(keys[number - 1]);
  } else if (const std::vector<LookEntry> all = looks(); number < all.size()) {
    pick(all[number].name);
  }
}

void LookPicker::step(int direction) {
  const std::vector<LookEntry> all = looks();
  const auto from =
      std::ranges::find(all, unread_.empty() ? editor_.choices.look_name : unread_, &LookEntry::name);
  const long place = from == all.end() ? 0 : from - all.begin();
  pick(all[(place + direction + std::ssize(all)) % std::ssize(all)].name);
}

void LookPicker::use_file(const Path& file) {
  editor_.choices.wear(choices_for(load_look(file.string())));
  editor_.choices.look_name = file.string();
}

bool LookPicker::was_saved(const std::string& name) {
  std::error_code missing;
  const bool is_saved =
      name.find('/') == std::string::npos && std::filesystem::exists(saved_look_file(name), missing);
  if (!is_saved && std::ranges::count(built_in_look_names(), name) > 0) return false;
  const Path file = is_saved ? saved_look_file(name) : Path(name);
  const Stamp stamp{std::filesystem::last_write_time(file, missing),
                    std::filesystem::file_size(file, missing)};
  if (std::exchange(watched_, name) != name) loaded_ = stamp;
  return std::exchange(seen_, stamp) == stamp && !missing && std::exchange(loaded_, stamp) != stamp;
}

void LookPicker::reload() {
  const std::string name = editor_.choices.look_name;
  name == picked_ ? pick(name) : use_file(name);
}

/// Switching off takes back what adapting did, and nothing that the user has done since.
void LookPicker::set_adapts(bool on) {
  Chain& chain = editor_.chain;
  if (on) {
    after_adapting_ = adapted(chain);
    before_adapting_ = std::exchange(chain, after_adapting_);
  }
  adapts_ = on;
  for (std::size_t place = chain.size(); !on && place-- > 0;) {
    Stage& stage = chain[place];
    const Stage* after = find_stage(after_adapting_, stage.id);
    const Stage* before = find_stage(before_adapting_, stage.id);
    if (after == nullptr) continue;
    if (before == nullptr) {
      if (stage == *after) remove_stage(chain, place);
      continue;
    }
    for (std::size_t i = 0; i < stage.values.size() && stage.filter == before->filter; ++i) {
      if (stage.values[i] == after->values[i] && !std::holds_alternative<NamedPalette>(stage.values[i]))
        stage.values[i] = before->values[i];
    }
  }
  retake_unlocked_palettes(chain);
}

void LookPicker::set_keeps_palette(bool on) {
  waiting_palette_ = own_palette();
  keeps_palette_ = on;
  NamedPalette* slot = first_palette(editor_.chain);
  if (slot == nullptr) return;
  if (on && waiting_palette_) *slot = *waiting_palette_;
  if (!on && looks_palette_) *slot = *looks_palette_;
}

}  // namespace halotone
