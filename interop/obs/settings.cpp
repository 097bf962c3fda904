#include "interop/obs/settings.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

namespace halotone::obs {
namespace {

constexpr const char* kChainSetAside = "chain_set_aside";

/// OBS keeps red in the lowest byte.
std::string color_text(long long color) {
  std::array<char, 8> text{};
  std::snprintf(text.data(), text.size(), "%02llX%02llX%02llX", color & 255, color >> 8 & 255,
                color >> 16 & 255);
  return text.data();
}

/// Qt shows a label as HTML.
std::string as_html(const std::string& text) {
  std::string html = "<span>";
  for (const char c : text)
    html += c == '<' ? "&lt;" : c == '&' ? "&amp;" : c == '\n' ? "<br>" : std::string(1, c);
  return html + "</span>";
}

/// Each pair is a label and a value.
obs_property_t* add_list(obs_properties_t* all, const char* key, const char* label,
                         const plugin::Settings& first, int names = -1) {
  obs_property_t* list =
      obs_properties_add_list(all, key, label, OBS_COMBO_TYPE_LIST, OBS_COMBO_FORMAT_STRING);
  for (const auto& [text, value] : first) obs_property_list_add_string(list, text.c_str(), value.c_str());
  for (const std::string& name : names < 0 ? std::vector<std::string>() : plugin::names_in(names))
    obs_property_list_add_string(list, name.c_str(), name.c_str());
  return list;
}

bool show_what_applies(obs_properties_t* all, obs_property_t* /*changed*/, obs_data_t* settings) {
  const std::string_view background = obs_data_get_string(settings, "background");
  obs_property_set_visible(obs_properties_get(all, "color"), background == "color");
  obs_property_set_visible(obs_properties_get(all, "blur"), background == "blur");
  return true;
}

bool is_built_in(const std::string& look) {
  halotone_entry entry{sizeof entry};
  for (int index = 0; halotone_list(HALOTONE_LOOKS, index, &entry) == HALOTONE_OK; ++index) {
    if (entry.name == look)
      return !std::string_view(entry.help).ends_with(".look");  // A saved one's help is its path.
  }
  return look == "none";
}

}  // namespace

void set_defaults(obs_data_t* settings) {
  obs_data_set_default_string(settings, "look", "toon");
  obs_data_set_default_double(settings, "strength", 1);
  obs_data_set_default_string(settings, "only", "all");
  obs_data_set_default_string(settings, "background", "none");
  obs_data_set_default_int(settings, "color", 0xFF40B100);
  obs_data_set_default_double(settings, "blur", 4);
}

/// A control at its default leaves the look as it is, so that a saved look keeps its own background and
/// scope.
Wish wish_in(obs_data_t* settings) {
  const auto text = [&](const char* key) -> std::string { return obs_data_get_string(settings, key); };
  const auto number = [&](const char* key) { return obs_data_get_double(settings, key); };
  const bool has_chain = text("chain").find_first_not_of(" \t\r\n") != std::string::npos;
  plugin::Recipe recipe{text(has_chain ? "chain" : "look")};
  const std::string background = text("background");
  if (background != "none") {
    recipe.choices.emplace_back("background", background == "color"     ? "000000"
                                              : background == "removed" ? "transparent"
                                                                        : background);
  }
  if (!text("palette").empty()) recipe.choices.emplace_back("palette", text("palette"));
  if (text("only") != "all") recipe.choices.emplace_back("only", text("only"));
  if (obs_data_get_bool(settings, "follow")) recipe.choices.emplace_back("follow", "on");
  if (background == "color")
    recipe.numbers.emplace_back("background", color_text(obs_data_get_int(settings, "color")));
  if (background == "blur")
    recipe.numbers.emplace_back("background.k", plugin::percent_of_height(number("blur")));
  if (number("cell") > 0) recipe.numbers.emplace_back("cell", plugin::number_text(number("cell")));
  if (number("strength") != 1)
    recipe.numbers.emplace_back("strength", plugin::number_text(number("strength")));

  std::string lower = recipe.look;
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  const auto mentions = [&](const char* word) { return lower.find(word) != std::string::npos; };
  const bool from_file = has_chain ? mentions(".look") : !is_built_in(recipe.look);
  const bool is_text = has_chain && !from_file;
  return {recipe,
          {background != "none" || (is_text && mentions("background")),
           text("only") == "faces" || (is_text && mentions("faces"))},
          from_file};
}

void choose_look(obs_data_t* settings, const std::string& name) {
  const std::string chain = obs_data_get_string(settings, "chain");
  if (name.empty()) {
    if (chain.empty()) obs_data_set_string(settings, "chain", obs_data_get_string(settings, kChainSetAside));
    return;
  }
  if (!chain.empty()) obs_data_set_string(settings, kChainSetAside, chain.c_str());
  obs_data_set_string(settings, "chain", "");
  obs_data_set_string(settings, "look", name.c_str());
}

obs_properties_t* make_properties(const std::string& status, bool is_error) {
  obs_properties_t* all = obs_properties_create();
  obs_property_text_set_info_type(
      obs_properties_add_text(all, "status", as_html(status).c_str(), OBS_TEXT_INFO),
      is_error ? OBS_TEXT_INFO_ERROR : OBS_TEXT_INFO_NORMAL);
  add_list(all, "look", "Look", {{"None", "none"}}, HALOTONE_LOOKS);
  obs_properties_add_float_slider(all, "strength", "Strength", 0, 1, 0.01);
  add_list(all, "palette", "Palette", {{"The look's own", ""}, {"From the picture", "auto"}},
           HALOTONE_PALETTES);
  obs_property_set_long_description(obs_properties_add_int_slider(all, "cell", "Pixel size", 0, 64, 1),
                                    "0 leaves the look as it is.");
  add_list(all, "only", "Look on",
           {{"Everything", "all"}, {"The person", "person"}, {"The room", "background"}, {"Faces", "faces"}});
  obs_property_set_modified_callback(
      add_list(all, "background", "Background",
               {{"As it is", "none"}, {"Blurred", "blur"}, {"A colour", "color"}, {"Removed", "removed"}}),
      show_what_applies);
  obs_properties_add_color(all, "color", "Colour");
  obs_properties_add_float_slider(all, "blur", "Blur", 0.5, 12, 0.1);
  obs_properties_add_bool(all, "follow", "Follow people");
  obs_property_set_long_description(obs_properties_add_text(all, "chain", "Chain", OBS_TEXT_MULTILINE),
                                    "Chain text, or a .look file's path. It takes the place of the look.");
  return all;
}

}  // namespace halotone::obs
