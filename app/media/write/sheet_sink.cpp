// A sprite sheet, and its list of frames in the form that Aseprite exports.
#include <fmt/format.h>

#include <cmath>

#include "app/base/json.hpp"
#include "app/media/write/picture_encoder.hpp"
#include "app/media/write/sink_kinds.hpp"
#include "kernels/backends/cpu/packer.hpp"
#include "kernels/image/notation.hpp"

namespace halotone {
namespace {

/// What graphics cards, and WebP, take as one texture.
constexpr int kLargestSheet = 16383;

class SheetSink final : public Sink {
 public:
  explicit SheetSink(OutputOptions options)
      : options_(std::move(options)), list_(sheet_list_path(options_.path)), encoder_(options_) {
    if (!holds_sheet(output_format(options_.path)))
      throw UsageError("--sheet writes one .png, .webp or .jpg. Name one.");
    for (const Path& path : {options_.path, list_}) require_safe_output(path, options_.overwrite);
  }

  [[nodiscard]] Wish wish() const override {
    return [](Size size, const Palette&) { return FrameFormat(size, Format::Bgra); };
  }
  [[nodiscard]] bool takes_alpha() const override { return keeps_alpha(options_); }
  /// A take ends when its sheet is full.
  [[nodiscard]] bool closed() const override { return options_.live && frames() > 0 && frames() == room(); }
  [[nodiscard]] int frames() const override { return static_cast<int>(sprites_.size()); }
  [[nodiscard]] std::int64_t bytes() const override { return bytes_; }

  void write(const OutputFrame& frame) override {
    size_ = frame.size();
    if (sprites_.empty()) palette_ = frame.picture.palette;
    if (frame.picture.palette != palette_) palette_.clear();
    const double rate =
        options_.fps > 0 ? std::min(options_.fps, options_.source_rate) : options_.source_rate;
    if (frames() == room() || (options_.constant_rate && options_.seconds * rate > room() + 1)) {
      throw Error(
          fmt::format("a sheet has at most {} pixels a side, which is room for {} frames of {}. Use a "
                      "smaller --size or --fps, "
                      "--native, or --end.",
                      kLargestSheet, room(), to_text(size_)));
    }
    sprites_.push_back({converted(frame.picture.view(Format::Bgra), Format::Bgra), frame.time});
    end_ = frame.time + frame.duration;
  }

  void finish() override {
    if (sprites_.empty()) throw nothing_written(options_.path);
    const int squarest = static_cast<int>(std::ceil(std::sqrt(1.0 * frames() * size_.height / size_.width)));
    const int columns = std::clamp(squarest, divide_up(frames(), kLargestSheet / size_.height),
                                   std::min(frames(), kLargestSheet / size_.width));
    const Image sheet({{columns * size_.width, divide_up(frames(), columns) * size_.height}, Format::Bgra});
    Json list;
    for (int number = 0; number < frames(); ++number) {
      const int x = number % columns * size_.width, y = number / columns * size_.height;
      const ImageView cell{sheet.view().row(y) + 4 * x, size_.width, size_.height, sheet.view().pitch,
                           Format::Bgra};
      convert(std::exchange(sprites_[number].picture, {}).view(), cell);
      list["frames"][std::to_string(number)] = entry(number, x, y);
    }
    const Json tag{
        {"name", options_.path.stem().string()}, {"from", 0}, {"to", frames() - 1}, {"direction", "forward"}};
    list["meta"] = {{"app", "halotone"},
                    {"version", "1.0"},
                    {"image", options_.path.filename().string()},
                    {"format", "RGBA8888"},
                    {"size", {{"w", sheet.view().width}, {"h", sheet.view().height}}},
                    {"scale", "1"},
                    {"frameTags", Json::array({tag})},
                    {"layers", Json::array()},
                    {"slices", Json::array()}};

    OutputFrame whole;
    whole.borrow(encoder_.wish(true)(sheet.layout().size, palette_), BufferPool(Memory::Pageable));
    whole.picture.palette = palette_;
    if (!takes_alpha()) whole.picture.matte = options_.matte.value_or(0);
    Packer().pack(sheet.view(), whole.picture);
    const std::string file = encoder_.encode(whole);
    for (const Path& path : {options_.path, list_}) require_safe_output(path, options_.overwrite);
    write_atomically(options_.path, file);
    write_atomically(list_, json_text(list));
    bytes_ = std::ssize(file);
  }

 private:
  struct Sprite {
    Image picture;
    double time;
  };

  [[nodiscard]] int room() const {
    constexpr int kMostFrames = 10000;
    return std::min(kMostFrames, (kLargestSheet / size_.width) * (kLargestSheet / size_.height));
  }

  /// Whole times are rounded, so that the durations add up.
  [[nodiscard]] Json entry(int number, int x, int y) const {
    const auto start_of = [&](int place) {
      return std::llround(1000 * ((place < frames() ? sprites_[place].time : end_) - sprites_.front().time));
    };
    const auto box = [&](int left, int top) {
      return Json{{"x", left}, {"y", top}, {"w", size_.width}, {"h", size_.height}};
    };
    return {{"frame", box(x, y)},
            {"rotated", false},
            {"trimmed", false},
            {"spriteSourceSize", box(0, 0)},
            {"sourceSize", {{"w", size_.width}, {"h", size_.height}}},
            {"duration", std::max(1LL, start_of(number + 1) - start_of(number))}};
  }

  OutputOptions options_;
  Path list_;
  PictureEncoder encoder_;
  std::vector<Sprite> sprites_;
  Size size_;
  Palette palette_;  // If every frame has the same.
  double end_ = 0;
  std::int64_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<Sink> open_sheet_sink(const OutputOptions& options) {
  return std::make_unique<SheetSink>(options);
}

}  // namespace halotone
