#include <vector>

#include "interop/obs/route.hpp"
#include "interop/plugin/recipe.hpp"

namespace halotone::obs {
namespace {

class HostRoute final : public Route {
 public:
  explicit HostRoute(gs_texture_t* input)
      : Route(input, GS_DYNAMIC),
        stage_(gs_stagesurface_create(width_, height_, GS_BGRA), gs_stagesurface_destroy),
        result_(std::size_t{4} * width_ * height_) {}

  void carry(const Work& work) override {
    std::uint8_t* pixels = nullptr;
    std::uint32_t pitch = 0;
    if (stage_) gs_stage_texture(stage_.get(), input_);
    if (!stage_ || !gs_stagesurface_map(stage_.get(), &pixels, &pitch))
      throw std::runtime_error("OBS would not read the frame back.");
    {
      const Owned<gs_stagesurf_t> mapped(stage_.get(), gs_stagesurface_unmap);
      work(plugin::packed_image(HALOTONE_BGRA, width_, height_, pixels, pitch),
           plugin::packed_image(HALOTONE_BGRA, width_, height_, result_.data()), nullptr);
    }
    gs_texture_set_image(output(), result_.data(), 4 * width_, false);
  }

 private:
  Owned<gs_stagesurf_t> stage_;
  std::vector<std::uint8_t> result_;
};

}  // namespace

Route::Route(gs_texture_t* input, std::uint32_t flags)
    : input_(input),
      width_(static_cast<int>(gs_texture_get_width(input))),
      height_(static_cast<int>(gs_texture_get_height(input))),
      output_(gs_texture_create(width_, height_, GS_BGRA, 1, nullptr, flags), gs_texture_destroy) {
  if (!output_) throw std::runtime_error("OBS has no room for another texture.");
}

std::unique_ptr<Route> route_through_host(gs_texture_t* input) { return std::make_unique<HostRoute>(input); }

}  // namespace halotone::obs
