// From the source to a mask that holds still. Someone near a wide camera gets the wide network, which
// flickers least. Anyone else gets the square one, on a window about them, which a search at four times the
// detail finds and keeps right.

#pragma once

#include "kernels/image/sampling.hpp"
#include "kernels/network/steps.hpp"

namespace halotone::person {

inline constexpr Size kWideInput{256, 144};
inline constexpr Size kSquareInput{256, 256};
inline constexpr double kSearchesASecond = 3;

/// The small copy's, and the mask's.
inline Size shrunk_size(Size source) {
  if (100 * source.width > 115 * source.height) return {512, 288};
  return 100 * source.height > 115 * source.width ? Size{288, 512} : Size{384, 384};
}

struct Shrink {
  ConstImageView source;
  ImageView out;

  HALOTONE_PORTABLE void operator()(int x, int y) const {
    out.set(
        x, y,
        pack(shift_rounded(
            cell_mean(source, {0, 0, {source.width, source.height}}, {out.width, out.height}, x, y, 2), 8)));
  }
};

template <class Steps>
struct ShrinkPass {
  Steps steps;

  ShrinkPass(const Pass& /*pass*/, Steps given) : steps(given) {}
  void operator()(const PassInputs& in, ImageView out) const {
    steps.each(out.size(), Shrink{in.first, out});
  }
};

/// Boxes and windows are in the cells of this grid, over the whole picture.
inline constexpr int kGrid = 64;

struct GridBox {
  int left, top, right, bottom;

  [[nodiscard]] HALOTONE_PORTABLE bool empty() const { return right <= left; }

  [[nodiscard]] HALOTONE_PORTABLE GridBox with(GridBox other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    return {least(left, other.left), least(top, other.top), most(right, other.right),
            most(bottom, other.bottom)};
  }

  [[nodiscard]] HALOTONE_PORTABLE int area() const { return (right - left) * (bottom - top); }

  [[nodiscard]] HALOTONE_PORTABLE Rect in(int width, int height) const {
    const int x = left * width / kGrid;
    const int y = top * height / kGrid;
    return {x, y, {most(right * width / kGrid - x, 1), most(bottom * height / kGrid - y, 1)}};
  }
};

/// How the next frame is looked at.
struct Viewpoint {
  int square;  ///< Which twin runs.
  GridBox window;
  int gain;      ///< In 1/256. The networks lose people in dim light.
  int searches;  ///< Whether a search could find anyone new.
};

/// What a frame's steps count.
struct Tally {
  int levels[kGrid];                      ///< Of each cell's brightest channel, in fours.
  int columns[2][kGrid], rows[2][kGrid];  ///< The cells that are person: in the mask, and in the search.
};

/// One row of a grid over the whole picture, as a network's output for a window gives it.
class ChanceRow {
 public:
  /// `counted` is in 1/256.
  HALOTONE_PORTABLE ChanceRow(const int* memory, const nn::Tensor& output, int counted, GridBox window,
                              Size grid, int y)
      : memory_(memory),
        output_(output),
        counted_(counted),
        left_(window.left * grid.width / kGrid),
        right_(window.right * grid.width / kGrid),
        step_((2 * output.width << 15) / (right_ - left_)) {
    const int top = window.top * grid.height / kGrid;
    const int rows = window.bottom * grid.height / kGrid - top;
    if (y < top || y >= top + rows) right_ = 0;
    down_ = between(y - top, (2 * output.height << 15) / rows, 2 * output.height);
  }

  HALOTONE_PORTABLE int operator()(int x) const {
    if (x < left_ || x >= right_) return 0;
    const Between across = between(x - left_, step_, 2 * output_.width);
    const auto along = [&](int row) {
      return mixed(nn::output_at(memory_, output_, across.first, row),
                   nn::output_at(memory_, output_, across.second, row), across.share);
    };
    return mixed(along(down_.first), along(down_.second), down_.share) * counted_ >> 8;
  }

