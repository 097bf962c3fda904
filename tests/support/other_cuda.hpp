#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace halotone::test {

/// What another program has of CUDA, through the driver alone: a context, memory and a stream.
class OtherCuda {
 public:
  OtherCuda();
  ~OtherCuda();
  OtherCuda(const OtherCuda&) = delete;
  OtherCuda& operator=(const OtherCuda&) = delete;

  /// It lasts as this does.
  unsigned char* allocate(std::size_t bytes);

  /// On the stream, between any kinds of memory.
  void copy(void* to, const void* from, std::size_t bytes) const;

  /// Keeps the stream busy for that long.
  void delay(int milliseconds) const;

  [[nodiscard]] bool busy() const;
  void wait() const;
  [[nodiscard]] static void* current_context();

  void* stream = nullptr;

 private:
  std::vector<void*> blocks_;
};

}  // namespace halotone::test
