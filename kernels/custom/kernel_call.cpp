#include "kernels/custom/kernel_call.hpp"

#include <algorithm>
#include <bit>

#include "kernels/palette/hash.hpp"

namespace halotone {

KernelCall::KernelCall(const Launch& launch, const DeviceCopy& copy) {
  const Stage& stage = *launch.stage;
  const Declaration& declaration = stage.kernel.loaded->declaration();
  shape_ = kernel_shape(launch);
  if (declaration.rival != nullptr) launches_ = declaration.rival->launches(stage, launch.input.size, copy);
  if (launches_.size() > 1) between_ = view_of(copy(nullptr, launch.input.bytes()), launch.input);
  unsigned* word = sliders_.words;
  for (const Slider& slider : declaration.sliders) {
    const double value = stage.real(slider.key);
    *word++ = slider.whole ? static_cast<int>(value) : std::bit_cast<int>(static_cast<float>(value));
  }
}

void KernelCall::run(ConstImageView in, ImageView out, const EffectFrame& frame,
                     const std::function<void(void**)>& launch) const {
  const auto launch_with = [&](ConstImageView from, ImageView to, LaunchArguments arguments) {
    arguments.insert(arguments.begin(), {abi_view(from), abi_view(to)});
    std::vector<void*> addresses;
    for (auto& argument : arguments)
      addresses.push_back(std::visit([](auto& value) -> void* { return &value; }, argument));
    launch(addresses.data());
  };
  if (launches_.empty()) {
    launch_with(in, out,
                {abi_view(frame.last.data != nullptr ? frame.last : in), abi_view(frame.next),
                 static_cast<float>(frame.time), sliders_});
  } else if (launches_.size() == 1) {
    launch_with(in, out, launches_.front());
  } else {
    launch_with(in, between_, launches_.front());
    launch_with(between_, out, launches_.back());
  }
}

Rehearsal::Rehearsal(const Launch& launch)
    : turn_(launch.stage->kernel.loaded->take_turn()),
      program_(launch.stage->kernel.loaded->program()),
      call_(launch,
            [this](const void* contents, std::size_t bytes) { return device_copy(contents, bytes); }) {
  const Layout output_layout{launch.input.size, Format::Bgr};
  in_ = view_of(device_copy(nullptr, launch.input.bytes()), launch.input);
  out_ = view_of(device_copy(nullptr, output_layout.bytes()), output_layout);
}

void* Rehearsal::device_copy(const void* contents, std::size_t bytes) {
  void* memory = memory_.emplace_back(program_.allocate(bytes)).get();
  if (contents != nullptr) program_.copy(memory, contents, bytes);
  return memory;
}

void Rehearsal::set_input(const Image& picture) {
  program_.copy(in_.data, picture.view().data, in_.layout().bytes());
}

void Rehearsal::fill_input_with_noise() {
  const Image row = noise_picture({{in_.width, 1}, in_.format}, 0);
  program_.copy(in_.data, row.view().data, in_.pitch);
  for (int done = 1; done < in_.height; done *= 2)
    program_.copy(in_.row(done), in_.data,
                  static_cast<std::size_t>(in_.pitch) * std::min(done, in_.height - done));
}

void Rehearsal::set_output(const Image& picture) {
  program_.copy(out_.data, picture.view().data, out_.layout().bytes());
}

Image Rehearsal::output() const {
  Image picture(out_.layout());
  program_.copy(picture.view().data, out_.data, out_.layout().bytes());
  return picture;
}

Rehearsal::Checked Rehearsal::run_checked(bool with_writers) {
  // Bounds are checked in every block. Barriers are in as many as this much memory can follow.
  constexpr std::size_t kWatchBytes = 32 << 20;
  const KernelShape& shape = call_.shape();
  const std::size_t touch_bytes = shape.shared_bytes * sizeof(abi::Touches);
  const std::size_t barrier_bytes = shape.block.threads() * sizeof(unsigned);
  const std::size_t watched =
      touch_bytes == 0 ? 0 : std::min(shape.grid.area(), kWatchBytes / (touch_bytes + barrier_bytes));
  Checked result{.writers = std::vector<unsigned long long>(with_writers ? out_.size().area() : 0)};
  const std::size_t writer_bytes = result.writers.size() * sizeof(unsigned long long);
  const std::shared_ptr<void> faults = program_.allocate(sizeof(abi::Faults));
  std::shared_ptr<void> writers;
  call_.run(in_, out_, {}, [&](void** arguments) {
    const std::shared_ptr<void> touches = program_.allocate(watched * touch_bytes);
    const std::shared_ptr<void> barriers = program_.allocate(watched * barrier_bytes);
    if (with_writers) writers = program_.allocate(writer_bytes);
    const abi::Checks checks{static_cast<abi::Faults*>(faults.get()),
                             static_cast<unsigned long long*>(writers.get()),
                             static_cast<abi::Touches*>(touches.get()),
                             static_cast<unsigned*>(barriers.get()),
                             shape.shared_bytes,
                             static_cast<int>(watched)};
    result.microseconds += program_.run(shape, arguments, &checks);
  });
  program_.copy(&result.faults, faults.get(), sizeof(abi::Faults));
  if (with_writers) program_.copy(result.writers.data(), writers.get(), writer_bytes);
  return result;
}

double Rehearsal::run_unchecked() {
  double microseconds = 0;
  call_.run(in_, out_, {},
            [&](void** arguments) { microseconds += program_.run(call_.shape(), arguments, nullptr); });
  return microseconds;
}

Image noise_picture(Layout layout, int seed) {
  Image picture(layout);
  for (int y = 0; y < layout.size.height; ++y) {
    for (int x = 0; x < layout.size.width; ++x) {
      const std::uint32_t random = scramble(scramble(seed * kMaxSide + y) + x + 1);
      // Rare, so that the least value of a wide square still differs from place to place.
      const bool extreme = y == 0 && x % 32 / 2 == 2;
      picture.view().set(x, y, extreme ? x % 2 * kWhite : random);
    }
  }
  return picture;
}

}  // namespace halotone
