#include "kernels/custom/finding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "kernels/image/notation.hpp"

namespace halotone {
namespace {

std::string thread_text(int rank, Block block) {
  return fmt::format("thread ({}, {})", rank % block.width, rank / block.width);
}

std::string culprit_text(const abi::Fault& fault, Block block) {
  return fmt::format("{} of block ({}, {})", thread_text(fault.thread, block), fault.block_x, fault.block_y);
}

Finding out_of_bounds(const abi::Fault& fault, Block block, int halo) {
  using enum abi::Access;
  Finding finding{.kind = Finding::Kind::OutOfBounds, .line = fault.line};
  const std::string who = culprit_text(fault, block);
  if (fault.access == PlaceTile) {
    finding.detail = fmt::format("{} uses a tile that ends at byte {} of shared memory, and the block has {}",
                                 who, fault.x, fault.width);
    finding.advice = "Ask for more in the line '#pragma halotone shared'.";
  } else if (fault.access == ReadTable) {
    finding.detail = fmt::format("{} reads element {} of a table of {}", who, fault.x, fault.width);
    finding.advice = "A table's elements count from 0.";
  } else {
    const bool in_tile = fault.access == ReadTile || fault.access == WriteTile;
    finding.detail =
        fmt::format("{} {} ({}, {}), {} of {}x{}", who,
                    fault.access == ReadTile || fault.access == ReadPicture ? "reads" : "writes", fault.x,
                    fault.y, in_tile ? "past a tile" : "outside a picture", fault.width, fault.height);
    finding.advice =
        "The last blocks reach past the picture's edge. Test with contains(), or keep the index inside with "
        "clamped() or mirrored().";
    if (in_tile) finding.advice = "A tile's columns run from 0 to its width less 1, and its rows likewise.";
    if (in_tile && halo > 0 && fault.width <= block.width && fault.height <= block.height)
      finding.advice =
          fmt::format("The tile has no halo: it needs {} more on each side of the block's own pixels.", halo);
  }
  return finding;
}

/// Where the wrong pixels lie, for a filter that reads `halo` pixels around each.
struct WrongPlaces {
  bool at_border = false;     // Within the halo of the picture's edge.
  bool at_tile_edge = false;  // Or else of a tile's.
  bool inside = false;
};

WrongPlaces places_of(const WrongPixels& wrong, int halo) {
  const ConstImageView marks = wrong.marks.view();
  const auto near_an_end = [halo](int place, int length) { return place < halo || place >= length - halo; };
  WrongPlaces places;
  for (int y = 0; y < marks.height; ++y) {
    for (int x = 0; x < marks.width; ++x) {
      if (marks.row(y)[x] == 0) continue;
      if (near_an_end(x, marks.width) || near_an_end(y, marks.height)) {
        places.at_border = true;
      } else if (near_an_end(x % wrong.tile.width, wrong.tile.width) ||
                 near_an_end(y % wrong.tile.height, wrong.tile.height)) {
        places.at_tile_edge = true;
      } else {
        places.inside = true;
      }
    }
  }
  return places;
}

Finding wrong_result(const abi::Fault& unset, const WrongPixels& wrong, Block block, int halo) {
  using enum Finding::Kind;
  if (wrong.unwritten > 0) {
    return {
        .kind = NeverWritten,
        .detail = fmt::format("no thread writes {} of the pixels", wrong.unwritten),
        .advice = "The grid must cover the picture, so round it up, and each thread must find its own pixel.",
        .harmless = unset.seen == 0};
  }
  const WrongPlaces places = places_of(wrong, halo);
  if (unset.seen != 0) {
    const bool in_halo = halo > 0 && !places.inside;
    return {.kind = in_halo ? MissingHalo : UnsetTile,
            .line = unset.line,
            .detail = fmt::format("{} reads ({}, {}) of the tile, which no thread wrote",
                                  culprit_text(unset, block), unset.x, unset.y),
            .advice = fmt::format(
                "{}Threads outside the picture must load their share before they return.",
                in_halo ? "Load all of the tile, in a loop: its halo can be wider than the block. " : "")};
  }
  // Where a tile is all edge, the pattern says nothing.
  const bool tiles_have_insides = std::min(wrong.tile.width, wrong.tile.height) > 2 * halo;
  if (places.at_tile_edge && !places.inside && tiles_have_insides) {
    return {.kind = MissingHalo,
            .detail = "the insides of the tiles are right, and their edges are wrong",
            .advice = "Pixels at a tile's edge need their neighbours in the next tile. Load those too.",
            .harmless = true};
  }
  if (!places.at_tile_edge && !places.inside &&
      std::min(wrong.result.view().width, wrong.result.view().height) > 2 * halo) {
    return {.kind = WrongBorder,
            .detail = "only pixels near the picture's edge are wrong",
            .advice = "Past the edge, blur mirrors the picture, and morphology repeats its last pixel.",
            .harmless = true};
  }
  return {.kind = WrongValue,
          .detail = "it differs from the CPU's",
          .advice = "Every byte must be equal, so round as the starter does.",
          .harmless = true};
}

}  // namespace

std::string_view Finding::title() const {
  constexpr std::array<std::string_view, 10> kTitles{
      "index out of bounds", "missing barrier", "missing halo", "tile not filled",   "pixels never written",
      "wrong border",        "wrong result",    "bad launch",   "cannot be checked", "refused"};
  return kTitles.at(static_cast<std::size_t>(kind));
}

std::string Finding::clause(std::string_view file) const {
  if (kind == Kind::Limit) return detail;
  return fmt::format("{}{}: {}: {}", file, line > 0 ? fmt::format(":{}", line) : "", title(), detail);
}

std::string Finding::text(std::string_view file) const {
  std::string all =
      kind == Kind::Limit ? fmt::format("{} cannot run so: {}.", file, detail) : clause(file) + ".";
  if (!advice.empty()) all += "\n" + advice;
  if (!setting.empty()) all += fmt::format("\nFound with {}.", setting);
  if (wrong) all += " " + wrong->text;
  return all;
}

std::shared_ptr<const WrongPixels> find_wrong_pixels(Image result, const Image& expected,
                                                     std::span<const unsigned long long> writers,
                                                     const KernelShape& shape, Size tile) {
  if (same_picture(result.view(), expected.view())) return nullptr;
  const Size size = result.layout().size;
  const auto wrong =
      std::make_shared<WrongPixels>(WrongPixels{std::move(result), Image({size, Format::Gray}), tile});
  const auto writer_of = [&](int x, int y) { return writers[static_cast<std::size_t>(y) * size.width + x]; };
  // A kernel that writes through a pointer leaves no trace of who did.
  const auto is_unwritten = [&](int x, int y) {
    return (writers.empty() || writer_of(x, y) == 0) &&
           wrong->result.view().get(x, y) == (expected.view().get(x, y) ^ kWhite);
  };
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      if (wrong->result.view().get(x, y) == expected.view().get(x, y)) continue;
      wrong->marks.view().row(y)[x] = 255;
      wrong->unwritten += is_unwritten(x, y) ? 1 : 0;
      if (wrong->count++ == 0) std::tie(wrong->first_x, wrong->first_y) = std::pair(x, y);
    }
  }
  const int x = wrong->first_x;
  const int y = wrong->first_y;
  std::string whose = fmt::format("in the tile of block ({}, {})", x / tile.width, y / tile.height);
  if (const unsigned long long writer = writers.empty() ? 0 : writer_of(x, y); writer != 0) {
    const unsigned long long block = (writer - 1) / kMaxBlockThreads;
    whose = fmt::format("from {} of block ({}, {})",
                        thread_text(static_cast<int>((writer - 1) % kMaxBlockThreads), shape.block),
                        block % shape.grid.width, block / shape.grid.width);
  }
  wrong->text = fmt::format(
      "{} of {} pixels are wrong. The first is ({}, {}), {}: it {}, and should be {}.", wrong->count,
      size.area(), x, y, whose,
      is_unwritten(x, y) ? "was never written" : "is " + color_text(wrong->result.view().get(x, y)),
      color_text(expected.view().get(x, y)));
  return wrong;
}

std::optional<Finding> diagnose(const abi::Faults& faults, const std::shared_ptr<const WrongPixels>& wrong,
                                Block block, int halo) {
  std::optional<Finding> finding;
  if (faults.outside.seen != 0) {
    finding = out_of_bounds(faults.outside, block, halo);
  } else if (const abi::Fault& race = faults.race; race.seen != 0) {
    finding = {.kind = Finding::Kind::MissingBarrier,
               .line = race.line,
               .detail = fmt::format(
                   "{} reads ({}, {}) of the tile, which {} writes on line {}, and either can come first",
                   culprit_text(race, block), race.x, race.y, thread_text(race.other_thread, block),
                   race.other_line),
               .advice = "Put __syncthreads() between the two, where every thread of the block reaches it."};
  } else if (wrong) {
    // To read what nobody wrote is no mistake in a thread that then writes nothing, so alone it is not one.
    finding = wrong_result(faults.unset, *wrong, block, halo);
  }
  if (finding) finding->wrong = wrong;
  return finding;
}

}  // namespace halotone
