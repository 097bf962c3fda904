#include "kernels/custom/rivals.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/filters/blur/blur.hpp"
#include "kernels/filters/grayscale/grayscale.hpp"
#include "kernels/filters/multiply/multiply.hpp"
#include "kernels/palette/hash.hpp"
#include "kernels/run/backend.hpp"

namespace halotone {
namespace {

using RivalLaunches = std::vector<LaunchArguments>;

template <class T>
abi::List device_list(const std::vector<T>& values, const DeviceCopy& copy) {
  return {copy(values.data(), values.size() * sizeof(T)), static_cast<int>(values.size())};
}

Stage with_values(Stage stage, std::initializer_list<std::pair<std::string_view, Value>> values) {
  for (const auto& [key, value] : values) stage[key] = value;
  return stage;
}

Value choice_value(const char* text) { return std::string(text); }

Rival blur_rival() {
  return {.filter = "blur",
          .parameters = "Picture in, Output out, int k, Table<int> weight",
          .amount_name = "k",
          // The built-in variants skip the taps whose weight is zero, so a fair race does too.
          .amount = [](const Stage& stage) { return blur_weights(stage).reach; },
          .has_halo = true,
          .launches = [](const Stage& stage, Size, const DeviceCopy& copy) -> RivalLaunches {
            const BlurWeights weights = blur_weights(stage);
            std::vector<int> taps;
            for (int offset = -weights.reach; offset <= weights.reach; ++offset)
              taps.push_back(weights.at(offset));
            return {{weights.reach, device_list(taps, copy)}};
          },
          .settings = [](const Stage& stage, int wide_radius) -> std::vector<Stage> {
            return {
                with_values(stage, {{"k", 2.0}, {"sigma", 0.0}}),
                with_values(stage, {{"k", 1.0 * std::min(wide_radius, kMaxBlurRadius)}, {"sigma", 100.0}})};
          }};
}

Rival grayscale_rival() {
  return {.filter = "grayscale",
          .parameters = "Picture in, Output out, Table<int> gain",
          .launches = [](const Stage& stage, Size, const DeviceCopy& copy) -> RivalLaunches {
            const op::Curve gain = gain_curve(stage);
            return {{device_list(std::vector<int>(gain.levels.begin(), gain.levels.end()), copy)}};
          },
          .settings = [](const Stage& stage, int) -> std::vector<Stage> {
            return {with_values(stage, {{"gain", 1.0}}), with_values(stage, {{"gain", 1.7}})};
          }};
}

Rival threshold_rival() {
  return {.filter = "threshold",
          .parameters = "Picture in, Output out, int level",
          .launches = [](const Stage& stage, Size, const DeviceCopy&) -> RivalLaunches {
            return {{stage.integer("level")}};
          },
          .settings = [](const Stage& stage, int) -> std::vector<Stage> {
            return {with_values(stage, {{"level", 128.0}}), with_values(stage, {{"level", 0.0}}),
                    with_values(stage, {{"level", 255.0}})};
          }};
}

Rival morphology_rival() {
  return {.filter = "morphology",
          .parameters = "Picture in, Output out, int radius, bool dilate",
          .amount_name = "radius",
          .amount = [](const Stage& stage) { return stage.integer("radius"); },
          .has_halo = true,
          .launches =
              [](const Stage& stage, Size, const DeviceCopy&) {
                const std::string& op = stage.choice("op");
                const bool dilates = op == "dilate" || op == "close";
                RivalLaunches launches{{stage.integer("radius"), dilates}};
                if (op == "open" || op == "close") launches.push_back({stage.integer("radius"), !dilates});
                return launches;
              },
          .settings = [](const Stage& stage, int wide_radius) -> std::vector<Stage> {
            const double widest = std::min<double>(wide_radius, find_param(*stage.filter, "radius").high);
            return {with_values(stage, {{"radius", 2.0}, {"op", choice_value("erode")}}),
                    with_values(stage, {{"radius", 1.0}, {"op", choice_value("dilate")}}),
                    with_values(stage, {{"radius", widest}, {"op", choice_value("erode")}})};
          }};
}

Rival multiply_rival() {
  return {.filter = "multiply",
          .parameters = "Picture in, Output out, Picture mask",
          .launches = [](const Stage& stage, Size size, const DeviceCopy& copy) -> RivalLaunches {
            // What the stage leaves of white is its mask.
            const Image white({size, format_after(PixelOp(mask_op(stage)), Format::Gray)});
            std::memset(white.view().data, 255, white.layout().bytes());
            const Image mask = run_on_cpu(without_tuning({stage}), white.view());
            return {{abi_view(view_of(copy(mask.view().data, mask.layout().bytes()), mask.layout()))}};
          },
          .settings = [](const Stage& stage, int) -> std::vector<Stage> {
            return {with_values(stage, {{"mask", NamedPicture{.name = "vignette"}}, {"amount", 1.0}}),
                    with_values(stage, {{"mask", NamedPicture{.name = "grid"}}, {"amount", 0.6}})};
          }};
}

Rival quantize_rival() {
  return {.filter = "quantize",
          .parameters = "Picture in, Output out, Table<Color> palette",
          .amount_name = "colors",
          .amount = [](const Stage& stage) { return static_cast<int>(stage.palette()->colors.size()); },
          .launches = [](const Stage& stage, Size, const DeviceCopy& copy) -> RivalLaunches {
            return {{device_list(stage.palette()->colors, copy)}};
          },
          .settings =
              [](const Stage& stage, int) {
                std::vector<Stage> stages;
                for (const int count : {5, 1, kMaxColors}) {
                  NamedPalette palette;
                  for (int index = 0; index < count; ++index)
                    palette.colors.push_back(scramble(index + 1) & kWhite);
                  stages.push_back(with_values(stage, {{"palette", palette},
                                                       {"match", choice_value("rgb")},
                                                       {"dither", choice_value("none")}}));
                }
                return stages;
              },
          .why_not = [](const Stage& stage) -> std::string {
            if (stage.palette()->colors.empty()) return "the palette has no colours yet";
            const bool plain = stage.choice("match") == "rgb" && stage.choice("dither") == "none";
            return plain ? "" : "a rival runs only with match=rgb and dither=none";
          }};
}

}  // namespace

abi::View abi_view(ConstImageView picture) {
  return {const_cast<std::uint8_t*>(picture.data), picture.width, picture.height, picture.pitch,
          bytes_per_pixel(picture.format)};
}

std::span<const Rival> rivals() {
  static const std::array kRivals{blur_rival(),       grayscale_rival(), threshold_rival(),
                                  morphology_rival(), multiply_rival(),  quantize_rival()};
  return kRivals;
}

const Rival* find_rival(std::string_view filter) {
  const auto found = std::ranges::find(rivals(), filter, &Rival::filter);
  return found == rivals().end() ? nullptr : &*found;
}

}  // namespace halotone
