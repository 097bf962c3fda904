#include "interop/obs/hotkeys.hpp"

#include <algorithm>

#include "interop/obs/route.hpp"
#include "interop/obs/settings.hpp"

namespace halotone::obs {
namespace {

std::vector<std::string> looks_and_none() {
  std::vector<std::string> looks = plugin::names_in(HALOTONE_LOOKS);
  looks.emplace_back("none");
  return looks;
}

}  // namespace

Hotkeys::Hotkeys(obs_source_t* filter, obs_source_t* parent) : filter_(filter) {
  struct Registration {
    Hotkeys* hotkeys;
    obs_source_t* parent;
  } registration{this, parent};
  // Under the hotkeys' lock, so that none is pressed before all are listed.
  obs_hotkey_update_atomic(
      [](void* data) {
        const auto [hotkeys, source] = *static_cast<Registration*>(data);
        hotkeys->add_all(source);
      },
      &registration);
}

void Hotkeys::add_all(obs_source_t* parent) {
  const std::string owner = obs_source_get_name(filter_);
  const auto add = [&](const std::string& name, const std::string& label, Action action) {
    const auto on_key = [](void* self, obs_hotkey_id key, obs_hotkey_t*, bool pressed) {
      if (pressed) static_cast<Hotkeys*>(self)->press(key);
    };
    actions_[obs_hotkey_register_source(parent, ("halotone." + owner + "." + name).c_str(),
                                        (owner + ": " + label).c_str(), on_key, this)] = std::move(action);
  };
  add("next", "Next look", {.step = 1});
  add("previous", "Previous look", {.step = -1});
  add("chain", "Back to the chain text", {});
  for (const std::string& look : looks_and_none()) add("look." + look, look, {look});
}

Hotkeys::~Hotkeys() {
  for (const auto& [key, action] : actions_) obs_hotkey_unregister(key);
}

void Hotkeys::press(obs_hotkey_id key) {
  const Owned<obs_data_t> settings(obs_source_get_settings(filter_), obs_data_release);
  Action action = actions_[key];
  if (action.step != 0) {
    const std::vector<std::string> looks = looks_and_none();
    const auto place = std::ranges::find(looks, obs_data_get_string(settings.get(), "look")) - looks.begin();
    action.look = looks[(place + action.step + std::ssize(looks)) % std::ssize(looks)];
  }
  choose_look(settings.get(), action.look);
  obs_source_update(filter_, nullptr);
  obs_source_update_properties(filter_);
}

}  // namespace halotone::obs
