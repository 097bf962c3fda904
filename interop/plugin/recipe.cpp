#include "interop/plugin/recipe.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace halotone::plugin {
namespace {

void require_ok(halotone_status status) {
  if (status != HALOTONE_OK) throw std::runtime_error(halotone_error());
}

}  // namespace

bool Recipe::differs_only_in_values(const Recipe& other) const {
  constexpr auto kKey = &Settings::value_type::first;
  return look == other.look && choices == other.choices &&
         std::ranges::equal(numbers, other.numbers, {}, kKey, kKey);
}

/// The host's locale has no say.
std::string number_text(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), number, std::chars_format::general, 6).ptr};
}

std::string percent_of_height(double percent) { return number_text(percent) + "%"; }

std::vector<std::string> names_in(int list) {
  std::vector<std::string> names;
  for (halotone_entry entry{sizeof entry};
       halotone_list(list, static_cast<int>(names.size()), &entry) == HALOTONE_OK;)
    names.emplace_back(entry.name);
  return names;
}

Look::Look(Recipe recipe, const halotone_options& options) : recipe_(std::move(recipe)) {
  halotone_pipeline* made = nullptr;
  require_ok(halotone_create(recipe_.look.c_str(), &options, &made));
  pipeline_.reset(made);
  for (const Settings* settings : {&recipe_.choices, &recipe_.numbers}) {
    for (const auto& [key, value] : *settings) require_ok(halotone_set(made, key.c_str(), value.c_str()));
  }
}

void Look::take_values(const Recipe& recipe) {
  for (std::size_t place = 0; place < recipe.numbers.size(); ++place) {
    const auto& [key, value] = recipe.numbers[place];
    if (value == recipe_.numbers[place].second) continue;
    require_ok(halotone_set(pipeline_.get(), key.c_str(), value.c_str()));
    recipe_.numbers[place].second = value;
  }
}

void Look::run(const halotone_image& in, const halotone_image& out, double time, void* stream) {
  require_ok(halotone_run(pipeline_.get(), &in, &out, time, stream));
}

void Look::reset() { require_ok(halotone_reset(pipeline_.get())); }

std::string Look::chain() const {
  const char* text = nullptr;
  require_ok(halotone_chain(pipeline_.get(), &text));
  return text;
}

bool Look::has_param(const std::string& name) const {
  halotone_param found{sizeof found};
  for (int index = 0; halotone_get_param(pipeline_.get(), index, &found) == HALOTONE_OK; ++index) {
    if (found.relevant != 0 && std::string_view(found.key).ends_with("." + name)) return true;
  }
  return false;
}

}  // namespace halotone::plugin
