#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <utility>

namespace halotone {

/// One job at a time on a thread of its own, showing its state as it goes.
template <class State>
class Worker {
 public:
  /// A job calls this with its state. False means that it should stop.
  using Report = std::function<bool(const State&)>;

  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { cancel(); }

  /// Stops any job that is running, and waits for it, first.
  void start(std::function<void(const Report&)> job) {
    cancel();
    if (thread_.valid()) thread_.wait();
    cancelled_ = false;
    state_.reset();
    thread_ = std::async(std::launch::async, [this, job = std::move(job)] {
      job([this](const State& state) {
        const std::scoped_lock lock(mutex_);
        state_ = state;
        return !cancelled_;
      });
    });
  }

  void cancel() { cancelled_ = true; }

  /// From `start` until `collect` has seen the end.
  [[nodiscard]] bool busy() const { return thread_.valid(); }

  /// The state reported since the last call, if any.
  std::optional<State> news() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(state_, std::nullopt);
  }

  /// True, once, when the job has ended. Throws what the job threw.
  bool collect() {
    if (!busy() || thread_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
    thread_.get();
    return true;
  }

 private:
  std::mutex mutex_;
  std::optional<State> state_;
  std::atomic<bool> cancelled_ = false;
  std::future<void> thread_;  // Last, so that the job ends before the rest is destroyed.
};

}  // namespace halotone
