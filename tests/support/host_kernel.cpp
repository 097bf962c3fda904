#include "tests/support/host_kernel.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <stdexcept>

#include "app/files/kernel_files.hpp"
#include "tests/support/sandbox.hpp"

namespace halotone::test {
namespace {

constexpr GpuLimits kHostLimits{86, 1, 99 * 1024};

constexpr const char* kCudaOnTheHost = R"(
#define __device__
#define __global__
#define __constant__
#define __noinline__
#define __align__(bytes)
#define __shared__ thread_local
struct Dim { unsigned x, y; };
extern "C" {
Dim threadIdx, blockIdx, blockDim, gridDim;
void (*halotone_barrier)();
float sinf(float), cosf(float), sqrtf(float), fabsf(float), fminf(float, float), fmaxf(float, float);
float hypotf(float, float), atan2f(float, float), remainderf(float, float);
}
alignas(16) thread_local unsigned char halotone_shared[99 * 1024];
template <class T> T min(T a, T b) { return a < b ? a : b; }
template <class T> T max(T a, T b) { return a < b ? b : a; }
inline int abs(int a) { return a < 0 ? -a : a; }
inline void memset(void* to, int byte, unsigned long count) { __builtin_memset(to, byte, count); }
inline int atomicExch(int* at, int value) { const int old = *at; *at = value; return old; }
inline void __threadfence_block() {}
inline void __syncthreads() { halotone_barrier(); }
inline unsigned __vminu4(unsigned a, unsigned b) {
  unsigned least = 0;
  for (unsigned mask = 255; mask != 0; mask <<= 8) least |= min(a & mask, b & mask);
  return least;
}
inline unsigned __vmaxu4(unsigned a, unsigned b) { return ~__vminu4(~a, ~b); }
template <class... T> void halotone_call(void (*kernel)(T...), void** arguments) {
  struct InOrder { InOrder(void (*function)(T...), T... values) { function(values...); } };
  InOrder{kernel, *static_cast<T*>(*arguments++)...};
}
)";

struct HostDim {
  int x, y;
};

class HostBuild {
 public:
  explicit HostBuild(const Path& library)
      : library_(dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL), dlclose) {
    if (!library_) throw std::runtime_error(dlerror());
    symbol<void (*)()>("halotone_barrier") = [] {
      swapcontext(&running_->resumed_->context, &running_->scheduler_);
    };
  }

  template <class T>
  T& symbol(const char* name) {
    return *static_cast<T*>(dlsym(library_.get(), name));
  }

  void launch(const KernelShape& shape, void** arguments) {
    running_ = this;
    shape_ = shape;
    arguments_ = arguments;
    backwards_ = ++launches_ % 3 == 0;  // A GPU promises no order either.
    symbol<HostDim>("gridDim") = {shape.grid.width, shape.grid.height};
    symbol<HostDim>("blockDim") = {shape.block.width, shape.block.height};
    auto& block = symbol<HostDim>("blockIdx");
    for (block.y = 0; block.y < shape.grid.height; ++block.y) {
      for (block.x = 0; block.x < shape.grid.width; ++block.x) run_block();
    }
  }

 private:
  struct Fiber {
    Fiber() { getcontext(&context); }

    ucontext_t context{};
    std::vector<char> stack = std::vector<char>(32768);
    HostDim thread{};
    bool waiting = false;
  };

  /// One fiber runs thread after thread, until one of them stops at a barrier.
  static void run_threads() {
    HostBuild& build = *running_;
    Fiber& fiber = *build.resumed_;
    for (const Block block = build.shape_.block; build.started_ < block.threads();) {
      const int rank = build.backwards_ ? block.threads() - ++build.started_ : build.started_++;
      *build.thread_index_ = fiber.thread = {rank % block.width, rank / block.width};
      build.entry_(build.arguments_);
    }
    fiber.waiting = false;
  }

  void resume(Fiber& fiber) {
    resumed_ = &fiber;
    *thread_index_ = fiber.thread;
    swapcontext(&scheduler_, &fiber.context);
  }

  void run_block() {
    started_ = 0;
    for (std::size_t used = 0; started_ < shape_.block.threads(); ++used) {
      Fiber& fiber = used < fibers_.size() ? fibers_[used] : fibers_.emplace_back();
      fiber.context.uc_stack = {.ss_sp = fiber.stack.data(), .ss_size = fiber.stack.size()};
      fiber.context.uc_link = &scheduler_;
      fiber.waiting = true;
      makecontext(&fiber.context, run_threads, 0);
      resume(fiber);
    }
    while (std::ranges::any_of(fibers_, &Fiber::waiting)) {
      for (Fiber& fiber : fibers_) {
        if (fiber.waiting) resume(fiber);
      }
    }
  }

