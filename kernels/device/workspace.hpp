#pragma once

#include <span>
#include <vector>

#include "kernels/device/runtime.hpp"
#include "kernels/run/backend.hpp"
#include "kernels/run/table_cache.hpp"

namespace halotone::cuda {

/// What a kernel was launched with, for CUDA's queries about it.
struct LaunchRecord {
  const void* kernel = nullptr;
  int threads = 0;
  int shared_bytes = 0;
};

/// Everything that a plan's kernels need on the GPU. Its memory lasts as long as it does, so prepared passes
/// hold plain pointers.
class Workspace {
 public:
  /// With a `cache`, what is kept outlasts it.
  Workspace(const Stream& on, const GpuLimits& limits, TableCache* cache = nullptr)
      : stream(on), gpu(limits), cache_(cache != nullptr ? cache : &own_cache_) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  template <class T>
  T* allocate(std::size_t count) {
    return static_cast<T*>(buffers_.emplace_back(count * sizeof(T), stream).get());
  }

  template <class T>
  const T* upload(const T* values, std::size_t count = 1) {
    T* memory = allocate<T>(count);
    copy(memory, values, count * sizeof(T), stream);
    return memory;
  }

  ImageView image(Layout layout) { return view_of(allocate<std::uint8_t>(layout.bytes()), layout); }

  ImageView upload(ConstImageView host) {
    const ImageView device = image(host.layout());
    copy(device, host, stream);
    return device;
  }

  /// What `make` gave for that identity, for the last plan or else now. What it allocates here lasts as long.
  template <class Make>
  auto keep(const std::shared_ptr<const void>& identity, const Make& make) {
    return cache_
        ->get(identity,
              [&] {
                const auto before = static_cast<std::ptrdiff_t>(buffers_.size());
                std::pair<decltype(make()), std::vector<DeviceBuffer>> kept{make(),
                                                                            std::vector<DeviceBuffer>()};
                kept.second.assign(std::make_move_iterator(buffers_.begin() + before),
                                   std::make_move_iterator(buffers_.end()));
                buffers_.erase(buffers_.begin() + before, buffers_.end());
                return kept;
              })
        .first;
  }

  const Stream& stream;
  const GpuLimits gpu;
  LaunchRecord last_launch;

 private:
  std::vector<DeviceBuffer> buffers_;
  TableCache own_cache_;
  TableCache* cache_;
};

}  // namespace halotone::cuda
