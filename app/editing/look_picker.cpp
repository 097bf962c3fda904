#include "app/editing/look_picker.hpp"

#include <algorithm>

#include "app/editing/layer_edits.hpp"
#include "app/files/resources.hpp"
#include "kernels/base/error.hpp"
#include "kernels/chain/chain_text.hpp"

namespace halotone {
namespace {

/// For a chain that is no look's any more, and so cannot be read again. The picture keeps its lengths.
void stop_adapting(Editor& editor) {
  Chain& chain = editor.chain;
  for (std::size_t place = chain.size(); place-- > 0;) {
    if (chain[place].filter->name == "levels") {
      remove_stage(chain, place);
    } else if (&chain[place] != background_stage(chain)) {
      chain[place] = in_pixels(chain[place], editor.rows_at(chain[place]));
    }
  }
}

}  // namespace

Stage* background_stage(Chain& chain) {
  const Stage* hider = room_hider(chain);
  return hider != nullptr ? &chain[hider - chain.data()] : nullptr;
}

Chain LookOptions::applied_to(Chain look) const {
  const FileResources resources;
  if (NamedPalette* slot = first_palette(look); slot != nullptr && palette) *slot = *palette;
  if (adapt && !look.empty()) look = adapted(std::move(look), resources);
  if (background && background_stage(look) == nullptr) {
    set_background(look, "blur", resources);
    background_stage(look)->values = background->values;
    background_stage(look)->id = background->id;  // So that a clip plays on.
  }
  if (only != Subject::All && only_of(look) == Subject::All) set_only(look, only, resources);
  return look;
}

std::vector<LookEntry> LookPicker::looks() {
  std::vector<LookEntry> all = list_looks();
  std::erase_if(all, [](const LookEntry& look) { return look.name == kNoLook; });
  all.insert(all.begin(), {kNoLook, "The picture as it is, with any background."});
  return all;
}

std::optional<NamedPalette> LookPicker::own_palette() const {
  const NamedPalette* palette = first_palette(editor_.chain);
  if (palette != nullptr && editor_.recent_palettes.has(*palette)) return *palette;
  return palette != nullptr && keeps_palette_ ? std::nullopt : waiting_palette_;
}

LookOptions LookPicker::options() const {
  const Stage* background = background_stage(editor_.chain);
  return {.adapt = adapts_,
          .palette = keeps_palette_ ? own_palette() : std::nullopt,
          .background = background != nullptr ? std::optional(*background) : std::nullopt,
          .only = only_of(editor_.chain)};
}

void LookPicker::pick(const std::string& name) {
  last_ = name;
  last_look_.reset();
  last_look_ = load(name);
  waiting_palette_ = own_palette();
  editor_.chain = options().applied_to(*last_look_);
}

void LookPicker::pick_number(std::size_t number) {
  if (const std::vector<LookEntry> all = looks(); number < all.size()) pick(all[number].name);
}

void LookPicker::step(int direction) {
  const std::vector<LookEntry> all = looks();
  const std::string in_use = last_.empty() || last_look_ ? name_in_use() : "";
  const auto from = std::ranges::find(all, in_use.empty() ? last_ : in_use, &LookEntry::name);
  const long place = from == all.end() ? 0 : from - all.begin();
  pick(all[(place + direction + std::ssize(all)) % std::ssize(all)].name);
}

void LookPicker::use_file(Chain look) {
  LookOptions kept = options();
  kept.adapt = false;
  kept.palette.reset();
  editor_.chain = kept.applied_to(std::move(look));
}

bool LookPicker::is_in_use(const Chain& look) const {
  const std::string text = chain_text(without_tuning(editor_.chain));
  LookOptions tried = options();
  for (const bool adapt : {false, true}) {
    tried.adapt = adapt;
    try {
      if (chain_text(tried.applied_to(look)) == text) return true;
    } catch (const UsageError&) {
      continue;  // It has no room for the options' stages.
    }
  }
  return false;
}

std::string LookPicker::name_in_use() const {
  if (last_look_ && is_in_use(*last_look_)) return last_;
  for (const std::string& name : built_in_look_names()) {
    if (is_in_use(built_in_look(name))) return name;
  }
  return {};
}

void LookPicker::set_adapts(bool on) {
  const std::string name = name_in_use();
  adapts_ = on;
  if (on) {
    editor_.chain = adapted(editor_.chain, FileResources());
  } else if (!name.empty() && name != kNoLook) {
    pick(name);
  } else {
    stop_adapting(editor_);
  }
  retake_unlocked_palettes(editor_.chain);
}

void LookPicker::set_keeps_palette(bool on) {
  const std::string name = name_in_use();
  waiting_palette_ = own_palette();
  keeps_palette_ = on;
  NamedPalette* slot = first_palette(editor_.chain);
  if (slot == nullptr) return;
  Chain look = name.empty() ? last_look_.value_or(Chain()) : load(name);
  if (on && waiting_palette_) *slot = *waiting_palette_;
  if (const NamedPalette* original = first_palette(look); !on && original != nullptr) *slot = *original;
}

}  // namespace halotone
