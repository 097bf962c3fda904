#include "tests/support/reference_layers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>

#include "kernels/filters/levels/levels.hpp"
#include "tests/support/faces.hpp"

namespace halotone::test {
namespace {

int byte_at(ConstImageView in, int x, int y, int channel) {
  return static_cast<int>(in.get(x, y) >> 8 * channel & 255);
}

Image each_byte(Size size, const std::function<int(int, int, int)>& byte_for) {
  Image result({size, Format::Bgr});
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x)
      result.view().set(x, y, pack({byte_for(x, y, 2), byte_for(x, y, 1), byte_for(x, y, 0)}));
  }
  return result;
}

int towards(int from, int to, int share) {
  return from + static_cast<int>(std::floor((to - from) * share / 256.0 + 0.5));
}
int byte_times(int a, int b) { return static_cast<int>(std::lround(a * b / 255.0)); }
int middle_of_part(int part, int parts, int length) {
  return static_cast<int>((2LL * part + 1) * length / (2LL * parts));
}

Image laid_over(const Stage& stage, ConstImageView in, ConstImageView source) {
  static const std::map<std::string, int (*)(int, int)> modes{
      {"normal", [](int, int v) { return v; }},
      {"add", [](int u, int v) { return std::min(u + v, 255); }},
      {"screen", [](int u, int v) { return u + v - byte_times(u, v); }},
      {"multiply", byte_times},
      {"overlay",
       [](int u, int v) {
         return u < 128 ? byte_times(2 * u, v) : 255 - byte_times(2 * (255 - u), 255 - v);
       }},
      {"lighten", [](int u, int v) { return std::max(u, v); }},
      {"darken", [](int u, int v) { return std::min(u, v); }},
      {"difference", [](int u, int v) { return std::abs(u - v); }}};
  const std::string& where = stage.choice("mask");
  const Image person = where == "person" || where == "background" ? person_in(source) : Image();
  const auto mode = modes.at(stage.choice("mode"));
  const int amount = static_cast<int>(std::lround(256 * stage.real("amount")));
  return each_byte(in.size(), [&](int x, int y, int channel) {
    int m = where == "none" ? 255 : 0;
    if (where != "none" && where != "faces")
      m = luma((where == "source" ? source : ConstImageView(person.view())).get(x, y));
    if (where == "background") m = 255 - m;
    const int u = byte_at(source, x, y, channel);
    return towards(u, mode(u, byte_at(in, x, y, channel)), towards(0, m + m / 128, amount));
  });
}

Image blurred_cells(int k, ConstImageView in, ConstImageView mask) {
  const int cell = divide_up(k, 8);
  const Size size{divide_up(in.width, cell), divide_up(in.height, cell)};
  std::array<double, 17> bell{};
  double total = 0;
  for (int tap = 0; tap < 17; ++tap)
    total += bell[tap] = std::exp(-0.5 * std::pow((tap - 8) * cell / (0.4 * k), 2));
  // The fourth channel is the weight.
  std::array<std::vector<int>, 4> cells, across;
  const auto blurred = [&](const std::vector<int>& values, int x, int y, int dx, int dy) {
    long long sum = 0;
    for (int tap = -8; tap <= 8; ++tap) {
      sum += static_cast<long long>(256 * bell[tap + 8] / total) *
             values[clamped(y + tap * dy, 0, size.height - 1) * size.width +
                    clamped(x + tap * dx, 0, size.width - 1)];
    }
    return sum;
  };
  for (int channel = 0; channel < 4; ++channel) {
    for (int place = 0; place < size.width * size.height; ++place) {
      int sum = 0;
      for (int point = 0; point < 4; ++point) {
        const int x = middle_of_part(place % size.width * 2 + point % 2, 2 * size.width, in.width);
        const int y = middle_of_part(place / size.width * 2 + point / 2, 2 * size.height, in.height);
        const int behind = 255 - mask.row(y)[x];
        sum += (channel == 3 ? 255 : byte_at(in, x, y, channel)) * (1 + byte_times(behind, behind));
      }
      cells[channel].push_back(sum / 4);
    }
    for (int place = 0; place < size.width * size.height; ++place)
      across[channel].push_back(
          static_cast<int>(blurred(cells[channel], place % size.width, place / size.width, 1, 0) / 256));
  }
  return each_byte(size, [&](int x, int y, int channel) {
    const long long weight = blurred(across[3], x, y, 0, 1);
    return static_cast<int>((255 * blurred(across[channel], x, y, 0, 1) + weight / 2) / weight);
  });
}

