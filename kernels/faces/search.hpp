// Finding faces: the network has an anchor for each 4x4 cell of its input, with a score and a box.

#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "kernels/faces/faces.hpp"
#include "kernels/network/steps.hpp"

namespace halotone::faces {

/// How the source lies in a network's input.
struct Lens {
  nn::Tensor input, scores, boxes;
  int* memory;
  Rect picture;  ///< Where the source is.
  int mirrored;  ///< How far its edges are mirrored out, since half a face is never found. Beyond that is
                 ///< black.
  int points;
};

/// The input's size, and all of a Lens but its network. `large` finds faces down to 4% of the height.
inline std::pair<Size, Lens> lens_for(Size source, bool large, bool mirrors) {
  constexpr int kSmallSide = 192;
  constexpr int kLargestSide = 992;
  const double scale = std::min(std::sqrt(512.0 * 288 / static_cast<double>(source.area())),
                                1.0 * kLargestSide / std::max(source.width, source.height));
  const Size size = large ? Size{std::max(1, nearest_int(source.width * scale)),
                                 std::max(1, nearest_int(source.height * scale))}
                          : fit_inside(source, {kSmallSide, kSmallSide});
  const int mirrored = !mirrors ? 0 : large ? 16 : 24;
  const Size input =
      mirrors ? Size{round_up(size.width + 2 * mirrored, 32), round_up(size.height + 2 * mirrored, 32)}
              : Size{kSmallSide, kSmallSide};
  return {input,
          {{},
           {},
           {},
           nullptr,
           {(input.width - size.width) / 2, (input.height - size.height) / 2, size},
           mirrored,
           large ? 2 : 4}};
}

inline constexpr int kThumbnailSide = 12;

/// What the search remembers.
struct SearchMemory {
  Faces faces;
  Color thumbnail[kThumbnailSide * kThumbnailSide];  ///< As of the last look for a cut.
};

struct Peaks {
  static constexpr int kMost = 256;

  int count;
  int cut;
  Face faces[kMost];
};

/// Passes what is remembered on, and to `out`. With a source, it takes a new thumbnail.
struct CarryFaces {
  static constexpr int kWords = sizeof(SearchMemory) / sizeof(int);

  const SearchMemory* last;
  SearchMemory* next;
  Faces* out;
  std::uint32_t now;
  ConstImageView source;

  HALOTONE_PORTABLE void operator()(int word, int /*y*/) const {
    const int cell = word - static_cast<int>(sizeof(Faces) / sizeof(int));
    std::uint32_t value = last != nullptr ? reinterpret_cast<const std::uint32_t*>(last)[word] : 0;
    if (word == offsetof(Faces, now) / sizeof(int)) value = now;
    if (cell >= 0 && source.data != nullptr) {
      value = pack(shift_rounded(
          cell_mean(source, {0, 0, {source.width, source.height}}, {kThumbnailSide, kThumbnailSide},
                    cell % kThumbnailSide, cell / kThumbnailSide, 3),
          8));
    }
    reinterpret_cast<std::uint32_t*>(next)[word] = value;
    if (cell < 0) reinterpret_cast<std::uint32_t*>(out)[word] = value;
  }
};

/// Says whether the networks run: when it is due, or after what may be a cut.
struct BeginSearch {
  const SearchMemory *last, *next;
  Peaks* peaks;
  int *small, *large;
  bool due;
  int cut_cells;  ///< How many must have changed.

  HALOTONE_PORTABLE void operator()(int /*x*/, int /*y*/) const {
    constexpr int kChange = 3 * 24 * 24;
    int changed = 0;
    if (last != nullptr && cut_cells > 0) {
      HALOTONE_UNROLLED
      for (int cell = 0; cell < kThumbnailSide * kThumbnailSide; ++cell) {
        const Rgb change = channels_of(next->thumbnail[cell]) - channels_of(last->thumbnail[cell]);
        changed += dot(change, change) > kChange ? 1 : 0;
      }
    }
    peaks->count = 0;
    peaks->cut = changed > cut_cells ? 1 : 0;
    *small = *large = due || changed > cut_cells ? 0 : nn::kSkipped;
  }
};

struct FeedFaces {
  Lens lens;
  ConstImageView source;

