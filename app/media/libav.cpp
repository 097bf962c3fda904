#include "app/media/libav.hpp"

extern "C" {
#include <libavutil/avstring.h>
#include <libavutil/hwcontext.h>
#include <libavutil/intreadwrite.h>
}

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "app/media/standard_input.hpp"
#include "kernels/base/error.hpp"

namespace halotone::av {
namespace {

/// Only what libav has opened itself has a class.
void close_bytes(AVIOContext** bytes) {
  if (*bytes == nullptr || (*bytes)->av_class != nullptr) {
    avio_closep(bytes);
    return;
  }
  const std::unique_ptr<PipeReader> reader(static_cast<PipeReader*>((*bytes)->opaque));
  av_freep(static_cast<void*>(&(*bytes)->buffer));
  avio_context_free(bytes);
}

using Bytes = std::unique_ptr<AVIOContext, Free<close_bytes>>;

/// libav is told that it cannot seek, so that it never waits for the end. It still may go back.
Bytes open_pipe() {
  constexpr int kBufferBytes = 1 << 16;
  const auto read = [](void* reader, std::uint8_t* bytes, int size) {
    const int count = static_cast<PipeReader*>(reader)->read({bytes, static_cast<std::size_t>(size)});
    return count == 0 ? AVERROR_EOF : count;
  };
  const auto seek = [](void* reader, std::int64_t place, int whence) -> std::int64_t {
    return whence == SEEK_SET && static_cast<PipeReader*>(reader)->seek(place) ? place : AVERROR(ESPIPE);
  };
  auto reader = std::make_unique<PipeReader>();
  Bytes pipe(avio_alloc_context(static_cast<std::uint8_t*>(av_malloc(kBufferBytes)), kBufferBytes, 0,
                                reader.release(), read, nullptr, seek));
  pipe->seekable = 0;
  return pipe;
}

Bytes open_bytes(const Path& path) {
  if (path == kStandardInput) return open_pipe();
  require_readable(path);
  AVIOContext* file = nullptr;
  check(avio_open(&file, url_of(path).c_str(), AVIO_FLAG_READ), "read " + quoted_name(path));
  return Bytes(file);
}

/// Refuses what libav would misread, or call damaged.
void check_start(AVIOContext& bytes, const std::string& name) {
  std::string start(256, '\0');
  avio_read(&bytes, reinterpret_cast<std::uint8_t*>(start.data()), static_cast<int>(start.size()));
  avio_seek(&bytes, 0, SEEK_SET);
  const auto number_after = [&](const char* mark) {
    const std::size_t place = start.find(mark);
    return place == std::string::npos
               ? 1
               : static_cast<int>(std::clamp(std::strtol(&start[place + 2], nullptr, 10), 1L, long{INT_MAX}));
  };
  const auto side_at = [&](int place) { return std::max<int>(AV_RL16(&start[place]), 1); };
  if (start.starts_with("GIF8")) require_size_within_limits({side_at(6), side_at(8)}, name.c_str());
  if (start.starts_with("YUV4MPEG2"))
    require_size_within_limits({number_after(" W"), number_after(" H")}, name.c_str());
  const char* kind = start.starts_with("%PDF")                                        ? "a PDF"
                     : start.substr(128, 4) == "DICM"                                 ? "a DICOM file"
                     : start.find("<svg") != std::string::npos && start.find('<') < 4 ? "an SVG drawing"
                                                                                      : nullptr;
  if (kind != nullptr)
    throw Error(fmt::format("{} is {}, which halotone does not read. Export it as PNG.", name, kind));
}

bool has_sized_picture(const AVFormatContext& input) {
  return std::ranges::any_of(std::span(input.streams, input.nb_streams),
                             [](const AVStream* stream) { return stream->codecpar->width > 0; });
}

/// Not playlists, scripts or devices, nor what libav hands to another library.
bool reads_only_its_bytes(const AVInputFormat& format) {
  return (format.flags & AVFMT_NOFILE) == 0 && !std::string_view(format.name).starts_with("lib") &&
         av_match_list(format.name, "hls,concat,dash,sdp,imf,svg_pipe,avisynth,vapoursynth", ',') <= 0;
}

/// FFmpeg's own, and the libraries that docs/sources.md lists. Others, such as librsvg, open files of their
/// own.
bool is_listed(const AVCodec& codec) {
  return av_codec_is_decoder(&codec) != 0 &&
         (codec.wrapper_name == nullptr ||
          av_match_list(codec.wrapper_name, "libdav1d,libaom,libvpx,libjxl", ',') > 0);
}

const std::string& listed_decoders() {
  static const std::string names = [] {
    std::string text;
    void* place = nullptr;
    while (const AVCodec* codec = av_codec_iterate(&place)) {
      if (is_listed(*codec)) text += std::string(text.empty() ? "" : ",") + codec->name;
    }
    return text;
  }();
  return names;
}

/// A context that has those bytes, no name, and no way to open anything else.
AVFormatContext* confined_context(AVIOContext& bytes) {
  AVFormatContext* context = avformat_alloc_context();
  if (context == nullptr) throw std::bad_alloc();
  context->pb = &bytes;
  context->io_open = [](AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) {
    return AVERROR(EPERM);
  };
  context->protocol_whitelist = av_strdup("none");  // A demuxer passes these on to any that it starts.
  context->codec_whitelist = av_strdup(listed_decoders().c_str());
  return context;
}

}  // namespace

std::string error_text(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  return av_make_error_string(text.data(), text.size(), status);
}

int check(int status, std::string_view doing) {
  if (status < 0) throw Error(fmt::format("cannot {}: {}.", doing, error_text(status)));
  return status;
}

int share_cuda_context(int gpu, Buffer& device) {
  constexpr int kUsePrimaryContext = 1;  // AV_CUDA_USE_PRIMARY_CONTEXT, whose header needs CUDA's.
  AVBufferRef* made = nullptr;
  const int status = av_hwdevice_ctx_create(&made, AV_HWDEVICE_TYPE_CUDA, std::to_string(gpu).c_str(),
                                            nullptr, kUsePrimaryContext);
  device.reset(made);
  return status;
}

std::string url_of(const Path& path) { return "file:" + std::filesystem::absolute(path).string(); }

void close_input(AVFormatContext** input) {
  const Bytes bytes((*input)->pb);
  avformat_close_input(input);
}

std::string quoted_name(const Path& path) {
  return path == kStandardInput ? "standard input" : fmt::format("'{}'", path.string());
}

Input open_input(const Path& path, Probe probe) {
  Bytes bytes = open_bytes(path);
  check_start(*bytes, quoted_name(path));
  // The name has no say, so that "notes.txt" is not ANSI art and "100%d.png" is not a sequence. Almost any
  // bytes pass weakly for something, such as a raw palette for MP3.
  const AVInputFormat* format = nullptr;
  const bool weak = av_probe_input_buffer2(bytes.get(), &format, "", nullptr, 0, 0) <= AVPROBE_SCORE_RETRY;
  if (bytes->error != AVERROR_EOF) check(bytes->error, "read " + quoted_name(path));
  const auto unknown = [&] {
    return Error(
        fmt::format("{} has no video: it is not a video or an image in a known format. Name one that is.",
                    quoted_name(path)));
  };
  if (format == nullptr || !reads_only_its_bytes(*format)) throw unknown();
  AVFormatContext* context = confined_context(*bytes);
  if (const int status = avformat_open_input(&context, "", format, nullptr); status < 0) {
    if (weak) throw unknown();
    if (status == AVERROR_PATCHWELCOME || status == AVERROR(ENOMEM))
      check(status, "read " + quoted_name(path));
    const bool is_mp4 = std::string_view(format->name).starts_with("mov");
    throw Error(fmt::format("{} is damaged or unfinished: {}. Copy or export it again.", quoted_name(path),
                            is_mp4 ? "its index (the moov atom) is missing" : error_text(status)));
  }
  Input input(context);
  std::ignore = bytes.release();  // The input closes it.
  if (probe == Probe::Headers) {
    // Unless it has probed them, libav takes pictures one after another for one.
    av_opt_set_int(context, "frame_size", 4096, AV_OPT_SEARCH_CHILDREN);
    return input;
  }
  // What it cannot find stays zero, and callers check what they need.
  avformat_find_stream_info(context, nullptr);
  if (weak && !has_sized_picture(*context)) throw unknown();
  // An MP4's index may come last, and then all of its frames are still to be read. Fragments come in order.
  const bool indexed =
      is_format(*context, "mov") && context->nb_streams > 0 && context->streams[0]->nb_frames > 0;
  if (path == kStandardInput && !indexed) static_cast<PipeReader*>(context->pb->opaque)->allow_forgetting();
  return input;
}

bool is_format(const AVFormatContext& input, const char* names) {
  return av_match_list(input.iformat->name, names, ',') > 0;
}

std::span<const std::uint8_t> side_data(const AVStream& stream, AVPacketSideDataType type) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVPacketSideData* found =
      av_packet_side_data_get(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, type);
  if (found == nullptr) return {};
  return {found->data, found->size};
#else
  std::size_t size = 0;
  const std::uint8_t* data = av_stream_get_side_data(&stream, type, &size);
  return {data, size};
#endif
}

