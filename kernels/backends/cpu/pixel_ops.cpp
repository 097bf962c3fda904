#include "kernels/backends/cpu/pixel_ops.hpp"

#include <opencv2/imgproc.hpp>

#include <array>

#include "kernels/backends/cpu/vectors.hpp"
#include "kernels/filters/steady/steady.hpp"
#include "kernels/image/mat.hpp"
#include "kernels/palette/memo_search.hpp"
#include "kernels/palette/ordered_dither.hpp"

namespace halotone {
namespace {

/// Writes `color_for(pixel, x, y)` for each pixel. Fixing the formats takes their tests out of the loop.
template <Format kFrom, Format kTo, class Function>
void map_pixels_as(ConstImageView in, ImageView out, const Function& color_for) {
  for_each_row(in.height, [&](int y) {
    const ConstImageView from{in.row(y), in.width, 1, 0, kFrom};
    const ImageView to{out.row(y), out.width, 1, 0, kTo};
    const Function local = color_for;  // Byte stores may alias anything but a local, and would force reloads.
    for (int x = 0; x < from.width; ++x) to.set(x, 0, local(from.get(x, 0), x, y));
  });
}

template <class Function>
void map_pixels(ConstImageView in, ImageView out, const Function& color_for) {
  if (in.format == Format::Bgr) {
    map_pixels_as<Format::Bgr, Format::Bgr>(in, out, color_for);
  } else if (out.format == Format::Bgr) {
    map_pixels_as<Format::Gray, Format::Bgr>(in, out, color_for);
  } else {
    map_pixels_as<Format::Gray, Format::Gray>(in, out, color_for);
  }
}

/// `pixels` are Bgra, and become what is remembered.
HALOTONE_WIDE_VECTORS void ease_row(Eased* __restrict pixels, const Eased* __restrict last, int count,
                                    int tolerance) {
  const int slope = ease_slope(tolerance);
  for (int x = 0; x < count; ++x) pixels[x] = eased(pixels[x] & kWhite, last[x], tolerance, slope);
}

struct Preparer {
  TableCache& cache;

  PassFunction operator()(const op::Luma& /*luma*/) const { return convert; }

  PassFunction operator()(const op::Curve& curve) const {
    return [curve](ConstImageView in, ImageView out) { cv::LUT(as_mat(in), curve.levels, as_mat(out)); };
  }

  PassFunction operator()(const op::LiveCurve& /*curve*/) const {
    return [](const PassInputs& in, ImageView out) {
      cv::LUT(as_mat(in.first), as_mat(in.second), as_mat(out));
    };
  }

  PassFunction operator()(const op::Ramp& ramp) const {
    return [ramp](ConstImageView in, ImageView out) {
      map_pixels(in, out, [colors = ramp.colors.data()](Color gray, int, int) { return colors[gray & 255]; });
    };
  }

  PassFunction operator()(const op::Saturate& saturate) const {
    return [saturate](ConstImageView in, ImageView out) {
      map_pixels(in, out, [=](Color color, int, int) { return saturated(color, saturate.scale); });
    };
  }

  PassFunction operator()(const op::Mask& mask) const {
    return
        [mask, matched = &cache.get(mask.image, [] { return Image(); })](ConstImageView in, ImageView out) {
          if (matched->layout() != out.layout()) *matched = converted(mask.image->view(), out.format);
          if (in.format != out.format) convert(in, out);
          cv::multiply(as_mat(in.format == out.format ? in : out), as_mat(matched->view()), as_mat(out),
                       1.0 / 255);
        };
  }

  PassFunction operator()(const op::Hold& hold) const {
    return [hold, kept = &cache.get(hold.identity, [] { return std::array<Image, 2>(); })](
               const PassInputs& inputs, ImageView out) {
      const ConstImageView in = inputs.first;
      const History& now = inputs.history;
      // A stage that is new has no past, though others have.
      if (now.valid && (*kept)[now.read].layout() == in.layout()) {
        map_pixels(in, out,
                   [tolerance = hold.tolerance, last = (*kept)[now.read].view()](Color color, int x, int y) {
                     const Color held = last.get(x, y);
                     const Rgb moved = channels_of(color) - channels_of(held);
                     return std::max({std::abs(moved.r), std::abs(moved.g), std::abs(moved.b)}) > tolerance
                                ? color
                                : held;
                   });
      } else {
        convert(in, out);
      }
      (*kept)[now.read ^ 1].reshape(in.layout());
      convert(out, (*kept)[now.read ^ 1].view());
    };
  }

  PassFunction operator()(const op::Ease& ease) const {
    return [ease, kept = &cache.get(ease.identity, [] { return std::array<Image, 2>(); })](
               const PassInputs& in, ImageView out) {
      for (Image& image : *kept) image.reshape({out.size(), Format::Bgra});
      const ImageView last = (*kept)[in.history.read].view();
      const ImageView next = (*kept)[in.history.read ^ 1].view();
      if (!in.history.valid) as_mat(last) = 0;
      convert(in.first, next);
      for_each_row(out.height, [&](int y) {
        ease_row(reinterpret_cast<Eased*>(next.row(y)), reinterpret_cast<const Eased*>(last.row(y)),
                 out.width, ease.tolerance);
      });
      convert(next, out);
    };
  }

  PassFunction operator()(const op::Match& match) const {
    return [matcher = match.matcher, memo = &cache.get(match.matcher, [&] {
      return SearchMemo(match.matcher);
    })](ConstImageView in, ImageView out) {
      const MatchTables* tables = &matcher->tables;
      const MemoSearch search = memo->search();
      if (matcher->thresholds.empty()) {
        map_pixels(in, out,
                   [=](Color color, int, int) { return tables->colors[search(Rule::Nearest, color)]; });
        return;
      }
      map_pixels(in, out, [=, thresholds = matcher->thresholds.data()](Color color, int x, int y) {
        return tables->colors[dither_ordered(color, threshold_at(thresholds, x, y), *tables, search)];
      });
    };
  }
};

}  // namespace

PassFunction prepare_on_cpu(const PixelOp& op, TableCache& tables) {
  return std::visit(Preparer{tables}, op);
}

}  // namespace halotone
