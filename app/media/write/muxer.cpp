#include "app/media/write/muxer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "app/base/log.hpp"
#include "app/media/write/coordinates.hpp"
#include "kernels/base/error.hpp"

namespace halotone {

void copy_tag(const AVDictionary* from, AVDictionary*& to, const char* key) {
  const AVDictionaryEntry* tag = av_dict_get(from, key, nullptr, 0);
  if (tag == nullptr) return;
  if (has_coordinates(tag->value)) {
    log::note(fmt::format("a {} gives a location, so it is left out.", key));
  } else {
    av_dict_set(&to, key, tag->value, 0);
  }
}

Muxer::Muxer(const char* format, const Path& file, const Path& name) : name_(name.string()) {
  AVFormatContext* context = nullptr;
  const std::string url = av::url_of(file);
  check_write(avformat_alloc_output_context2(&context, nullptr, format, url.c_str()));
  context_.reset(context);
  check_write(avio_open(&context->pb, url.c_str(), AVIO_FLAG_WRITE));
}

void Muxer::Close::operator()(AVFormatContext* context) const {
  avio_closep(&context->pb);
  avformat_free_context(context);
}

int Muxer::add_stream(const AVCodecContext& encoder) {
  AVStream* stream = avformat_new_stream(context_.get(), nullptr);
  check_write(avcodec_parameters_from_context(stream->codecpar, &encoder));
  stream->time_base = encoder.time_base;
  stream->avg_frame_rate = encoder.framerate;
  return stream->index;
}

int Muxer::add_stream(const AVStream& original) {
  AVStream* stream = avformat_new_stream(context_.get(), nullptr);
  check_write(avcodec_parameters_copy(stream->codecpar, original.codecpar));
  // Each container has its own tags, but ProRes's says which kind it is.
  if (original.codecpar->codec_id != AV_CODEC_ID_PRORES) stream->codecpar->codec_tag = 0;
  stream->time_base = original.time_base;
  describe(stream->index, original);
  return stream->index;
}

void Muxer::describe(int stream, const AVStream& original) {
  AVStream& made = *context_->streams[stream];
  made.disposition = original.disposition;
  for (const char* key : {"language", "title", "filename", "mimetype"}) {
    copy_tag(original.metadata, made.metadata, key);
  }
}

void Muxer::start() { check_write(avformat_write_header(context_.get(), nullptr)); }

void Muxer::write(AVPacket& packet, int stream, AVRational time_base) {
  packet.stream_index = stream;
  packet.pos = -1;
  av_packet_rescale_ts(&packet, time_base, context_->streams[stream]->time_base);
  check_write(av_interleaved_write_frame(context_.get(), &packet));
}

void Muxer::finish() {
  check_write(av_write_trailer(context_.get()));
  check_write(avio_closep(&context_->pb));
}

void Muxer::check_write(int status) const {
  if (status == AVERROR(ENOSPC) || status == AVERROR(EDQUOT)) {
    throw Error(
        fmt::format("cannot write '{}': the disk is full. Free some space, or choose another disk.", name_));
  }
  if (status < 0) av::check(status, fmt::format("write '{}'", name_));
}

void defragment(const char* format, const Path& from, const Path& to, double end) {
  const av::Input input = av::open_input(from);
  Muxer muxer(format, to, from);
  av::set_options(&muxer.context(), "movflags=+faststart");
  for (const AVStream* stream : std::span(input->streams, input->nb_streams)) muxer.add_stream(*stream);
  muxer.start();
  const av::Packet packet(av_packet_alloc());
  while (av::read_packet(*input, *packet)) {
    const AVRational tick = input->streams[packet->stream_index]->time_base;
    // libav does not pass on how long the last frame of ProRes lasts, and a frame of no length is not shown.
    if (packet->stream_index == 0 && packet->duration <= 0)
      packet->duration = std::max<std::int64_t>(std::llround(end / av_q2d(tick)) - packet->pts, 1);
    muxer.write(*packet, packet->stream_index, tick);
  }
  // The copy is about to replace the original, so a read that failed must not pass for the end.
  av::check(input->pb->error, fmt::format("read '{}'", from.string()));
  muxer.finish();
}

}  // namespace halotone