void add_side_data(AVStream& stream, AVPacketSideDataType type, std::span<const std::uint8_t> data) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVPacketSideData* made = av_packet_side_data_new(
      &stream.codecpar->coded_side_data, &stream.codecpar->nb_coded_side_data, type, data.size(), 0);
  std::uint8_t* room = made != nullptr ? made->data : nullptr;
#else
  std::uint8_t* room = av_stream_new_side_data(&stream, type, data.size());
#endif
  if (room == nullptr) throw std::bad_alloc();
  std::ranges::copy(data, room);
}

bool read_packet(AVFormatContext& input, AVPacket& packet) {
  av_packet_unref(&packet);
  return av_read_frame(&input, &packet) >= 0;
}

double start_of(const AVFormatContext& input) {
  return static_cast<double>(std::max<std::int64_t>(input.start_time, 0)) / AV_TIME_BASE;
}

Picture picture_for(const AVCodecContext& encoder) {
  Picture picture(av_frame_alloc());
  picture->width = encoder.width;
  picture->height = encoder.height;
  picture->format = encoder.pix_fmt;
  picture->colorspace = encoder.colorspace;
  picture->color_range = encoder.color_range;
  picture->color_primaries = encoder.color_primaries;
  picture->color_trc = encoder.color_trc;
  return picture;
}