  static inline thread_local HostBuild* running_ = nullptr;
  std::unique_ptr<void, int (*)(void*)> library_;
  void (*entry_)(void**) = reinterpret_cast<void (*)(void**)>(dlsym(library_.get(), "halotone_entry"));
  HostDim* thread_index_ = &symbol<HostDim>("threadIdx");
  std::deque<Fiber> fibers_;
  Fiber* resumed_ = nullptr;
  ucontext_t scheduler_{};
  KernelShape shape_;
  void** arguments_ = nullptr;
  int started_ = 0;
  int launches_ = 0;
  bool backwards_ = false;
};

class HostProgram final : public KernelProgram {
 public:
  HostProgram(HostDevice& device, const Path& folder)
      : device_(device), unchecked_(folder / "unchecked.so"), checked_(folder / "checked.so") {}

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    return {std::calloc(bytes + 1, 1), std::free};
  }
  void copy(void* to, const void* from, std::size_t bytes) override { std::memcpy(to, from, bytes); }

  double run(const KernelShape& shape, void** arguments, const abi::Checks* checks) override {
    const std::size_t threads = shape.grid.area() * shape.block.threads();
    device_.most_threads = std::max<std::size_t>(device_.most_threads, threads);
    if (checks == nullptr) {
      ++device_.unchecked_launches;
    } else {
      checked_.symbol<abi::Checks>("halotone_checks") = *checks;
    }
    (checks != nullptr ? checked_ : unchecked_).launch(shape, arguments);
    return device_.microseconds_a_thread * static_cast<double>(threads);
  }

  void queue(const KernelShape& /*shape*/, void** /*arguments*/, void* /*stream*/) override {
    throw std::logic_error("the host has no streams");
  }

  [[nodiscard]] KernelFacts facts(const KernelShape& shape) const override {
    return {32, shape.shared_bytes, 1};
  }

 private:
  HostDevice& device_;
  HostBuild unchecked_, checked_;
};

}  // namespace

KernelBuilder host_kernel_builder(HostDevice& device) {
  return [&device](const Declaration& declaration) -> BuiltKernel {
    const Path folder = std::filesystem::absolute(fmt::format(".host-build-{}", ++device.builds));
    for (const auto& [path, text] : embedded_kernel_headers()) {
      std::filesystem::create_directories((folder / path).parent_path());
      write_file(folder / path, text);
    }
    write_file(folder / "vector", "namespace std { template <class T> class vector; }");
    write_file(folder / "cstdint",
               "namespace std { using uint32_t = unsigned; using uint8_t = unsigned char; }");
    write_file(
        folder / "kernel.cpp",
        fmt::format(
            "{}{}extern \"C\" void halotone_entry(void** arguments) {{ halotone_call({}, arguments); }}\n",
            kCudaOnTheHost, program_text(declaration), entry_name(declaration)));
    const Words command =
        words(HALOTONE_CXX " -std=c++17 -O1 -w -shared -fPIC -nostdinc++ -fno-semantic-interposition") +
        Words{"-I" + folder.string(), folder / "kernel.cpp", "-o"};
    Process checked(command + Words{folder / "checked.so", "-DHALOTONE_CHECKED"});
    const Outcome unchecked = Process(command + Words{folder / "unchecked.so"}).wait();
    if (checked.wait().status != 0 || unchecked.status != 0)
      throw CompileError(declaration.path, {{1, true, unchecked.err + checked.err()}});
    return {{.warnings = declaration.warnings},
            std::make_shared<UserKernel>(declaration, std::make_unique<HostProgram>(device, folder),
                                         kHostLimits)};
  };
}

std::string edited_starter(const std::string& name, const Edits& edits) {
  std::string text = starter_text(name, "mine.cu");
  for (const auto& [from, to] : edits) {
    const std::size_t place = text.find(from, text.find("#pragma"));
    if (place == std::string::npos) throw std::logic_error(fmt::format("{} has no '{}'", name, from));
    text.replace(place, from.size(), to);
  }
  return text;
}

int line_with(const std::string& text, const std::string& part) {
  return 1 +
         static_cast<int>(std::ranges::count(text.substr(0, text.find(part, text.find("#pragma"))), '\n'));
}

}  // namespace halotone::test
