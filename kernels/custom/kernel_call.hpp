#pragma once

#include "kernels/custom/user_kernel.hpp"

namespace halotone {

/// What an effect is given that changes with each frame.
struct EffectFrame {
  ConstImageView last;  ///< With no data, the picture stands in for it.
  ImageView next;       ///< Where to keep the result, if anywhere.
  double time = 0;
};

/// A loaded stage's launches for pictures of one layout, with its tables on the device.
class KernelCall {
 public:
  KernelCall(const Launch& launch, const DeviceCopy& copy);

  [[nodiscard]] const KernelShape& shape() const { return shape_; }

  /// Calls `launch` with the arguments of each launch in turn.
  void run(ConstImageView in, ImageView out, const EffectFrame& frame,
           const std::function<void(void**)>& launch) const;

 private:
  KernelShape shape_;
  std::vector<LaunchArguments> launches_;  // None for an effect.
  abi::Sliders sliders_{};
  ImageView between_;
};

/// A stage's kernel with pictures of its own, to be run apart from any plan. One thread at a time has a
/// kernel's: the next waits.
class Rehearsal {
 public:
  /// The input starts as zeros.
  explicit Rehearsal(const Launch& launch);

  void set_input(const Image& picture);

  /// Repeats one row of noise, which costs the host nothing at any size.
  void fill_input_with_noise();

  /// Bgr. What no thread writes stays so.
  void set_output(const Image& picture);
  [[nodiscard]] Image output() const;

  struct Checked {
    abi::Faults faults{};
    double microseconds = 0;
    std::vector<unsigned long long> writers;  ///< As abi::Checks has them, if they were asked for.
  };

  /// For a rival.
  Checked run_checked(bool with_writers);

  /// Returns its microseconds.
  double run_unchecked();

 private:
  void* device_copy(const void* contents, std::size_t bytes);

  std::unique_lock<std::mutex> turn_;
  KernelProgram& program_;
  std::vector<std::shared_ptr<void>> memory_;
  KernelCall call_;
  ImageView in_, out_;
};

/// The same bytes for the same seed, with black and white among them.
Image noise_picture(Layout layout, int seed);

}  // namespace halotone
