#include "kernels/run/store.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace halotone {

void Store::keep_only(std::span<const Owner> owners) {
  std::erase_if(shelves_, [&](const auto& entry) {
    return std::ranges::find(owners, entry.first.first) == owners.end();
  });
}

std::shared_ptr<void> Store::new_block(std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  std::size_t room = bytes + kCacheLine;
  const std::shared_ptr<void> whole(std::calloc(room, 1), std::free);
  void* start = whole.get();
  if (start == nullptr) throw std::bad_alloc();
  return {whole, std::align(kCacheLine, bytes, start, room)};
}

void Store::write(void* block, std::span<const std::uint8_t> bytes) {
  std::ranges::copy(bytes, static_cast<std::uint8_t*>(block));
}

Store::Block& Store::next_block(Blocks& blocks, std::size_t bytes) {
  // A table comes and goes with a value, as a curve that changes nothing does. The rest then move up a block.
  constexpr std::size_t kSmallest = 16 << 10;
  if (blocks.next == blocks.all.size()) blocks.all.emplace_back();
  Block& block = blocks.all[blocks.next++];
  if (!block.memory || block.bytes < bytes) {
    block = {};
    block = {new_block(std::max(bytes, kSmallest)), std::max(bytes, kSmallest)};
    ++allocations_;
  }
  return block;
}

const void* Store::upload_bytes(std::span<const std::uint8_t> bytes) {
  Block& block = next_block(shelf_->tables, bytes.size());
  if (!std::ranges::equal(block.uploaded, bytes)) {
    block.uploaded.clear();
    write(block.memory.get(), bytes);
    block.uploaded.assign(bytes.begin(), bytes.end());
  }
  return block.memory.get();
}

}  // namespace halotone
