#include "app/devices/mapped_buffers.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "app/devices/node.hpp"
#include "kernels/base/error.hpp"

namespace halotone {

MappedBuffers::MappedBuffers(int descriptor, const Path& device) {
  for (const v4l2_buffer& buffer : buffers_of(descriptor)) {
    void* memory = mmap(nullptr, buffer.length, PROT_READ, MAP_SHARED, descriptor, buffer.m.offset);
    if (memory == MAP_FAILED) throw Error(why_not_open(device, errno));
    buffers_.emplace_back(static_cast<std::uint8_t*>(memory), Unmap{buffer.length});
  }
  if (buffers_.empty()) throw Error(why_not_open(device, errno));
}

std::span<const std::uint8_t> MappedBuffers::filled(const v4l2_buffer& buffer) const {
  if ((buffer.flags & V4L2_BUF_FLAG_ERROR) != 0) return {};
  const auto& memory = buffers_.at(buffer.index);
  return {memory.get(), std::min<std::size_t>(buffer.bytesused, memory.get_deleter().bytes)};
}

void MappedBuffers::Unmap::operator()(std::uint8_t* memory) const { munmap(memory, bytes); }

}  // namespace halotone
