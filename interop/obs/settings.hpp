// The filter's settings, and the controls for them.

#pragma once

#include <obs.h>

#include "interop/plugin/recipe.hpp"

namespace halotone::obs {

/// What must not be seen.
struct Hidden {
  bool room = false;
  bool faces = false;

  [[nodiscard]] bool includes(Hidden other) const { return room >= other.room && faces >= other.faces; }
  [[nodiscard]] bool any() const { return room || faces; }
};

/// What the settings ask for. The rest is read from their text, which may not parse.
struct Wish {
  plugin::Recipe recipe;
  Hidden hidden;
  bool from_file = false;  ///< A saved look, which may hide anything.
};

void set_defaults(obs_data_t* settings);
Wish wish_in(obs_data_t* settings);

/// Chain text would overrule the look, so it is set aside. An empty name brings it back.
void choose_look(obs_data_t* settings, const std::string& name);

obs_properties_t* make_properties(const std::string& status, bool is_error);

}  // namespace halotone::obs
