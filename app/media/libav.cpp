#include "app/media/libav.hpp"

extern "C" {
#include <libavutil/avstring.h>
}

#include <fmt/format.h>

#include <algorithm>

#include "app/media/standard_input.hpp"
#include "kernels/base/error.hpp"

namespace halotone::av {
namespace {

void close_pipe(AVIOContext** pipe) {
  if (*pipe == nullptr) return;
  const std::unique_ptr<PipeReader> reader(static_cast<PipeReader*>((*pipe)->opaque));
  av_freep(static_cast<void*>(&(*pipe)->buffer));
  avio_context_free(pipe);
}

using Pipe = std::unique_ptr<AVIOContext, Free<close_pipe>>;

/// libav is told that it cannot seek, so that it never waits for the end. It still may go back.
Pipe open_pipe() {
  constexpr int kBufferBytes = 1 << 16;
  const auto read = [](void* reader, std::uint8_t* bytes, int size) {
    const int count = static_cast<PipeReader*>(reader)->read({bytes, static_cast<std::size_t>(size)});
    return count == 0 ? AVERROR_EOF : count;
  };
  const auto seek = [](void* reader, std::int64_t place, int whence) -> std::int64_t {
    return whence == SEEK_SET && static_cast<PipeReader*>(reader)->seek(place) ? place : AVERROR(ESPIPE);
  };
  auto reader = std::make_unique<PipeReader>();
  Pipe pipe(avio_alloc_context(static_cast<std::uint8_t*>(av_malloc(kBufferBytes)), kBufferBytes, 0,
                               reader.release(), read, nullptr, seek));
  pipe->seekable = 0;
  return pipe;
}

struct FormatGuess {
  const AVInputFormat* format = nullptr;
  bool weak = false;  ///< Almost any bytes pass for something, such as a raw palette for MP3.
};

/// The format that the file's own bytes suggest. Its name has no say, so that "notes.txt" is not ANSI art and
/// "100%d.png" is not a sequence.
FormatGuess sniff_format(AVIOContext& file) {
  FormatGuess guess;
  guess.weak = av_probe_input_buffer2(&file, &guess.format, "", nullptr, 0, 0) <= AVPROBE_SCORE_RETRY;
  return guess;
}

FormatGuess sniff_format(const Path& path) {
  require_readable(path);
  AVIOContext* file = nullptr;
  check(avio_open(&file, url_of(path).c_str(), AVIO_FLAG_READ), fmt::format("read '{}'", path.string()));
  const FormatGuess guess = sniff_format(*file);
  const int failure = file->error;
  avio_closep(&file);
  check(failure, fmt::format("read '{}'", path.string()));
  return guess;
}

bool has_sized_picture(const AVFormatContext& input) {
  return std::ranges::any_of(std::span(input.streams, input.nb_streams),
                             [](const AVStream* stream) { return stream->codecpar->width > 0; });
}

bool names_other_files(std::string_view format) {
  return format == "hls" || format == "concat" || format == "dash" || format == "sdp" || format == "imf";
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

std::string url_of(const Path& path) { return "file:" + std::filesystem::absolute(path).string(); }

void close_input(AVFormatContext** input) {
  const Pipe pipe(((*input)->flags & AVFMT_FLAG_CUSTOM_IO) != 0 ? (*input)->pb : nullptr);
  avformat_close_input(input);
}

std::string quoted_name(const Path& path) {
  return path == kStandardInput ? "standard input" : fmt::format("'{}'", path.string());
}

Input open_input(const Path& path) {
  Pipe pipe = path == kStandardInput ? open_pipe() : nullptr;
  const auto [format, weak] = pipe ? sniff_format(*pipe) : sniff_format(path);
  const auto unknown = [&] {
    return Error(
        fmt::format("{} has no video: it is not a video or an image in a known format. Name one that is.",
                    quoted_name(path)));
  };
  if (format == nullptr || names_other_files(format->name)) throw unknown();
  AVFormatContext* context = avformat_alloc_context();
  set_options(context, "protocol_whitelist=file");
  context->pb = pipe.get();
  if (const int status = avformat_open_input(&context, pipe ? "" : url_of(path).c_str(), format, nullptr);
      status < 0) {
    if (weak) throw unknown();
    if (status == AVERROR_PATCHWELCOME || status == AVERROR(ENOMEM))
      check(status, "read " + quoted_name(path));
    const bool is_mp4 = std::string_view(format->name).starts_with("mov");
    throw Error(fmt::format("{} is damaged or unfinished: {}. Copy or export it again.", quoted_name(path),
                            is_mp4 ? "its index (the moov atom) is missing" : error_text(status)));
  }
  Input input(context);
  const AVIOContext* piped = pipe.release();
  // What it cannot find stays zero, and callers check what they need.
  avformat_find_stream_info(context, nullptr);
  if (weak && !has_sized_picture(*context)) throw unknown();
  // An MP4's index may come last, and then all of its frames are still to be read. Fragments come in order.
  const bool indexed =
      is_format(*context, "mov") && context->nb_streams > 0 && context->streams[0]->nb_frames > 0;
  if (piped != nullptr && !indexed) static_cast<PipeReader*>(piped->opaque)->allow_forgetting();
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

void point_at(AVFrame& picture, ImageView pixels, int plane) {
  picture.data[plane] = pixels.data;
  picture.linesize[plane] = pixels.pitch;
}

void attach_palette(AVFrame& picture, const Palette& palette, Color unused,
                    std::array<Color, kMaxColors>& table) {
  table.fill(unused);
  std::ranges::transform(palette, table.begin(), [](Color color) { return color | kOpaque; });
  picture.data[1] = reinterpret_cast<std::uint8_t*>(table.data());
}

Codec open_decoder(const AVStream& stream) {
  const AVCodec* codec = avcodec_find_decoder(stream.codecpar->codec_id);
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