  HALOTONE_PORTABLE void operator()(int x, int y) const {
    if (lens.memory[0] == nn::kSkipped) return;
    const Size size = lens.picture.size;
    const int column = x - lens.picture.x;
    const int row = y - lens.picture.y;
    Rgb mean{};
    if (least(column, row) >= -lens.mirrored && most(column - size.width, row - size.height) < lens.mirrored)
      mean = cell_mean(source, {0, 0, {source.width, source.height}}, size, reflect(column, size.width),
                       reflect(row, size.height), lens.points);
    const Rgb level = shift_rounded(mean * 257, 14) + -nn::kOne;
    lens.memory[lens.input.at(0, y * lens.input.width + x)] = level.r;
    lens.memory[lens.input.at(1, y * lens.input.width + x)] = level.g;
    lens.memory[lens.input.at(2, y * lens.input.width + x)] = level.b;
  }
};

/// An anchor that scores best among its neighbours is a face, whose box is the mean of those that overlap its
/// own.
struct FindPeaks {
  Lens lens;
  Size source;
  Peaks* peaks;
  int first_id;

  /// In 1/64 of the input's pixels.
  [[nodiscard]] HALOTONE_PORTABLE Face anchor(int x, int y) const {
    static_assert(nn::kOne / nn::kBoxScale == 64);
    const auto box = [&](int channel) { return nn::output_at(lens.memory, lens.boxes, x, y, channel, 16); };
    return {256 * x + 128 + box(0),
            256 * y + 128 + box(1),
            most(most(box(2), box(3)), 64),
            nn::output_at(lens.memory, lens.scores, x, y),
            0,
            0};
  }

  HALOTONE_PORTABLE void operator()(int x, int y) const {
    if (lens.memory[0] == nn::kSkipped || nn::output_at(lens.memory, lens.scores, x, y) < kScoreToKeep)
      return;
    const Face own = anchor(x, y);
    Rgb sum{};
    int weights = 0;
    for (int row = most(y - 2, 0); row < least(y + 3, 2 * lens.scores.height); ++row) {
      for (int column = most(x - 2, 0); column < least(x + 3, 2 * lens.scores.width); ++column) {
        const Face other = anchor(column, row);
        if (other.score < kScoreToKeep || !overlap(own, other)) continue;
        if (other.score > own.score) return;
        const int weight = least(other.score - 2 * kScoreToKeep, 2048) / 16;
        sum = sum + Rgb{other.x, other.y, other.side} * weight;
        weights += weight;
      }
    }
    const auto in_source = [&](int total, int origin, int length, int shown) {
      return static_cast<int>(1LL * (total / weights - 64 * origin) * length / (4 * shown));
    };
    const Rect& shown = lens.picture;
    const Face face{
        in_source(sum.r, shown.x, source.width, shown.size.width),
        in_source(sum.g, shown.y, source.height, shown.size.height),
        most(in_source(sum.b, 0, source.width + source.height, shown.size.width + shown.size.height), 16),
        own.score,
        first_id + 1024 * y + x,
        0};
    if (2 * least(face.x, face.y) < -face.side ||
        2 * most(face.x - 16 * source.width, face.y - 16 * source.height) > face.side)
      return;
    if (const int place = count_up(peaks->count); place < Peaks::kMost) peaks->faces[place] = face;
  }
};

/// Puts the peaks in order, since threads found them in any, and keeps the best of those that overlap.
struct EndSearch {
  Peaks* peaks;
  const int* choice;
  Faces *next, *out;

