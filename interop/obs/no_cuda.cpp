#include "interop/obs/route.hpp"

namespace halotone::obs {

std::unique_ptr<Route> route_on_gpu(gs_texture_t* input, int /*gpu*/) { return route_through_host(input); }
void wake_cuda() {}
std::optional<int> gpu_that_draws() { return std::nullopt; }

}  // namespace halotone::obs
