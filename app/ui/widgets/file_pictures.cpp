#include "app/ui/widgets/file_pictures.hpp"

#include "app/base/inputs.hpp"
#include "app/media/framer.hpp"
#include "app/media/source_kinds.hpp"
#include "app/ui/widgets/wording.hpp"
#include "kernels/image/notation.hpp"
#include "kernels/run/backend.hpp"

namespace halotone::ui {

void FilePictures::follow(const Path& file) {
  if (std::exchange(file_, file) != file) {
    worker_.cancel();
    started_ = false;
    found_ = {};
    textures_.clear();
  }
  worker_.collect();
  if (std::optional<Found> news = worker_.news(); news && started_) found_ = std::move(*news);
  while (textures_.size() < found_.pictures.size()) {
    const Image& picture = *found_.pictures[textures_.size()];
    textures_.emplace_back().upload(picture.view());
  }
  if (started_ || worker_.busy() || file.empty()) return;
  started_ = true;
  worker_.start([file, count = count_, most = most_](const auto& report) {
    const Glance glance;
    try {
      const std::unique_ptr<Source> source = open_file(file, {.decoder = Decoder::Software, .threads = 1});
      const SourceInfo& info = source->info();
      const double length = std::max(0.0, source->status().end - info.start);
      Found found{.facts = to_text(info.size) + (info.still ? "" : "  ·  " + clock_text(length, 0))};
      for (int place = 0; place < count && report(found); ++place) {
        // Any keyframe before the place will do for a long clip.
        const double offset = (place + 0.5) * length / count;
        const std::optional<Frame> frame =
            source->peek(info.start + offset, count == 1 || length > 60 ? offset + 1 : length / count);
        if (!frame) break;
        const Image small =
            run_on_cpu({}, framed(*frame, framing_for({.size = fit_inside(info.size, most)}, info.size)));
        found.pictures.push_back(std::make_shared<Image>(converted(small.view(), Format::Bgr)));
      }
      report(found);
    } catch (const std::exception&) {
      report({.facts = "No preview"});  // Opening it says why.
    }
  });
}

}  // namespace halotone::ui