 private:
  HALOTONE_PORTABLE static Between between(int cell, int step, int length) {
    return between_at(((2 * cell + 1) * step >> 8) - 128, length);
  }

  const int* memory_;
  nn::Tensor output_;
  int counted_, left_, right_, step_;
  Between down_{};
};

/// What the steps share.
struct MaskJob {
  ConstImageView source, shrunk;
  const Viewpoint* view;  ///< Null at a start.
  Tally* tally;
  int *memory, *search_memory;
  nn::Tensor inputs[3], outputs[3], means[3];  ///< The wide network's, the square one's and the search's.
  bool searching;

  [[nodiscard]] HALOTONE_PORTABLE bool is_wide() const { return shrunk.width > shrunk.height; }

  [[nodiscard]] HALOTONE_PORTABLE Viewpoint viewpoint() const {
    return view != nullptr ? *view : Viewpoint{is_wide() ? 0 : 1, {0, 0, kGrid, kGrid}, 256, 1};
  }

  /// `which` is the network. None of its answer counts where that covers under 0.4% of the window, and all
  /// from 1.2%, or in a search from 0.4%. Such specks are never a person.
  [[nodiscard]] HALOTONE_PORTABLE ChanceRow chances(int which, GridBox window, Size grid, int y) const {
    const int* values = which == 2 ? search_memory : memory;
    const int* mean = values + means[which].start;
    const int sum = mean[0] + mean[1] + mean[2] + mean[3];
    return {values, outputs[which], clamped(which == 2 ? 64 * (sum - 4) : 16 * (sum - 8), 0, 256),
            window, grid,           y};
  }
};

/// Fills the mask's network, or the search's, and says whether it runs.
struct FeedMask {
  MaskJob job;
  bool search;

  HALOTONE_PORTABLE void operator()(int x, int y) const {
    const Viewpoint view = job.viewpoint();
    int* memory = search ? job.search_memory : job.memory;
    const nn::Tensor& input = job.inputs[search ? 2 : view.square];
    const int choice = !search ? view.square : view.searches != 0 ? 0 : nn::kSkipped;
    if (x + y == 0) memory[0] = choice;
    if (x >= input.width || y >= input.height || choice == nn::kSkipped) return;
    const Size grid{input.width, input.height};
    const Rect whole{0, 0, {job.shrunk.width, job.shrunk.height}};
    const Rgb mean =
        search ? channels_of(job.shrunk.get(x, y)) * 256
        : view.square != 0
            ? cell_mean(job.source, view.window.in(job.source.width, job.source.height), grid, x, y, 2)
            : cell_mean(job.shrunk, whole, grid, x, y, 2);
    const Rgb level = shift_rounded(clamped(shift_rounded(mean * view.gain, 8), 0, 255 * 256) * 257,
                                    15);  // 255 becomes kOne.
    memory[input.at(0, y * input.width + x)] = level.r;
    memory[input.at(1, y * input.width + x)] = level.g;
    memory[input.at(2, y * input.width + x)] = level.b;
  }
};

struct ClearTally {
  Tally* tally;

  HALOTONE_PORTABLE void operator()(int x, int /*y*/) const {
    tally->levels[x] = tally->columns[0][x] = tally->columns[1][x] = tally->rows[0][x] = tally->rows[1][x] =
        0;
  }
};

struct CountCells {
  MaskJob job;
  bool has_mask;

  HALOTONE_PORTABLE void operator()(int x, int y) const {
    const Viewpoint view = job.viewpoint();
    const Rgb color = channels_of(color_under(job.shrunk, x, y, {kGrid, kGrid}));
    count_up(job.tally->levels[brightest(color) / 4]);
    for (int search = 0; has_mask && search < (job.searching && view.searches != 0 ? 2 : 1); ++search) {
      const GridBox window = search != 0 ? GridBox{0, 0, kGrid, kGrid} : view.window;
      if (job.chances(search != 0 ? 2 : view.square, window, {kGrid, kGrid}, y)(x) < nn::kOne / 2) continue;
      count_up(job.tally->columns[search][x]);
      count_up(job.tally->rows[search][y]);
    }
  }
};

/// Chooses the next viewpoint, from the tally.
struct Aim {
  MaskJob job;
  Viewpoint* next;
  bool has_mask;
  bool starting;

