#include "app/files/resources.hpp"

#include <map>
#include <mutex>
#include <tuple>

#include "app/media/read/backdrop.hpp"
#include "app/media/read/pictures/still.hpp"

namespace halotone {

namespace {

/// A still is decoded once for all who hold it at one time, however many looks name it.
NamedPicture shared_backdrop(const Path& file) {
  using Key = std::tuple<Path, std::filesystem::file_time_type, std::uintmax_t>;
  static std::mutex mutex;
  static std::map<Key, std::weak_ptr<const Image>> held;
  std::error_code missing;
  const Key key{std::filesystem::absolute(file).lexically_normal(),
                std::filesystem::last_write_time(file, missing), std::filesystem::file_size(file, missing)};
  const std::scoped_lock lock(mutex);
  std::erase_if(held, [](const auto& entry) { return entry.second.expired(); });
  if (auto image = held[key].lock()) return {.image = std::move(image)};
  NamedPicture picture = open_backdrop(file);
  held[key] = picture.image;
  return picture;
}

constexpr PictureReaders kEveryReader{
    is_still,
    [](const Path& file, bool alpha) { return read_still(file, alpha ? Alpha::Keep : Alpha::Drop); },
    shared_backdrop, read_photo};

}  // namespace

FileResources::FileResources(Path folder) : FolderResources(std::move(folder), kEveryReader) {}

}  // namespace halotone
