#include <fmt/format.h>

#include "app/base/in_order.hpp"
#include "app/base/log.hpp"
#include "app/media/numbered_name.hpp"
#include "app/media/write/picture_encoder.hpp"
#include "app/media/write/sink_kinds.hpp"

namespace halotone {
namespace {

namespace fs = std::filesystem;

/// One picture, or a sequence numbered from 1.
class PictureSink final : public Sink {
 public:
  explicit PictureSink(OutputOptions options)
      : options_(std::move(options)),
        pattern_(numbered_name(options_.path)),
        folder_(options_.path.parent_path()),
        encoder_(options_) {
    require_safe_output(folder_ / name_of(1), options_.overwrite);
    if (options_.one_of_many) return;
    for (const auto& [number, file] : numbered_files(options_.path)) {
      if (number > 0) require_safe_output(file, options_.overwrite);
    }
  }

  ~PictureSink() override {
    encoding_.reset();
    std::error_code ignored;
    if (!staging_.empty()) fs::remove_all(staging_, ignored);
  }

  PictureSink(const PictureSink&) = delete;
  PictureSink& operator=(const PictureSink&) = delete;

  [[nodiscard]] Wish wish() const override { return encoder_.wish(true); }
  [[nodiscard]] bool takes_alpha() const override { return keeps_alpha(options_); }
  [[nodiscard]] int frames() const override { return count_; }
  [[nodiscard]] std::int64_t bytes() const override { return bytes_; }

  void write(const OutputFrame& frame) override {
    if (count_ == 0) {
      // Frames wait in a folder of their own until all are there.
      std::error_code failure;
      if (pattern_ && !options_.live) fs::create_directory(staging_ = partial_path(options_.path), failure);
      if (failure) cannot_write(options_.path, failure.value());
    } else if (!pattern_) {
      return;
    }
    if (!options_.live) require_safe_output(folder_ / name_of(count_ + 1), options_.overwrite);
    const auto save = [this, frame, path = (staging_.empty() ? folder_ : staging_) / name_of(++count_)] {
      const std::string file = encoder_.encode(frame);
      write_atomically(path, file);
      return std::ssize(file);
    };
    encoding_->start(save, frames_at_once(options_, frame.size()));
  }

  void finish() override {
    encoding_->finish();
    if (count_ == 0) throw nothing_written(options_.path);
    for (int number = 1; number <= count_ && !staging_.empty(); ++number) {
      publish(staging_ / name_of(number), folder_ / name_of(number), options_.overwrite);
    }
    std::error_code ignored;
    int gone = 0;
    for (int number = 1; number <= count_; ++number)
      gone += fs::exists(folder_ / name_of(number), ignored) ? 0 : 1;
    if (gone > 0) {
      const std::string loss =
          fmt::format("'{}' lacks {} of its {} pictures, which were deleted or moved meanwhile.",
                      options_.path.string(), gone, count_);
      if (gone == count_) throw Error(loss);
      log::warning(loss);
    }
    if (const Path next = folder_ / name_of(count_ + 1); pattern_ && fs::exists(next, ignored)) {
      log::warning(
          fmt::format("'{}' and any that follow it are left from an earlier sequence.", next.string()));
    }
  }

 private:
  [[nodiscard]] std::string name_of(int number) const {
    return pattern_ ? pattern_->with(number) : options_.path.filename().string();
  }

  OutputOptions options_;
  std::optional<NumberedName> pattern_;
  Path folder_;
  PictureEncoder encoder_;
  Path staging_;
  int count_ = 0;
  std::int64_t bytes_ = 0;
  std::optional<InOrder<long>> encoding_{std::in_place, [this](long size) { bytes_ += size; }};
};

}  // namespace

std::unique_ptr<Sink> open_picture_sink(const OutputOptions& options) {
  return std::make_unique<PictureSink>(options);
}

}  // namespace halotone
