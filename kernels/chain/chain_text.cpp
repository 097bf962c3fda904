#include "kernels/chain/chain_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/chain/layer_edits.hpp"
#include "kernels/chain/registry.hpp"

namespace halotone {
namespace {

constexpr std::string_view kEmptyChain = "none";

/// Walks through chain text, a word or a value at a time.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  /// Moves past separators and comment lines. False at the end.
  bool find_stage() {
    for (; position_ < text_.size(); ++position_) {
      const char next = text_[position_];
      if (next == '#' && at_line_start()) {
        until("\r\n");
        --position_;
      } else if (next != ',' && kWhiteSpace.find(next) == std::string_view::npos) {
        return true;
      }
    }
    return false;
  }

  bool take(char wanted) {
    if (position_ >= text_.size() || text_[position_] != wanted) return false;
    ++position_;
    return true;
  }

  std::string name() { return std::string(until("=:,\r\n")); }
  std::string word() { return lower_case(name()); }

  /// Inside quotes, a doubled quote stands for one.
  std::string value() {
    while (take(' ') || take('\t')) continue;
    if (!take('"')) return std::string(until(":,\r\n"));
    std::string result;
    for (;; result += '"') {
      const std::size_t close = text_.find('"', position_);
      if (close == std::string_view::npos) throw UsageError("a quote is never closed. Add the second \".");
      result += text_.substr(position_, close - position_);
      position_ = close + 1;
      if (!take('"')) break;
    }
    if (!until(":,\r\n").empty())
      throw UsageError("text follows a closing quote. Put the whole value in quotes.");
    return result;
  }

  [[nodiscard]] long line() const { return std::ranges::count(text_.substr(0, position_), '\n') + 1; }

 private:
  std::string_view until(std::string_view stops) {
    const std::size_t start = position_;
    position_ = std::min(text_.find_first_of(stops, start), text_.size());
    return trim(text_.substr(start, position_ - start));
  }

  [[nodiscard]] bool at_line_start() const {
    const std::string_view before = text_.substr(0, position_);
    const std::size_t last = before.find_last_not_of(" \t");
    return last == std::string_view::npos || before[last] == '\n' || before[last] == '\r';
  }

