#pragma once

// A kernel that never ends cannot be stopped, and every thread that then waits for the GPU waits for ever.
// All that can be done is to save the user's work from another thread, and leave.

#include <functional>

namespace halotone {

inline constexpr int kHangSeconds = 5;

/// For Host::waits_for_kernel. If a wait lasts for kHangSeconds, the user is told, each OnHang's rescue runs,
/// and the program ends with status 1.
void watch_for_hang(const void* wait, bool begins);

class OnHang {
 public:
  /// `rescue` runs on another thread, while the others may still be running. It must not wait for the GPU.
  explicit OnHang(std::function<void()> rescue);
  ~OnHang();
  OnHang(const OnHang&) = delete;
  OnHang& operator=(const OnHang&) = delete;

 private:
  std::function<void()> rescue_;
};

}  // namespace halotone
