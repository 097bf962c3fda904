#pragma once

#include "kernels/plan/plan.hpp"

namespace halotone {

/// A plan's passes as one backend runs them, with the pictures between them.
class PreparedPlan {
 public:
  using Prepare = std::function<PassFunction(const Pass&)>;

  /// Gives memory that outlives this.
  using Allocate = std::function<std::uint8_t*(std::size_t bytes)>;

  PreparedPlan(const Plan& plan, const Prepare& prepare, const Allocate& allocate);

  /// Runs or queues every pass. `mark` is called with 0 after unpacking, and with n after the nth pass.
  void run(const Frame& frame, ImageView result, const History& history = {},
           const std::function<void(std::size_t)>& mark = nullptr) const;

 private:
  struct Work {
    std::string name;
    PassFunction function;
    std::vector<PictureId> reads;
    PictureId writes;
  };

  std::vector<std::vector<Work>> timed_together_;
  std::vector<ImageView> pictures_;  // With no data for the frame itself.
  PictureId result_;
};

}  // namespace halotone
