#pragma once

#include <filesystem>
#include <string_view>

namespace halotone {

/// What the engine tells the program that it is part of, which sets these before it starts a thread. The
/// library leaves them as they are, and so never prints or exits.
struct Host {
  void (*note)(std::string_view) = [](std::string_view) {};
  void (*reads)(const std::filesystem::path&) = [](const std::filesystem::path&) {};
  /// As a wait for a user's kernel begins, and as it ends.
  void (*waits_for_kernel)(const void* wait, bool begins) = [](const void*, bool) {};
};

inline Host host;

/// Marks a wait for a user's kernel, which may never end.
class HangGuard {
 public:
  explicit HangGuard(bool wanted = true) : wanted_(wanted) {
    if (wanted_) host.waits_for_kernel(this, true);
  }
  ~HangGuard() {
    if (wanted_) host.waits_for_kernel(this, false);
  }
  HangGuard(const HangGuard&) = delete;
  HangGuard& operator=(const HangGuard&) = delete;

 private:
  bool wanted_;
};

}  // namespace halotone
