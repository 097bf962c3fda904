#include "kernels/image/alpha.hpp"

#include "kernels/base/parallel.hpp"

namespace halotone {

void lay_on_matte(ImageView picture, Color matte) {
  for_each_row(picture.height, [=](int y) {
    auto* row = reinterpret_cast<std::uint32_t*>(picture.row(y));
    for (int x = 0; x < picture.width; ++x) row[x] = on_matte(row[x], matte) | kOpaque;
  });
}

}  // namespace halotone
