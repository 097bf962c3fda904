#include "tests/support/obs_host.hpp"

#include <graphics/vec4.h>
#include <obs-nix-platform.h>
#include <util/platform.h>

#include <cstdio>
#include <stdexcept>

// Xlib's header has macros such as None and Status, which no other file should meet.
extern "C" void* XOpenDisplay(const char*);
extern "C" int XCloseDisplay(void*);

namespace halotone::test {
namespace {

std::shared_ptr<obs_data_t> obs_settings(const std::string& json) {
  return {obs_data_create_from_json(json.c_str()), obs_data_release};
}

}  // namespace

ObsHost::ObsHost(const std::string& plugin) : display_(XOpenDisplay(nullptr)) {
  base_set_log_handler(
      [](int level, const char* format, va_list values, void*) {
        if (level > LOG_WARNING) return;
        std::vfprintf(stderr, format, values);
        std::fputc('\n', stderr);
      },
      nullptr);
  obs_set_nix_platform(OBS_NIX_PLATFORM_X11_EGL);
  obs_set_nix_platform_display(display_);
  if (!obs_startup("en-US", nullptr, nullptr)) throw std::runtime_error("libobs would not start");
  const obs_audio_info audio{48000, SPEAKERS_STEREO};
  obs_reset_audio(&audio);
  obs_video_info video{"libobs-opengl", 30, 1, 64, 64, 64, 64, VIDEO_FORMAT_BGRA, 0, true, VIDEO_CS_SRGB,
                       VIDEO_RANGE_FULL};
  obs_module_t* module = nullptr;
  if (obs_reset_video(&video) != OBS_VIDEO_SUCCESS) throw std::runtime_error("libobs has no graphics");
  if (obs_open_module(&module, plugin.c_str(), ".") != MODULE_SUCCESS || !obs_init_module(module))
    throw std::runtime_error("the plug-in would not load");
  obs_source_info camera{
      .id = "camera", .type = OBS_SOURCE_TYPE_INPUT, .output_flags = OBS_SOURCE_ASYNC_VIDEO};
  camera.get_name = [](void*) { return "camera"; };
  camera.create = [](obs_data_t*, obs_source_t* self) -> void* { return self; };
  camera.destroy = [](void*) {};
  obs_register_source(&camera);
}

ObsHost::~ObsHost() {
  obs_shutdown();
  XCloseDisplay(display_);
}

ObsSource ObsHost::camera(const std::string& name) {
  ObsSource source(obs_source_create("camera", name.c_str(), nullptr, nullptr), obs_source_release);
  obs_source_set_async_unbuffered(source.get(), true);
  return source;
}

void ObsHost::feed(const ObsSource& camera, ConstImageView bgra) {
  obs_source_frame frame{};
  frame.data[0] = const_cast<std::uint8_t*>(bgra.data);
  frame.linesize[0] = bgra.pitch;
  frame.width = bgra.width;
  frame.height = bgra.height;
  frame.timestamp = os_gettime_ns();
  frame.format = VIDEO_FORMAT_BGRA;
  frame.full_range = true;
  obs_source_output_video(camera.get(), &frame);
}

ObsSource ObsHost::add_filter(const ObsSource& source, const std::string& settings) {
  obs_source_t* filter = obs_source_create_private("halotone", "fx", obs_settings(settings).get());
  obs_source_filter_add(source.get(), filter);
  return {filter, [source](obs_source_t* own) {
            obs_source_filter_remove(source.get(), own);
            obs_source_release(own);
          }};
}

void ObsHost::change(const ObsSource& filter, const std::string& settings) {
  obs_source_update(filter.get(), obs_settings(settings).get());
}

std::string ObsHost::status_of(const ObsSource& filter) {
  const std::shared_ptr<obs_properties_t> all(obs_source_properties(filter.get()), obs_properties_destroy);
  return obs_property_description(obs_properties_get(all.get(), "status"));
}

void ObsHost::press(const std::string& hotkey) {
  std::pair<std::string, obs_hotkey_id> wanted{hotkey, OBS_INVALID_HOTKEY_ID};
  obs_enum_hotkeys(
      [](void* data, obs_hotkey_id id, obs_hotkey_t* key) {
        auto& [name, found] = *static_cast<std::pair<std::string, obs_hotkey_id>*>(data);
        if (name == obs_hotkey_get_name(key)) found = id;
        return true;
      },
      &wanted);
  if (wanted.second == OBS_INVALID_HOTKEY_ID) throw std::runtime_error("there is no hotkey " + hotkey);
  obs_hotkey_enable_callback_rerouting(true);
  obs_hotkey_trigger_routed_callback(wanted.second, true);
}

Image ObsHost::drawn(const ObsSource& source, const Around& around) {
  const int width = std::max<int>(1, obs_source_get_width(source.get()));
  const int height = std::max<int>(1, obs_source_get_height(source.get()));
  Image result({{width, height}, Format::Bgra});
  obs_enter_graphics();
  gs_texrender_t* canvas = gs_texrender_create(GS_BGRA, GS_ZS_NONE);
  gs_stagesurf_t* stage = gs_stagesurface_create(width, height, GS_BGRA);
  gs_texrender_begin(canvas, width, height);
  const vec4 clear{};
  gs_clear(GS_CLEAR_COLOR, &clear, 0, 0);
  gs_ortho(0, width, 0, height, -100, 100);
  gs_blend_state_push();
  gs_blend_function(GS_BLEND_ONE, GS_BLEND_ZERO);
  around([&] { obs_source_video_render(source.get()); });
  gs_blend_state_pop();
  gs_texrender_end(canvas);
  gs_stage_texture(stage, gs_texrender_get_texture(canvas));
  std::uint8_t* pixels = nullptr;
  std::uint32_t pitch = 0;
  gs_stagesurface_map(stage, &pixels, &pitch);
  for (int y = 0; y < height; ++y) std::copy_n(pixels + y * pitch, 4 * width, result.view().row(y));
  gs_stagesurface_unmap(stage);
  gs_stagesurface_destroy(stage);
  gs_texrender_destroy(canvas);
  obs_leave_graphics();
  return result;
}

}  // namespace halotone::test
