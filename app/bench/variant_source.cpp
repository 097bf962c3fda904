#include "app/bench/variant_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "kernels/filters/blur/blur.hpp"

namespace halotone {

std::map<std::string_view, std::string_view> embedded_filter_sources();

namespace {

/// Lines are found by what they hold, each after the one before. A test checks that all are still there.
struct SourceNote {
  std::string_view launcher;
  std::vector<std::string_view> marks;
  std::optional<SharedAccess> shared;
};

const SourceNote* note_on(std::string_view launcher) {
  static const std::vector<SourceNote> kNotes{
      {"grayscale_strided_launcher", {"BLOCK grayscale_strided(", "const int x =", "const int y ="}},
      {"grayscale_coalesced_launcher", {"BLOCK grayscale_coalesced(", "const int x =", "const int y ="}},
      {"grayscale_shared_launcher",
       {"BLOCK grayscale_shared(", "tile[thread_rank()] =", "__syncthreads", "out.set("},
       SharedAccess{4}},
      {"blur_global_launcher", {"BLOCK blur_global(", "pass.load("}},
      {"blur_partial_tile_launcher",
       {"BLOCK blur_partial_tile(", "*own =", "__syncthreads", "return place + offset", ": pass.load("},
       SharedAccess{4}},
      {"blur_halo_tile_launcher",
       {"BLOCK blur_halo_tile(", "for (int offset", "own[offset * stride] =", "__syncthreads", "convolve("},
       SharedAccess{4}},
      {"blur_packed_launcher",
       {"= __dp4a(", "= __dp2a_hi(", "BLOCK blur_packed(", "__syncthreads", "__syncthreads"},
       SharedAccess{4, "This is the pass along the rows."}},
      {"blur_tensor_launcher",
       {"multiply_add(upper", "multiply_add(lows", "__global__", "__syncthreads"},
       SharedAccess{4 * tensor_shape(1).plane_pitch(), "This is a matrix being loaded, for k up to 8.", 4}},
      {"threshold_registers_launcher", {"BLOCK threshold_registers(", "out.set("}},
      {"threshold_shared_packed_launcher",
       {"BLOCK threshold_shared(", "tile.put(", "tile.get(", "threshold_shared<PackedTile>"},
       SharedAccess{4}},
      {"threshold_shared_planar_launcher",
       {"BLOCK threshold_shared(", "tile.put(", "tile.get(", "threshold_shared<PlanarTile>"},
       SharedAccess{1}},
      {"morphology_registers_launcher", {"BLOCK erode_registers(", "erosion.read("}},
      {"morphology_shared_planar_launcher",
       {"void erode_from_tile(", "tile.put(", "__syncthreads", "return y * width + x",
        "erode_shared<false, PlanarTile>"},
       SharedAccess{1}},
      {"morphology_shared_packed_launcher",
       {"void erode_from_tile(", "tile.put(", "__syncthreads", "return y * width + x",
        "erode_shared<true, PackedTile>"},
       SharedAccess{4}},
      {"morphology_colliding_pitch_launcher",
       {"BLOCK erode_transposed(", "column_pitch(", "x * pitch + y", "erode_transposed<false>"},
       SharedAccess{4 * kBanks}},
      {"morphology_padded_pitch_launcher",
       {"BLOCK erode_transposed(", "column_pitch(", "x * pitch + y", "erode_transposed<true>"},
       SharedAccess{4 * (kBanks + 1)}},
      {"morphology_vectorized_launcher",
       {"void erode_row(", "BLOCK erode_vectorized(", "planes[channel *", "__syncthreads",
        "const Word* centre =", "store_quad("},
       SharedAccess{4}},
      {"pixelate_strips_launcher",
       {"__global__", "sum_words<", "meet();", "run_program<", "strip.colors[own] =", "meet();",
        "write_quad("},
       SharedAccess{4, "This is each cell's colour being stored."}},
      {"wavefront_launcher",
       {"Word pixels[kWarp][kChunk + 1]", "dither_diffused(", "__global__", "advance_wave<"},
       SharedAccess{4 * 17, "Each thread has a row of 16 pixels, and a word of padding."}},
      {"multiply_direct_launcher", {"BLOCK multiply_direct(", "out.set("}},
      {"multiply_shared_launcher",
       {"BLOCK multiply_shared(",
        "picture_tile[thread_rank()] =", "mask_tile[thread_rank()] =", "__syncthreads"},
       SharedAccess{4}},
      {"quantize_naive_launcher", {"BLOCK quantize_naive(", "powf(", "for (int index", "sqrtf("}},
      {"quantize_shared_launcher",
       {"BLOCK quantize_shared(", "entries[index] =", "__syncthreads", "search_all("},
       SharedAccess{0}}};
  const auto found = std::ranges::find(kNotes, launcher, &SourceNote::launcher);
  return found == kNotes.end() ? nullptr : &*found;
}

bool holds(std::string_view line, std::string_view part) { return line.find(part) != std::string_view::npos; }

/// With no note, a kernel's heads, its loads and stores of quads, and where its threads meet.
bool usually_matters(std::string_view line) {
  constexpr std::array<std::string_view, 6> kSigns{"__global__", "__syncthreads", "shared_memory<",
                                                   "__shfl",     "load_quad(",    "store_quad("};
  return std::ranges::any_of(kSigns, [&](std::string_view sign) { return holds(line, sign); });
}

}  // namespace

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines.push_back(text.substr(0, end > 0 && text[end - 1] == '\r' ? end - 1 : end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::optional<VariantSource> variant_source(const Variant& variant) {
  const std::string definition = fmt::format("PassFunction {}(", variant.launcher.name);
  const auto files = embedded_filter_sources();
  const auto file =
      std::ranges::find_if(files, [&](const auto& entry) { return holds(entry.second, definition); });
  if (file == files.end()) return std::nullopt;
  VariantSource source{.path = file->first, .lines = lines_of(file->second)};
  const SourceNote* note = note_on(variant.launcher.name);
  for (int line = 0; line < std::ssize(source.lines); ++line) {
    const std::size_t next = source.marked.size();
    if (note == nullptr ? usually_matters(source.lines[line])
                        : next < note->marks.size() && holds(source.lines[line], note->marks[next]))
      source.marked.push_back(line + 1);
  }
  if (note != nullptr && source.marked.size() < note->marks.size()) source.marked.clear();
  if (note != nullptr) source.shared = note->shared;
  // It opens at the comment above the first of them.
  source.start = source.marked.empty() ? 1 : source.marked.front();
  while (source.start > 1 && !source.lines[source.start - 2].empty()) --source.start;
  return source;
}

int SharedAccess::conflict_ways() const {
  std::array<std::set<int>, kBanks> wanted;
  for (int thread = 0; thread < threads(); ++thread) {
    for (int word = word_of(thread); word < word_of(thread) + words; ++word)
      wanted[word % kBanks].insert(word);
  }
  return static_cast<int>(
      std::ranges::max(wanted, {}, [](const std::set<int>& bank) { return bank.size(); }).size());
}

}  // namespace halotone