void share_samples(AVFrame& picture, const OutputFrame& frame) {
  using Loan = std::shared_ptr<std::uint8_t>;
  auto loan = std::make_unique<Loan>(frame.bytes);
  const auto give_back = [](void* lent, std::uint8_t*) { delete static_cast<Loan*>(lent); };
  picture.buf[0] = av_buffer_create(loan->get(), tight_bytes(frame.picture.format), give_back, loan.get(),
                                    AV_BUFFER_FLAG_READONLY);
  if (picture.buf[0] == nullptr) throw std::bad_alloc();
  std::ignore = loan.release();  // It is libav's now.
  for (int plane = 0; plane < frame.picture.format.pixels.planes(); ++plane) {
    picture.data[plane] = frame.picture.planes[plane].data;
    picture.linesize[plane] = frame.picture.planes[plane].pitch;
  }
}

void attach_palette(AVFrame& picture, const Palette& palette, Color unused,
                    std::array<Color, kMaxColors>& table) {
  table.fill(unused);
  std::ranges::transform(palette, table.begin(), [](Color color) { return color | kOpaque; });
  picture.data[1] = reinterpret_cast<std::uint8_t*>(table.data());
  picture.linesize[1] = 0;
}

const AVCodec* find_decoder(AVCodecID id) {
  void* place = nullptr;
  while (const AVCodec* codec = av_codec_iterate(&place)) {
    if (codec->id == id && is_listed(*codec)) return codec;
  }
  return nullptr;
}

std::string confining_options() {
  return "codec_whitelist;" + listed_decoders() + "|protocol_whitelist;file";
}

Codec open_decoder(const AVStream& stream) {
  const AVCodec* codec = find_decoder(stream.codecpar->codec_id);
  if (codec == nullptr) return nullptr;
  Codec decoder(avcodec_alloc_context3(codec));
  decoder->pkt_timebase = stream.time_base;
  if (avcodec_parameters_to_context(decoder.get(), stream.codecpar) < 0 ||
      avcodec_open2(decoder.get(), codec, nullptr) < 0)
    return nullptr;
  return decoder;
}

void set_options(void* context, const std::string& options) {
  check(av_set_options_string(context, options.c_str(), "=", ":"), "set the options " + options);
}

}  // namespace halotone::av
