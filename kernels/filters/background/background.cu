#include "kernels/device/launch.cuh"
#include "kernels/device/quad.cuh"
#include "kernels/filters/background/backdrop.hpp"
#include "kernels/filters/background/background.hpp"

namespace halotone::cuda {
namespace {

__global__ void weigh_cells_kernel(ConstImageView picture, ConstImageView mask, ConstImageView alpha,
                                   Weighed* cells, Size size) {
  const int x = grid_x();
  const int y = grid_y();
  if (x >= size.width || y >= size.height) return;
  const int columns[] = {place_under(2 * x, 2 * size.width, picture.width),
                         place_under(2 * x + 1, 2 * size.width, picture.width)};
  const int rows[] = {place_under(2 * y, 2 * size.height, picture.height),
                      place_under(2 * y + 1, 2 * size.height, picture.height)};
  cells[y * size.width + x] = weighed_cell(picture, mask, alpha, columns, rows);
}

/// Along rows into `across`, or down columns into `out`. There are few cells, and they stay in the cache.
template <bool kDown>
__global__ void blur_cells_kernel(const Weighed* __restrict__ cells, BackdropWeights weights, Weighed* across,
                                  ImageView out) {
  const int x = grid_x();
  const int y = grid_y();
  if (!out.contains(x, y)) return;
  WeighedSum sum{};
#pragma unroll
  for (int tap = -kBackdropReach; tap <= kBackdropReach; ++tap) {
    const int place = kDown ? clamped(y + tap, 0, out.height - 1) * out.width + x
                            : y * out.width + clamped(x + tap, 0, out.width - 1);
    sum.add(cells[place], weights.by_distance[tap < 0 ? -tap : tap]);
  }
  if (kDown) {
    out.set(x, y, mean_color(sum));
  } else {
    across[y * out.width + x] = sum.shifted(8);
  }
}

/// A quad that is all person never reads the backdrop.
__global__ void HALOTONE_ANY_BLOCK background_kernel(ConstImageView picture, ConstImageView mask,
                                                     ConstImageView backdrop, ImageView out) {
  const int x = 4 * grid_x();
  const int y = grid_y();
  if (!out.contains(x, y)) return;
  const Word levels = load_raw(mask, x, y).a;
  Quad quad = unpack(load_raw(picture, x, y), picture.format);
  if (levels != ~0U) {
    backdrop.format = Format::Bgr;
    const Between rows = place_between(y, out.height, backdrop.height);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const Between columns = place_between(min(x + i, out.width - 1), out.width, backdrop.width);
      const auto widened = [&](int row) {
        return mixed(channels_of(backdrop.get(columns.first, row)),
                     channels_of(backdrop.get(columns.second, row)), columns.share);
      };
      quad.pixel[i] =
          pack(mixed(mixed(widened(rows.first), widened(rows.second), rows.share), channels_of(quad.pixel[i]),
                     share_of(static_cast<int>(levels >> 8 * i & 255))));
    }
  }
  store_quad(out, x, y, quad);
}

/// The picture that a backdrop shows, and its copy on the card.
struct ShownBackdrop {
  PictureClip::Player player;
  ImageView device;
  std::shared_ptr<const Image> host;
};

}  // namespace

PassFunction given_backdrop_launcher(const Pass& pass, Workspace& workspace) {
  const auto shown = workspace.keep(std::pair(fill_of(pass.stage()), pass.output), [&] {
    return std::make_shared<ShownBackdrop>(
        ShownBackdrop{backdrop_player(pass.stage(), pass.output.size), workspace.image(pass.output)});
  });
  return [shown, &workspace](const PassInputs& in, ImageView out) {
    if (const std::shared_ptr<const Image> due = shown->player(in.frame->time); due != shown->host) {
      copy(shown->device, due->view(), workspace.stream);  // Pageable memory has been read when this returns.
      shown->host = due;
    }
    copy(out, shown->device, workspace.stream);
  };
}

PassFunction blurred_backdrop_launcher(const Pass& pass, Workspace& workspace) {
  Weighed* cells = workspace.allocate<Weighed>(pass.output.size.area());
  Weighed* across = workspace.allocate<Weighed>(pass.output.size.area());
  return [=, &workspace, shape = tiled(pass, workspace), weights = backdrop_weights(pass.stage())](
             const PassInputs& in, ImageView out) {
    launch(workspace, weigh_cells_kernel, shape, in.first, in.second, in.third, cells, out.size());
    launch(workspace, blur_cells_kernel<false>, shape, cells, weights, across, out);
    launch(workspace, blur_cells_kernel<true>, shape, across, weights, nullptr, out);
  };
}

PassFunction background_launcher(const Pass& pass, Workspace& workspace) {
  return [&workspace, shape = tiled(pass, workspace)](const PassInputs& in, ImageView out) {
    launch(workspace, background_kernel, shape, in.first, in.second, in.third, out);
  };
}

}  // namespace halotone::cuda
