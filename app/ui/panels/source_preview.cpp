#include "app/ui/panels/source_preview.hpp"

namespace halotone::ui {

SourcePreview::SourcePreview(const Display& like)
    : display_({like.gpu()}, like.route() == Route::Copy ? std::optional(Route::Copy) : std::nullopt),
      pipeline_(make_backend(like.gpu())) {}

void SourcePreview::show(const Frame& frame) {
  if (frame.planes[0].data == shown_.planes[0].data && frame.format == shown_.format) return;
  pipeline_.configure({}, frame.format, {.fuse = true});
  pipeline_.run(frame, display_.targets(pipeline_.bgra_layout()));
  display_.present();
  shown_ = frame;
}

}  // namespace halotone::ui
