#include <cmath>

#include "kernels/chain/filter.hpp"

namespace halotone {

Filter lut_filter() {
  return {.name = "lut",
          .help = "Grades the picture with a colour table from a .cube file.",
          .formula =
              "A 1D table is interpolated linearly, and then a 3D one tetrahedrally. The result t is rounded "
              "and clamped, "
              "and a channel v becomes `v + (((t - v) * round(256 * amount) + 128) >> 8)`.",
          .params = {labelled("Table", {"file",
                                        "A 1D or 3D table, as Resolve and others export it.",
                                        Param::Kind::Cube,
                                        "none",
                                        0,
                                        0,
                                        {"none"}}),
                     labelled("Amount",
                              {"amount", "How strongly the table applies.", Param::Kind::Real, "1", 0, 1})},
          .variants = {kVectorized},
          .pixel_ops = [](const Stage& stage, Layout) -> std::optional<PixelOps> {
            const auto& file = std::get<NamedPicture>(stage["file"]);
            PixelOps ops;
            if (file.cube) {
              auto& grade = ops.emplace_back().emplace<op::Grade>();
              grade.cube = file.cube;
              grade.amount = static_cast<int>(std::lround(256 * stage.real("amount")));
            }
            return ops;
          },
          .may_see_room = true,
          .label = "Colour table"};
}

}  // namespace halotone
