// A window that keeps people framed. Places and sizes are in 1/16 of the source's pixels, as a Face's are.

#pragma once

#include "kernels/faces/tracks.hpp"
#include "kernels/network/steps.hpp"

namespace halotone::follow {

/// A critically damped spring, so it never overshoots. Its place is in 1/256 of the usual unit.
struct Spring {
  int target;
  int place, speed;  ///< The speed is for 1/256 of a second.

  HALOTONE_PORTABLE void jump(int to) { *this = {to, 256 * to, 0}; }

  /// Moves the target only by as much as `wanted` has left the zone about it.
  HALOTONE_PORTABLE void drag(int wanted, int zone) {
    target = clamped(target, wanted - zone, wanted + zone);
  }

  /// `rate` is in radians a second.
  HALOTONE_PORTABLE void run(int milliseconds, int rate) {
    for (int step = least(milliseconds, 2000) * 256 / 1000; step > 0; --step) {
      speed += static_cast<int>((1LL * rate * rate * (256 * target - place) - 512LL * rate * speed) / 65536);
      place += speed;
    }
    if (abs(256 * target - place) < 256 * 16 && abs(speed) < 256) jump(target);
  }

  [[nodiscard]] HALOTONE_PORTABLE int now() const { return place / 256; }
};

struct Window {
  Spring x, y, height;          ///< Its middle, and its size.
  int lead;                     ///< The face that it stays with.
  std::uint32_t time, peopled;  ///< When it last moved on, and when someone was last there.
};

struct Room {
  Size source;
  Size widest;  ///< The largest window, in pixels.
  int least_height;

  [[nodiscard]] HALOTONE_PORTABLE int width_of(int height) const {
    return static_cast<int>(1LL * height * widest.width / widest.height);
  }
  [[nodiscard]] HALOTONE_PORTABLE int height_of(int width) const {
    return static_cast<int>(1LL * width * widest.height / widest.width);
  }

  /// A middle for which a window of that size lies inside.
  HALOTONE_PORTABLE static int inside(int middle, int size, int length) {
    return clamped(middle, size / 2, most(16 * length - size / 2, size / 2));
  }
};

/// Some faces, with room about each.
struct Group {
  int left, top, right, bottom;
  int side;  ///< The largest one's.

  HALOTONE_PORTABLE static Group of(const Face& face) {
    const int reach = face.side * 7 / 8;
    return {face.x - reach, face.y - face.side * 5 / 4, face.x + reach, face.y + face.side * 7 / 4,
            face.side};
  }

  [[nodiscard]] HALOTONE_PORTABLE Group with(const Group& other) const {
    return {least(left, other.left), least(top, other.top), most(right, other.right),
            most(bottom, other.bottom), most(side, other.side)};
  }
};

struct MoveWindow {
  const Faces* all;
  const Window* last;
  Window *next, *out;
  Room room;

  [[nodiscard]] HALOTONE_PORTABLE bool shows(const Face& face) const {
    return least(face.x, face.y) > face.side / 8 &&
           most(face.x - 16 * room.source.width, face.y - 16 * room.source.height) < -face.side / 8;
  }

  /// The one that it had while that is still there, and else the largest. -1 for none.
  [[nodiscard]] HALOTONE_PORTABLE int lead_of(int id) const {
    int lead = -1;
    for (int place = 0; place < all->count; ++place) {
      const Face& face = all->faces[place];
      if (face.id == id) return place;
      if (shows(face) && (lead < 0 || face.side > all->faces[lead].side)) lead = place;
    }
    return lead;
  }

  HALOTONE_PORTABLE void aim(Window& window, const Face& lead, bool starting) const {
    Group group = Group::of(lead);
    for (int place = 0; place < all->count; ++place) {
      const Face& face = all->faces[place];
      const Group wider = group.with(Group::of(face));
      // One who is in already may stay a little longer than one may come in, or the window would go to and
      // fro.
      const int slack = 2 * abs(face.x - window.x.target) < room.width_of(window.height.target) - face.side
                            ? face.side / 2
                            : 0;
      const bool spans = room.widest.width == room.source.width ||
                         wider.right - wider.left - slack <= 16 * room.widest.width;
      const bool tall = room.widest.height < room.source.height &&
                        wider.bottom - wider.top - 3 * wider.side / 2 - slack > 16 * room.widest.height;
      if (shows(face) && spans && !tall) group = wider;
    }
    const int wanted = most(group.bottom - group.top + group.side / 3,
                            room.height_of(group.right - group.left + group.side));
    const int height = clamped(wanted, room.least_height, 16 * room.widest.height);
    const int x = (group.left + group.right) / 2;
    const int y = (group.top + group.bottom) / 2;
    // It never glides across the wall between two people.
    const bool far = abs(x - window.x.now()) > room.width_of(window.height.now()) * 3 / 4 &&
                     height <= window.height.now() * 5 / 4;
    if (starting || (lead.id != window.lead && (far || all->after_cut != 0))) {
      window.x.jump(x);
      window.y.jump(y);
      window.height.jump(height);
    } else {
      const int zone = group.side * 35 / 100;
      window.x.drag(x, least(zone, most(room.width_of(height) - (group.right - group.left) + group.side / 2,
                                        group.side / 8) /
                                       2));
      window.y.drag(y, zone);
      // It is quicker to widen than to close in, so that nobody is left half out.
      window.height.target = clamped(window.height.target, height * 15 / 16, height * 5 / 4);
      window.height.target = least(window.height.target, 16 * room.widest.height);
    }
    window.lead = lead.id;
  }