  std::string_view text_;
  std::size_t position_ = 0;
};

bool parse_switch(std::string_view text) {
  const std::string word = lower_case(text);
  if (word != "on" && word != "off") {
    throw UsageError(fmt::format("enabled cannot be '{}'. It takes on or off.", excerpt(text)));
  }
  return word == "on";
}

std::string parse_variant(const Filter& filter, std::string_view text) {
  std::string name = lower_case(text);
  if (name == "auto") return {};
  if (std::ranges::find(filter.variants, name, &Variant::name) != filter.variants.end()) return name;
  throw UsageError(fmt::format("{} has no variant '{}'. It has {}.", filter.name, excerpt(text),
                               join(filter.variants, ", ", &Variant::name)));
}

/// A layer parameter's own choices would hide a stage of that name.
std::string parse_stage_name(std::string_view text, const Registry& filters) {
  std::string name = parse_name("name", text);
  if (const Filter* filter = filters.reserving(name); filter != nullptr && name != kFacesLayer)
    throw UsageError(
        fmt::format("name cannot be '{}', which {} has a meaning for. Choose another.", name, filter->name));
  return name;
}

Stage parse_stage(const std::string& name, Scanner& scanner, const Resources& resources) {
  if (parse_number<int>(split(name + " .", ": ").front())) {
    throw UsageError(fmt::format(
        "'{}' is not a filter. A comma starts a new stage, so write decimals with a point.", excerpt(name)));
  }
  Stage stage =
      make_stage(name == kCustomFilter ? unloaded_effect() : resources.filters().find(name), resources);
  std::set<std::string> seen;
  while (scanner.take(':')) {
    const std::string key = scanner.word();
    if (!scanner.take('=')) {
      const Param example =
          is_effect(stage) ? Param{.key = "file", .initial = "mine.cu"} : stage.filter->params.front();
      throw UsageError(fmt::format("'{}' in {} has no value. Write key=value, as in {}:{}={}.", excerpt(key),
                                   name, name, example.key, example.initial));
    }
    set_value(stage, key, scanner.value(), resources);
    if (!seen.insert(key).second) throw UsageError(fmt::format("{} sets {} twice. Keep one.", name, key));
  }
  if (scanner.take('=')) throw UsageError(fmt::format("{0} is followed by '='. Write {0}:key=value.", name));
  if (is_effect(stage) && stage.kernel.path.empty())
    throw UsageError("custom needs a file, as in custom:file=mine.cu.");
  return stage;
}

double parse_seconds(std::string_view key, std::string_view text, double longest,
                     const Resources& resources) {
  const Param seconds{.key = key, .kind = Param::Kind::Real, .high = longest};
  const Value value = parse_value(seconds, text.substr(0, text.size() - int{text.ends_with('s')}), resources);
  if (const auto* number = std::get_if<double>(&value)) return *number;
  throw UsageError(fmt::format("{} cannot be '{}'. It takes a number of seconds.", key, excerpt(text)));
}

/// `toon`, or `toon@4` for a change at that time. False if the name is no look's. A filter hides a look.
bool parse_look_stage(Chain& chain, const std::string& name, Scanner& scanner, const Resources& resources,
                      double fade) {
  const auto filters = resources.filters().filters();
  const std::string word = lower_case(name);
  if (word == kCustomFilter ||
      std::ranges::any_of(filters, [&](const Filter& filter) { return filter.name == word; }))
    return false;
  std::optional<Chain> look = resources.find_look(name);
  std::optional<double> time;
  if (const std::size_t at = name.rfind('@'); !look && at != std::string::npos) {
    const std::string before(trim(name.substr(0, at)));
    look = lower_case(before) == kEmptyChain ? Chain() : resources.find_look(before);
    if (!look)
      throw UsageError(
          fmt::format("there is no look '{}'. Only a look takes a time after @.", excerpt(before)));
    time = parse_seconds("a look's time", trim(name.substr(at + 1)), 1e9, resources);
  }
  if (!look) return false;
  Stage mix = built_in_stage("blend");
  while (scanner.take(':')) {
    const std::string key = scanner.word();
    if (!scanner.take('=') || (key != "strength" && key != "name" && (key != "fade" || !time))) {
      throw UsageError(
          fmt::format("{0} is a look, which takes strength=, name= and, with a time, fade=. To change more, "
                      "start from 'halotone list looks {0}'.",
                      excerpt(name)));
    }
    if (key == "fade") {
      fade = parse_seconds(key, scanner.value(), kLongestFade, resources);
    } else {
      set_value(mix, key == "name" ? key : "amount", scanner.value(), resources);
    }
  }
  if (time) {
    Chain mixed;
    append_look(mixed, std::move(*look), mix["amount"]);
    append_change(chain, mixed, *time, fade);
  } else {
    append_look(chain, std::move(*look), mix["amount"]);
  }
  if (!mix.name.empty() && !chain.empty()) chain.back().name = mix.name;
  return true;
}

Chain parse_stages(Scanner& scanner, const Resources& resources, double fade) {
  Chain chain;
  if (!scanner.find_stage()) throw UsageError("the chain is empty. Write 'none' for no filters.");
  for (bool more = true; more; more = scanner.find_stage()) {
    const std::string name = scanner.name();
    if (lower_case(name) == kEmptyChain) continue;
    if (!parse_look_stage(chain, name, scanner, resources, fade)) {
      Stage stage = parse_stage(lower_case(name), scanner, resources);
      require_layers(chain, stage);
      chain.push_back(std::move(stage));
    }
    require_room(chain);
  }
  return chain;
}

std::string quoted_if_needed(const std::string& value) {
  return value.find_first_of(":,\"\r\n") == std::string::npos && trim(value) == value ? value
                                                                                      : in_quotes(value);
}

std::string stage_text(const Stage& stage, Defaults defaults) {
  std::string text(stage.filter->name);
  if (is_effect(stage)) text += ":file=" + quoted_if_needed(stage.kernel.path);
  for (const auto& [key, value] : stage.kernel.settings)
    text += fmt::format(":{}={}", key, quoted_if_needed(value));
  for (const Param& param : stage.filter->params) {
    const std::string value = value_text(stage[param.key]);
    const bool defines_stage = &param == &stage.filter->params.front() && param.kind != Param::Kind::Real;
    if (defaults == Defaults::Named || defines_stage || value != param.initial)
      text += fmt::format(":{}={}", param.key, quoted_if_needed(value));
  }
  if (!stage.name.empty()) text += ":name=" + stage.name;
  if (!stage.enabled) text += ":enabled=off";
  if (!stage.variant.empty() && !is_effect(stage))
    text +=
        ":variant=" + (is_kernel_file(stage.variant) ? quoted_if_needed(stage.kernel.path) : stage.variant);
  if (!stage.block.automatic()) text += ":block=" + to_text(stage.block);
  return text;
}

}  // namespace

void set_value(Stage& stage, std::string_view key, std::string_view text, const Resources& resources) {
  if (key == "enabled") {
    stage.enabled = parse_switch(text);
  } else if (key == "name") {
    stage.name = parse_stage_name(text, resources.filters());
  } else if (is_effect(stage) ? key == "file" : key == "variant" && is_kernel_file(text)) {
    if (!is_kernel_file(text))
      throw UsageError(fmt::format("file cannot be '{}'. It takes a .cu file.", excerpt(text)));
    name_kernel_file(stage, resources.kernel_path(text));
  } else if (key == "variant") {
    if (is_effect(stage)) throw UsageError("custom has no variants. Its file is its kernel.");
    stage.variant = parse_variant(*stage.filter, text);
  } else if (key == "block") {
    stage.block = parse_block(text);
  } else if (is_effect(stage) && !stage.kernel.loaded) {
    stage.kernel.settings.emplace_back(key, text);
  } else {
    stage[key] = parse_value(find_param(*stage.filter, key), text, resources);
  }
}

std::optional<Chain> Resources::find_look(const std::string& /*name*/) const { return std::nullopt; }

Chain parse_chain(std::string_view text, const Resources& resources, double fade) {
  Scanner scanner(text);
  try {
    return parse_stages(scanner, resources, fade);
  } catch (const Error& error) {
    if (text.find('\n') == std::string_view::npos) throw;
    throw UsageError(fmt::format("line {}: {}", scanner.line(), error.what()));
  }
}

std::string chain_text(const Chain& chain, std::string_view separator, Defaults defaults) {
  if (chain.empty()) return std::string(kEmptyChain);
  return join(chain, separator, [=](const Stage& stage) { return stage_text(stage, defaults); });
}

}  // namespace halotone
