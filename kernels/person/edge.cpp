#include "kernels/person/edge.hpp"

#include <algorithm>
#include <array>

#include "kernels/base/parallel.hpp"
#include "kernels/image/vectors.hpp"
#include "kernels/run/remembered.hpp"

namespace halotone::person {
namespace {

/// One row of the sums over each window of the small copy, with its border repeated. A cell is up to four
/// numbers.
HALOTONE_WIDE_VECTORS void sum_window_row(const int* cells, int numbers, int y, int* __restrict sums) {
  const int count = numbers * kShrunkWidth;
  const int margin = numbers * kEdgeRadius;
  std::array<int, std::size_t{4} * (kShrunkWidth + 2 * kEdgeRadius)> padded{};
  int* __restrict columns = padded.data() + margin;
  for (int tap = -kEdgeRadius; tap <= kEdgeRadius; ++tap) {
    const int* row = cells + count * clamped(y + tap, 0, kShrunkHeight - 1);
    for (int i = 0; i < count; ++i) columns[i] += row[i];
  }
  for (int i = 0; i < margin; ++i) {
    columns[i - margin] = columns[i % numbers];
    columns[count + i] = columns[count - numbers + i % numbers];
  }
  for (int i = 0; i < count; ++i) {
    int sum = 0;
#pragma GCC unroll 9
    for (int tap = -kEdgeRadius; tap <= kEdgeRadius; ++tap) sum += columns[i + tap * numbers];
    sums[i] = sum;
  }
}

class EdgeOnCpu {
 public:
  explicit EdgeOnCpu(Remembered& past) : past_(&past) {}

  void operator()(const PassInputs& in, ImageView out) {
    fit_lines(in.second, in.third);
    if (std::ssize(columns_) != out.width) {
      columns_ = places_between(out.width, kShrunkWidth);
      for (int place = 0; place <= kShrunkWidth; ++place)
        starts_[place] = static_cast<int>(std::ranges::lower_bound(columns_, place, {}, &Between::first) -
                                          columns_.begin());
    }
    past_->turn(in.history);
    for_each_row(out.height, [&](int y) {
      apply_lines(in.first, past_->last.data != nullptr ? past_->last.row(y) : nullptr, out.row(y), y);
      std::copy_n(out.row(y), out.width, past_->next.row(y));
    });
  }

 private:
  template <class Values>
  static auto row_of(Values& values, int y) -> decltype(values.data()) {
    return values.data() + y * kShrunkWidth;
  }

  template <class Cell>
  static void sum_windows(const std::vector<Cell>& from, std::vector<Cell>& to) {
    for_each_row(kShrunkHeight, [&](int y) {
      sum_window_row(reinterpret_cast<const int*>(from.data()), sizeof(Cell) / sizeof(int), y,
                     reinterpret_cast<int*>(row_of(to, y)));
    });
  }

  void fit_lines(ConstImageView shrunk, ConstImageView mask) {
    for_each_row(kShrunkHeight, [&](int y) {
      auto* row = row_of(products_, y);
      for (int x = 0; x < kShrunkWidth; ++x) {
        const int gray = luma(shrunk.get(x, y));
        const int level = rough_level(mask, x, y);
        row[x] = {gray, level, gray * gray, gray * level};
      }
    });
    sum_windows(products_, moments_);
    for_each_row(kShrunkHeight, [&](int y) {
      std::transform(row_of(moments_, y), row_of(moments_, y) + kShrunkWidth, row_of(fitted_, y),
                     fitted_line);
    });
    sum_windows(fitted_, lines_);
    for_each_row(kShrunkHeight, [&](int y) {
      std::transform(row_of(lines_, y), row_of(lines_, y) + kShrunkWidth, row_of(lines_, y), mean_line);
    });
  }

  /// Away from the edge a line is flat, and gives 0 or 255, so whole runs of pixels are filled unread.
  void apply_lines(ConstImageView source, const std::uint8_t* last, std::uint8_t* out, int y) const {
    const Between rows = place_between(y, source.height, kShrunkHeight);
    std::array<Line, kShrunkWidth + 1> row;
    std::transform(row_of(lines_, rows.first), row_of(lines_, rows.first) + kShrunkWidth,
                   row_of(lines_, rows.second), row.begin(),
                   [&](Line above, Line below) { return line_between(above, below, rows.share); });
    row.back() = row[kShrunkWidth - 1];
    for (int place = 0; place < kShrunkWidth;) {
      const int level = row[place].offset > 0 ? 255 : 0;
      int end = place;
      while (end <= kShrunkWidth && row[end].slope == 0 && row[end].offset == 256 * level) ++end;
      if (end > place + 1) {
        std::fill(out + starts_[place], out + starts_[end - 1], level);
        place = end - 1;
        continue;
      }
      for (int x = starts_[place]; x < starts_[place + 1]; ++x) {
        const int now =
            edge_level(line_between(row[place], row[place + 1], columns_[x].share), luma(source.get(x, y)));
        out[x] = static_cast<std::uint8_t>(last != nullptr ? calmed(now, last[x]) : now);
      }
      ++place;
    }
  }

  static constexpr std::size_t kArea = std::size_t{kShrunkWidth} * kShrunkHeight;
  std::vector<Moments> products_ = std::vector<Moments>(kArea), moments_ = products_;
  std::vector<Line> fitted_ = std::vector<Line>(kArea), lines_ = fitted_;
  Remembered* past_;
  std::vector<Between> columns_;
  std::array<int, kShrunkWidth + 1> starts_{};  // The first column that lies at or after each place.
};

}  // namespace

const Helper kEdge{
    "edge",
    {"guided", "Lines fitted in a small copy, and applied to the source.", HALOTONE_LAUNCHER(edge_launcher)},
    [](const Pass& pass, Store& store) -> PassFunction {
      return EdgeOnCpu(Remembered::of(pass.owner, pass.output, store));
    }};

}  // namespace halotone::person
