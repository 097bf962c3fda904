#include "kernels/custom/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernels/chain/launch_limits.hpp"
#include "kernels/custom/kernel_call.hpp"
#include "kernels/image/notation.hpp"
#include "kernels/run/backend.hpp"

namespace halotone {
namespace {

// The checked build runs once where the other runs for every frame. This is still well under a watchdog's
// limit.
constexpr double kLongestCheckSeconds = 1;

const Declaration& declaration_of(const Launch& launch) { return launch.stage->kernel.loaded->declaration(); }

Finding past_limit(std::string clause) { return {.kind = Finding::Kind::Limit, .detail = std::move(clause)}; }

/// What stops it from being launched at all.
std::optional<Finding> launch_obstacle(const Launch& launch) {
  const Rival* rival = declaration_of(launch).rival;
  if (rival != nullptr && rival->why_not != nullptr) {
    if (std::string why = rival->why_not(*launch.stage); !why.empty()) return past_limit(std::move(why));
  }
  try {
    const KernelFacts facts = launch.stage->kernel.loaded->program().facts(kernel_shape(launch));
    if (std::string why = too_much_shared_memory(facts.shared_bytes, launch.gpu); !why.empty())
      return past_limit(std::move(why));
    if (facts.occupancy > 0) return std::nullopt;
    return past_limit(fmt::format("it is compiled for smaller blocks than {} threads, with {} registers each",
                                  launch.block.threads(), facts.registers));
  } catch (const CompileError& error) {
    return Finding{.kind = Finding::Kind::BadLaunch,
                   .line = error.diagnostics.front().line,
                   .detail = error.diagnostics.front().text};
  }
}

std::optional<Finding> with_setting(std::optional<Finding> finding, const Launch& launch) {
  if (!finding) return finding;
  const Rival* rival = declaration_of(launch).rival;
  const bool has_amount = rival != nullptr && rival->amount != nullptr;
  finding->setting = fmt::format(
      "{}{}{} pixels and block {}",
      has_amount ? fmt::format("{}={}, ", rival->amount_name, rival->amount(*launch.stage)) : "",
      to_text(launch.input.size), launch.input.format == Format::Gray ? " gray" : "", to_text(launch.block));
  return finding;
}

/// From a small picture to that one, each about four times the last.
std::vector<Size> rising_sizes(Size size) {
  constexpr std::size_t kSmallArea = 4096;
  std::vector<Size> sizes{size};
  while (sizes.back().area() > kSmallArea)
    sizes.push_back({divide_up(sizes.back().width, 2), divide_up(sizes.back().height, 2)});
  std::ranges::reverse(sizes);
  return sizes;
}

/// With `trusted` false, only the checked build runs, and only its time counts.
std::optional<Finding> climb(const Launch& launch, bool trusted) {
  const bool is_rival = declaration_of(launch).rival != nullptr;
  const std::vector<Size> sizes = rising_sizes(launch.input.size);
  for (std::size_t step = 0; step < sizes.size(); ++step) {
    Launch rung = launch;
    rung.input.size = sizes[step];
    if (auto obstacle = launch_obstacle(rung)) return with_setting(std::move(obstacle), rung);
    Rehearsal rehearsal(rung);
    rehearsal.fill_input_with_noise();
    const auto seconds_at = [&](Size size, double microseconds) {
      return 1e-6 * microseconds * static_cast<double>(size.area()) / static_cast<double>(sizes[step].area());
    };
    // A small picture leaves most of the card idle, so its time foretells only the next size's.
    const Size next = sizes[std::min(step + 1, sizes.size() - 1)];
    const Rehearsal::Checked checked = is_rival ? rehearsal.run_checked(false) : Rehearsal::Checked();
    if (trusted) {
      const int halo = is_rival ? declaration_of(launch).rival->halo(*launch.stage) : 0;
      if (auto fault = diagnose(checked.faults, nullptr, launch.block, halo))
        return with_setting(std::move(fault), rung);
      double time = rehearsal.run_unchecked();
      // Other work on the card may have come between.
      if (seconds_at(next, time) > kLongestKernelSeconds) time = std::min(time, rehearsal.run_unchecked());
      if (seconds_at(next, time) > kLongestKernelSeconds)
        return past_limit(too_slow(seconds_at(launch.input.size, time)));
    }
    if (next != sizes[step] && seconds_at(next, checked.microseconds) > kLongestCheckSeconds) {
      return past_limit(
          fmt::format("checking one frame would hold the GPU for about {:.1f} s, which freezes the display",
                      seconds_at(launch.input.size, checked.microseconds)));
    }
  }
  return std::nullopt;
}

/// A picture, and what a rival should make of it.
class Comparison {
 public:
  Comparison(const Launch& launch, const Image& input)
      : launch_(launch),
        input_(input),
        expected_(converted(run_on_cpu({*launch.stage}, input.view()).view(), Format::Bgr)),
        opposite_(expected_.layout()) {
    std::transform(expected_.view().data, expected_.view().data + expected_.layout().bytes(),
                   opposite_.view().data, std::bit_not<std::uint8_t>());
  }

