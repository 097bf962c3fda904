// The rarer formats, each by the one decoder of libavcodec that its first bytes name.
extern "C" {
#include <libavutil/intreadwrite.h>
#include <libavutil/pixdesc.h>
}

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include <bit>
#include <climits>
#include <sstream>

#include "app/base/mat.hpp"
#include "app/media/av_frame.hpp"
#include "app/media/file_headers.hpp"
#include "app/media/read/pictures/still_formats.hpp"
#include "kernels/backends/cpu/unpack.hpp"

namespace halotone {
namespace {

/// TGA has no mark, so this goes by whether its header makes sense.
bool is_tga(std::string_view start) {
  const auto is_among = [&](int place, std::initializer_list<int> values) {
    return std::ranges::count(values, static_cast<std::uint8_t>(start[place])) > 0;
  };
  const int colors = AV_RL16(&start[5]);
  const bool palette_fits =
      start[1] == 0 ? AV_RL32(&start[3]) == 0 && !is_among(2, {1, 9})
                    : start[1] == 1 && colors > 0 && colors <= kMaxColors && is_among(7, {15, 16, 24, 32});
  return palette_fits && is_among(2, {1, 2, 3, 9, 10, 11}) && AV_RL16(&start[12]) > 0 &&
         AV_RL16(&start[14]) > 0 && is_among(16, {8, 15, 16, 24, 32}) && (start[17] & 0xC0) == 0;
}

AVCodecID codec_of_still(std::string_view start) {
  using namespace std::string_view_literals;
  static constexpr std::array<std::pair<std::string_view, AVCodecID>, 10> kMarks{
      {{"\0\0\0\x0CjP  "sv, AV_CODEC_ID_JPEG2000},
       {"\xFF\x4F\xFF\x51", AV_CODEC_ID_JPEG2000},
       {"v/1\x01", AV_CODEC_ID_EXR},
       {"\x59\xA6\x6A\x95", AV_CODEC_ID_SUNRAST},
       {"qoif", AV_CODEC_ID_QOI},
       {"8BPS\0\x01"sv, AV_CODEC_ID_PSD},
       {"SDPX", AV_CODEC_ID_DPX},
       {"XPDS", AV_CODEC_ID_DPX},
       {"\x01\xDA\0"sv, AV_CODEC_ID_SGI},
       {"\x01\xDA\x01", AV_CODEC_ID_SGI}}};
  for (const auto& [mark, codec] : kMarks) {
    if (start.starts_with(mark)) return codec;
  }
  if (start.starts_with("BM") && AV_RL32(&start[14]) <= UINT8_MAX) return AV_CODEC_ID_BMP;
  if (start[0] == 'P' && " \t\r\n"sv.find(start[2]) != std::string_view::npos) {
    if (start[1] >= '1' && start[1] <= '7') return AV_CODEC_ID_PAM;  // It reads all of Netpbm.
    if (start[1] == 'F' || start[1] == 'f') return AV_CODEC_ID_PFM;
  }
  return is_tga(start) ? AV_CODEC_ID_TARGA : AV_CODEC_ID_NONE;
}

/// These may be too large to read at all, and libav does not say which size it has refused.
void check_plain_header(const StillRequest& request, AVCodecID codec, std::string_view start) {
  constexpr std::uint32_t kShortBmpHeader = 12;
  const auto side = [&](std::size_t at) {
    return std::abs(std::int64_t{static_cast<std::int32_t>(AV_RL32(&start[at]))});
  };
  if (codec == AV_CODEC_ID_BMP && AV_RL32(&start[14]) > kShortBmpHeader)
    request.check_size(side(18), side(22));
  if (codec == AV_CODEC_ID_TARGA) request.check_size(AV_RL16(&start[12]), AV_RL16(&start[14]));
  if (codec != AV_CODEC_ID_PAM && codec != AV_CODEC_ID_PFM) return;
  // Netpbm's first two numbers.
  std::istringstream header{std::string(start.substr(2))};
  std::vector<std::int64_t> sides;
  for (std::string word; sides.size() < 2 && header >> word;) {
    if (word.starts_with('#'))
      std::getline(header, word);
    else if (const std::int64_t number = std::strtoll(word.c_str(), nullptr, 10); number > 0)
      sides.push_back(number);
  }
  if (sides.size() == 2) request.check_size(sides[0], sides[1]);
}

av::Picture decode_whole_file(const StillRequest& request, AVCodecID id) {
  const std::string format = id == AV_CODEC_ID_PAM ? "Netpbm" : avcodec_get_name(id);
  const AVCodec* codec = av::find_decoder(id);
  if (codec == nullptr) throw request.unsupported("this FFmpeg reads no " + format);
  const av::Packet packet(av_packet_alloc());
  const std::uintmax_t size = std::min<std::uintmax_t>(std::filesystem::file_size(request.path), INT_MAX);
  av::check(av_new_packet(packet.get(), static_cast<int>(size)), "read " + request.name());
  if (std::fread(packet->data, 1, size, request.open().get()) != size)
    throw Error("cannot read " + request.name() + ". Check its disk.");

  const av::Codec decoder(avcodec_alloc_context3(codec));
  decoder->thread_count = 0;
  decoder->thread_type = FF_THREAD_SLICE;
  decoder->get_buffer2 = [](AVCodecContext* context, AVFrame* picture, int flags) {
    return std::max(picture->width, picture->height) > kMaxSide
               ? AVERROR(EINVAL)
               : avcodec_default_get_buffer2(context, picture, flags);
  };
  av::Picture picture(av_frame_alloc());
  int status = avcodec_open2(decoder.get(), nullptr, nullptr);
  if (status >= 0) status = avcodec_send_packet(decoder.get(), packet.get());
  if (status >= 0) status = avcodec_receive_frame(decoder.get(), picture.get());
  if (decoder->width > 0) request.check_size(decoder->width, decoder->height);
  if (status < 0)
    throw request.unsupported(
        fmt::format("FFmpeg knows {}, but not this form or size of it, or the file is not whole", format));
  return picture;
}

/// BGR or BGRA, from planes of 16- or 32-bit floats.
cv::Mat light_in(const AVFrame& picture, const AVPixFmtDescriptor& format) {
  const auto plane = [&](int component) {
    const int index = format.comp[component].plane;
    const int pitch = picture.linesize[index];
    std::uint8_t* first =
        picture.data[index] + (pitch < 0 ? std::ptrdiff_t{pitch} * (picture.height - 1) : 0);
    cv::Mat light;
    cv::Mat(picture.height, picture.width, format.comp[0].depth == 16 ? CV_16F : CV_32F, first,
            std::abs(pitch))
        .convertTo(light, CV_32F);
    if (pitch < 0) cv::flip(light, light, 0);
    return light;
  };
  std::vector<cv::Mat> planes =
      format.nb_components < 3 ? std::vector(3, plane(0)) : std::vector{plane(2), plane(1), plane(0)};
  if ((format.flags & AV_PIX_FMT_FLAG_ALPHA) != 0) planes.push_back(plane(format.nb_components - 1));
  cv::Mat light;
  cv::merge(planes, light);
  return light;
}

/// An attribute is its name, its type, its size, and here x and y of red, green, blue and white.
std::optional<std::array<double, 8>> exr_chromaticities(const Path& path) {
  using namespace std::string_view_literals;
  constexpr std::string_view kAttribute = "chromaticities\0chromaticities\0\x20\0\0\0"sv;
  const std::string head = read_head(path, 1 << 16);
  const std::size_t place = head.find(kAttribute);
  if (place > head.size() - 2 * kAttribute.size()) return std::nullopt;
  std::array<double, 8> xy{};
  for (std::size_t i = 0; i < xy.size(); ++i)
    xy[(i + 2) % xy.size()] =
        std::bit_cast<float>(std::uint32_t{AV_RL32(&head[place + kAttribute.size() + 4 * i])});
  return xy;
}

}  // namespace

bool is_libav_still(std::string_view start) { return codec_of_still(start) != AV_CODEC_ID_NONE; }

StoredPicture decode_with_libav(const StillRequest& request, std::string_view start) {
  const AVCodecID codec = codec_of_still(start);
  check_plain_header(request, codec, start);
  av::Picture picture = decode_whole_file(request, codec);
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(picture->format));
  StoredPicture stored;
  if (const AVFrameSideData* icc = av_frame_get_side_data(picture.get(), AV_FRAME_DATA_ICC_PROFILE))
    stored.color = {.icc = std::string(icc->data, icc->data + icc->size), .gray = format.nb_components < 3};
  if ((format.flags & AV_PIX_FMT_FLAG_FLOAT) != 0) {
    stored.pixels = coded_light(light_in(*picture, format), true);
    if (codec == AV_CODEC_ID_EXR) stored.color.chromaticities = exr_chromaticities(request.path);
    // A PFM's rows run upwards, which libav sees to from release 6 on.
    if (codec == AV_CODEC_ID_PFM && LIBAVCODEC_VERSION_MAJOR < 60) stored.orientation = 4;
    return stored;
  }
  // Programs that write DPX fill these in with anything.
  picture->color_trc = AVCOL_TRC_UNSPECIFIED;
  picture->color_primaries = AVCOL_PRI_UNSPECIFIED;
  stored.pixels = as_mat(unpacked(FrameWrapper(Memory::Pageable).wrap(std::move(picture))).view()).clone();
  if (codec == AV_CODEC_ID_TARGA) {
    if ((start[17] & 0x10) != 0) stored.orientation = 2;
    // A fourth byte that the header does not call alpha may be only padding.
    if ((start[17] & 0x0F) == 0 && stored.pixels.channels() == 4 && cv::sum(stored.pixels)[3] == 0)
      cv::cvtColor(stored.pixels, stored.pixels, cv::COLOR_BGRA2BGR);
  }
  return stored;
}

}  // namespace halotone
