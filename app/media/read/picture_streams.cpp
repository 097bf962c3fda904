#include "app/media/read/picture_streams.hpp"

#include <cmath>
#include <string_view>

#include "app/media/file_headers.hpp"
#include "app/media/libav.hpp"
#include "app/media/read/pictures/still.hpp"
#include "app/media/standard_input.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

/// A phone's photo may be followed by a gain map, which it lists under "MPF", or by a short film.
bool has_second_picture(const Path& path) {
  using namespace std::string_view_literals;
  try {
    const av::Input input = av::open_input(path, av::Probe::Headers);
    const av::Packet packet(av_packet_alloc());
    const auto next_start = [&] {
      return av::read_packet(*input, *packet)
                 ? std::string(packet->data, packet->data + std::min(packet->size, 1 << 17))
                 : "";
    };
    const std::string first = next_start();
    if (first.empty() || first.find("MPF\0"sv) != std::string::npos) return false;
    return next_start().starts_with(first.substr(0, 4));
  } catch (const Error&) {
    return false;  // The reader of stills knows more formats, and gives the better message.
  }
}

}  // namespace

bool is_motion_jpeg(const Path& path) {
  const std::string extension = extension_of(path);
  return extension == ".mjpeg" || extension == ".mjpg";
}

bool pipes_a_picture() {
  constexpr int kTellingBytes = 4096;
  const Path start = spool_standard_input(kTellingBytes, INFINITY);
  const std::string head = read_head(start, 12);
  if (head.starts_with("GIF8") || head.ends_with("ftypavis")) return true;
  if (!is_still(start)) return false;
  return apng_plays(start) || head.ends_with("WEBP") || head.substr(4, 4) == "ftyp" ||
         !has_second_picture(kStandardInput);
}

}  // namespace halotone
