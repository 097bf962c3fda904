#include "app/media/write/stand_in_palette.hpp"

#include <fmt/format.h>

#include "kernels/base/clock.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/palette/auto_palette.hpp"

namespace halotone {

OutputFrame StandInPalette::indexed(const OutputFrame& frame) {
  constexpr double kInterval = 0.5;
  const ImageView picture = frame.picture.view(Format::Bgra);
  if (chain_.empty()) {
    chain_ =
        parse_chain(fmt::format("quantize:palette=auto:colors={}", kMaxColors - int{alpha_}), Resources());
    Pipeline cpu(make_cpu_backend());
    resolve_auto_palettes(chain_, single_picture(picture), cpu);
    followed_at_ = now();
  } else if (now() - followed_at_ > kInterval) {
    follower_.update(chain_, picture, now());
    followed_at_ = now();
  }
  OutputFrame result = frame;
  result.borrow({frame.size(), palette_indices(alpha_)}, pool_);
  result.picture.palette = chain_.front().palette()->colors;
  packer_.pack(picture, result.picture);
  return result;
}

}  // namespace halotone
