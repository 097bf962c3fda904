#include "kernels/run/backend.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <span>
#include <utility>

#include "kernels/backends/cpu/pixel_ops.hpp"
#include "kernels/backends/cpu/tasks.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/image/yuv.hpp"
#include "kernels/palette/kmeans.hpp"
#include "kernels/run/prepared_plan.hpp"

namespace halotone {
namespace {

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] std::optional<Gpu> gpu() const override { return std::nullopt; }

  void load(const Plan& plan) override {
    plan_.reset();
    source_ = plan.source;
    result_.reshape(plan.output());
    buffers_.resize(plan.buffers.size());
    auto buffer = buffers_.begin();
    plan_.emplace(
        plan, [this](const Pass& pass) { return prepare(pass); },
        [&](std::size_t bytes) {
          buffer->resize(bytes);
          return buffer++->data();
        });
    tables_.sweep();
  }

  void submit(const Frame& frame, const Targets& targets, Continuity step) override {
    require_as_planned(frame, source_, targets, result_.layout().size);
    history_.advance(step);
    Timings timings;
    double begun = now();
    plan_->run(on_host(frame), result_.view(), history_, [&](std::size_t pass) {
      const double ended = now();
      (pass == 0 ? timings.unpack : timings.passes.emplace_back()) =
          1e6 * (ended - std::exchange(begun, ended));
    });
    timings.download = microseconds_for([&] {
      for (const ImageView& target : targets.host) deliver(target, targets.matte);
    });
    finished_.push_back(std::move(timings));
  }

  Timings collect() override {
    Timings timings = std::move(finished_.front());
    finished_.pop_front();
    return timings;
  }

  Palette cluster(std::span<const Color> samples, int count) override {
    return cluster_on_cpu(samples, count);
  }

  Image take_result() && { return std::move(result_); }

 private:
  struct Work {
    PassFunction function;
    Layout output;
  };

  void deliver(ImageView target, Color matte) {
    if (target.format != Format::Yuv420) {
      convert(result_.view(), target);
    } else if (result_.layout().format != Format::Bgra) {
      to_yuv420(result_.view(), target);
    } else {
      opaque_.reshape(result_.layout());
      convert(result_.view(), opaque_.view());
      lay_on_matte(opaque_.view(), matte);
      to_yuv420(opaque_.view(), target);
    }
  }

  PassFunction prepare(const Pass& pass) {
    return std::visit(
        [&]<class Kind>(const Kind& task) {
          if constexpr (std::is_same_v<Kind, task::Filters>) {
            return prepare_filters(pass);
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
      steps.push_back({prepare_on_cpu(ops, input, tables_), layout});
    };
    add(pass.before);
    if (pass.core) {
      if (pass.after.empty()) layout = pass.output;
      steps.push_back(
          {tables_.get(pass.identity, [&] { return pass.core->filter->prepare_cpu(*pass.core); }), layout});
    }
    add(pass.after);
    if (steps.empty()) return convert;
    for (std::size_t i = 0; i + 1 < steps.size(); ++i)
      between_[i % 2].resize(std::max(between_[i % 2].size(), steps[i].output.bytes()));
    return [this, steps](PassInputs in, ImageView out) {
      for (std::size_t i = 0; i < steps.size(); ++i) {
        const ImageView to = i + 1 == steps.size() ? out : view_of(between_[i % 2].data(), steps[i].output);
        steps[i].function(in, to);
        in.first = to;
      }
    };
  }

  History history_;
  TableCache tables_;
  FrameFormat source_;
  std::vector<std::vector<std::uint8_t>> buffers_;
  std::array<std::vector<std::uint8_t>, 2>
      between_;  // Within a pass, each step reads one and writes the other.
  std::optional<PreparedPlan> plan_;
  Image result_;
  Image opaque_;
  std::deque<Timings> finished_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

Image run_on_cpu(const Chain& chain, const Frame& frame, const PlanOptions& options) {
  CpuBackend backend;
  backend.load(make_plan(chain, frame.format, options, std::nullopt));
  backend.submit(frame, {}, Continuity::Restart);
  return std::move(backend).take_result();
}

}  // namespace halotone
