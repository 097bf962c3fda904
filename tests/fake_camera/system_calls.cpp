// The C library's functions that the fake stands in for. Whatever is not about a video node goes to the
// kernel.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdarg>
#include <optional>
#include <string_view>

#include "tests/fake_camera/device.hpp"

namespace fake_camera {
namespace {

// A plain array, since these functions are called before any constructor has run.
constinit std::array<std::atomic<Handle*>, 1024> handles{};

Handle* handle_of(int descriptor) {
  return descriptor >= 0 && descriptor < std::ssize(handles) ? handles[descriptor].load() : nullptr;
}

bool is_video_path(std::string_view path) { return path.starts_with("/dev/video"); }

std::optional<Node> node_at(std::string_view path) {
  if (path == "/dev/video10" && is("loopback")) return Node::Loopback;
  if (path == "/dev/video0" && !is("unplugged")) return Node::Camera;
  if (path == "/dev/video1" && !is("unplugged")) return Node::Metadata;
  if (path == "/dev/video64" && is("usb")) return Node::Usb;
  return std::nullopt;
}

int outcome(int error) {
  if (error != 0) errno = error;
  return error == 0 ? 0 : -1;
}

int open_node(const char* path) {
  const std::optional<Node> node = node_at(path);
  if (!node || is("denied")) return outcome(node ? EACCES : ENOENT);
  const int descriptor = node == Node::Loopback ? open(control_file("loopback").c_str(), O_WRONLY | O_APPEND)
                                                : timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
  handles.at(descriptor) = new Handle(*node, descriptor);
  return descriptor;
}

}  // namespace

// Each has a name of its own in C++, and the C library's for the linker.
#define STANDS_IN_FOR(name) __asm__(#name)
#define ALSO_STANDS_IN_FOR(name, same_as) __asm__(#name) __attribute__((alias(#same_as)))

int fake_open(const char* path, int flags, mode_t mode) STANDS_IN_FOR(open);
int fake_open64(const char* path, int flags, mode_t mode) ALSO_STANDS_IN_FOR(open64, open);
int fake_close(int descriptor) STANDS_IN_FOR(close);
int fake_ioctl(int descriptor, unsigned long request, void* argument) STANDS_IN_FOR(ioctl);
long fake_mmap(void* address, size_t bytes, int access, int flags, int descriptor, off_t offset)
    STANDS_IN_FOR(mmap);
long fake_mmap64(void* address, size_t bytes, int access, int flags, int descriptor, off_t offset)
    ALSO_STANDS_IN_FOR(mmap64, mmap);
int fake_access(const char* path, int mode) STANDS_IN_FOR(access);
int fake_stat(const char* path, struct stat* status) STANDS_IN_FOR(stat);
int fake_stat64(const char* path, struct stat* status) ALSO_STANDS_IN_FOR(stat64, stat);

int fake_open(const char* path, int flags, mode_t mode) {
  return is_video_path(path) ? open_node(path)
                             : static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
}

int fake_close(int descriptor) {
  if (handle_of(descriptor) != nullptr) delete handles[descriptor].exchange(nullptr);
  return static_cast<int>(syscall(SYS_close, descriptor));
}

int fake_ioctl(int descriptor, unsigned long request, void* argument) {
  Handle* handle = handle_of(descriptor);
  if (handle == nullptr) return static_cast<int>(syscall(SYS_ioctl, descriptor, request, argument));
  return outcome(handle->control(static_cast<std::uint32_t>(request), argument));
}

long fake_mmap(void* address, size_t bytes, int access, int flags, int descriptor, off_t offset) {
  const Handle* handle = handle_of(descriptor);
  return syscall(SYS_mmap, address, bytes, access, flags,
                 handle != nullptr ? handle->memory_file() : descriptor, offset);
}

int fake_access(const char* path, int mode) {
  return is_video_path(path) ? outcome(node_at(path) ? 0 : ENOENT)
                             : static_cast<int>(syscall(SYS_faccessat, AT_FDCWD, path, mode));
}

int fake_stat(const char* path, struct stat* status) {
  if (is_video_path(path) && !node_at(path)) return outcome(ENOENT);
  return fstatat(AT_FDCWD, is_video_path(path) ? "/dev/null" : path, status, 0);
}

}  // namespace fake_camera
