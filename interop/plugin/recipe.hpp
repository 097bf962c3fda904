// What the plug-ins share: the C interface, with owners and exceptions.

#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "kernels/api/halotone.h"

namespace halotone::plugin {

/// Keys and values for `halotone_set`.
using Settings = std::vector<std::pair<std::string, std::string>>;

/// All that a host's controls say.
struct Recipe {
  std::string look;
  Settings choices;  ///< A change takes a new pipeline.
  Settings numbers;  ///< A new value does not, though a new key does.

  [[nodiscard]] bool differs_only_in_values(const Recipe& other) const;
  bool operator==(const Recipe&) const = default;
};

/// As a length in chain text.
std::string percent_of_height(double percent);
std::string number_text(double number);

std::vector<std::string> names_in(int list);

/// A pipeline that follows a recipe. Errors are runtime_errors.
class Look {
 public:
  Look(Recipe recipe, const halotone_options& options);

  /// For a recipe that differs only in values.
  void take_values(const Recipe& recipe);

  void run(const halotone_image& in, const halotone_image& out, double time, void* stream = nullptr);
  void reset();

  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  [[nodiscard]] const char* why_cpu() const { return halotone_why_cpu(pipeline_.get()); }

  [[nodiscard]] std::string chain() const;

  /// Whether a stage that is on has a parameter of that name.
  [[nodiscard]] bool has_param(const std::string& name) const;

 private:
  Recipe recipe_;
  std::unique_ptr<halotone_pipeline, void (*)(halotone_pipeline*)> pipeline_{nullptr, halotone_destroy};
};

/// A picture of one plane. The library writes only to an output, so an input may be constant.
inline halotone_image packed_image(int format, int width, int height, const void* data,
                                   std::ptrdiff_t pitch = 0, int memory = HALOTONE_HOST) {
  return {sizeof(halotone_image), format, width, height, memory, {const_cast<void*>(data)}, {pitch}};
}

}  // namespace halotone::plugin
