#include "app/ui/panels/file_opener.hpp"

#include <algorithm>

#include "app/files/looks.hpp"
#include "app/files/palette_file.hpp"
#include "app/files/resources.hpp"
#include "app/media/read/pictures/still.hpp"
#include "app/session/open_source.hpp"
#include "app/ui/widgets/attempt.hpp"
#include "kernels/base/error.hpp"

namespace halotone::ui {

namespace {

/// An image of few colours may be a palette or pixel art. Palette strips are at most this thick.
constexpr int kThickestStrip = 32;

bool is_palette_strip(const Path& path) {
  const Size size = read_still(path).layout().size;
  return std::min(size.width, size.height) <= kThickestStrip;
}

/// Nothing for a file that should be tried as a source.
std::optional<NamedPalette> as_palette(const Path& path, bool strips_only) {
  try {
    if (!strips_only || is_palette_strip(path)) return FileResources().palette(path.string());
  } catch (const Error&) {
    if (is_named_like_a_palette(path)) throw;  // Then why it is no palette is the better message.
  }
  return std::nullopt;
}

}  // namespace

void switch_source(Session& session, const std::string& name, const std::string& camera_mode) {
  SourceOptions options = session.job().source_options;
  options.camera_mode = camera_mode;
  // The other two refuse some sources, and automatic still uses NVDEC where it can.
  if (options.decoder != Decoder::Software) options.decoder = Decoder::Auto;
  session.open(name, options);
}

void FileOpener::open(const Path& path, bool prefer_palette) {
  require_readable(path);
  const Path whole = std::filesystem::absolute(path);
  if (extension_of(path) == ".look") {
    looks_.use_file(whole);
  } else if (extension_of(path) == ".cube") {
    const NamedPicture table = FileResources().cube(whole.string());
    ensure_stage(editor_.chain, "lut", FileResources())["file"] = table;
  } else if (extension_of(path) == ".cu") {
    open_kernel(whole);
  } else if (is_one_picture(path)) {
    pictures_.push_back({whole, std::async(std::launch::async, as_palette, whole, !prefer_palette)});
  } else if (auto palette = is_still(path) ? std::nullopt : as_palette(whole, false)) {
    editor_.use_palette(std::move(*palette));
  } else {
    switch_source(session_, whole.string());
  }
}

void FileOpener::open_as_background(const Path& path) {
  if (extension_of(path) == ".look" || extension_of(path) == ".cube" || extension_of(path) == ".cu" ||
      is_named_like_a_palette(path)) {
    open(path);
  } else {
    editor_.use_background(std::filesystem::absolute(path).string());
  }
}

void FileOpener::poll() {
  while (!pictures_.empty() &&
         pictures_.front().palette.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    attempt([&] {
      if (auto palette = pictures_.front().palette.get()) {
        editor_.use_palette(std::move(*palette));
      } else {
        switch_source(session_, pictures_.front().path.string());
      }
    });
    pictures_.pop_front();
  }
}

std::string FileOpener::opening() const {
  return (pictures_.empty() ? Path(session_.opening()) : pictures_.back().path).filename().string();
}

void FileOpener::ask() {
  dialog_.ask_to_open("Open a video, an image, a palette, a look, a colour table or a kernel",
                      [this](const Path& path) { open(path); });
}

}  // namespace halotone::ui