  /// Returns how many cells are person.
  HALOTONE_PORTABLE int box_of(int search, GridBox& box) const {
    constexpr int kFewest = 2;
    box = {kGrid, kGrid, 0, 0};
    int cells = 0;
    HALOTONE_UNROLLED
    for (int place = 0; place < kGrid; ++place) {
      const int column = job.tally->columns[search][place];
      cells += column;
      if (column >= kFewest) box = {least(box.left, place), box.top, place + 1, box.bottom};
      if (job.tally->rows[search][place] > 0) box = {box.left, least(box.top, place), box.right, place + 1};
    }
    return cells;
  }

  /// The box and 15% more on each side, made square as far as the picture allows.
  [[nodiscard]] HALOTONE_PORTABLE GridBox window_about(GridBox box) const {
    const int width = job.source.width;
    const int height = job.source.height;
    const int side = most(most((box.right - box.left) * width, (box.bottom - box.top) * height) * 13 / 10,
                          least(width, height) * kGrid / 4);
    const int across = least(divide_up(side, width) + 1, kGrid);
    const int down = least(divide_up(side, height) + 1, kGrid);
    const int left = clamped((box.left + box.right - across) / 2, 0, kGrid - across);
    const int top = clamped((box.top + box.bottom - down) / 2, 0, kGrid - down);
    return {left, top, left + across, top + down};
  }

  /// 200 over the 99th percentile, from 1 to 8.
  [[nodiscard]] HALOTONE_PORTABLE int gain() const {
    int level = 0;
    HALOTONE_UNROLLED
    for (int bin = 0, below = 0; bin < kGrid; ++bin) {
      if (below < kGrid * kGrid * 99 / 100) level = 4 * bin + 2;
      below += job.tally->levels[bin];
    }
    return clamped(200 * 256 / level, 256, 8 * 256);
  }

  HALOTONE_PORTABLE void operator()(int /*x*/, int /*y*/) const {
    constexpr int kWhole = kGrid * kGrid;
    Viewpoint view = job.viewpoint();
    const int wanted = gain();
    if (starting || 8 * abs(wanted - view.gain) > view.gain)
      view.gain = starting ? wanted : (3 * view.gain + wanted) / 4;
    if (has_mask) {
      GridBox own, found;
      const int cells = box_of(0, own);
      box_of(1, found);
      const GridBox all = own.with(found);
      const GridBox window = view.window;
      const bool searched = job.searching && view.searches != 0;
      const bool near = job.is_wide() && 100 * cells > kWhole * (view.square != 0 ? 22 : 15);
      // The window is held until the person nears its edge, since each move makes the mask flicker.
      const int margin = 1 + (window.right - window.left) / 24;
      const bool cramped =
          !all.empty() &&
          (most(all.left - margin, 0) < window.left || most(all.top - 1, 0) < window.top ||
           least(all.right + margin, kGrid) > window.right || least(all.bottom + 1, kGrid) > window.bottom);
      if (near || (all.empty() && searched)) {
        view.square = job.is_wide() ? 0 : 1;
        view.window = {0, 0, kGrid, kGrid};
      } else if (cramped ||
                 (searched && (view.square == 0 || 3 * window_about(all).area() < 2 * window.area()))) {
        view.square = 1;
        view.window = window_about(all);
      }
      view.searches = !near && (view.window.area() < kWhole || 100 * cells < 22 * kWhole) ? 1 : 0;
    }
    *next = view;
  }
};

/// The mask as it is remembered: 1 to 4097, and 0 for no past.
using Settled = std::uint16_t;

/// A small change is noise, and is followed slowly. A large one is motion, and is followed in the same frame.
struct Settle {
  static constexpr int kRun = 4;

