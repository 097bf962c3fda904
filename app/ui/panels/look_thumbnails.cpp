#include "app/ui/panels/look_thumbnails.hpp"

#include <algorithm>
#include <utility>

#include "app/media/buffer_pool.hpp"
#include "app/ui/widgets/attempt.hpp"
#include "interop/gl/painter.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"
#include "kernels/palette/auto_palette.hpp"

namespace halotone::ui {
namespace {

constexpr Size kLargeThumbnail{320, 240};

/// A chain with no length in pixels looks the same at any size, so a picture of this many rows serves.
constexpr int kEnoughRows = 480;

bool has_pixel_lengths(const Stage& stage) {
  return stage.enabled && std::ranges::any_of(stage.filter->params, [&](const Param& param) {
           const auto* pixels = std::get_if<double>(&stage[param.key]);
           const auto* motion = std::get_if<Motion>(&stage[param.key]);
           return param.is_length() &&
                  ((pixels != nullptr && *pixels > 0) || (motion != nullptr && !motion->relative)) &&
                  (param.relevant == nullptr || param.relevant(stage));
         });
}

/// The largest 4:3 part. In a tall picture it is above the middle, where faces are.
Image thumbnail_of(ConstImageView picture, Size size) {
  const int side = std::max(size.width / 12, 1);
  const int rows = fit_inside(size, picture.size()).height;
  picture.data = picture.row((picture.height - rows) / 3);
  picture.height = rows;
  const Image scaled = scaled_to(picture, size);
  const ImageView view = scaled.view();
  Image result({size, Format::Bgr});
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const std::uint32_t pixel = view.get(x, y) | std::uint32_t{view.row(y)[4 * x + 3]} << 24;
      result.view().set(x, y, on_matte(pixel, gray_color(kCheckerLevels[(x / side + y / side) % 2])));
    }
  }
  return result;
}

/// Runs looks on one frame, which it unpacks once for each of the two sizes that they may need.
class LookRunner {
 public:
  LookRunner(Frame frame, const std::optional<Gpu>& gpu)
      : frame_(std::move(frame)), pipeline_(make_backend(gpu)) {}

  /// Bgra.
  Image run(Chain chain) {
    const Frame& picture = unpacked(std::ranges::any_of(chain, has_pixel_lengths));
    chain = without_tuning(std::move(chain));
    resolve_auto_palettes(chain, single_picture(picture), pipeline_);
    return result_of(chain, picture);
  }

 private:
  Image result_of(const Chain& chain, const Frame& frame) {
    pipeline_.configure_for(chain, frame, {.fuse = true});
    Image result(pipeline_.bgra_layout());
    pipeline_.run(frame, {.pictures = {result.view()}}, Continuity::Restart);
    return result;
  }

  const Frame& unpacked(bool whole) {
    Frame frame = frame_;
    const Size size = frame.format.framed_size();
    if (!whole && size.height > kEnoughRows)
      frame.format.framing.size = fit_inside(size, {kMaxSide, kEnoughRows});
    const auto [entry, fresh] = by_rows_.try_emplace(frame.format.framed_size().height);
    if (fresh) {
      const Format format = frame.format.pixels.has_alpha ? Format::Bgra : Format::Bgr;
      entry->second = frame_of(converted(result_of({}, frame).view(), format));
      entry->second.time = frame.time;
      entry->second.sound = {0.7F, 0.7F, 0.7F, 0.7F};  // In silence, a look that listens shows little.
    }
    return entry->second;
  }

  Frame frame_;
  Pipeline pipeline_;
  std::map<int, Frame> by_rows_;
};

}  // namespace

void LookThumbnails::paint(const std::vector<std::string>& names) {
  painter_.start(
      [names, request = request_, gpu = gpu_, frame = session_.frame()->framed](const auto& report) mutable {
        LookRunner runner(std::exchange(frame, {}), gpu);
        Previews painted;
        for (const std::string& name : names) {
          Preview& preview = painted[name];
          try {
            const Image result = runner.run(request.options.applied_to(LookPicker::load(name)).chain());
            preview.small = std::make_shared<Image>(thumbnail_of(result.view(), request.size));
            preview.large = std::make_shared<Image>(thumbnail_of(result.view(), kLargeThumbnail));
          } catch (const Error& error) {
            preview.problem = error.what();
          }
          if (!report(painted)) return;
        }
      });
}

void LookThumbnails::take_news() {
  attempt([&] { painter_.collect(); });
  std::optional<Previews> news = painter_.news();
  if (!news) return;
  for (auto& [name, preview] : *news) {
    Thumbnail& thumbnail = thumbnails_[name];
    if (preview.large && preview.large != thumbnail.preview.large) {
      thumbnail.small.upload(preview.small->view());
      thumbnail.large.upload(preview.large->view());
    }
    thumbnail.preview = std::move(preview);
  }
}

bool LookThumbnails::is_stale(const Request& request, bool watched) {
  // The first repeats come soon, since cameras start dark.
  constexpr double kShortestInterval = 1.5;
  constexpr double kLongestInterval = 30;
  const FeedFrame& frame = *session_.frame();
  const std::pair source{session_.player().info().name, frame.framing};
  if (std::exchange(source_, source) != source) {
    interval_ = kShortestInterval;
  } else if (frame.captured != captured_ && now() - painted_at_ > (watched ? kShortestInterval : interval_)) {
    interval_ = std::min(2 * interval_, kLongestInterval);
  } else if (request == request_) {
    return false;
  }
  request_ = request;
  captured_ = frame.captured;
  painted_at_ = now();
  return true;
}

void LookThumbnails::refresh(std::vector<std::string> in_view, const Request& request, bool watched) {
  constexpr std::size_t kMostKept = 64;
  const bool was_busy = painter_.busy();
  take_news();
  if (was_busy || session_.frame() == nullptr) return;
  if (thumbnails_.size() > kMostKept)
    std::erase_if(thumbnails_,
                  [&](const auto& entry) { return std::ranges::count(in_view, entry.first) == 0; });
  if (is_stale(request, watched)) asked_.clear();
  std::erase_if(in_view,
                [&](const std::string& name) { return asked_.contains(name) && thumbnails_.contains(name); });
  for (const std::string& name : in_view) {
    asked_.insert(name);
    thumbnails_.try_emplace(name);
  }
  if (!in_view.empty()) paint(in_view);
}

const LookThumbnails::Thumbnail* LookThumbnails::find(const std::string& name) const {
  const auto found = thumbnails_.find(name);
  return found == thumbnails_.end() ? nullptr : &found->second;
}

}  // namespace halotone::ui
