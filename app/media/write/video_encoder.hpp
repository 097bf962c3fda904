#pragma once

#include <functional>
#include <map>
#include <optional>

#include "app/media/libav.hpp"
#include "app/media/write/sink.hpp"

namespace halotone {

/// The format in which that output's encoder wants its frames.
Sink::Wish encoder_wish(const OutputOptions& options);

/// The encoder for an output: H.264, VP9 or ProRes.
class VideoEncoder {
 public:
  using Take = std::function<void(AVPacket&)>;

  VideoEncoder(const OutputOptions& options, Size size);

  [[nodiscard]] const AVCodecContext& context() const { return *context_; }

  /// Times are in the context's time base.
  void encode(const OutputFrame& picture, std::int64_t time, std::int64_t duration, const Take& take);
  void flush(const Take& take);

 private:
  void send(const AVFrame* picture, const Take& take);

  av::Codec context_;
  std::map<std::int64_t, std::int64_t> durations_;  // By time, until the frame comes out of the encoder.
};

}  // namespace halotone
