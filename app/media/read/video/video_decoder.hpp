#pragma once

#include <functional>
#include <memory>

#include "app/media/buffer_pool.hpp"
#include "app/media/libav.hpp"
#include "kernels/base/error.hpp"
#include "kernels/chain/gpu.hpp"

namespace halotone {

/// NVDEC cannot go on, where software might. The message is a clause that says why.
struct HardwareFailure : Error {
  using Error::Error;
};

/// An open libavcodec decoder. `send` and `receive` return libav's status.
class VideoDecoder {
 public:
  virtual ~VideoDecoder() = default;

  /// Null asks for the frames that it still holds.
  virtual int send(const AVPacket* packet);
  virtual int receive(AVFrame& picture) { return avcodec_receive_frame(codec_.get(), &picture); }

  [[nodiscard]] AVCodecContext& context() const { return *codec_; }

  /// Whether that stream would set a decoder up exactly as this one was.
  [[nodiscard]] bool suits(const AVStream& stream) const;
  /// Readies it for the start of a stream that it suits.
  void start_again();

 protected:
  /// Leaves it to be opened.
  VideoDecoder(const AVCodec& codec, const AVStream& stream);

  av::Codec codec_;

 private:
  std::string setup_;
  bool needs_headers_ = false;
};

class SoftwareDecoder : public VideoDecoder {
 public:
  /// Throws if there is none for the stream. With pinned memory, it writes where the GPU reads.
  /// Zero threads are as many as the codec can use.
  SoftwareDecoder(const AVStream& stream, Memory memory, int threads = 0);
  ~SoftwareDecoder() override { codec_.reset(); }  // Its threads use the pool.
  SoftwareDecoder(const SoftwareDecoder&) = delete;
  SoftwareDecoder& operator=(const SoftwareDecoder&) = delete;

 private:
  BufferPool pool_;
};

/// Whether alpha lies beside the stream's packets, as WebM keeps it.
bool has_side_alpha(const AVStream& stream);

/// Gives a decoder whose `send` and `receive` may throw HardwareFailure, or throws that itself.
using OpenHardware = std::function<std::unique_ptr<VideoDecoder>(const AVStream&)>;

/// In the CUDA runtime's own context, so that kernels read its frames where they lie.
std::unique_ptr<VideoDecoder> open_nvdec(const AVStream& stream, const std::optional<Gpu>& gpu);

}  // namespace halotone
