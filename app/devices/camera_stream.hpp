#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>

#include "app/devices/cameras.hpp"
#include "app/media/buffer_pool.hpp"

namespace halotone {

/// One frame as the driver filled it.
struct CameraBuffer {
  std::span<const std::uint8_t> bytes;  ///< Empty if the driver says that it is damaged.
  std::shared_ptr<const void> owner;    ///< Null for a compressed frame, whose bytes last until the next.
  double time = 0;                      ///< The driver's stamp, in seconds.
  double arrived = 0;                   ///< `now()` when the driver handed it over.

  /// Copies the bytes into `memory`, so that they outlast the driver's buffer.
  void keep_in(const std::shared_ptr<std::uint8_t>& memory) {
    std::ranges::copy(bytes, memory.get());
    bytes = {memory.get(), bytes.size()};
    owner = memory;
  }
};

/// A camera that is streaming.
class CameraStream {
 public:
  virtual ~CameraStream() = default;

  /// Nothing if none comes within about a second, or the camera has gone.
  virtual std::optional<CameraBuffer> next() = 0;
};

// Both copy raw frames into the pool's buffers, and throw, with the mend, if the camera will not start.

/// Gives the driver's own bytes where `is_read_raw`, and otherwise BGR3 as OpenCV converts them.
std::unique_ptr<CameraStream> open_opencv_stream(const Path& device, const CameraMode& mode,
                                                 const BufferPool& pool);

/// Straight from the driver, for the rows that OpenCV would garble.
std::unique_ptr<CameraStream> open_direct_stream(const Path& device, const CameraMode& mode,
                                                 const BufferPool& pool);

/// Whether OpenCV passes that format's bytes on whole. 4.6 takes rows to be padded to four bytes, whatever
/// the driver says. Where they are not, it loses bytes from each row, and can read past the buffer's end.
bool opencv_keeps_rows(const CameraFormat& format);

}  // namespace halotone
