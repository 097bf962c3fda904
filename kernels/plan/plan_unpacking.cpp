#include "kernels/plan/plan_builder.hpp"

namespace halotone {

ColorAndAlpha plan_unpacking(PlanBuilder& builder, bool reframes) {
  FrameFormat format = builder.plan.source;
  require_size_within_limits(format.size, "the picture");
  require_size_within_limits(format.framed_size(), "the picture");
  if (reframes) format.framing.size = {};
  if (reframes && format.framing.crop_may_move) format.framing.crop = {};
  if (const std::optional<Layout> plain = plain_layout(format)) return {builder.add_picture(*plain)};

  const auto add = [&](Pass pass) { return builder.plan.unpack.emplace_back(std::move(pass)).writes; };
  const Geometry geometry = geometry_of(format);
  const auto convert = [&](Format to) {
    return add(builder.make_pass("convert", task::Convert{format, geometry.window, to == Format::Gray}, {},
                                 {geometry.window.size, to}));
  };
  ColorAndAlpha layers{convert(Format::Bgr)};
  if (format.pixels.has_alpha) layers.alpha = convert(Format::Gray);
  const auto reshape = [&](const char* name, const Task& task, Size size) {
    const auto one = [&](PictureId picture) {
      return add(builder.make_pass(name, task, {picture}, {size, builder.layout_of(picture).format}));
    };
    layers.color = one(layers.color);
    if (layers.alpha) layers.alpha = one(*layers.alpha);
  };
  const auto with_alpha = [&](AlphaOp step) {
    if (layers.alpha) layers.color = add(builder.make_alpha_pass(step, layers.color, *layers.alpha));
  };

  if (geometry.scales()) {
    with_alpha(AlphaOp::Premultiply);
    reshape("resample", task::Resample{geometry.across, geometry.down},
            {geometry.across.count, geometry.down.count});
    with_alpha(AlphaOp::Unpremultiply);
  } else {
    with_alpha(AlphaOp::ClearHidden);
  }
  if (geometry.turn != Orientation()) reshape("turn", task::Turn{geometry.turn}, format.framed_size());
  return layers;
}

}  // namespace halotone