  MaskJob job;
  const Settled* last;
  Settled* next;
  ImageView out;

  HALOTONE_PORTABLE void operator()(int run, int y) const {
    const Viewpoint view = job.viewpoint();
    const ChanceRow chance = job.chances(view.square, view.window, {out.width, out.height}, y);
    HALOTONE_UNROLLED
    for (int x = kRun * run; x < kRun * (run + 1); ++x) {
      const int place = y * out.width + x;
      int now = 1 + 8 * chance(x);
      if (last != nullptr)
        now = mixed(last[place], now,
                    clamped(32 + (7 * (now - last[place]) * (now - last[place]) >> 16), 0, 256));
      next[place] = static_cast<Settled>(now);
      out.row(y)[x] = static_cast<std::uint8_t>(((now - 1) * 255 + 2048) >> 12);
    }
  }
};

/// Reads the source and the small copy, and writes the mask at that one's size.
template <class Steps>
class MaskPass {
 public:
  MaskPass(const Pass& pass, Steps steps)
      : steps_(steps),
        twins_{&nn::network(nn::Model::WideMask, kWideInput),
               &nn::network(nn::Model::SquareMask, kSquareInput)},
        seeker_(&nn::network(nn::Model::WideMask, pass.output.size)),
        network_(steps.store->keep(twins_, [&] { return steps.network(twins_, true); })),
        search_(steps.store->keep(seeker_, [&] { return steps.network({seeker_, seeker_}, true); })),
        tally_(steps.store->template allocate<Tally>(1)),
        trials_(steps.store->template allocate<Viewpoint>(2)),
        past_(&Remembered::of(pass.owner,
                              {{2 * pass.output.size.width, pass.output.size.height + 1}, Format::Gray},
                              *steps.store)),
        pulse_(&Pulse::of(pass.owner, *steps.store)) {}

  void operator()(const PassInputs& in, ImageView out) const {
    past_->turn(in.history);
    const bool has_past = past_->last.data != nullptr;
    MaskJob job{in.first,
                in.second,
                nullptr,
                tally_,
                network_.memory,
                search_.memory,
                {twins_.first->input, twins_.second->input, seeker_->input},
                {twins_.first->output, twins_.second->output, seeker_->output},
                {twins_.first->extra, twins_.second->extra, seeker_->extra},
                pulse_->due(in, kSearchesASecond, has_past)};
    if (has_past) {
      job.view = reinterpret_cast<const Viewpoint*>(past_->last.row(out.height));
    } else {
      // A still gets all that a video would come to: its gain, then its window, and then its mask.
      look(job, trials_, false, true);
      job.view = trials_;
      look(job, trials_ + 1, true, true);
      job.view = trials_ + 1;
      job.searching = false;
    }
    look(job, reinterpret_cast<Viewpoint*>(past_->next.row(out.height)), true, false);
    steps_.each({out.width / Settle::kRun, out.height},
                Settle{job, values_in<const Settled>(past_->last), values_in<Settled>(past_->next), out});
  }

 private:
  void look(const MaskJob& job, Viewpoint* next, bool with_networks, bool starting) const {
    steps_.each({kGrid, 1}, ClearTally{tally_});
    if (with_networks) {
      steps_.each(kSquareInput, FeedMask{job, false});
      network_.run();
    }
    if (with_networks && job.searching) {
      steps_.each(job.shrunk.size(), FeedMask{job, true});
      search_.run();
    }
    steps_.each({kGrid, kGrid}, CountCells{job, with_networks});
    steps_.each({1, 1}, Aim{job, next, with_networks, starting});
  }

  Steps steps_;
  nn::Twins twins_;
  const nn::Network* seeker_;
  typename Steps::Network network_, search_;
  Tally* tally_;
  Viewpoint* trials_;
  Remembered* past_;  // The settled mask, and under it the viewpoint.
  Pulse* pulse_;
};

}  // namespace halotone::person
