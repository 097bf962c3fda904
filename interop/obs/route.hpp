#pragma once

#include <obs.h>

#include <functional>
#include <memory>
#include <optional>

#include "kernels/api/halotone.h"

namespace halotone::obs {

template <class Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

/// How a texture's pixels reach the library, and come back. It is made, used and destroyed with OBS's
/// graphics entered. Errors are runtime_errors.
class Route {
 public:
  using Work = std::function<void(const halotone_image& in, const halotone_image& out, void* stream)>;

  virtual ~Route() = default;

  /// Has `work` filter the input into `output()`.
  virtual void carry(const Work& work) = 0;

  [[nodiscard]] gs_texture_t* output() const { return output_.get(); }

 protected:
  Route(gs_texture_t* input, std::uint32_t flags);

  gs_texture_t* input_;
  int width_, height_;
  Owned<gs_texture_t> output_;
};

/// For an input of GS_BGRA that outlives it.
std::unique_ptr<Route> route_through_host(gs_texture_t* input);
std::unique_ptr<Route> route_on_gpu(gs_texture_t* input, int gpu);

/// Starts CUDA, which is slow. Any thread may call it.
void wake_cuda();

/// The GPU that OBS draws on, if CUDA has it. Quick once CUDA is awake.
std::optional<int> gpu_that_draws();

}  // namespace halotone::obs
