#include "app/files/kernel_files.hpp"

#include <fmt/format.h>

#include <map>

#include "kernels/base/text.hpp"
#include "kernels/chain/kernel_file.hpp"

namespace halotone {

std::map<std::string_view, std::string_view> embedded_kernels();

std::vector<std::string> starter_names() {
  std::vector<std::string> names{"effect"};
  for (const Rival& rival : rivals()) names.emplace_back(rival.filter);
  for (const auto& starter : embedded_kernels()) {
    if (std::ranges::count(names, starter.first) == 0) names.emplace_back(starter.first);
  }
  return names;
}

std::string starter_text(const std::string& name, const Path& file) {
  constexpr std::string_view kOwnName = "THIS.cu";
  const auto starters = embedded_kernels();
  const auto found = starters.find(lower_case(name));
  if (found == starters.end())
    throw UsageError(
        fmt::format("there is no starter '{}'. There are {}.", excerpt(name), join(starter_names())));
  std::string text(found->second);
  if (const std::size_t place = text.find(kOwnName); place != std::string::npos)
    text.replace(place, kOwnName.size(), excerpt(file.filename().string()));
  return text;
}

void write_starter(const std::string& name, const Path& file, bool overwrite) {
  const std::string text = starter_text(name, file);
  if (!is_kernel_file(file.string()))
    throw UsageError(fmt::format("a kernel file's name ends in .cu, and '{}' does not.", file.string()));
  require_safe_output(file, overwrite);
  write_atomically(file, text);
}

}  // namespace halotone
