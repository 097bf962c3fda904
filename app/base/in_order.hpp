#pragma once

#include <deque>
#include <functional>
#include <future>
#include <utility>

namespace halotone {

/// Runs pieces of work side by side, and hands their results over in the order in which they were started.
/// What a piece throws is thrown in its turn. Destroying this waits for those that are running.
template <class Result>
class InOrder {
 public:
  /// `take` is called on the caller's thread.
  explicit InOrder(std::function<void(Result)> take) : take_(std::move(take)) {}

  /// Returns once fewer than `width` pieces are unfinished. With a width of one, that is when this one is
  /// taken.
  void start(std::function<Result()> work, std::size_t width) {
    // A future keeps its function, and so whatever that holds, until its result is taken.
    running_.push_back(
        std::async(width > 1 ? std::launch::async : std::launch::deferred,
                   [work = std::move(work)]() mutable { return std::exchange(work, nullptr)(); }));
    while (!running_.empty() && (running_.size() >= width || running_.front().wait_for(std::chrono::seconds(
                                                                 0)) == std::future_status::ready))
      take_oldest();
  }

  void finish() {
    while (!running_.empty()) take_oldest();
  }

 private:
  void take_oldest() {
    std::future<Result> oldest = std::move(running_.front());
    running_.pop_front();
    take_(oldest.get());
  }

  std::function<void(Result)> take_;
  std::deque<std::future<Result>> running_;
};

}  // namespace halotone
