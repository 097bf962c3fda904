#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "interop/obs/settings.hpp"

namespace halotone::obs {

struct Order {
  plugin::Recipe recipe;
  std::uint32_t width = 0, height = 0;
  int gpu = 0;

  [[nodiscard]] bool is_like(const Order& other) const {
    return width == other.width && height == other.height && recipe.differs_only_in_values(other.recipe);
  }
};

/// A pipeline that has run once at its size, and so has its memory and its tables. Or else why there is none.
struct Built {
  Order order;
  std::unique_ptr<plugin::Look> look;
  Hidden hidden;
  std::string error;
};

/// A thread for all that is too slow for OBS's drawing: starting CUDA, and making and destroying pipelines.
class Workshop {
 public:
  Workshop();

  [[nodiscard]] bool cuda_is_awake() const { return awake_; }

  /// It takes the place of an order that is still waiting.
  void order(Order order);

  /// The latest that is finished, once.
  std::optional<Built> take();

  void discard(std::unique_ptr<plugin::Look> look);

 private:
  void work(const std::stop_token& stop);

  std::atomic<bool> awake_ = false;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<Order> order_;
  std::optional<Built> built_;
  std::vector<std::unique_ptr<plugin::Look>> scrap_;
  std::jthread thread_;
};

}  // namespace halotone::obs
