#include "kernels/person/mask.hpp"

#include <array>

#include "kernels/base/parallel.hpp"
#include "kernels/plan/plan.hpp"
#include "kernels/run/remembered.hpp"
#include "kernels/run/store.hpp"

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

PassFunction mask_on_cpu(const Pass& pass, Store& store) {
  return [memory = store.allocate<int>(network().memory),
          &past = Remembered::of(pass.owner, layout_for_values<Settled>(kMaskWidth * kMaskHeight), store)](
             const PassInputs& in, ImageView out) {
    const Network& model = network();
    for_each_row(kMaskHeight, [&](int y) {
      const ConstImageView shrunk{in.first.data, kShrunkWidth, kShrunkHeight, in.first.pitch, Format::Bgr};
      const Tensor input = model.input;
      for (int x = 0; x < kMaskWidth; ++x) set_input(shrunk, input, memory, x, y);
    });
    run_on_cpu(model, memory);
    const int counted = presence(model.coverage, memory);
    past.turn(in.history);
    const auto* last = reinterpret_cast<const Settled*>(past.last.data);
    auto* next = reinterpret_cast<Settled*>(past.next.data);
    for (int y = 0, place = 0; y < kMaskHeight; ++y) {
      for (int x = 0; x < kMaskWidth; ++x, ++place) {
        next[place] = settled(model.output, memory, counted, last != nullptr ? last[place] : 0, x, y);
        out.row(y)[x] = level_of(next[place]);
      }
    }
  };
}

}  // namespace

const Helper kShrink{"shrink",
                     {"direct", "One pixel a thread.", HALOTONE_LAUNCHER(shrink_launcher)},
                     [](const Pass&, Store&) -> PassFunction { return shrink_on_cpu; }};

const Helper kMask{"person",
                   {"graph", "The network's layers as one CUDA graph.", HALOTONE_LAUNCHER(person_launcher)},
                   mask_on_cpu};

}  // namespace halotone::person
