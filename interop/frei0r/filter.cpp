// The frei0r filter, for Kdenlive, Shotcut and FFmpeg.

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <mutex>
#include <optional>

#include "interop/frei0r/frame_order.hpp"
#include "interop/plugin/recipe.hpp"

#pragma GCC visibility push(default)
extern "C" {
#include <frei0r.h>
}
#pragma GCC visibility pop

namespace halotone::frei0r {
namespace {

// Projects store these by their places, so a new one goes last.
enum Place : std::uint8_t { kLook, kStrength, kPixelSize, kSoftness, kFile, kPlaces };

constexpr std::array<f0r_param_info_t, kPlaces> kParams{
    {{"look", F0R_PARAM_STRING, "A look's name, a .look file, or chain text"},
     {"strength", F0R_PARAM_DOUBLE, "How much of the look shows"},
     {"pixel_size", F0R_PARAM_DOUBLE, "Up to a tenth of the height. 0 leaves the look as it is."},
     {"softness", F0R_PARAM_DOUBLE, "A blur of up to 3% of the height. 0 leaves the look as it is."},
     {"file", F0R_PARAM_STRING, "A .look file, which takes the place of the look"}}};

class Instance {
 public:
  Instance(int width, int height) : width_(width), height_(height) {}

  void set(int place, const void* value) {
    const std::scoped_lock lock(mutex_);
    if (kParams.at(place).type == F0R_PARAM_DOUBLE) {
      const double number = *static_cast<const double*>(value);
      if (!std::isnan(number)) numbers_[place] = std::clamp(number, 0.0, 1.0);
    } else if (const char* text = *static_cast<const f0r_param_string*>(value)) {
      texts_[place] = text;
    }
  }

  void get(int place, void* value) {
    const std::scoped_lock lock(mutex_);
    if (kParams.at(place).type == F0R_PARAM_DOUBLE) {
      *static_cast<double*>(value) = numbers_[place];
    } else {
      *static_cast<f0r_param_string*>(value) = texts_[place].data();
    }
  }

  /// A failure gives black, which nobody takes for the look, and which shows nothing that the look would
  /// hide.
  void update(double time, const void* caller, const std::uint32_t* in, std::uint32_t* out) noexcept {
    const std::scoped_lock lock(
        mutex_);  // MLT can call one instance from several threads, with a slice each.
    try {
      const plugin::Recipe wanted = recipe();
      if (!look_ || !wanted.differs_only_in_values(look_->recipe()))
        look_.emplace(wanted, halotone_options{sizeof(halotone_options)});
      look_->take_values(wanted);
      if (!from_ffmpeg_) from_ffmpeg_ = is_ffmpeg(caller);
      // FFmpeg's frames are in order, and against frei0r's rule its time is in milliseconds.
      if (!*from_ffmpeg_ && !order_.follows_on(time)) look_->reset();
      look_->run(plugin::packed_image(HALOTONE_RGBA, width_, height_, in),
                 plugin::packed_image(HALOTONE_RGBA, width_, height_, out),
                 *from_ffmpeg_ ? time / 1000 : time);
    } catch (const std::exception& error) {
      if (!std::exchange(has_failed_, true)) std::fprintf(stderr, "halotone: %s\n", error.what());
      std::fill_n(out, std::size_t{1} * width_ * height_, 0xFF000000);
      return;
    }
    has_failed_ = false;
  }

 private:
  static bool is_ffmpeg(const void* caller) {
    Dl_info info{};
    if (dladdr(caller, &info) == 0) return false;
    const std::string_view path = info.dli_fname;
    const std::string_view name = path.substr(path.rfind('/') + 1);
    return name.starts_with("libavfilter") || name.starts_with("ffmpeg");
  }

  /// Lengths are shares of the height, so that an editor's small preview looks as its export will.
  [[nodiscard]] plugin::Recipe recipe() const {
    plugin::Recipe recipe{texts_[texts_[kFile].empty() ? kLook : kFile]};
    if (numbers_[kPixelSize] > 0)
      recipe.numbers.emplace_back("cell", plugin::percent_of_height(10 * numbers_[kPixelSize]));
    if (numbers_[kSoftness] > 0)
      recipe.numbers.emplace_back("k", plugin::percent_of_height(3 * numbers_[kSoftness]));
    if (numbers_[kStrength] < 1)
      recipe.numbers.emplace_back("strength", plugin::number_text(numbers_[kStrength]));
    return recipe;
  }

  int width_, height_;
  std::mutex mutex_;
  std::array<std::string, kPlaces> texts_{"pico8"};
  std::array<double, kPlaces> numbers_{0, 1};
  std::optional<plugin::Look> look_;
  std::optional<bool> from_ffmpeg_;
  FrameOrder order_;
  bool has_failed_ = false;
};

bool is_place(int place) { return place >= 0 && place < kPlaces; }

}  // namespace
}  // namespace halotone::frei0r

namespace frei0r = halotone::frei0r;

int f0r_init() { return 1; }
void f0r_deinit() {}

void f0r_get_plugin_info(f0r_plugin_info_t* info) {
  *info = {"halotone",
           "halotone's maintainers",
           F0R_PLUGIN_TYPE_FILTER,
           F0R_COLOR_MODEL_RGBA8888,
           FREI0R_MAJOR_VERSION,
           1,
           0,
           frei0r::kPlaces,
           "Pixel art, cartoon, pencil, print and tape looks"};
}

void f0r_get_param_info(f0r_param_info_t* info, int place) {
  if (frei0r::is_place(place)) *info = frei0r::kParams[place];
}

f0r_instance_t f0r_construct(unsigned width, unsigned height) {
  return new (std::nothrow) frei0r::Instance(static_cast<int>(width), static_cast<int>(height));
}

void f0r_destruct(f0r_instance_t instance) { delete static_cast<frei0r::Instance*>(instance); }

void f0r_set_param_value(f0r_instance_t instance, f0r_param_t value, int place) {
  if (frei0r::is_place(place)) static_cast<frei0r::Instance*>(instance)->set(place, value);
}

void f0r_get_param_value(f0r_instance_t instance, f0r_param_t value, int place) {
  if (frei0r::is_place(place)) static_cast<frei0r::Instance*>(instance)->get(place, value);
}

void f0r_update(f0r_instance_t instance, double time, const std::uint32_t* in, std::uint32_t* out) {
  static_cast<frei0r::Instance*>(instance)->update(time, __builtin_return_address(0), in, out);
}
