#include "interop/obs/filter.hpp"

#include <graphics/vec4.h>

namespace halotone::obs {
namespace {

/// As OBS's own filters draw: straight alpha, in linear light.
void draw(gs_texture_t* texture, std::uint32_t width, std::uint32_t height) {
  gs_effect_t* effect = obs_get_base_effect(OBS_EFFECT_DEFAULT);
  const bool was_srgb = gs_framebuffer_srgb_enabled();
  gs_enable_framebuffer_srgb(true);
  gs_effect_set_texture_srgb(gs_effect_get_param_by_name(effect, "image"), texture);
  while (gs_effect_loop(effect, "Draw")) gs_draw_sprite(texture, 0, width, height);
  gs_enable_framebuffer_srgb(was_srgb);
}

}  // namespace

Filter::~Filter() {
  running_.look.reset();
  obs_enter_graphics();
  route_.reset();
  input_.reset();
  unseen_.reset();
  obs_leave_graphics();
}

void Filter::update(obs_data_t* settings) {
  Wish wish = wish_in(settings);
  const std::scoped_lock lock(mutex_);
  wish_ = std::move(wish);
  unchanged_for_ = 0;
}

obs_properties_t* Filter::properties() {
  std::unique_lock lock(mutex_);
  const auto [status, is_error] = std::pair(status_, status_is_error_);
  lock.unlock();
  return make_properties(status, is_error);
}

void Filter::tick(double seconds) {
  // Showing the controls anew takes the keyboard from one who is typing.
  constexpr double kTypingPause = 1.5;
  std::unique_lock lock(mutex_);
  clock_ += seconds;
  unchanged_for_ += seconds;
  if (unchanged_for_ < kTypingPause || !std::exchange(unshown_, false)) return;
  blog(status_is_error_ ? LOG_WARNING : LOG_INFO, "[halotone] %s: %s", obs_source_get_name(self_),
       status_.c_str());
  lock.unlock();
  obs_source_update_properties(self_);
}

void Filter::report() {
  std::string status = error_;
  if (status.empty() && running_.look) {
    const char* why_cpu = running_.look->why_cpu();
    status = why_cpu != nullptr ? std::string("On the CPU, since ") + why_cpu + "."
             : gpu_             ? "On the GPU, which frames never leave."
                    : "On the GPU, with each frame copied through the CPU, since " + why_copied_ + ".";
  }
  const std::scoped_lock lock(mutex_);
  if (status.empty() || status == status_) return;
  status_ = status;
  status_is_error_ = !error_.empty();
  unshown_ = true;
}

/// Orders what the settings and the size call for, and takes what is ready.
void Filter::keep_up(const Order& wanted) {
  if (!wanted.is_like(asked_) || (!error_.empty() && wanted.recipe != asked_.recipe)) {
    workshop_.order(asked_ = wanted);
    refused_ = false;
  }
  std::optional<Built> built = workshop_.take();
  if (!built) return;
  if (built->order.is_like(asked_)) {
    error_ = built->error;
    refused_ = !built->look;
  }
  if (built->look) {
    workshop_.discard(std::exchange(running_, std::move(*built)).look);
  } else if (refused_ && running_.look &&
             !running_.order.is_like({running_.order.recipe, wanted.width, wanted.height})) {
    workshop_.order({running_.order.recipe, wanted.width, wanted.height, wanted.gpu});
  }
}

/// The library takes straight alpha. A camera or a clip has that, and anything else comes premultiplied.
void Filter::draw_source_into(Owned<gs_texrender_t>& canvas, std::uint32_t width, std::uint32_t height) {
  if (!canvas) canvas.reset(gs_texrender_create(GS_BGRA, GS_ZS_NONE));
  gs_texrender_reset(canvas.get());
  if (!gs_texrender_begin(canvas.get(), width, height))
    throw std::runtime_error("OBS has no room for another texture.");
  const vec4 clear{};
  gs_clear(GS_CLEAR_COLOR, &clear, 0, 0);
  gs_ortho(0, static_cast<float>(width), 0, static_cast<float>(height), -100, 100);
  gs_blend_state_push();
  gs_blend_function(GS_BLEND_ONE, GS_BLEND_ZERO);
  obs_source_t* const target = obs_filter_get_target(self_);
  if (target == obs_filter_get_parent(self_) &&
      (obs_source_get_output_flags(target) & OBS_SOURCE_ASYNC) != 0) {
    const bool was_linear = gs_set_linear_srgb(false);
    obs_source_video_render(target);
    gs_set_linear_srgb(was_linear);
  } else if (obs_source_process_filter_begin(self_, GS_RGBA, OBS_NO_DIRECT_RENDERING)) {
    obs_source_process_filter_tech_end(self_, obs_get_base_effect(OBS_EFFECT_DEFAULT), width, height,
                                       "DrawAlphaDivide");
  }
  gs_blend_state_pop();
  gs_texrender_end(canvas.get());
}

void Filter::capture(std::uint32_t width, std::uint32_t height) {
  gs_texture_t* const last = input_ ? gs_texrender_get_texture(input_.get()) : nullptr;
  if (last != nullptr && (gs_texture_get_width(last) != width || gs_texture_get_height(last) != height))
    route_.reset();
  draw_source_into(input_, width, height);
}

void Filter::open_route() {
  gs_texture_t* const input = gs_texrender_get_texture(input_.get());
  try {
    if (gpu_ && running_.look->why_cpu() == nullptr) route_ = route_on_gpu(input, *gpu_);
  } catch (const std::runtime_error& error) {
    why_copied_ = error.what();
    why_copied_.pop_back();
  }
  if (route_) return;
  gpu_.reset();
  route_ = route_through_host(input);
}

Filter::Showing Filter::filter_frame(const Wish& wish, std::uint32_t width, std::uint32_t height) {
  constexpr double kLongestGap = 0.5;  // After that it was off the air, and what it remembers is stale.
  if (!workshop_.cuda_is_awake()) return Showing::Nothing;
  if (!std::exchange(knows_gpu_, true)) gpu_ = gpu_that_draws();
  const Order wanted{wish.recipe, width, height, gpu_.value_or(0)};
  keep_up(wanted);
  if (!running_.look)
    return refused_ && !wish.hidden.any() && !wish.from_file && !has_hidden_ ? Showing::Source
                                                                             : Showing::Nothing;
  const bool is_wanted = wanted.is_like(running_.order);
  if (!is_wanted && !running_.hidden.includes(wish.hidden)) return Showing::Nothing;
  if (running_.order.width != width || running_.order.height != height) return showing_;

  has_hidden_ = running_.hidden.any();
  if (is_wanted) running_.look->take_values(wish.recipe);
  if (time_ > filtered_at_ + kLongestGap) running_.look->reset();
  capture(width, height);
  if (!route_) open_route();
  route_->carry([&](const halotone_image& in, const halotone_image& out, void* stream) {
    running_.look->run(in, out, time_, stream);
  });
  return Showing::Result;
}

void Filter::render() {
  obs_source_t* const target = obs_filter_get_target(self_);
  const std::uint32_t width = obs_source_get_base_width(target);
  const std::uint32_t height = obs_source_get_base_height(target);
  if (width == 0 || height == 0) return;
  std::unique_lock lock(mutex_);
  const Wish wish = wish_;
  time_ = clock_;
  lock.unlock();
  // A source is drawn once for each view of it, and is filtered only once.
  if (filtered_at_ != time_) {
    try {
      // OBS drops a frame that is not drawn in its tick, and a paused clip sends no other.
      if (!running_.look || running_.order.width != width || running_.order.height != height ||
          showing_ == Showing::Nothing)
        draw_source_into(unseen_, 1, 1);
      showing_ = filter_frame(wish, width, height);
    } catch (const std::exception& error) {
      error_ = error.what();
      refused_ = true;
      workshop_.discard(std::move(running_.look));
      showing_ = Showing::Nothing;
    }
    filtered_at_ = time_;
    report();
  }
  if (showing_ == Showing::Result) draw(route_->output(), width, height);
  if (showing_ == Showing::Source) obs_source_skip_video_filter(self_);
}

}  // namespace halotone::obs
