#include "kernels/chain/registry.hpp"

namespace halotone {

// Each is defined in the folder of its name.
Filter follow_filter(), levels_filter(), background_filter(), blend_filter(), tone_filter(),
    grayscale_filter(), blur_filter(), sharpen_filter(), pixelate_filter(), outline_filter(),
    threshold_filter(), morphology_filter(), steady_filter(), quantize_filter(), multiply_filter(),
    cartoon_filter(), hatch_filter(), halftone_filter(), glyphs_filter(), tape_filter(), tube_filter(),
    lut_filter(), overlay_filter();

std::vector<Filter> built_in_filters() {
  return {follow_filter(),    levels_filter(),     background_filter(), tone_filter(),     lut_filter(),
          grayscale_filter(), blur_filter(),       sharpen_filter(),    pixelate_filter(), outline_filter(),
          threshold_filter(), morphology_filter(), steady_filter(),     cartoon_filter(),  hatch_filter(),
          halftone_filter(),  glyphs_filter(),     quantize_filter(),   tape_filter(),     multiply_filter(),
          tube_filter(),      blend_filter(),      overlay_filter()};
}

}  // namespace halotone
