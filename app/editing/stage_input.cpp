#include "app/editing/stage_input.hpp"

#include <algorithm>

#include "kernels/chain/kernel_file.hpp"
#include "kernels/run/pipeline.hpp"

namespace halotone {

Image stage_input(const Chain& chain, int place, ConstImageView source, const std::optional<Gpu>& gpu) {
  const Chain before = without_tuning(Chain(chain.begin(), chain.begin() + place));
  Image picture;
  if (gpu && runs_kernel(before)) {
    Pipeline pipeline(make_backend(gpu));
    pipeline.configure(before, source.layout(), {.native = true});
    picture.reshape(pipeline.bgra_layout());
    pipeline.run(source, {.pictures = {picture.view()}}, Continuity::Restart);
  } else {
    picture = run_on_cpu(before, source, {.native = true});
  }
  return picture.layout().format == Format::Bgra ? converted(picture.view(), Format::Bgr)
                                                 : std::move(picture);
}

}  // namespace halotone
