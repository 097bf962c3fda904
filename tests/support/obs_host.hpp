#pragma once

#include <obs.h>

#include <functional>
#include <memory>
#include <string>

#include "kernels/image/image.hpp"

namespace halotone::test {

using ObsSource = std::shared_ptr<obs_source_t>;

/// The real libobs with the plug-in loaded, on the X display of the environment.
class ObsHost {
 public:
  explicit ObsHost(const std::string& plugin);
  ~ObsHost();
  ObsHost(const ObsHost&) = delete;
  ObsHost& operator=(const ObsHost&) = delete;

  /// A source that is fed as a webcam is.
  static ObsSource camera(const std::string& name = "camera");
  static void feed(const ObsSource& camera, ConstImageView bgra);

  /// Settings are JSON.
  static ObsSource add_filter(const ObsSource& source, const std::string& settings);
  static void change(const ObsSource& filter, const std::string& settings);
  static std::string status_of(const ObsSource& filter);
  static void press(const std::string& hotkey);

  /// What the source draws now, as BGRA. `around` is given the drawing, to run with graphics entered.
  using Around = std::function<void(const std::function<void()>&)>;
  static Image drawn(const ObsSource& source, const Around& around = [](const auto& draw) { draw(); });

 private:
  void* display_;
};

}  // namespace halotone::test
