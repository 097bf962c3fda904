#include "app/bench/library_rows.hpp"

#include <fmt/format.h>

#include <cstring>
#include <memory>

#include "kernels/api/halotone.h"
#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"

namespace halotone {
namespace {

class TimedLibrary {
 public:
  TimedLibrary(GpuBench& bench, Size size, const Gpu& gpu, const std::string& text)
      : bench_(bench), size_(size) {
    const halotone_options options{sizeof options, HALOTONE_BACKEND_CUDA, gpu.index};
    halotone_pipeline* made = nullptr;
    require_ok(halotone_create(text.c_str(), &options, &made));
    pipeline_.reset(made);
  }

  [[nodiscard]] halotone_pipeline* get() const { return pipeline_.get(); }

  /// With a key, frames take its values by turns. A batch lasts as long as the slower of the host and the
  /// GPU.
  Spread time(const std::string& key = {}, const std::vector<std::string>& values = {}) {
    calls_.clear();
    const auto work = [&](ConstImageView in, ImageView out, void* stream) {
      const halotone_image from{sizeof from, HALOTONE_BGR,    in.width,
                                in.height,   HALOTONE_DEVICE, {const_cast<std::uint8_t*>(in.data)},
                                {in.pitch}};
      const halotone_image to{sizeof to,       HALOTONE_BGRA, in.width,   in.height,
                              HALOTONE_DEVICE, {out.data},    {out.pitch}};
      calls_.push_back(microseconds_for([&] {
        if (!key.empty() && (values.size() > 1 || calls_.empty()))
          require_ok(halotone_set(get(), key.c_str(), values[frames_ % values.size()].c_str()));
        require_ok(halotone_run(get(), &from, &to, 1e-6 * ++frames_, stream));
      }));
    };
    return bench_.time(work, {size_, Format::Bgra});
  }

  [[nodiscard]] Spread host_time() const { return spread_of({calls_.begin() + 2, calls_.end()}); }

 private:
  static void require_ok(halotone_status status) {
    if (status != HALOTONE_OK) throw Error(halotone_error());
  }

  GpuBench& bench_;
  Size size_;
  std::unique_ptr<halotone_pipeline, void (*)(halotone_pipeline*)> pipeline_{nullptr, halotone_destroy};
  std::vector<double> calls_;
  int frames_ = 0;
};

/// The value, and one a step away.
std::vector<std::string> neighbours(const halotone_param& param) {
  const std::string value = param.value;
  if (value.ends_with('%'))
    return {value,
            fmt::format("{}%", parse_number<double>(value.substr(0, value.size() - 1)).value_or(0) + 0.1)};
  const double number = parse_number<double>(value).value_or(0);
  const double step = param.kind == HALOTONE_INTEGER ? 1 : (param.high - param.low) / 50;
  return {value, fmt::format("{}", number + step <= param.high ? number + step : number - step)};
}

}  // namespace

std::vector<BenchRow> call_rows(GpuBench& bench, Size size, const Gpu& gpu) {
  TimedLibrary library(bench, size, gpu, "blur:k=7");
  const Spread time = library.time();
  return {{.group = "library",
           .name = "colour blur, k=7, from C",
           .size = size,
           .radius = 7,
           .time = time,
           .bytes = 7 * size.area()},
          {.group = "call", .name = "that call, on the host", .size = size, .time = library.host_time()}};
}

BenchRow moving_row(GpuBench& bench, Size size, const Gpu& gpu, const std::string& look) {
  TimedLibrary library(bench, size, gpu, look);
  BenchRow worst{.group = "moving", .size = size};
  halotone_param param{.size = sizeof param};
  for (int index = 0; halotone_get_param(library.get(), index, &param) == HALOTONE_OK; ++index) {
    if (param.kind > HALOTONE_REAL || param.relevant == 0 || std::strchr(param.value, '@') != nullptr)
      continue;
    const std::string key = param.key;
    if (key.ends_with(".colors") || key.ends_with(".skin"))
      continue;  // They have an automatic palette taken again.
    const std::vector<std::string> values = neighbours(param);
    const Spread stepped = library.time(key, {values[1]});
    const Spread moving = library.time(key, values);
    const Spread rest = std::ranges::max({stepped, library.time(key, {values[0]})}, {}, &Spread::median);
    if (worst.floor && moving.median - rest.median < worst.time.median - worst.floor->median) continue;
    worst.name = fmt::format("{}, moving {}", look, key);
    worst.time = moving;
    worst.floor = rest;
  }
  return worst;
}

}  // namespace halotone
