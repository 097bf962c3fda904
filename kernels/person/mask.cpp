#include "kernels/person/mask.hpp"

#include <array>

#include "kernels/base/parallel.hpp"

namespace halotone::person {
namespace {

void shrink_on_cpu(ConstImageView source, ImageView out) {
  int columns[kShrunkWidth][2];
  for (int part = 0; part < 2 * kShrunkWidth; ++part)
    columns[part / 2][part % 2] = place_under(part, 2 * kShrunkWidth, source.width);
  for_each_row(kShrunkHeight, [&](int y) {
    const ConstImageView from = source;  // Byte stores may alias anything but a local.
    const ImageView to{out.row(y), kShrunkWidth, 1, 0, Format::Bgr};
    const int rows[2] = {place_under(2 * y, 2 * kShrunkHeight, from.height),
                         place_under(2 * y + 1, 2 * kShrunkHeight, from.height)};
    for (int x = 0; x < kShrunkWidth; ++x) to.set(x, 0, shrunk_pixel(from, columns[x], rows));
  });
}

PassFunction mask_on_cpu(const Stage& /*stage*/) {
  const std::vector<Settled> nothing(static_cast<std::size_t>(kMaskWidth) * kMaskHeight);
  return [values = std::make_shared<std::vector<int>>(network().memory),
          past = std::make_shared<std::array<std::vector<Settled>, 2>>(std::array{nothing, nothing})](
             const PassInputs& in, ImageView out) {
    const Network& model = network();
    int* memory = values->data();
    for_each_row(kMaskHeight, [&](int y) {
      const ConstImageView shrunk{in.first.data, kShrunkWidth, kShrunkHeight, in.first.pitch, Format::Bgr};
      const Tensor input = model.input;
      for (int x = 0; x < kMaskWidth; ++x) set_input(shrunk, input, memory, x, y);
    });
    run_on_cpu(model, memory);
    const int counted = presence(model.coverage, memory);
    const Settled* last = (*past)[in.history.read].data();
    Settled* next = (*past)[in.history.read ^ 1].data();
    for (int y = 0; y < kMaskHeight; ++y) {
      for (int x = 0; x < kMaskWidth; ++x, ++last, ++next) {
        *next = settled(model.output, memory, counted, in.history.valid ? *last : 0, x, y);
        out.row(y)[x] = level_of(*next);
      }
    }
  };
}

}  // namespace

const Filter& shrink_filter() {
  static const Filter filter{
      .name = "shrink",
      .variants = {{"direct", "One pixel a thread.", HALOTONE_LAUNCHER(shrink_launcher)}},
      .prepare_cpu = [](const Stage&) { return shrink_on_cpu; },
      .output = [](const Stage&, Layout) { return Layout{{kShrunkWidth, kShrunkHeight}, Format::Bgr}; }};
  return filter;
}

const Filter& mask_filter() {
  static const Filter filter{
      .name = "person",
      .variants = {{"graph", "The network's layers as one CUDA graph.", HALOTONE_LAUNCHER(person_launcher)}},
      .prepare_cpu = mask_on_cpu,
      .output = [](const Stage&, Layout) { return Layout{{kMaskWidth, kMaskHeight}, Format::Gray}; }};
  return filter;
}

}  // namespace halotone::person
