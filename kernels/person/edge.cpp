#include "kernels/person/edge.hpp"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>

#include "kernels/image/mat.hpp"

namespace halotone::person {
namespace {

class EdgeOnCpu {
 public:
  void operator()(const PassInputs& in, ImageView out) {
    fit_lines(in.second, in.third);
    if (std::ssize(columns_) != out.width) {
      columns_ = places_between(out.width, kShrunkWidth);
      for (int place = 0; place <= kShrunkWidth; ++place)
        starts_[place] = static_cast<int>(std::ranges::lower_bound(columns_, place, {}, &Between::first) -
                                          columns_.begin());
    }
    // A pass that is new has no past, though others have.
    const bool remembers = in.history.valid && !past_[in.history.read].empty();
    cv::Mat& next = past_[in.history.read ^ 1];
    for_each_row(out.height, [&](int y) {
      apply_lines(in.first, remembers ? past_[in.history.read].ptr(y) : nullptr, out.row(y), y);
    });
    as_mat(out).copyTo(next);
  }

 private:
  static void sum_windows(const cv::Mat& from, cv::Mat& to) {
    const int side = 2 * kEdgeRadius + 1;
    cv::boxFilter(from, to, CV_32S, {side, side}, {-1, -1}, false, cv::BORDER_REPLICATE);
  }

  void fit_lines(ConstImageView shrunk, ConstImageView mask) {
    for_each_row(kShrunkHeight, [&](int y) {
      auto* row = products_.ptr<Moments>(y);
      for (int x = 0; x < kShrunkWidth; ++x) {
        const int gray = luma(shrunk.get(x, y));
        const int level = rough_level(mask, x, y);
        row[x] = {gray, level, gray * gray, gray * level};
      }
    });
    sum_windows(products_, moments_);
    for_each_row(kShrunkHeight, [&](int y) {
      std::transform(moments_.ptr<Moments>(y), moments_.ptr<Moments>(y) + kShrunkWidth, fitted_.ptr<Line>(y),
                     fitted_line);
    });
    sum_windows(fitted_, lines_);
    for_each_row(kShrunkHeight, [&](int y) {
      std::transform(lines_.ptr<Line>(y), lines_.ptr<Line>(y) + kShrunkWidth, lines_.ptr<Line>(y), mean_line);
    });
  }

  /// Away from the edge a line is flat, and gives 0 or 255, so whole runs of pixels are filled unread.
  void apply_lines(ConstImageView source, const std::uint8_t* last, std::uint8_t* out, int y) const {
    const Between rows = place_between(y, source.height, kShrunkHeight);
    std::array<Line, kShrunkWidth + 1> row;
    std::transform(lines_.ptr<Line>(rows.first), lines_.ptr<Line>(rows.first) + kShrunkWidth,
                   lines_.ptr<Line>(rows.second), row.begin(),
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

  cv::Mat products_ = cv::Mat(kShrunkHeight, kShrunkWidth, CV_32SC4);
  cv::Mat fitted_ = cv::Mat(kShrunkHeight, kShrunkWidth, CV_32SC2);
  cv::Mat moments_, lines_;
  std::array<cv::Mat, 2> past_;
  std::vector<Between> columns_;
  std::array<int, kShrunkWidth + 1> starts_{};  // The first column that lies at or after each place.
};

}  // namespace

const Filter& edge_filter() {
  static const Filter filter{
      .name = "edge",
      .variants = {{"guided", "Lines fitted in a small copy, and applied to the source.",
                    HALOTONE_LAUNCHER(edge_launcher)}},
      .prepare_cpu = [](const Stage&) { return EdgeOnCpu(); },
      .output = [](const Stage&, Layout source) { return Layout{source.size, Format::Gray}; }};
  return filter;
}

}  // namespace halotone::person
