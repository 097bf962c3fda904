// The choices in the settings, whose files may have gone by the next start.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <regex>

#include "app/base/log.hpp"
#include "app/files/settings.hpp"
#include "kernels/base/error.hpp"
#include "kernels/chain/chain_text.hpp"

namespace halotone {
namespace {

/// Opens each picture once. A background that will not open becomes a blur, and a mask a white one of its
/// name.
class ForgivingResources final : public Resources {
 public:
  explicit ForgivingResources(const Resources& strict) : strict_(strict) { white_->view().set(0, 0, kWhite); }

  [[nodiscard]] const Registry& filters() const override { return strict_.filters(); }
  [[nodiscard]] NamedPalette palette(std::string_view name) const override { return strict_.palette(name); }
  [[nodiscard]] std::optional<Chain> find_look(const std::string& name) const override {
    return strict_.find_look(name);
  }
  [[nodiscard]] std::string kernel_path(std::string_view path) const override {
    return strict_.kernel_path(path);
  }

  [[nodiscard]] NamedPicture picture(std::string_view path) const override {
    return open(&Resources::picture, path, {std::string(path), white_}, "Its stage is switched off.");
  }

  [[nodiscard]] NamedPicture logo(std::string_view path) const override {
    return open(&Resources::logo, path, {std::string(path), white_}, "The overlay is switched off.");
  }
  [[nodiscard]] NamedPicture cube(std::string_view path) const override {
    return open(&Resources::cube, path, {std::string(path), white_}, "The colour table is switched off.");
  }
  [[nodiscard]] NamedPicture backdrop(std::string_view path) const override {
    return open(&Resources::backdrop, path, {.name = "blur"}, "The background is blurred instead.");
  }

  /// With each stage switched off whose mask is lost.
  [[nodiscard]] Chain parse(std::string_view text) const {
    Chain chain = parse_chain(text, *this);
    for (Stage& stage : chain) {
      for (const Value& value : stage.values) {
        const auto* mask = std::get_if<NamedPicture>(&value);
        if (mask != nullptr && mask->image == white_) stage.enabled = false;
      }
    }
    return chain;
  }

 private:
  NamedPicture open(NamedPicture (Resources::*read)(std::string_view) const, std::string_view path,
                    const NamedPicture& stand_in, std::string_view outcome) const {
    const auto [entry, fresh] = opened_.try_emplace({outcome, std::string(path)}, stand_in);
    try {
      if (fresh) entry->second = (strict_.*read)(path);
    } catch (const Error& error) {
      log::warning(fmt::format("{} {}", error.what(), outcome));
    }
    return entry->second;
  }

  const Resources& strict_;
  std::shared_ptr<Image> white_ = std::make_shared<Image>(Layout{{1, 1}, Format::Bgr});
  mutable std::map<std::pair<std::string_view, std::string>, NamedPicture> opened_;
};

Chain with_last_colors(const Settings& settings, const ForgivingResources& resources) {
  Chain resolved =
      resources.parse(settings.resolved_chain.empty() ? settings.chain : settings.resolved_chain);
  try {
    Chain chain = resources.parse(settings.chain);
    for (std::size_t i = 0; i < std::min(chain.size(), resolved.size()); ++i) {
      NamedPalette* palette = chain[i].palette();
      if (palette != nullptr && palette->automatic() && resolved[i].palette() != nullptr)
        palette->colors = resolved[i].palette()->colors;
    }
    return chain;
  } catch (const Error& error) {
    log::warning(fmt::format("{} Its last colours are used.", error.what()));
    return resolved;
  }
}

}  // namespace

void remember_choices(Settings& settings, const Choices& choices) {
  const Chain& chain = choices.look;
  settings.look = choices.look_name;
  settings.background = choices.background ? chain_text({*choices.background}, ",", Defaults::Named) : "";
  settings.follow = choices.follow ? chain_text({*choices.follow}, ",", Defaults::Named) : "";
  settings.mix = chain_text({choices.mix}, ",", Defaults::Named);
  Chain resolved = chain;
  for (Stage& stage : resolved) {
    if (stage.palette() != nullptr && !stage.palette()->colors.empty()) stage.palette()->name.clear();
  }
  settings.chain = chain_text(chain, ",", Defaults::Named);
  settings.resolved_chain = chain_text(resolved, ",", Defaults::Named);
}

Choices restore_choices(const Settings& settings, const Resources& resources) {
  try {
    const ForgivingResources forgiving(resources);
    Choices choices{with_last_colors(settings, forgiving), settings.look};
    if (settings.mix.empty()) return choices_for(std::move(choices.look));
    const auto stage_of = [&](const std::string& text, std::string_view filter) {
      const Chain chain = forgiving.parse(text);
      if (chain.size() != 1 || chain.front().filter->name != filter)
        throw Error(fmt::format("its {} is no such stage.", filter));
      return chain.front();
    };
    if (!settings.background.empty()) choices.background = stage_of(settings.background, "background");
    if (!settings.follow.empty()) choices.follow = stage_of(settings.follow, "follow");
    choices.mix = stage_of(settings.mix, "blend");
    std::ignore = choices.chain();  // It throws if they are too many.
    return choices;
  } catch (const Error& error) {
    if (settings.background.empty() &&
        !std::regex_search(settings.chain, std::regex(R"((^|[,\n]) ?background)")))
      throw;
    log::warning(
        fmt::format("the last chain cannot be used: {} The background is blurred instead.", error.what()));
    return {.background = built_in_stage("background")};
  }
}

}  // namespace halotone
