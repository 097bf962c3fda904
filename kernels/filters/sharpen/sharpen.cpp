#include "kernels/filters/sharpen/sharpen.hpp"

#include "kernels/base/parallel.hpp"
#include "kernels/filters/blur/blur.hpp"
#include "kernels/plan/plan.hpp"
#include "kernels/plan/wiring.hpp"
#include "kernels/run/store.hpp"

namespace halotone {
namespace {

PassFunction sharpen_on_cpu(const Pass& pass, Store& /*store*/) {
  const Stage& stage = pass.stage();
  return [amount = sharpen_amount(stage)](const PassInputs& inputs, ImageView out) {
    for_each_row(out.height, [=, in = inputs.first, blurred = inputs.second](int y) {
      for (int x = 0; x < in.width; ++x) out.set(x, y, sharpened(in.get(x, y), blurred.get(x, y), amount));
    });
  };
}

ColorAndAlpha wire_sharpen(const Stage& stage, Wiring& wiring) {
  ColorAndAlpha result = wiring.picture();
  result.color = wiring.run(stage, {result.color, wiring.filtered(blur_stage(stage.integer("k"))).color});
  return result;
}

}  // namespace

Filter sharpen_filter() {
  return {
      .name = "sharpen",
      .help = "Strengthens detail, with an unsharp mask.",
      .formula =
          "With b the result of `blur` at the same k, each channel is `v + (((v - b) * round(256 * amount) + "
          "128) >> 8)`, clamped.",
      .params = {labelled("Detail size", radius_param("k", "The size of the detail, in pixels.",
                                                      Param::Kind::Integer, "2", 1, kMaxBlurRadius)),
                 labelled("Amount", {"amount", "How much of the detail is added again.", Param::Kind::Real,
                                     "1", 0, 8})},
      .variants = {{"direct", "The fastest blur, then one pixel a thread.",
                    HALOTONE_LAUNCHER(sharpen_launcher)}},
      .prepare_cpu = sharpen_on_cpu,
      .wire = wire_sharpen,
      .label = "Sharpen"};
}

}  // namespace halotone
