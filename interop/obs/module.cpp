// The OBS plug-in's entry points. No exception leaves them.

#pragma GCC visibility push(default)
#include <obs-module.h>
#pragma GCC visibility pop

#include "interop/obs/filter.hpp"
#include "interop/obs/hotkeys.hpp"

namespace halotone::obs {
namespace {

struct Instance {
  obs_source_t* self;
  Filter filter{self};
  std::optional<Hotkeys> hotkeys;
};

template <class Work>
void guarded(void* data, const Work& work) noexcept {
  try {
    work(*static_cast<Instance*>(data));
  } catch (const std::exception& error) {
    blog(LOG_ERROR, "[halotone] %s", error.what());
  }
}

void* create(obs_data_t* settings, obs_source_t* self) noexcept {
  try {
    auto instance = std::make_unique<Instance>(self);
    instance->filter.update(settings);
    return instance.release();
  } catch (const std::exception& error) {
    blog(LOG_ERROR, "[halotone] %s", error.what());
    return nullptr;
  }
}

obs_source_info filter_info() {
  obs_source_info info{};
  info.id = "halotone";
  info.type = OBS_SOURCE_TYPE_FILTER;
  info.output_flags = OBS_SOURCE_VIDEO | OBS_SOURCE_SRGB;
  info.get_name = [](void*) { return "halotone"; };
  info.create = create;
  info.destroy = [](void* data) { delete static_cast<Instance*>(data); };
  info.get_defaults = set_defaults;
  info.get_properties = [](void* data) {
    return data != nullptr ? static_cast<Instance*>(data)->filter.properties() : make_properties("", false);
  };
  info.update = [](void* data, obs_data_t* settings) {
    guarded(data, [&](Instance& it) { it.filter.update(settings); });
  };
  info.video_render = [](void* data, gs_effect_t*) {
    guarded(data, [](Instance& it) { it.filter.render(); });
  };
  info.video_tick = [](void* data, float seconds) {
    guarded(data, [&](Instance& it) {
      it.filter.tick(seconds);
      // OBS 29 does not say when a filter is added.
      if (obs_source_t* parent = obs_filter_get_parent(it.self); parent == nullptr) {
        it.hotkeys.reset();
      } else if (!it.hotkeys) {
        it.hotkeys.emplace(it.self, parent);
      }
    });
  };
  return info;
}

}  // namespace
}  // namespace halotone::obs

OBS_DECLARE_MODULE()

bool obs_module_load() {
  const obs_source_info info = halotone::obs::filter_info();
  obs_register_source(&info);
  return true;
}
