#include "app/media/read/pictures/webp_file.hpp"

#include <opencv2/imgproc.hpp>

#include <utility>

namespace halotone {

WebpFile::WebpFile(StillRequest request) : request_(std::move(request)) {
  // The first bytes give the size, so a picture that is too large is refused unread.
  constexpr std::size_t kHeaderBytes = 64;
  const StillRequest::File file = request_.open();
  const auto read_up_to = [&](std::size_t size) {
    const std::size_t had = bytes_.size();
    bytes_.resize(std::max(size, had));
    bytes_.resize(had + std::fread(bytes_.data() + had, 1, bytes_.size() - had, file.get()));
  };
  read_up_to(kHeaderBytes);
  WebPBitstreamFeatures features{};
  if (WebPGetFeatures(bytes_.data(), bytes_.size(), &features) == VP8_STATUS_OK)
    request_.check_size(features.width, features.height);
  read_up_to(std::filesystem::file_size(request_.path));

  const WebPData data{bytes_.data(), bytes_.size()};
  const WebPAnimDecoderOptions options{.color_mode = MODE_BGRA, .use_threads = 1};
  decoder_.reset(WebPAnimDecoderNew(&data, &options));
  if (!decoder_ || WebPAnimDecoderGetInfo(decoder_.get(), &info_) == 0 || info_.frame_count == 0)
    throw request_.damaged("it is cut short, or its parts make no sense");
  request_.check_size(info_.canvas_width, info_.canvas_height);

  WebPIterator frame{};
  for (int more = WebPDemuxGetFrame(WebPAnimDecoderGetDemuxer(decoder_.get()), 1, &frame); more != 0;
       more = WebPDemuxNextFrame(&frame)) {
    const bool first = frames_.empty();
    frames_.push_back(
        {frame.duration, (frame.has_alpha != 0 && (first || frame.blend_method == WEBP_MUX_NO_BLEND)) ||
                             (first && cv::Size(frame.width, frame.height) != size()) ||
                             frame.dispose_method == WEBP_MUX_DISPOSE_BACKGROUND});
  }
  WebPDemuxReleaseIterator(&frame);
}

cv::Size WebpFile::size() const {
  return {static_cast<int>(info_.canvas_width), static_cast<int>(info_.canvas_height)};
}

std::string_view WebpFile::chunk(const char* name) const {
  WebPChunkIterator found{};
  if (WebPDemuxGetChunk(WebPAnimDecoderGetDemuxer(decoder_.get()), name, 1, &found) == 0) return {};
  const std::string_view bytes(reinterpret_cast<const char*>(found.chunk.bytes), found.chunk.size);
  WebPDemuxReleaseChunkIterator(&found);
  return bytes;
}

cv::Mat WebpFile::picture(int index) {
  if (index + 1 < decoded_) {
    WebPAnimDecoderReset(decoder_.get());
    decoded_ = 0;
  }
  for (int end = 0; decoded_ <= index; ++decoded_) {
    if (WebPAnimDecoderGetNext(decoder_.get(), &canvas_, &end) == 0)
      throw request_.damaged("its picture " + std::to_string(decoded_ + 1) + " does not decode");
  }
  return {size(), CV_8UC4, canvas_};
}

StoredPicture decode_webp(const StillRequest& request) {
  WebpFile file(request);
  StoredPicture stored{.color = file.color(), .orientation = file.orientation()};
  if (request.alpha) {
    stored.pixels = file.picture(0).clone();
  } else {
    cv::cvtColor(file.picture(0), stored.pixels, cv::COLOR_BGRA2BGR);
  }
  return stored;
}

}  // namespace halotone
