#include "kernels/looks/folder_resources.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/looks/built_in_palettes.hpp"
#include "kernels/looks/cube_reader.hpp"
#include "kernels/looks/looks.hpp"
#include "kernels/looks/palette_reader.hpp"

namespace halotone {

bool FolderResources::is_no_file(std::string_view name) const {
  std::error_code ignored;
  return !std::filesystem::exists(folder_ / name, ignored) && !Path(name).has_extension() &&
         name.find('/') == std::string_view::npos;
}

NamedPalette FolderResources::palette(std::string_view name) const {
  if (std::ranges::count(built_in_palettes(), lower_case(name), &NamedPalette::name) > 0 || is_no_file(name))
    return Resources::palette(name);
  const Path path = folder_ / name;
  require_readable(path);
  if (!readers_->is_picture(path)) return {whole(name), read_palette(path, nullptr)};
  const Image picture = readers_->stored(path, true);
  return {whole(name), read_palette(path, &picture)};
}

NamedPicture FolderResources::picture(std::string_view path) const {
  if (is_no_file(path))
    throw UsageError(fmt::format("there is no mask '{}'. Name an image file, or a pattern of the filter's.",
                                 excerpt(path)));
  return {whole(path), std::make_shared<Image>(readers_->stored(folder_ / path, false))};
}

NamedPicture FolderResources::backdrop(std::string_view path) const {
  if (is_no_file(path)) {
    throw UsageError(
        fmt::format("there is no background '{}'. Use blur, transparent, a colour such as 00B140, or an "
                    "image or a video file.",
                    excerpt(path)));
  }
  NamedPicture picture = readers_->backdrop(folder_ / path);
  picture.name = whole(path);
  return picture;
}

NamedPicture FolderResources::logo(std::string_view path) const {
  require_readable(folder_ / path);
  Image picture = readers_->photo(folder_ / path);
  if (picture.layout().format != Format::Bgra) picture = converted(picture.view(), Format::Bgra);
  return {whole(path), std::make_shared<Image>(std::move(picture))};
}

NamedPicture FolderResources::cube(std::string_view path) const {
  return {.name = whole(path), .cube = std::make_shared<ColorCube>(read_cube(folder_ / path))};
}

std::optional<Chain> FolderResources::find_look(const std::string& name) const {
  if (extension_of(name) == ".look") return look(name);
  const std::vector<LookEntry> looks = list_looks();
  for (const std::string& spelling : {name, lower_case(name)}) {
    if (std::ranges::count(looks, spelling, &LookEntry::name) > 0) return look(spelling);
  }
  return std::nullopt;
}

Chain FolderResources::look(const std::string& name) const {
  Path path = folder_ / name;
  if (name.find('/') == std::string::npos) {
    // A saved look may build on the built-in one that it hides.
    const bool built_in = std::ranges::count(built_in_look_names(), name) > 0;
    if (std::error_code ignored; std::filesystem::exists(saved_look_file(name), ignored) &&
                                 (!built_in || std::ranges::count(opening_, saved_look_file(name)) == 0)) {
      path = saved_look_file(name);
    } else if (built_in) {
      return built_in_look(name);
    } else if (is_no_file(name)) {
      throw UsageError(fmt::format("there is no look '{}'. Name a .look file, or one of {}.", excerpt(name),
                                   join(list_looks(), ", ", &LookEntry::name)));
    }
  }
  constexpr std::size_t kDeepest = 4;
  if (opening_.size() == kDeepest)
    throw Error(fmt::format("looks may name others only {} deep. Check that none names itself.", kDeepest));
  FolderResources inner(path.parent_path(), *readers_);
  inner.opening_ = opening_;
  inner.opening_.push_back(path);
  const std::string bytes = read_small_file(path);
  try {
    return parse_look(as_text(bytes), inner);
  } catch (const Error& error) {
    throw Error(fmt::format("look '{}': {}", path.string(), error.what()));
  }
}

}  // namespace halotone
