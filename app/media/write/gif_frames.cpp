#include "app/media/write/gif_frames.hpp"

#include <fmt/format.h>

#include <utility>

#include "app/base/log.hpp"
#include "app/media/write/transparent_index.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/palette/auto_palette.hpp"

namespace halotone {

const Palette& GifFrames::stand_in_for(ImageView picture) {
  constexpr double kInterval = 0.5;
  if (stand_in_.empty()) {
    stand_in_ =
        parse_chain(fmt::format("quantize:palette=auto:colors={}", kMaxColors - int{alpha_}), Resources());
    Pipeline cpu(make_cpu_backend());
    resolve_auto_palettes(stand_in_, single_picture(picture), cpu);
    followed_at_ = now();
  } else if (now() - followed_at_ > kInterval) {
    follower_.update(stand_in_, picture, now());
    followed_at_ = now();
  }
  return stand_in_.front().palette()->colors;
}

void GifFrames::prepare(OutputFrame given, AVCodecContext& encoder, AVFrame& frame) {
  if (given.picture.palette.empty()) {
    const OutputFrame bgra = given;
    given.borrow({given.size(), palette_indices(alpha_)}, pool_);
    given.picture.palette = stand_in_for(bgra.picture.view(Format::Bgra));
    packer_.pack(bgra.picture.view(Format::Bgra), given.picture);
  }
  const Palette& colors = given.picture.palette;
  if (first_palette_.empty()) first_palette_ = colors;
  // The encoder leaves out pixels whose index has not changed. That is wrong once indices change meaning, and
  // where each frame is cleared away.
  if (alpha_ || colors != first_palette_) av::set_options(&encoder, "gifflags=0");
  av::share_samples(frame, given);
  // The encoder takes the first palette's first clear entry for transparent in every later, longer one.
  av::attach_palette(frame, colors, alpha_ ? 0 : kOpaque, color_table_);
  if (!alpha_) return;
  const TransparentIndex transparency = mark_transparent(given.picture);
  transparent_index_ = transparency.index;
  if (transparency.took_a_color && !std::exchange(noted_, true)) {
    log::note("transparency takes one of a GIF's 256 colours, so the rarest became its nearest neighbour.");
  }
}

/// The encoder clears a frame away only if it has transparent pixels itself. But it is the next frame's that
/// would show it, so every frame is cleared.
void GifFrames::correct(AVPacket& packet) const {
  constexpr int kHeaderBytes = 13;
  constexpr int kControlBytes = 8;
  constexpr int kClearAfterwardsAndHasTransparency = 2 << 2 | 1;
  if (!alpha_) return;
  av::check(av_packet_make_writable(&packet), "encode");
  int at = 0;
  if (packet.size > kHeaderBytes && packet.data[0] == 'G') {
    const int flags = packet.data[10];
    at = kHeaderBytes + ((flags & 0x80) != 0 ? 3 << ((flags & 7) + 1) : 0);
  }
  if (at + kControlBytes > packet.size || packet.data[at] != 0x21 || packet.data[at + 1] != 0xF9)
    throw Error("this FFmpeg's GIF encoder cannot be made to keep transparency. Use .webp or .apng.");
  packet.data[at + 3] = kClearAfterwardsAndHasTransparency;
  packet.data[at + 6] = static_cast<std::uint8_t>(transparent_index_);
}

}  // namespace halotone
