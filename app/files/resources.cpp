#include "app/files/resources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

#include "app/files/built_in_palettes.hpp"
#include "app/files/palette_file.hpp"
#include "app/media/read/backdrop.hpp"
#include "app/media/read/pictures/still.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"

namespace halotone {

namespace {

/// A still is decoded once for all who hold it at one time, however many looks name it.
NamedPicture shared_picture(const Path& file, NamedPicture (*read)(const Path&)) {
  using Key = std::tuple<std::uintptr_t, Path, std::filesystem::file_time_type, std::uintmax_t>;
  static std::mutex mutex;
  static std::map<Key, std::weak_ptr<const Image>> held;
  const Path whole = std::filesystem::absolute(file).lexically_normal();
  std::error_code missing;
  const Key key{reinterpret_cast<std::uintptr_t>(read), whole,
                std::filesystem::last_write_time(file, missing), std::filesystem::file_size(file, missing)};
  const std::scoped_lock lock(mutex);
  std::erase_if(held, [](const auto& entry) { return entry.second.expired(); });
  if (auto image = held[key].lock()) return {whole.string(), std::move(image)};
  NamedPicture picture = read(file);
  held[key] = picture.image;
  return picture;
}

NamedPicture open_mask(const Path& file) {
  return {std::filesystem::absolute(file).lexically_normal().string(),
          std::make_shared<Image>(read_still(file))};
}

}  // namespace

NamedPalette FileResources::palette(std::string_view name) const {
  const auto found = std::ranges::find(built_in_palettes(), lower_case(name), &NamedPalette::name);
  if (found != built_in_palettes().end()) return *found;
  const Path path = folder_ / name;
  if (std::error_code ignored; !std::filesystem::exists(path, ignored) && !path.has_extension() &&
                               name.find('/') == std::string_view::npos) {
    throw UsageError(fmt::format(
        "there is no palette '{}'. Name a file, join colours as in 000000-ff004d, or use one of {}.",
        excerpt(name), join(built_in_palettes(), ", ", &NamedPalette::name)));
  }
  Palette colors = read_palette(path);
  return {std::filesystem::absolute(path).lexically_normal().string(), std::move(colors)};
}

NamedPicture FileResources::picture(std::string_view path) const {
  const Path file = folder_ / path;
  if (std::error_code ignored; !std::filesystem::exists(file, ignored) && !file.has_extension()) {
    throw UsageError(fmt::format("there is no mask '{}'. Name an image file, or see 'halotone list filters'.",
                                 excerpt(path)));
  }
  return shared_picture(file, open_mask);
}

NamedPicture FileResources::backdrop(std::string_view path) const {
  const Path file = folder_ / path;
  if (std::error_code ignored; !std::filesystem::exists(file, ignored) && !file.has_extension()) {
    throw UsageError(
        fmt::format("there is no background '{}'. Use blur, transparent, a colour such as 00B140, or an "
                    "image or a video file.",
                    excerpt(path)));
  }
  return shared_picture(file, open_backdrop);
}

}  // namespace halotone
