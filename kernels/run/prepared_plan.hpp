#pragma once

#include "kernels/plan/plan.hpp"
#include "kernels/run/store.hpp"

namespace halotone {

/// A plan's passes as one backend runs them, with the pictures between them.
class PreparedPlan {
 public:
  using Prepare = std::function<PassFunction(const Pass&)>;

  /// Takes the place of the last plan, and prepares only the passes that differ from that one's. If it
  /// throws, there is no plan.
  void load(std::shared_ptr<const Plan> plan, Store& store, const Prepare& prepare);

  [[nodiscard]] const Plan& plan() const { return *plan_; }

  /// Where the count of that pass is, just after it has run. Null if it has none, or is the last.
  [[nodiscard]] const void* count_of(std::size_t pass) const {
    return plan_->passes[pass].counts() ? pictures_[plan_->passes[pass].writes].data : nullptr;
  }

  /// Runs or queues every pass. `mark` is called with 0 after unpacking, and with n after the nth pass.
  void run(const Frame& frame, ImageView result, const History& history = {},
           const std::function<void(std::size_t)>& mark = nullptr) const;

 private:
  struct Work {
    const Pass* pass;
    PassFunction function;
    std::size_t group;  ///< Those of one group are timed together.
  };

  std::shared_ptr<const Plan> plan_;
  std::vector<Work> work_;
  std::vector<ImageView> pictures_;  // With no data for the frame itself.
};

}  // namespace halotone
