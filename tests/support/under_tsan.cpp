// Linked into every program of a ThreadSanitizer build. It sees only the locks and atomics that were compiled
// for it, so a packaged library's own threads look like races.

#include <dlfcn.h>
#include <opencv2/core.hpp>
#include <opencv2/core/parallel/parallel_backend.hpp>
#include <sanitizer/tsan_interface.h>

#include <cstdint>
#include <memory>
#include <thread>

// Calls that these libraries make are not watched, and calls that halotone makes are. GDAL, which Debian's
// OpenCV starts, takes two of its own locks in either order.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the sanitizer looks for this
// name.
extern "C" const char* __tsan_default_suppressions() {
  return "called_from_lib:libavutil.so\n"
         "called_from_lib:libpulsecommon\n"
         "called_from_lib:libpulse.so\n"
         "deadlock:libgdal.so\n";
}

// libav counts a buffer's references with atomics that order all its users before whoever frees it. This says
// so for halotone's own buffers, whose callbacks are then checked like any other code.
extern "C" struct AVBufferRef* av_buffer_create(std::uint8_t* data, std::size_t size,
                                                void (*release)(void*, std::uint8_t*), void* opaque,
                                                int flags) {
  struct Callback {
    void (*release)(void*, std::uint8_t*);
    void* opaque;
  };
  static const auto real =
      reinterpret_cast<decltype(&av_buffer_create)>(dlsym(RTLD_NEXT, "av_buffer_create"));
  if (release == nullptr) return real(data, size, release, opaque, flags);
  auto* callback = new Callback{release, opaque};
  __tsan_release(callback);
  const auto after_all_users = [](void* kept, std::uint8_t* bytes) {
    __tsan_acquire(kept);
    const std::unique_ptr<Callback> own(static_cast<Callback*>(kept));
    own->release(own->opaque, bytes);
  };
  return real(data, size, after_all_users, callback, flags);
}

extern "C" void AnnotateIgnoreWritesBegin(const char* file,
                                          int line);                  // NOLINT(readability-identifier-naming)
extern "C" void AnnotateIgnoreWritesEnd(const char* file, int line);  // NOLINT(readability-identifier-naming)

// libavutil's av_freep ends with a jump to free, so the call seems to come from its caller, and would be
// watched. libavcodec as a whole cannot go unwatched, since its locks would then not count either.
extern "C" void av_freep(void* pointer) {
  static const auto real = reinterpret_cast<decltype(&av_freep)>(dlsym(RTLD_NEXT, "av_freep"));
  AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
  real(pointer);
  AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

namespace {

/// Stands in for OpenCV's thread pool, so that the filters' rows still run at once, and are checked.
class VisibleThreads final : public cv::parallel::ParallelForAPI {
 public:
  void parallel_for(int tasks, FN_parallel_for_body_cb_t body, void* data) override {
    const std::jthread other(body, 0, tasks / 2, data);
    body(tasks / 2, tasks, data);
  }
  [[nodiscard]] int getThreadNum() const override { return 0; }
  [[nodiscard]] int getNumThreads() const override { return 2; }
  int setNumThreads(int /*count*/) override { return 2; }
  [[nodiscard]] const char* getName() const override { return "visible"; }
};

[[gnu::constructor]] void use_visible_threads() {
  cv::parallel::setParallelForBackend(std::make_shared<VisibleThreads>());
}

}  // namespace
