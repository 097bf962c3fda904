#include <fmt/format.h>
#include <png.h>

#include <fstream>

#include "kernels/base/error.hpp"
#include "kernels/image/alpha.hpp"
#include "kernels/looks/folder_resources.hpp"

namespace halotone {
namespace {

bool starts_as_png(const Path& path) {
  std::string start(4, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == "\x89PNG";
}

Image read_plain_png(const Path& path, bool alpha) {
  require_readable(path);
  png_image png{.version = PNG_IMAGE_VERSION};
  const std::unique_ptr<png_image, void (*)(png_image*)> owner(&png, png_image_free);
  const auto require = [&](bool fine, std::string_view cause) {
    if (!fine)
      throw Error(fmt::format("cannot read '{}': {}. Export it as an sRGB PNG.", path.string(), cause));
  };
  require(starts_as_png(path), "outside halotone's own program, a picture must be a PNG");
  require(png_image_begin_read_from_file(&png, path.c_str()) != 0, png.message);
  require((png.flags & PNG_IMAGE_FLAG_COLORSPACE_NOT_sRGB) == 0, "it is in another colour space");
  const Size size{static_cast<int>(png.width), static_cast<int>(png.height)};
  require_size_within_limits(size, path.c_str());
  Image picture({size, Format::Bgra});
  png.format = PNG_FORMAT_BGRA;
  png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  require(png_image_finish_read(&png, nullptr, picture.view().data, picture.view().pitch, nullptr) != 0,
          png.message);
  return alpha ? std::move(picture) : converted(picture.view(), Format::Bgr);
}

NamedPicture png_backdrop(const Path& path) {
  const Image picture = read_plain_png(path, true);
  lay_on_matte(picture.view(), 0);
  return {.image = std::make_shared<Image>(converted(picture.view(), Format::Bgr))};
}

}  // namespace

const PictureReaders kPngReaders{starts_as_png, read_plain_png, png_backdrop,
                                 [](const Path& path) { return read_plain_png(path, true); }};

}  // namespace halotone
