#include "kernels/looks/cube_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"

namespace halotone {
namespace {

constexpr int kLargestCube = 129;
constexpr int kLongestCurve = 65536;
constexpr std::size_t kMostCubeBytes = 128 << 20;

using Triple = std::array<double, 3>;

struct CubeTable {
  int size = 0;
  std::optional<std::array<Triple, 2>> domain;

  /// Where a value lies among the entries.
  [[nodiscard]] double place_of(double value, int channel) const {
    const double low = domain ? (*domain)[0].at(channel) : 0, high = domain ? (*domain)[1].at(channel) : 1;
    if (high <= low) throw Error("its input range ends before it starts.");
    return std::clamp((value - low) / (high - low), 0.0, 1.0) * (size - 1);
  }
};

struct CubeText {
  CubeTable curves, cube;
  std::optional<std::array<Triple, 2>> domain;  // Of the first table.
  std::vector<Triple> rows;

  [[nodiscard]] std::size_t wanted() const {
    return curves.size + static_cast<std::size_t>(cube.size) * cube.size * cube.size;
  }
};

Triple cube_numbers(std::span<const std::string_view> words, std::size_t count) {
  constexpr double kLargest = 1e9;
  if (words.size() != count)
    throw Error(fmt::format("it should have {} number{}, between spaces.", count, count == 1 ? "" : "s"));
  Triple numbers{};
  for (std::size_t i = 0; i < count; ++i) {
    numbers.at(i) = parse_number<double>(words[i].substr(words[i].starts_with('+') ? 1 : 0)).value_or(NAN);
    if (std::abs(numbers.at(i)) <= kLargest) continue;
    throw Error(fmt::format(
        "'{}' is not a number.{}", excerpt(words[i]),
        words[i].find(',') != std::string_view::npos ? " Decimals take a point, not a comma." : ""));
  }
  return numbers;
}

void read_cube_line(std::string_view line, CubeText& file) {
  const std::vector<std::string_view> words = split(line.substr(0, line.find('#')), kWhiteSpace);
  if (words.empty()) return;
  const std::string word = lower_case(words.front());
  const std::span values = std::span(words).subspan(1);
  CubeTable& table = word.starts_with("lut_1d") ? file.curves : file.cube;
  if (word == "lut_1d_size" || word == "lut_3d_size") {
    const int most = &table == &file.cube ? kLargestCube : kLongestCurve;
    const double size = cube_numbers(values, 1)[0];
    if (table.size > 0) throw Error("it gives the size a second time.");
    if (size < 2 || size > most || size != std::floor(size))
      throw Error(fmt::format("the size is {}, and may be from 2 to {}.", size, most));
    table.size = static_cast<int>(size);
  } else if (word == "lut_1d_input_range" || word == "lut_3d_input_range") {
    const auto [low, high, unused] = cube_numbers(values, 2);
    table.domain = {Triple{low, low, low}, Triple{high, high, high}};
  } else if (word == "domain_min" || word == "domain_max") {
    if (!file.domain) file.domain = {Triple{0, 0, 0}, Triple{1, 1, 1}};
    (*file.domain)[int{word == "domain_max"}] = cube_numbers(values, 3);
  } else if (word == "lut_in_video_range" || word == "lut_out_video_range") {
    throw Error("the table is for video levels. Export it for full-range data.");
  } else if (std::isalpha(static_cast<unsigned char>(word.front())) == 0 || word == "nan" || word == "inf") {
    if (file.wanted() == 0) throw Error("numbers come before any LUT_3D_SIZE or LUT_1D_SIZE.");
    if (file.rows.size() == file.wanted())
      throw Error(fmt::format("there are more than the {} entries that its size calls for.", file.wanted()));
    file.rows.push_back(cube_numbers(words, 3));
  }
}

CubeEntry cube_entry(const Triple& row) {
  const auto fixed = [](double value) {
    return static_cast<std::int16_t>(std::lround(std::clamp(value, -4.0, 4.0) * 255 * 32));
  };
  return {fixed(row[0]), fixed(row[1]), fixed(row[2])};
}

}  // namespace

ColorCube parse_cube(std::string_view text) {
  CubeText file;
  for (std::size_t start = 0, number = 1; start < text.size(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    try {
      read_cube_line(text.substr(start, end - start), file);
    } catch (const Error& error) {
      throw Error(fmt::format("line {}: {}", number, error.what()));
    }
    start = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
  }
  if (file.wanted() == 0) throw Error("it has no LUT_3D_SIZE or LUT_1D_SIZE, so it is no .cube file.");
  if (file.rows.size() < file.wanted())
    throw Error(fmt::format("it is cut short: it has {} of the {} entries that its size calls for.",
                            file.rows.size(), file.wanted()));
  if (CubeTable& first = file.curves.size > 0 ? file.curves : file.cube; !first.domain)
    first.domain = file.domain;
  if (file.cube.size == 0) {
    file.cube = {.size = 2};
    for (int corner = 0; corner < 8; ++corner)
      file.rows.push_back({1.0 * (corner & 1), 1.0 * (corner >> 1 & 1), 1.0 * (corner >> 2)});
  }

  ColorCube cube{.side = file.cube.size};
  std::ranges::transform(std::span(file.rows).subspan(file.curves.size), std::back_inserter(cube.entries),
                         cube_entry);
  for (int channel = 0; channel < 3; ++channel) {
    for (int level = 0; level < kLevels; ++level) {
      double value = level / 255.0;
      if (file.curves.size > 0) {
        const double place = file.curves.place_of(value, channel);
        const int below = std::min(static_cast<int>(place), file.curves.size - 2);
        value = std::lerp(file.rows[below].at(channel), file.rows[below + 1].at(channel), place - below);
      }
      const double place = file.cube.place_of(value, channel);
      const int below = std::min(static_cast<int>(place), cube.side - 2);
      cube.places.of[channel][level] = below << kCubeShareBits | std::lround((place - below) * kCubeWhole);
    }
  }
  return cube;
}

ColorCube read_cube(const Path& path) {
  const std::string bytes = read_small_file(path, kMostCubeBytes);
  try {
    return parse_cube(as_text(bytes));
  } catch (const Error& error) {
    throw Error(fmt::format("colour table '{}': {}", path.string(), error.what()));
  }
}

}  // namespace halotone
