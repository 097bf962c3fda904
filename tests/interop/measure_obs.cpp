// Times the OBS filter in the real libobs, from texture to texture, between two glFinish, beside the
// source drawn with no filter.
// usage: halotone-measure-obs PLUGIN PICTURE SETTINGS_JSON

#include <GL/gl.h>
#include <fmt/format.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <thread>

#include "kernels/base/clock.hpp"
#include "tests/support/obs_host.hpp"

namespace {

using namespace halotone;
using test::ObsHost;

/// The median of the milliseconds that drawing takes, at 30 frames a second.
double drawing_time(const test::ObsSource& camera, const cv::Mat& picture) {
  constexpr int kWarmUp = 60, kTimed = 90;
  std::vector<double> times;
  for (int frame = 0; frame < kWarmUp + kTimed; ++frame) {
    if (frame < kWarmUp)
      ObsHost::feed(camera, {picture.data, picture.cols, picture.rows, 4 * picture.cols, Format::Bgra});
    std::this_thread::sleep_for(std::chrono::milliseconds(35));  // A tick, so that it is filtered anew.
    ObsHost::drawn(camera, [&](const auto& draw) {
      glFinish();
      const double begun = now();
      draw();
      glFinish();
      if (frame >= kWarmUp) times.push_back(1e3 * (now() - begun));
    });
  }
  std::ranges::sort(times);
  return times[kTimed / 2];
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 4) return 2;
  const ObsHost host(arguments[1]);
  cv::Mat picture;
  cv::resize(cv::imread(arguments[2]), picture, {1920, 1080});
  cv::cvtColor(picture, picture, cv::COLOR_BGR2BGRA);
  const test::ObsSource camera = ObsHost::camera();
  const double alone = drawing_time(camera, picture);
  const test::ObsSource filter = ObsHost::add_filter(camera, arguments[3]);
  const double filtered = drawing_time(camera, picture);
  fmt::print("{}\n{:.3f} ms with the filter, {:.3f} without: it takes {:.3f}\n", ObsHost::status_of(filter),
             filtered, alone, filtered - alone);
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