  HALOTONE_PORTABLE void operator()(int /*x*/, int /*y*/) const {
    constexpr std::uint32_t kHoldMilliseconds = 1000;
    Window window = last != nullptr ? *last : Window{};
    if (const int lead = lead_of(window.lead); lead >= 0) {
      aim(window, all->faces[lead], last == nullptr);
      window.peopled = all->now;
    } else if (last == nullptr || (all->after_cut != 0 && window.lead != 0)) {
      window.x.jump(8 * room.source.width);
      window.y.jump(8 * room.source.height);
      window.height.jump(16 * room.widest.height);
      window.lead = 0;
    } else if (all->now - window.peopled > kHoldMilliseconds) {
      window.x.target = 8 * room.source.width;
      window.y.target = 8 * room.source.height;
      window.height.target = 16 * room.widest.height;
    }
    // The springs make for a place that the window can have, so that it slows down there too.
    const int passed = last != nullptr ? static_cast<int>((all->now - window.time) & 0xFFFFFF) : 0;
    const auto run = [&](Spring& spring, int size, int length) {
      const int wanted = spring.target;
      const bool jumped = spring.place == 256 * wanted && spring.speed == 0;
      spring.target = Room::inside(wanted, size, length);
      if (jumped) spring.jump(spring.target);
      spring.run(passed, 6);
      spring.target = wanted;
    };
    run(window.x, room.width_of(window.height.target), room.source.width);
    run(window.y, window.height.target, room.source.height);
    window.height.run(passed, 6);
    window.time = all->now;
    *next = *out = window;
  }
};

/// The window's pixels: each the mean of enough bilinear samples to cover it.
struct CutWindow {
  ConstImageView picture;
  const Window* window;
  Room room;
  ImageView out;

  HALOTONE_PORTABLE void operator()(int x, int y) const {
    const int height = least(window->height.now(), 16 * room.widest.height);
    const int width = room.width_of(height);
    int left = Room::inside(window->x.now(), width, picture.width) - width / 2;
    int top = Room::inside(window->y.now(), height, picture.height) - height / 2;
    if (height == 16 * out.height) {  // At the source's own scale, whole pixels stay sharp.
      left = (left + 8) & ~15;
      top = (top + 8) & ~15;
    }
    const int points = least(divide_up(height, 18 * out.height), 8);
    const auto place = [&](int start, int span, int part, int parts, int length) {
      return between_at(16 * start + static_cast<int>(8LL * (2 * part + 1) * span / (points * parts)) - 128,
                        length);
    };
    Rgb sum{};
    for (int row = 0; row < points; ++row) {
      const Between down = place(top, height, points * y + row, out.height, picture.height);
      for (int column = 0; column < points; ++column) {
        const Between across = place(left, width, points * x + column, out.width, picture.width);
        const auto along = [&](int at) {
          return mixed(channels_of(picture.get(across.first, at)),
                       channels_of(picture.get(across.second, at)), across.share);
        };
        sum = sum + mixed(along(down.first), along(down.second), down.share);
      }
    }
    out.set(x, y, pack(shift_rounded(sum * (65536 / (points * points)), 16)));
  }
};

/// The frame's crop is the largest window. Only one that is the whole picture zooms.
inline Room room_for(const Frame& frame, Size source, double zoom) {
  const Rect& crop = frame.format.framing.crop;
  const Size widest = crop.empty() ? source : crop.size;
  return {source, widest, nearest_int(16 * widest.height / (widest == source ? zoom : 1))};
}

/// Reads Faces and the source, and writes the Window.
template <class Steps>
struct WindowPass {
  Steps steps;
  double zoom;
  Remembered* past;

  WindowPass(const Pass& pass, Steps given)
      : steps(given),
        zoom(pass.stage().real("zoom")),
        past(&Remembered::of(pass.owner, pass.output, *given.store)) {}

  void operator()(const PassInputs& in, ImageView out) const {
    past->turn(in.history);
    steps.each({1, 1}, MoveWindow{values_in<const Faces>(in.first), values_in<const Window>(past->last),
                                  values_in<Window>(past->next), values_in<Window>(out),
                                  room_for(*in.frame, in.second.size(), zoom)});
  }
};

/// Reads a picture and the Window.
template <class Steps>
struct CutPass {
  Steps steps;

  CutPass(const Pass& /*pass*/, Steps given) : steps(given) {}

  void operator()(const PassInputs& in, ImageView out) const {
    steps.each(out.size(), CutWindow{in.first, values_in<const Window>(in.second),
                                     room_for(*in.frame, in.first.size(), 1), out});
  }
};

}  // namespace halotone::follow

namespace halotone::cuda {
Launcher follow_window_launcher, follow_launcher;
}
