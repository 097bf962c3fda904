#include "tests/support/other_cuda.hpp"

#include <dlfcn.h>

#include <chrono>
#include <stdexcept>
#include <string>
#include <thread>

namespace halotone::test {
namespace {

template <class... Arguments>
int try_driver(const char* function, Arguments... arguments) {
  static void* const kDriver = dlopen("libcuda.so.1", RTLD_NOW);
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(kDriver, function))(arguments...);
}

template <class... Arguments>
void call_driver(const char* function, Arguments... arguments) {
  if (const int status = try_driver(function, arguments...); status != 0)
    throw std::runtime_error(function + (" gave " + std::to_string(status)));
}

}  // namespace

OtherCuda::OtherCuda() {
  void* context = nullptr;
  call_driver("cuInit", 0);
  call_driver("cuDevicePrimaryCtxRetain", &context, 0);
  call_driver("cuCtxSetCurrent", context);
  call_driver("cuStreamCreate", &stream, 1);
}

OtherCuda::~OtherCuda() {
  try_driver("cuStreamSynchronize", stream);
  try_driver("cuStreamDestroy_v2", stream);
  for (void* block : blocks_) try_driver("cuMemFree_v2", block);
}

unsigned char* OtherCuda::allocate(std::size_t bytes) {
  call_driver("cuMemAlloc_v2", &blocks_.emplace_back(), bytes);
  return static_cast<unsigned char*>(blocks_.back());
}

void OtherCuda::copy(void* to, const void* from, std::size_t bytes) const {
  call_driver("cuMemcpyAsync", to, from, bytes, stream);
}

void OtherCuda::delay(int milliseconds) const {
  void (*sleep)(void*) = [](void* time) {
    std::this_thread::sleep_for(std::chrono::milliseconds(*std::unique_ptr<int>(static_cast<int*>(time))));
  };
  call_driver("cuLaunchHostFunc", stream, sleep, new int(milliseconds));
}

bool OtherCuda::busy() const { return try_driver("cuStreamQuery", stream) != 0; }

void OtherCuda::wait() const { call_driver("cuStreamSynchronize", stream); }

void* OtherCuda::current_context() {
  void* context = nullptr;
  try_driver("cuCtxGetCurrent", &context);
  return context;
}

}  // namespace halotone::test
