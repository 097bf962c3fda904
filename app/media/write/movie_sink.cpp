#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "app/base/log.hpp"
#include "app/media/write/clip_tracks.hpp"
#include "app/media/write/output_file.hpp"
#include "app/media/write/sink_kinds.hpp"
#include "app/media/write/timestamps.hpp"
#include "app/media/write/video_encoder.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

struct Container {
  const char* format;
  std::string options;
};

/// A take's options get each quarter of a second to the file, complete.
Container container_for(const OutputOptions& options) {
  const std::string matroska = options.live ? "cluster_time_limit=250" : "";
  // An edit list counts in the movie's time scale, and must be able to end the sound on a sample.
  const std::string boxes = options.live
                                ? "movflags=+empty_moov+default_base_moof+delay_moov:frag_duration=250000"
                                : "movflags=+faststart:movie_timescale=48000";
  switch (output_kind(options.path)) {
    case OutputKind::Mp4:
      return {"mp4", boxes};
    case OutputKind::Mov:
      // While a track has nothing to say, the others wait in memory, and a second of ProRes is plenty.
      return {"mov", boxes + ":max_interleave_delta=1000000"};
    case OutputKind::Matroska:
      return {"matroska", matroska};
    default:
      return {"webm", matroska};
  }
}

/// MP4, QuickTime, Matroska or WebM.
class MovieSink final : public Sink {
 public:
  MovieSink(OutputOptions options, OpenAudioTrack microphone)
      : options_(std::move(options)), wish_(encoder_wish(options_)), file_(options_) {
    if (options_.sound) {
      tracks_ = open_clip_tracks(options_);
    } else if (options_.microphone) {
      tracks_ = microphone();
    }
  }

  [[nodiscard]] Wish wish() const override { return wish_; }
  [[nodiscard]] bool takes_alpha() const override { return keeps_alpha(options_); }
  [[nodiscard]] int frames() const override { return frames_; }
  [[nodiscard]] std::int64_t bytes() const override { return bytes_; }

  void write(const OutputFrame& frame) override {
    if (!muxer_) start(frame);
    const double time = frame.time - origin_;
    end_ = time + frame.duration;
    const std::optional<std::int64_t> stamp = stamps_->place(time, frame.duration);
    if (!stamp) return;
    if (tracks_) tracks_->write_until(time);
    encoder_->encode(frame, *stamp, stamps_->last_duration());
    ++frames_;
    bytes_ = muxer_->bytes();
  }

  void finish() override {
    if (!muxer_) throw nothing_written(options_.path);
    flush_video();
    if (tracks_) tracks_->finish(end_);
    muxer_->finish();
    file_.recover();
    if (options_.live && muxer_->is_mp4_or_mov()) join_fragments();
    bytes_ = file_.finish();
  }

 private:
  void start(const OutputFrame& first) {
    encoder_ = std::make_unique<VideoEncoder>(options_, first.size(),
                                              [this](AVPacket& packet) { take_video(packet); });
    origin_ = options_.origin.value_or(first.time);
    const Container container = container_for(options_);
    muxer_ = std::make_unique<Muxer>(container.format, file_.begin(), options_.path);
    av::set_options(&muxer_->context(), container.options);
    if (options_.live) av::set_options(&muxer_->context(), "flush_packets=1:max_interleave_delta=100000");
    // Matroska counts whole milliseconds.
    stamps_ = Timestamps(encoder_->context().time_base.den, 0.001, Timestamps::Crowded::Delay);
    muxer_->add_stream(encoder_->context());
    if (tracks_) tracks_->attach(*muxer_, origin_);
    muxer_->start();
  }

  /// While the encoder is flushed, each packet waits for the next.
  void take_video(AVPacket& packet) {
    if (!flushing_) {
      write_video(packet);
    } else if (const av::Packet before = std::exchange(last_, av::Packet(av_packet_clone(&packet)))) {
      write_video(*before);
    }
  }

  void write_video(AVPacket& packet) {
    lead_ = lead_.value_or(packet.pts - packet.dts);
    muxer_->write(packet, 0, encoder_->context().time_base);
  }

  /// An MP4's track lasts as long as its steps in decoding time add up to. Where frames of different lengths
  /// are stored out of order, that can fall short of the picture, so the last packet makes it up.
  void flush_video() {
    flushing_ = true;
    encoder_->flush();
    const av::Packet last = std::move(last_);
    if (!last) return;
    const std::int64_t shortfall = stamps_->end() - (last->dts + last->duration + lead_.value_or(0));
    if (shortfall > 0 && muxer_->is_mp4_or_mov()) {
      const std::int64_t later = std::min(shortfall, last->pts - last->dts);
      last->dts += later;
      last->duration += shortfall - later;
    }
    write_video(*last);
  }

  /// Some editors dislike fragments. If the copy cannot be made, the take is still whole without it.
  void join_fragments() const {
    const Path copy = partial_path(file_.path());
    try {
      defragment(muxer_->context().oformat->name, file_.path(), copy, end_);
      replace_own_file(copy, file_.path());
    } catch (const Error& error) {
      std::remove(copy.c_str());
      log::warning(fmt::format("the recording is whole, but stays fragmented: {}", error.what()));
    }
  }

  OutputOptions options_;
  Wish wish_;
  OutputFile file_;  // Before the muxer, which must close it first.
  std::unique_ptr<VideoEncoder> encoder_;
  std::unique_ptr<Muxer> muxer_;
  std::unique_ptr<AudioTrack> tracks_;
  std::optional<Timestamps> stamps_;
  std::optional<std::int64_t> lead_;  // By how much the first picture is decoded before it shows.
  bool flushing_ = false;
  av::Packet last_;
  double origin_ = 0;
  double end_ = 0;
  int frames_ = 0;
  std::int64_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<Sink> open_movie_sink(const OutputOptions& options, OpenAudioTrack microphone) {
  return std::make_unique<MovieSink>(options, microphone);
}

}  // namespace halotone