  /// Every pixel of the output starts wrong, so that one that is never written shows.
  void set_up(Rehearsal& rehearsal) const {
    rehearsal.set_input(input_);
    rehearsal.set_output(opposite_);
  }

  [[nodiscard]] std::optional<Finding> judge(Image result, const Rehearsal::Checked& checked) const {
    const Variant& variant = launch_.stage->kernel.loaded->variant();
    const Footprint footprint = variant.footprint(launch_);
    const auto wrong = find_wrong_pixels(std::move(result), expected_, checked.writers, kernel_shape(launch_),
                                         footprint.tile);
    return with_setting(diagnose(checked.faults, wrong, launch_.block, footprint.halo.width), launch_);
  }

 private:
  Launch launch_;
  const Image& input_;
  Image expected_;
  Image opposite_;
};

struct CheckedResult {
  std::optional<Finding> finding;
  double seconds = 0;
};

CheckedResult compare_checked(const Launch& launch, const Image& input) {
  if (auto obstacle = launch_obstacle(launch)) return {with_setting(std::move(obstacle), launch)};
  const Comparison comparison(launch, input);
  Rehearsal rehearsal(launch);
  comparison.set_up(rehearsal);
  const Rehearsal::Checked checked = rehearsal.run_checked(true);
  return {comparison.judge(rehearsal.output(), checked), 1e-6 * checked.microseconds};
}

/// The checked build cannot follow a plain __shared__ array, but a race there shows in results that vary. Two
/// pictures take turns, so that what one run leaves in shared memory is of no use to the next.
std::optional<Finding> compare_repeatedly(const Launch& launch) {
  constexpr int kRuns = 8;
  const std::array inputs{noise_picture(launch.input, 1), noise_picture(launch.input, 2)};
  const std::array comparisons{Comparison(launch, inputs[0]), Comparison(launch, inputs[1])};
  Rehearsal rehearsal(launch);
  for (const Comparison& comparison : comparisons) {
    comparison.set_up(rehearsal);
    const Rehearsal::Checked checked = rehearsal.run_checked(true);
    if (auto finding = comparison.judge(rehearsal.output(), checked); finding && !finding->harmless)
      return finding;
  }
  std::optional<Finding> finding;
  std::array<Image, 2> firsts;
  for (int run = 0; run < kRuns; ++run) {
    comparisons[run % 2].set_up(rehearsal);
    rehearsal.run_unchecked();
    Image result = rehearsal.output();
    if (run < 2) firsts[run] = converted(result.view(), Format::Bgr);
    const bool varies = !same_picture(result.view(), firsts[run % 2].view());
    if (auto wrong = comparisons[run % 2].judge(std::move(result), {})) finding = std::move(wrong);
    if (varies && finding) {
      return Finding{.kind = Finding::Kind::MissingBarrier,
                     .detail = "the same picture gives different results from run to run",
                     .advice =
                         "Put __syncthreads() between writing shared memory and reading it, and read only "
                         "what was written.",
                     .setting = finding->setting,
                     .wrong = finding->wrong};
    }
  }
  return finding;
}

struct SmallCase {
  Stage stage;
  Layout input;
  Block block;
};

/// The plainest comes first, since its wrong pixels say most.
std::vector<SmallCase> small_cases(const Stage& stage, Block block) {
  const Declaration& declaration = stage.kernel.loaded->declaration();
  const Block own = declaration.block;
  constexpr Block kOther{6, 5};
  constexpr Size kOdd{67, 35};
  const std::vector<Stage> settings = declaration.rival->settings(stage, std::max(own.width, own.height) + 1);
  const Stage& plain = settings.front();
  std::vector<SmallCase> cases{{plain, {{101, 53}}, own}};
  for (const Size size : {Size{64, 32}, Size{7, 5}, Size{1, 1}}) cases.push_back({plain, {size}, own});
  cases.push_back({plain, {kOdd, Format::Gray}, own});
  if (!declaration.fixed_block) cases.push_back({plain, {kOdd}, kOther});
  cases.push_back({stage, {kOdd}, block});
  for (std::size_t i = 1; i < settings.size(); ++i) cases.push_back({settings[i], {{37, 19}}, own});
  if (!declaration.fixed_block)
    cases.push_back({declaration.rival->settings(stage, kOther.width + 1).back(), {{37, 19}}, kOther});
  return cases;
}

}  // namespace

std::optional<Finding> rehearse(const Launch& launch) { return climb(launch, true); }

std::optional<Finding> check_on_small_pictures(const Stage& stage, Block block) {
  const UserKernel& kernel = *stage.kernel.loaded;
  const std::vector<SmallCase> cases = small_cases(stage, block_for(kernel.variant(), block));
  std::optional<Finding> first;
  for (const SmallCase& small : cases) {
    const bool is_first = &small == &cases.front();
    auto [finding, seconds] = compare_checked({&small.stage, small.input, small.block, kernel.gpu()},
                                              noise_picture(small.input, 0));
    // A hard setting may be past a limit, and is then refused when it is asked for.
    if (finding && finding->kind == Finding::Kind::Limit) {
      if (is_first) return Finding{.kind = Finding::Kind::NotChecked, .detail = finding->detail};
      continue;
    }
    if (finding && small.block != kernel.declaration().block && !first)
      finding->advice += " If it is written for one shape only, end its 'block' line with the word fixed.";
    if (finding && !finding->harmless) return finding;
    if (seconds > (is_first ? kLongestKernelSeconds : kLongestCheckSeconds)) {
      return Finding{
          .kind = Finding::Kind::NotChecked,
          .detail = fmt::format(
              "even a small picture holds the GPU for {:.1f} s, so a frame would freeze the display",
              seconds)};
    }
    if (!first) first = std::move(finding);
  }
  const Launch repeated{&cases.front().stage, {{161, 91}}, kernel.declaration().block, kernel.gpu()};
  if (auto obstacle = launch_obstacle(repeated)) return with_setting(std::move(obstacle), repeated);
  std::optional<Finding> again = compare_repeatedly(repeated);
  return again && (!again->harmless || !first) ? again : first;
}

std::optional<Finding> check_on_picture(const Stage& stage, Block block, const Image& picture) {
  const UserKernel& kernel = *stage.kernel.loaded;
  const Launch launch{&stage, picture.layout(), block_for(kernel.variant(), block), kernel.gpu()};
  if (auto obstacle = climb(launch, false)) return obstacle;
  return compare_checked(launch, picture).finding;
}

}  // namespace halotone
