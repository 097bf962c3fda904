#include <utility>

#include "app/media/buffer_pool.hpp"
#include "app/media/read/pictures/still.hpp"
#include "app/media/source_kinds.hpp"

namespace halotone {
namespace {

class StillSource final : public Source {
 public:
  explicit StillSource(const Path& path) : picture_(frame_of(read_photo(path))) {
    info_ = file_info(path, picture_.format.size);
    info_.still = true;
    info_.has_alpha = picture_.format.pixels.has_alpha;
    status_ = {.decoder = to_text(Decoder::Software), .why = "it is a still"};
  }

  Read read(SourceFrame& frame) override {
    if (std::exchange(given_, true)) return Read::End;
    frame = {picture_, 0, 1 / info_.rate};
    return Read::Picture;
  }

  void seek(double /*time*/) override { given_ = false; }

 private:
  Frame picture_;
  bool given_ = false;
};

}  // namespace

std::unique_ptr<Source> open_still(const Path& path, const SourceOptions& /*options*/) {
  return std::make_unique<StillSource>(path);
}

}  // namespace halotone
