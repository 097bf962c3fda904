#pragma once

// From libav's frames to the kernels'.

#include <memory>

#include "app/media/buffer_pool.hpp"
#include "app/media/libav.hpp"

struct SwsContext;

namespace halotone {

/// Makes a software decoder write into the pool's buffers, where the codec lets it, so that a pinned pool
/// saves a copy. Call it before the decoder is opened. The pool must outlive the decoder.
void decode_into(AVCodecContext& decoder, const BufferPool& pool);

/// For a format whose samples are bytes or little-endian words, at even steps.
PixelFormat pixel_format_of(AVPixelFormat format);

/// Whether any pixel of a picture in host memory is less than opaque.
bool shows_transparency(const Frame& frame);

class FrameWrapper {
 public:
  /// `memory` is that of the pool that the decoder writes into.
  explicit FrameWrapper(Memory memory) : pool_(memory) {}

  /// A frame that owns the picture, in host or device memory. Only a format that PixelFormat cannot describe
  /// is converted. `depth` is that of the stream, for hardware formats that call every sample 16 bits deep.
  Frame wrap(av::Picture picture, int depth = 0);

 private:
  av::Picture converted(const AVFrame& picture, AVPixelFormat format);

  BufferPool pool_;
  std::unique_ptr<SwsContext, void (*)(SwsContext*)> scaler_{nullptr, nullptr};
};

}  // namespace halotone
