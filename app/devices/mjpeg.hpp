#pragma once

#include <span>

#include "app/media/av_frame.hpp"
#include "kernels/device/gpu_jpeg.hpp"

struct AVBSFContext;

namespace halotone {

/// A camera's JPEG frames to planes: with nvJPEG where there is one, and otherwise with libavcodec.
class MjpegDecoder {
 public:
  MjpegDecoder(const std::optional<Gpu>& gpu, const BufferPool& pool);

  /// Nothing for a frame that is damaged.
  std::optional<Frame> decode(std::span<const std::uint8_t> bytes);

  /// Why nvJPEG is not in use, as a clause. Empty if it is.
  [[nodiscard]] const std::string& why_software() const { return why_software_; }

 private:
  av::Packet with_tables(std::span<const std::uint8_t> bytes);

  BufferPool pool_;
  std::unique_ptr<AVBSFContext, void (*)(AVBSFContext*)> table_adder_;
  av::Codec software_;
  FrameWrapper wrapper_;
  std::unique_ptr<GpuJpeg> gpu_;
  std::string why_software_;
  int refusals_ = 0;  // In a row, of frames that software then read.
};

}  // namespace halotone
