#pragma once

// Owners for libav's objects, its error check, and the one way in which files are opened with it.

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
}

#include <array>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "app/base/files.hpp"
#include "app/media/frame.hpp"

namespace halotone::av {

template <auto kFree>
struct Free {
  template <class T>
  void operator()(T* object) const {
    kFree(&object);
  }
};

/// Also closes the file or the pipe that it reads.
void close_input(AVFormatContext** input);

using Input = std::unique_ptr<AVFormatContext, Free<close_input>>;
using Buffer = std::unique_ptr<AVBufferRef, Free<av_buffer_unref>>;
using Codec = std::unique_ptr<AVCodecContext, Free<avcodec_free_context>>;
using Picture = std::unique_ptr<AVFrame, Free<av_frame_free>>;
using Samples = Picture;
using Packet = std::unique_ptr<AVPacket, Free<av_packet_free>>;

/// Frames a second of a stream that gives no rate, as libav assumes.
inline constexpr double kFallbackRate = 25;

std::string error_text(int status);

/// Returns `status` unless it is an error. `doing` completes "cannot ...".
int check(int status, std::string_view doing);

/// Makes `device` stand for the context in which kernels run on that GPU. Returns libav's status.
int share_cuda_context(int gpu, Buffer& device);

/// An absolute "file:" URL, so that no name is taken for a protocol.
std::string url_of(const Path& path);

enum class Probe : std::uint8_t {
  Headers,
  Frames,  ///< Decodes a few, to learn the streams' parameters.
};

/// Opens a file, and nothing that it names: no playlist, pattern, reference or link to a network. "-" is
/// standard input. Throws with the cause.
Input open_input(const Path& path, Probe probe = Probe::Frames);

/// What messages call an input.
std::string quoted_name(const Path& path);

/// Whether libav's name for the container is among those, which commas separate.
bool is_format(const AVFormatContext& input, const char* names);

/// Empty if the stream has none of that type.
std::span<const std::uint8_t> side_data(const AVStream& stream, AVPacketSideDataType type);

void add_side_data(AVStream& stream, AVPacketSideDataType type, std::span<const std::uint8_t> data);

/// The next packet, into one that may still hold the last. False at the end, or where the file is cut off.
bool read_packet(AVFormatContext& input, AVPacket& packet);

/// The time, in seconds, at which the file starts. Sound that is only there to prime a decoder does not
/// count.
double start_of(const AVFormatContext& input);

/// A picture of the encoder's size and format, with no pixels yet.
Picture picture_for(const AVCodecContext& encoder);

/// Makes the picture share the frame's samples, so that an encoder that keeps it copies nothing.
void share_samples(AVFrame& picture, const OutputFrame& frame);

/// Gives an indexed picture its colours, in `table`, with `unused` in the places left over.
void attach_palette(AVFrame& picture, const Palette& palette, Color unused,
                    std::array<Color, kMaxColors>& table);

/// Only among those that the manual lists. Null if there is none.
const AVCodec* find_decoder(AVCodecID id);

/// The same limits, as OpenCV passes options to libav.
std::string confining_options();

/// Null if there is no decoder for the stream, or it will not open.
Codec open_decoder(const AVStream& stream);

/// Sets options given as "key=value:key=value" on a codec or format context. The text is never a user's.
void set_options(void* context, const std::string& options);

/// Sends a frame, or null to flush, and passes on each packet that the encoder then has ready.
template <class Take>
void encode(AVCodecContext& encoder, const AVFrame* frame, const Take& take) {
  check(avcodec_send_frame(&encoder, frame), "encode");
  const Packet packet(av_packet_alloc());
  for (int status = 0; (status = avcodec_receive_packet(&encoder, packet.get())) != AVERROR(EAGAIN) &&
                       status != AVERROR_EOF;) {
    check(status, "encode");
    take(*packet);
  }
}

}  // namespace halotone::av
