#pragma once

// The error check, and move-only owners of CUDA's handles. Calls throw. Destructors never do: after a
// fault every CUDA call fails, and the first failure has been reported already.

#include <cuda_runtime_api.h>

#include <memory>
#include <optional>
#include <string>

#include "kernels/base/error.hpp"
#include "kernels/image/image.hpp"

namespace halotone::cuda {

/// `doing` completes "CUDA failed while ...".
inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would be blamed for it.
  throw Error(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status) +
              ". If this repeats, use the CPU backend.");
}

class Event;

/// The engine's memory pool on the current device. It lasts while anything holds it.
std::shared_ptr<CUmemPoolHandle_st> own_pool();

class Stream {
 public:
  Stream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    stream_.reset(stream);
    current_ = stream;
  }

  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  [[nodiscard]] cudaStream_t get() const { return current_; }
  [[nodiscard]] cudaMemPool_t pool() const { return pool_.get(); }

  /// Stands for someone else's stream from now on, or with nothing for its own again.
  void borrow(std::optional<cudaStream_t> other) { current_ = other.value_or(stream_.get()); }
  void synchronize() const { check(cudaStreamSynchronize(get()), "waiting for the GPU"); }

  /// Holds back this stream's later work until the event.
  void wait_for(const Event& event) const;

 private:
  struct Destroy {
    void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
  };
  std::shared_ptr<CUmemPoolHandle_st> pool_ = own_pool();
  std::unique_ptr<CUstream_st, Destroy> stream_;
  cudaStream_t current_ = nullptr;
};

class Event {
 public:
  /// `flags` are cudaEventCreateWithFlags's.
  explicit Event(unsigned flags) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, flags), "creating an event");
    event_.reset(event);
  }

  Event() : Event(cudaEventDefault) {}

  [[nodiscard]] cudaEvent_t get() const { return event_.get(); }

  void record(const Stream& stream) const {
    check(cudaEventRecord(event_.get(), stream.get()), "recording an event");
  }
  void synchronize() const { check(cudaEventSynchronize(event_.get()), "waiting for the GPU"); }

  [[nodiscard]] double microseconds_since(const Event& start) const {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start.event_.get(), event_.get()), "reading an event's time");
    return milliseconds * 1000.0;
  }

 private:
  struct Destroy {
    void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
  };
  std::unique_ptr<CUevent_st, Destroy> event_;
};

inline void Stream::wait_for(const Event& event) const {
  check(cudaStreamWaitEvent(get(), event.get()), "ordering streams");
}

/// Zeroed device memory from the stream-ordered pool, so that planning again neither waits for the driver
/// nor stalls other pipelines. The stream must outlive it.
class DeviceBuffer {
 public:
  DeviceBuffer(std::size_t bytes, const Stream& stream) : memory_(nullptr, Free{&stream}) {
    void* memory = nullptr;
    check(cudaMallocFromPoolAsync(&memory, bytes, stream.pool(), stream.get()), "allocating GPU memory");
    memory_.reset(memory);
    check(cudaMemsetAsync(memory, 0, bytes, stream.get()), "clearing GPU memory");
  }

  [[nodiscard]] void* get() const { return memory_.get(); }

 private:
  struct Free {
    const Stream* stream;
    void operator()(void* memory) const { cudaFreeAsync(memory, stream->get()); }
  };
  std::unique_ptr<void, Free> memory_;
};

inline void copy(void* to, const void* from, std::size_t bytes, const Stream& stream) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream.get()), "copying to or from the GPU");
}

/// `extent` is the bytes of a row, and the rows. Their padding is left alone.
inline void copy_rows(void* to, int to_pitch, const void* from, int from_pitch, Size extent,
                      const Stream& stream) {
  if (to_pitch == extent.width && from_pitch == extent.width) {
    copy(to, from, extent.area(), stream);
    return;
  }
  check(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, extent.width, extent.height, cudaMemcpyDefault,
                          stream.get()),
        "copying to or from the GPU");
}

/// Between pictures of one layout, each with its own pitch.
inline void copy(ImageView to, ConstImageView from, const Stream& stream) {
  if (to.layout() != from.layout()) throw std::logic_error("a copy between different layouts");
  copy_rows(to.data, to.pitch, from.data, from.pitch, {from.row_bytes(), from.height}, stream);
}

/// Makes a device the calling thread's. As a first member, it does so before any stream is created.
struct DeviceChoice {
  explicit DeviceChoice(int index) { check(cudaSetDevice(index), "choosing the GPU"); }
};

}  // namespace halotone::cuda
