#pragma once

// A kernel that never ends cannot be stopped, and every thread that then waits for the GPU waits for ever.
// All that can be done is to save the user's work from another thread, and leave.

#include <functional>

namespace halotone {

inline constexpr int kHangSeconds = 5;

/// Marks a wait for a user's kernel. If one lives for kHangSeconds, the user is told, each OnHang's rescue
/// runs, and the program ends with status 1.
class HangGuard {
 public:
  explicit HangGuard(bool wanted = true);
  ~HangGuard();
  HangGuard(const HangGuard&) = delete;
  HangGuard& operator=(const HangGuard&) = delete;

 private:
  bool wanted_;
};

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
