#include "kernels/run/backend.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <span>
#include <utility>

#include "kernels/backends/cpu/packer.hpp"
#include "kernels/backends/cpu/pixel_ops.hpp"
#include "kernels/backends/cpu/tasks.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/chain/motion.hpp"
#include "kernels/palette/kmeans.hpp"
#include "kernels/run/prepared_plan.hpp"

namespace halotone {
namespace {

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] std::optional<Gpu> gpu() const override { return std::nullopt; }

  void load(std::shared_ptr<const Plan> plan) override {
    if (!std::exchange(hides_room_, plan->hides_room) && hides_room_) history_.started = false;
    result_ = results_.within({}, [&] { return results_.image(plan->output()); });
    plan_.load(std::move(plan), store_, [this](const Pass& pass) { return prepare(pass); });
  }

  [[nodiscard]] int allocations() const override { return store_.allocations() + results_.allocations(); }

  void submit(const Frame& frame, const Targets& targets, Continuity step) override {
    require_as_planned(frame, targets.pictures, plan_.plan());
    history_.advance(step);
    Timings timings;
    double begun = now();
    plan_.run(on_host(frame), result_, history_, [&](std::size_t pass) {
      const double ended = now();
      if (const auto* count = pass > 0 ? static_cast<const int*>(plan_.count_of(pass - 1)) : nullptr;
          pass > 0)
        timings.counts.push_back(count != nullptr ? *count : -1);
      (pass == 0 ? timings.unpack : timings.passes.emplace_back()) =
          1e6 * (ended - std::exchange(begun, ended));
    });
    timings.download = microseconds_for([&] {
      for (const Target& target : targets.pictures) packer_.pack(result_, target);
    });
    finished_.push_back(std::move(timings));
  }

  void use_stream(void* /*stream*/) override {}

  void enqueue(const Frame& frame, const Target& target, Continuity step) override {
    submit(frame, {.pictures = {target}}, step);
    finished_.pop_back();
  }

  Timings collect() override {
    Timings timings = std::move(finished_.front());
    finished_.pop_front();
    return timings;
  }

  Palette cluster(std::span<const Color> samples, int count) override {
    return cluster_on_cpu(samples, count);
  }

  [[nodiscard]] ImageView result() const { return result_; }

 private:
  struct Work {
    PassFunction function;
    Layout layout;
    ImageView output;
  };

  PassFunction prepare(const Pass& pass) {
    return std::visit(
        [&]<class Kind>(const Kind& task) {
          if constexpr (std::is_same_v<Kind, task::Filters>) {
            return prepare_filters(pass);
          } else if constexpr (std::is_same_v<Kind, const Helper*>) {
            return task->prepare_cpu(pass, store_);
          } else {
            return prepare_on_cpu(task);
          }
        },
        pass.task);
  }

  /// What a GPU fuses is here up to three trips: the core, and the operations on either side of it.
  PassFunction prepare_filters(const Pass& pass) {
    std::vector<Work> steps;
    Layout layout = pass.input;
    const auto add = [&](const PixelOps& ops) {
      if (ops.empty()) return;
      const Layout input = layout;
      layout.format = format_after(ops, layout.format);
      steps.push_back({prepare_on_cpu(ops, input, store_), layout});
    };
    add(pass.before);
    if (pass.core) {
      if (pass.after.empty()) layout = pass.output;
      steps.push_back({pass.core->filter->prepare_cpu(pass, store_), layout});
    }
    add(pass.after);
    if (steps.empty()) return convert;
    for (Work& step : std::span(steps).first(steps.size() - 1)) step.output = store_.image(step.layout);
    return [steps](PassInputs in, ImageView out) {
      for (const Work& step : steps) {
        step.function(in, &step == &steps.back() ? out : step.output);
        in.first = step.output;
      }
    };
  }

  History history_;
  bool hides_room_ = false;
  Store store_, results_;
  PreparedPlan plan_;
  ImageView result_;
  Packer packer_;
  std::deque<Timings> finished_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

Image run_on_cpu(const Chain& chain, const Frame& frame, const PlanOptions& options) {
  CpuBackend backend;
  backend.load(
      std::make_shared<Plan>(make_plan(chain_at(chain, frame), frame.format, options, std::nullopt)));
  backend.submit(frame, {}, Continuity::Restart);
  return converted(backend.result(), backend.result().format);
}

}  // namespace halotone
