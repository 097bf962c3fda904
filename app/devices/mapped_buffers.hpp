#pragma once

#include <linux/videodev2.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "app/base/files.hpp"

namespace halotone {

/// The buffers that a driver has given a descriptor, mapped for reading.
class MappedBuffers {
 public:
  /// Throws, with the cause, if one cannot be mapped.
  MappedBuffers(int descriptor, const Path& device);

  /// What the driver put into `buffer`, or nothing if it marked that as damaged. The bytes last until the
  /// buffer is queued again.
  [[nodiscard]] std::span<const std::uint8_t> filled(const v4l2_buffer& buffer) const;

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::uint8_t* memory) const;
  };

  std::vector<std::unique_ptr<std::uint8_t, Unmap>> buffers_;
};

}  // namespace halotone
