#include "app/media/buffer_pool.hpp"

#include <cstdlib>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

#include "kernels/chain/gpu.hpp"

namespace halotone {

struct BufferPool::Shelf {
  using Buffer = std::unique_ptr<void, void (*)(void*)>;

  std::mutex mutex;
  std::size_t bytes = 0;  // Of each buffer that it keeps.
  std::vector<Buffer> buffers;
};

BufferPool::BufferPool(Memory memory) : memory_(memory), shelf_(std::make_shared<Shelf>()) {}

std::shared_ptr<std::uint8_t> BufferPool::lend(std::size_t bytes) const {
  Shelf::Buffer buffer(nullptr, std::free);
  {
    const std::scoped_lock lock(shelf_->mutex);
    if (bytes > shelf_->bytes || bytes < shelf_->bytes / 2) {
      shelf_->buffers.clear();
      shelf_->bytes = bytes;
    }
    bytes = shelf_->bytes;
    if (!shelf_->buffers.empty()) {
      buffer = std::move(shelf_->buffers.back());
      shelf_->buffers.pop_back();
    }
  }
  if (!buffer) {
    // A second line of room, since libav may read a little past the end.
    buffer = memory_ == Memory::Pinned ? Shelf::Buffer(allocate_pinned(bytes + 2 * kAlignment), free_pinned)
                                       : Shelf::Buffer(std::calloc(bytes + 2 * kAlignment, 1), std::free);
  }
  if (!buffer) throw std::bad_alloc();
  void* start = buffer.get();
  std::size_t room = bytes + kAlignment;
  std::align(kAlignment, bytes, start, room);
  return {static_cast<std::uint8_t*>(start),
          [shelf = shelf_, bytes, lent = std::move(buffer)](std::uint8_t*) mutable {
            const std::scoped_lock lock(shelf->mutex);
            if (bytes == shelf->bytes) shelf->buffers.push_back(std::move(lent));
          }};
}

LentImage BufferPool::lend_image(Layout layout) const {
  const std::shared_ptr<std::uint8_t> bytes = lend(layout.bytes());
  const ImageView view = view_of(bytes.get(), layout);
  Frame frame(view);
  frame.memory = memory_;
  frame.owner = bytes;
  return {view, std::move(frame)};
}

Frame frame_of(Image image) {
  const auto kept = std::make_shared<Image>(std::move(image));
  Frame frame(kept->view());
  frame.owner = kept;
  return frame;
}

}  // namespace halotone
