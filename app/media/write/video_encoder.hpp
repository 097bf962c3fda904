#pragma once

#include <functional>
#include <map>
#include <optional>

#include "app/base/in_order.hpp"
#include "app/media/libav.hpp"
#include "app/media/write/prores_frames.hpp"
#include "app/media/write/sink.hpp"

namespace halotone {

/// The format in which that output's encoder wants its frames.
Sink::Wish encoder_wish(const OutputOptions& options);

/// The encoder for an output: H.264, VP9 or ProRes.
class VideoEncoder {
 public:
  using Take = std::function<void(AVPacket&)>;

  /// `take` is given each packet, on the caller's thread.
  VideoEncoder(const OutputOptions& options, Size size, Take take);

  [[nodiscard]] const AVCodecContext& context() const { return *context_; }

  /// Times are in the context's time base.
  void encode(const OutputFrame& picture, std::int64_t time, std::int64_t duration);
  void flush();

 private:
  void deliver(AVPacket& packet);

  Take take_;
  av::Codec context_;
  std::map<std::int64_t, std::int64_t> durations_;  // By time, until the frame comes out of the encoder.
  OpenProRes open_prores_;                          // Where each frame has an encoder of its own.
  std::size_t width_;
  InOrder<av::Packet> prores_{[this](av::Packet packet) { deliver(*packet); }};
};

}  // namespace halotone