Image with_background(const Stage& stage, ConstImageView in, ConstImageView source) {
  const Image mask = person_in(source);
  if (std::get<NamedPicture>(stage["fill"]).name == "transparent") {
    Image result({in.size(), Format::Bgra});
    for (int y = 0; y < in.height; ++y) {
      for (int x = 0; x < in.width; ++x) {
        const Color alpha = mask.view().row(y)[x];
        reinterpret_cast<Color*>(result.view().row(y))[x] = alpha == 0 ? 0 : in.get(x, y) | alpha << 24;
      }
    }
    return result;
  }
  const Image cells = blurred_cells(stage.integer("k"), in, mask.view());
  const Size size = cells.layout().size;
  const auto place_of = [](int part, int parts, int length) {
    return clamped(static_cast<int>(128LL * (2 * part + 1) * length / parts) - 128, 0, 256 * (length - 1));
  };
  return each_byte(in.size(), [&](int x, int y, int channel) {
    const int u = place_of(x, in.width, size.width);
    const int v = place_of(y, in.height, size.height);
    const auto row = [&](int at) {
      return towards(byte_at(cells.view(), u / 256, at, channel),
                     byte_at(cells.view(), (u + 255) / 256, at, channel), u % 256);
    };
    const int m = mask.view().row(y)[x];
    return towards(towards(row(v / 256), row((v + 255) / 256), v % 256), byte_at(in, x, y, channel),
                   m + m / 128);
  });
}

/// The meter's means come from sorted samples here, and not from histograms. The curve has answers of its
/// own.
Image with_levels(const Stage& stage, ConstImageView in) {
  std::vector<int> all, subject;
  for (int place = 0; place < kMeterColumns * kMeterRows; ++place) {
    const MeterSample sample = meter_sample(in, {}, {}, place % kMeterColumns, place / kMeterColumns);
    all.push_back(sample.gray);
    subject.insert(subject.end(), sample.weight, sample.gray);
  }
  std::ranges::sort(all);
  std::ranges::sort(subject);
  const auto mean = [](const std::vector<int>& grays, std::size_t first, std::size_t end) {
    long long sum = 0;
    for (std::size_t i = first; i < end; ++i) sum += grays[i];
    return 1 + static_cast<int>(256 * sum / static_cast<long long>(end - first));
  };
  const Light light{{mean(all, 0, all.size() / 32),
                     mean(subject, subject.size() / 4, subject.size() - subject.size() / 4),
                     mean(all, all.size() - all.size() / 64, all.size())}};
  const auto scaled = [&](const char* key) { return static_cast<int>(std::lround(256 * stage.real(key))); };
  const LevelsSettings settings{scaled("amount"), scaled("target"), scaled("limit"), false};
  return each_byte(in.size(), [&](int x, int y, int channel) {
    return levelled(byte_at(in, x, y, channel), light, settings);
  });
}

}  // namespace

std::optional<Image> layered_by_the_formulas(const Stage& stage, ConstImageView in, ConstImageView source) {
  if (stage.filter->name == "blend") return laid_over(stage, in, source);
  if (stage.filter->name == "background") return with_background(stage, in, source);
  if (stage.filter->name == "levels" && stage.choice("meter") == "scene") return with_levels(stage, in);
  // These pictures have no faces, so there is no light to correct and nobody to follow.
  if (stage.filter->name == "levels" || stage.filter->name == "follow")
    return each_byte(in.size(), [&](int x, int y, int channel) { return byte_at(in, x, y, channel); });
  return std::nullopt;
}

}  // namespace halotone::test