  HALOTONE_PORTABLE void operator()(int /*x*/, int /*y*/) const {
    if (*choice == nn::kSkipped) return;
    Face* found = peaks->faces;
    next->crowded = peaks->count > Peaks::kMost ? 1 : 0;
    int count = next->crowded != 0 ? 0 : peaks->count;
    for (int place = 0; place < count; ++place) {
      int best = place;
      for (int other = place + 1; other < count; ++other) {
        if (found[other].score > found[best].score ||
            (found[other].score == found[best].score && found[other].id < found[best].id))
          best = other;
      }
      const Face winner = found[best];
      found[best] = found[place];
      found[place] = winner;
      for (int other = count - 1; other > place; --other) {
        if (overlap(winner, found[other])) found[other] = found[--count];
      }
    }
    update_tracks(*next, found, count, peaks->cut != 0);
    const int words = static_cast<int>((offsetof(Faces, faces) + next->count * sizeof(Face)) / sizeof(int));
    for (int word = 0; word < words; ++word)
      reinterpret_cast<int*>(out)[word] = reinterpret_cast<const int*>(next)[word];
  }
};

/// Reads the source, and writes Faces.
template <class Steps>
class SearchPass {
 public:
  SearchPass(const Pass& pass, Steps steps)
      : steps_(steps),
        search_(search_of(pass)),
        peaks_(steps.store->template allocate<Peaks>(1)),
        past_(&Remembered::of(pass.owner, layout_for_values<SearchMemory>(), *steps.store)),
        pulse_(&Pulse::of(pass.owner, *steps.store)),
        eyes_(steps.store->keep(pass.input.size, [&] {
          std::vector<Eye> eyes;
          for (const bool large : {false, true}) {
            if (large && !thorough()) break;
            auto [size, lens] = lens_for(pass.input.size, large, thorough());
            const nn::Network& model = nn::network(nn::Model::Faces, size);
            const typename Steps::Network network = steps.network({&model, &model}, watches_for_cuts());
            eyes.push_back({{model.input, model.output, model.extra, network.memory, lens.picture,
                             lens.mirrored, lens.points},
                            network});
          }
          return eyes;
        })) {}

  void operator()(const PassInputs& in, ImageView out) const {
    if (search_ == FaceSearch::ToCover && in.frame->faces) {
      steps_.put(out.data, in.frame->faces.get(), sizeof(Faces));
      return;
    }
    past_->turn(in.history);
    const auto* last = values_in<const SearchMemory>(past_->last);
    auto* next = values_in<SearchMemory>(past_->next);
    const bool due =
        pulse_->due(in, search_ == FaceSearch::ToFollow ? 10 : kMeterSearchesASecond, last != nullptr) ||
        search_ == FaceSearch::ToCover || search_ == FaceSearch::ToMeterEachFrame;
    const bool looks = due || watches_for_cuts();
    const auto now = static_cast<std::uint32_t>(
        static_cast<std::int64_t>(std::fmod(std::round(1000 * in.frame->time), 0x1p32)));
    // A search that meters each frame alone has no past.
    if (search_ == FaceSearch::ToMeterEachFrame) last = nullptr;
    steps_.each({CarryFaces::kWords, 1},
                CarryFaces{last, next, values_in<Faces>(out), now, looks ? in.first : ConstImageView()});
    if (!looks) return;
    // What is covered stays so through a cut. Between searches that are far apart, much may change without
    // one.
    const int cut_cells =
        search_ == FaceSearch::ToCover ? 0 : kThumbnailSide * kThumbnailSide / (watches_for_cuts() ? 10 : 2);
    steps_.each({1, 1}, BeginSearch{last, next, peaks_, eyes_.front().lens.memory, eyes_.back().lens.memory,
                                    due, cut_cells});
    for (int first_id = 0; const Eye& eye : eyes_) {
      const Size size{eye.lens.input.width, eye.lens.input.height};
      steps_.each(size, FeedFaces{eye.lens, in.first});
      eye.network.run();
      steps_.each({size.width / 4, size.height / 4}, FindPeaks{eye.lens, in.first.size(), peaks_, first_id});
      first_id += 1 << 20;
    }
    steps_.each({1, 1}, EndSearch{peaks_, eyes_.front().lens.memory, &next->faces, values_in<Faces>(out)});
  }

 private:
  [[nodiscard]] bool watches_for_cuts() const { return search_ == FaceSearch::ToFollow; }
  [[nodiscard]] bool thorough() const { return watches_for_cuts() || search_ == FaceSearch::ToCover; }

  struct Eye {
    Lens lens;
    typename Steps::Network network;
  };

  Steps steps_;
  FaceSearch search_;
  Peaks* peaks_;
  Remembered* past_;
  Pulse* pulse_;
  std::vector<Eye> eyes_;
};

}  // namespace halotone::faces
