#pragma once

#include <obs.h>

#include <map>
#include <string>

namespace halotone::obs {

/// A filter's hotkeys: the next look, the one before, each look, and its chain text. They belong to the
/// source that it is on, since OBS lists and saves only a source's.
class Hotkeys {
 public:
  Hotkeys(obs_source_t* filter, obs_source_t* parent);
  ~Hotkeys();
  Hotkeys(const Hotkeys&) = delete;
  Hotkeys& operator=(const Hotkeys&) = delete;

 private:
  struct Action {
    std::string look;
    int step = 0;  ///< Through the list, instead.
  };

  void add_all(obs_source_t* parent);
  void press(obs_hotkey_id key);

  obs_source_t* filter_;
  std::map<obs_hotkey_id, Action> actions_;
};

}  // namespace halotone::obs
