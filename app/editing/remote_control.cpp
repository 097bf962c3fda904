#include "app/editing/remote_control.hpp"

#include <fmt/format.h>

#include "app/base/folders.hpp"
#include "app/base/log.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/custom/loader.hpp"
#include "kernels/looks/controls.hpp"

namespace halotone {

RemoteControl::RemoteControl(Session& session, Editor& editor, LookPicker& looks,
                             const OutputSettings& output, Kernels kernels)
    : session_(session), editor_(editor), looks_(looks), output_(output), kernels_(kernels) {
  looks_.was_saved(session_.choices().look_name);
  try {
    socket_.emplace();
  } catch (const Error& error) {
    log::warning(fmt::format("'halotone control' will not reach this run: {}", error.what()));
  }
}

void RemoteControl::poll() {
  reload_look();
  while (std::optional<ControlRequest> request = socket_ ? socket_->next() : std::nullopt)
    serve(std::move(*request));
  waiting_.remove_if([this](const Waiting& waiting) {
    if (session_.outputs().is_writing(waiting.file)) return false;
    const std::string name = waiting.file.string();
    std::error_code missing;
    const bool saved = std::filesystem::exists(waiting.file, missing) || output_format(waiting.file).sequence;
    waiting.request.answer({saved, saved ? name + "\n" : fmt::format("'{}' could not be written.", name)});
    return true;
  });
}

void RemoteControl::reload_look() {
  constexpr double kInterval = 0.1;
  if (now() - looked_at_ < kInterval) return;
  looked_at_ = now();
  if (!looks_.was_saved(session_.choices().look_name)) return;
  try {
    editor_.change([this] {
      looks_.reload();
      if (kernels_ == Kernels::Load) admit_kernels();
    });
  } catch (const Error& error) {
    log::warning(fmt::format("{} The look stays as it was.", error.what()));
  }
}

/// Nobody may be there to ask, so only a file that is allowed or runs already will do.
void RemoteControl::admit_kernels() {
  const Job job = session_.job();
  for (const Stage& stage : editor_.chain) {
    const auto is_known = [&](const Stage& other) {
      return other.kernel.path == stage.kernel.path && wants_kernel(other) &&
             (other.kernel.loaded || other.id == stage.id);
    };
    if (wants_kernel(stage) && !is_allowed(job, stage.kernel.path) &&
        std::ranges::none_of(job.choices.look, is_known)) {
      throw Error(fmt::format(
          "that would run the code in '{}'. If you trust that file, start halotone with --allow-kernels.",
          stage.kernel.path));
    }
  }
  if (kernels_ == Kernels::Load) load_kernels(editor_.chain, editor_.plan.block, session_.stats().gpu);
}

void RemoteControl::edit(const std::string& key, const std::string& value, const Path& folder) {
  editor_.change([&] {
    if (key == "look" && std::ranges::count(LookPicker::looks(), value, &LookEntry::name) > 0) {
      looks_.pick(value);
    } else if (key == "look" && (value == "next" || value == "previous")) {
      looks_.step(value == "next" ? 1 : -1);
    } else if (key == "look" && extension_of(value) == ".look") {
      looks_.use_file(folder / value);
    } else {
      set_by_key(editor_.choices, key, value, FileResources(folder));
      if (key == "background" || key == "only") retake_unlocked_palettes(editor_.chain);
    }
    admit_kernels();
  });
}

std::string RemoteControl::status() const {
  Choices choices = session_.choices();
  const Outputs::Output* take = session_.outputs().find(Outputs::Kind::Recording);
  return fmt::format(
      "source: {}\nlook: {}\nbackground: {}\nrecording: {}\nmicrophone: {}\nframes: {}\ndropped: {}\nchain: "
      "{}\n",
      session_.player().info().name, choices.look_name,
      choices.hider() != nullptr ? value_text((*choices.hider())["fill"]) : "none",
      take != nullptr ? take->path.string() : "no", session_.microphone_is_on() ? "on" : "off",
      session_.stats().frames, session_.stats().dropped, chain_text(session_.chain()));
}

void RemoteControl::serve(ControlRequest request) {
  const Path folder = request.words.front();
  const std::span words = std::span(request.words).subspan(1);
  const auto is = [&](std::string_view command, std::size_t values) {
    return words[0] == command && words.size() == values + 1;
  };
  const Outputs::Output* take = session_.outputs().find(Outputs::Kind::Recording);
  Path awaited;
  std::string text;
  try {
    if (is("look", 1) || is("background", 1)) {
      edit(words[0], words[1], folder);
    } else if (is("set", 2)) {
      edit(words[1], words[2], folder);
    } else if (is("status", 0)) {
      text = status();
    } else if (is("snapshot", 0)) {
      session_.start_file({.path = awaited = dated_path("Pictures", ".png")});
    } else if (!is("record", 0) && (!is("record", 1) || (words[1] != "start" && words[1] != "stop"))) {
      throw Error(
          fmt::format("there is no command '{}'. Use {}.", excerpt(join(words, " ")), kControlCommands));
    } else if (words.size() > 1 && (words[1] == "start") == (take != nullptr)) {
      throw Error(take != nullptr ? "it is recording already." : "it is not recording.");
    } else if (take != nullptr) {
      awaited = take->path;
      session_.outputs().stop(Outputs::Kind::Recording);
    } else {
      const Path path = dated_path("Videos", output_.ending);
      session_.start_file(options_for(output_, path));
      text = path.string() + "\n";
    }
  } catch (const std::exception& error) {
    request.answer({false, error.what()});
    return;
  }
  if (awaited.empty()) {
    request.answer({true, text});
  } else {
    waiting_.push_back({std::move(request), awaited});
  }
}

}  // namespace halotone
