// At the edge, a pixel is part person and part room. Before another background goes in, the room's part is
// taken out: the two sides' colours are estimated by blurs (Forte, 2021), and what is left of the room's hue
// goes too.

#pragma once

#include "kernels/image/sampling.hpp"
#include "kernels/network/steps.hpp"

namespace halotone::person {

inline constexpr int kSideCellsDown = 80;
inline constexpr int kSideReach = 3;

struct Sides {
  Color person, room;  ///< In a cell, the fourth byte is how much there is of each.
};

struct SideCells {
  Sides* cells;
  Size size;

  [[nodiscard]] HALOTONE_PORTABLE Sides& operator()(int x, int y) const {
    return cells[clamped(y, 0, size.height - 1) * size.width + clamped(x, 0, size.width - 1)];
  }
};

struct ColorSum {
  Rgb sum{};
  int weight = 0;

  HALOTONE_PORTABLE void add(Color color, int times) {
    sum = sum + channels_of(color) * times;
    weight += times;
  }

  [[nodiscard]] HALOTONE_PORTABLE Color mean(int amount) const {
    return weight == 0 ? 0
                       : pack({sum.r / weight, sum.g / weight, sum.b / weight}) |
                             static_cast<Color>(least(amount, 255)) << 24;
  }
};

struct SampleSides {
  ConstImageView picture, mask;
  SideCells out;

  HALOTONE_PORTABLE void operator()(int x, int y) const {
    ColorSum person, room;
    for (int point = 0; point < 4; ++point) {
      const int column = place_under(2 * x + point % 2, 2 * out.size.width, picture.width);
      const int row = place_under(2 * y + point / 2, 2 * out.size.height, picture.height);
      const int level = mask.row(row)[column];
      if (level == 255) person.add(picture.get(column, row), 1);
      if (level == 0) room.add(picture.get(column, row), 1);
    }
    out(x, y) = {person.mean(person.weight), room.mean(room.weight)};
  }
};

/// The room's fourth byte becomes how near it is.
struct BlurSides {
  SideCells in, out;

  HALOTONE_PORTABLE void operator()(int x, int y) const {
    ColorSum person, room;
    int near = 0;
    for (int down = -1; down <= 1; ++down) {
      for (int across = -1; across <= 1; ++across) near += byte_of(in(x + across, y + down).room, 3);
    }
    for (int down = -kSideReach; down <= kSideReach && near > 0 && near < 36; ++down) {
      for (int across = -kSideReach; across <= kSideReach; ++across) {
        const Sides sides = in(x + across, y + down);
        const int weight = (kSideReach + 1 - abs(across)) * (kSideReach + 1 - abs(down));
        person.add(sides.person, weight * (byte_of(sides.person, 3) == 4 ? 16 : byte_of(sides.person, 3)));
        room.add(sides.room, weight * byte_of(sides.room, 3));
      }
    }
    out(x, y) = {person.mean(1), person.weight > 0 ? room.mean(64 * near) : 0};
  }
};

struct TakeOutRoom {
  ConstImageView picture, mask;
  SideCells sides;
  ImageView out;
  int across, down;  ///< Cells a pixel, in 1/65536.

  HALOTONE_PORTABLE void operator()(int x, int y) const {
    const Sides near = sides(x * across >> 16, y * down >> 16);
    Color color = picture.get(x, y);
    if (const int nearness = byte_of(near.room, 3); nearness > 0) {
      const auto hue_of = [](Rgb rgb) { return rgb + -luma(rgb); };
      const Rgb person = channels_of(near.person);
      const Rgb room = channels_of(near.room);
      const int share = share_of(mask.row(y)[x]);
      const Rgb own = person + shift_rounded((channels_of(color) - mixed(room, person, share)) * share, 8);
      const Rgb tint = hue_of(room) - hue_of(person);
      constexpr int kFaintTint = 400;
      const int tinted =
          clamped(256 * dot(hue_of(own) - hue_of(person), tint) / (dot(tint, tint) + kFaintTint), 0, 256);
      color = pack_clamped(own - shift_rounded(tint * (tinted * share_of(nearness) >> 8), 8));
    }
    out.set(x, y, color);
  }
};

/// Reads a picture and the mask, and writes the picture.
template <class Steps>
class OwnColorsPass {
 public:
  OwnColorsPass(const Pass& pass, Steps steps) : steps_(steps) {
    const Size size = pass.output.size;
    const int side = divide_up(
        std::max(std::min(size.width, size.height), std::max(size.width, size.height) / 4), kSideCellsDown);
    const Size cells{divide_up(size.width, side), divide_up(size.height, side)};
    sampled_ = {steps.store->template allocate<Sides>(cells.area()), cells};
    blurred_ = {steps.store->template allocate<Sides>(cells.area()), cells};
  }

  void operator()(const PassInputs& in, ImageView out) const {
    const Size cells = sampled_.size;
    steps_.each(cells, SampleSides{in.first, in.second, sampled_});
    steps_.each(cells, BlurSides{sampled_, blurred_});
    steps_.each(out.size(), TakeOutRoom{in.first, in.second, blurred_, out, (cells.width << 16) / out.width,
                                        (cells.height << 16) / out.height});
  }

 private:
  Steps steps_;
  SideCells sampled_{}, blurred_{};
};

}  // namespace halotone::person
