// NPP's nearest equivalents of the benchmark's rows. NPP replicates the border and rounds its own way, and
// its fixed masks have a width of their own, so a result need only be near the CPU's, away from the border.

#include <fmt/format.h>
#include <npp.h>

#include <array>

#include "kernels/base/text.hpp"
#include "kernels/bench/gpu_bench.hpp"
#include "kernels/device/workspace.hpp"
#include "kernels/filters/blur/blur.hpp"
#include "kernels/run/backend.hpp"

namespace halotone {
namespace {

void check(NppStatus status) {
  if (status < NPP_SUCCESS) throw Error(fmt::format("NPP gave status {}", static_cast<int>(status)));
}

/// One way of doing a step, as a function of source, destination and stream.
using Form = std::function<void(const ConstImageView&, const ImageView&, const NppStreamContext&)>;

constexpr NppiPoint kOrigin{0, 0};
constexpr NppiBorderType kBorder = NPP_BORDER_REPLICATE;

NppiSize npp_size(const ConstImageView& image) { return {image.width, image.height}; }

/// One of NPP's bordered filters, with the arguments that are its own.
template <class Function, class... Args>
Form bordered(Function function, Args... args) {
  return [=](const ConstImageView& in, const ImageView& out, const NppStreamContext& context) {
    check(function(in.data, in.pitch, npp_size(in), kOrigin, out.data, out.pitch, npp_size(in), args...,
                   kBorder, context));
  };
}

Form through(const ImageView& between, const Form& first, const Form& second) {
  return [=](const ConstImageView& in, const ImageView& out, const NppStreamContext& context) {
    first(in, between, context);
    second(between, out, context);
  };
}

struct Candidate {
  std::string name;
  Form form;
  Format input, output;
};
using Candidates = std::vector<Candidate>;

/// NPP's Gaussians for one number of channels. They all have the same types.
struct BlurFunctions {
  Format format;
  decltype(&nppiFilterGaussBorder_8u_C1R_Ctx) fixed;
  decltype(&nppiFilterGaussAdvancedBorder_8u_C1R_Ctx) whole;
  decltype(&nppiFilterRowBorder32f_8u_C1R_Ctx) float_row, float_column;
  decltype(&nppiFilterRowBorder_8u_C1R_Ctx) integer_row, integer_column;
};

#define HALOTONE_NPP_BLURS(format, channels)                                                                \
  BlurFunctions {                                                                                           \
    format, nppiFilterGaussBorder_8u_##channels##R_Ctx, nppiFilterGaussAdvancedBorder_8u_##channels##R_Ctx, \
        nppiFilterRowBorder32f_8u_##channels##R_Ctx, nppiFilterColumnBorder32f_8u_##channels##R_Ctx,        \
        nppiFilterRowBorder_8u_##channels##R_Ctx, nppiFilterColumnBorder_8u_##channels##R_Ctx               \
  }

void add(Candidates& candidates, const char* name, const Form& form, Format format) {
  candidates.push_back({fmt::format("{} (C{})", name, bytes_per_pixel(format)), form, format, format});
}

/// NPP gets halotone's own taps, without those that round to zero.
void add_blurs(Candidates& candidates, const BlurFunctions& npp, const Stage& blur, Size size,
               cuda::Workspace& workspace) {
  constexpr std::array kMasks{NPP_MASK_SIZE_3_X_3,  NPP_MASK_SIZE_5_X_5,   NPP_MASK_SIZE_7_X_7,
                              NPP_MASK_SIZE_9_X_9,  NPP_MASK_SIZE_11_X_11, NPP_MASK_SIZE_13_X_13,
                              NPP_MASK_SIZE_15_X_15};
  constexpr int kSum = 256;
  const BlurWeights weights = blur_weights(blur);
  const int reach = weights.reach;
  const int taps = 2 * reach + 1;
  std::vector<Npp32s> whole_numbers;
  std::vector<Npp32f> shares;
  for (int offset = -reach; offset <= reach; ++offset) {
    whole_numbers.push_back(weights.at(offset));
    shares.push_back(static_cast<float>(weights.at(offset)) / kSum);
  }
  const Npp32s* integers = workspace.upload(whole_numbers.data(), whole_numbers.size());
  const Npp32f* floats = workspace.upload(shares.data(), shares.size());
  const ImageView between = workspace.image({size, npp.format});
  add(candidates, "one call", bordered(npp.whole, taps, floats), npp.format);
  add(candidates, "float rows and columns",
      through(between, bordered(npp.float_row, floats, taps, reach),
              bordered(npp.float_column, floats, taps, reach)),
      npp.format);
  add(candidates, "integer rows and columns",
      through(between, bordered(npp.integer_row, integers, taps, reach, kSum),
              bordered(npp.integer_column, integers, taps, reach, kSum)),
      npp.format);
  if (reach >= 1 && reach <= std::ssize(kMasks))
    add(candidates, "fixed mask", bordered(npp.fixed, kMasks[reach - 1]), npp.format);
}

Candidates gray_chain(const Stage& blur, const Stage& quantize, Size size, cuda::Workspace& workspace) {
  const Form gray = [](const ConstImageView& in, const ImageView& out, const NppStreamContext& context) {
    static constexpr std::array kBlueFirst{0.114F, 0.587F, 0.299F};
    check(nppiColorToGray_8u_C3C1R_Ctx(in.data, in.pitch, out.data, out.pitch, npp_size(in),
                                       kBlueFirst.data(), context));
  };
  const Image ramp({{kLevels, 1}, Format::Bgr});
  for (int level = 0; level < kLevels; ++level) ramp.view().set(level, 0, gray_color(level));
  const Image colors = converted(run_on_cpu({quantize}, ramp.view()).view(), Format::Bgra);
  const Npp32u* table = workspace.upload(reinterpret_cast<const Npp32u*>(colors.view().data), kLevels);
  const Form palette = [table](const ConstImageView& in, const ImageView& out,
                               const NppStreamContext& context) {
    check(nppiLUTPalette_8u32u_C1R_Ctx(in.data, in.pitch, reinterpret_cast<Npp32u*>(out.data), out.pitch,
                                       npp_size(in), table, 8, context));
  };
  Candidates candidates;
  add_blurs(candidates, HALOTONE_NPP_BLURS(Format::Gray, C1), blur, size, workspace);
  const ImageView sharp = workspace.image({size, Format::Gray});
  const ImageView blurred = workspace.image({size, Format::Gray});
  for (Candidate& candidate : candidates)
    candidate = {candidate.name, through(sharp, gray, through(blurred, candidate.form, palette)), Format::Bgr,
                 Format::Bgra};
  return candidates;
}

Candidates color_blur(const Stage& blur, Size size, cuda::Workspace& workspace) {
  Candidates candidates;
  add_blurs(candidates, HALOTONE_NPP_BLURS(Format::Bgr, C3), blur, size, workspace);
  add_blurs(candidates, HALOTONE_NPP_BLURS(Format::Bgra, C4), blur, size, workspace);
  return candidates;
}

Candidates erosion(const Stage& stage, Size size, cuda::Workspace& workspace) {
  const int radius = stage.integer("radius");
  const int side = 2 * radius + 1;
  const std::vector<Npp8u> ones(static_cast<std::size_t>(side) * side, 1);
  const Npp8u* mask = workspace.upload(ones.data(), ones.size());
  Candidates candidates;
  const auto add_all = [&](Format format, auto general, auto smallest) {
    add(candidates, "one call", bordered(general, mask, NppiSize{side, side}, NppiPoint{radius, radius}),
        format);
    add(candidates, "rows and columns",
        through(workspace.image({size, format}),
                bordered(general, mask, NppiSize{side, 1}, NppiPoint{radius, 0}),
                bordered(general, mask, NppiSize{1, side}, NppiPoint{0, radius})),
        format);
    if (radius == 1) add(candidates, "fixed mask", bordered(smallest), format);
  };
  add_all(Format::Bgr, nppiErodeBorder_8u_C3R_Ctx, nppiErode3x3Border_8u_C3R_Ctx);
  add_all(Format::Bgra, nppiErodeBorder_8u_C4R_Ctx, nppiErode3x3Border_8u_C4R_Ctx);
  return candidates;
}

Candidates candidates_for(const Chain& chain, Size size, cuda::Workspace& workspace) {
  const std::string filters = join(chain, ",", [](const Stage& stage) { return stage.filter->name; });
  if (filters == "grayscale,blur,quantize") return gray_chain(chain[1], chain[2], size, workspace);
  if (filters == "blur") return color_blur(chain[0], size, workspace);
  if (filters == "morphology") return erosion(chain[0], size, workspace);
  return {};
}

NppStreamContext context_for(const Gpu& gpu) {
  cudaDeviceProp card{};
  cuda::check(cudaGetDeviceProperties(&card, gpu.index), "asking about the GPU");
  return {.nCudaDeviceId = gpu.index,
          .nMultiProcessorCount = card.multiProcessorCount,
          .nMaxThreadsPerMultiProcessor = card.maxThreadsPerMultiProcessor,
          .nMaxThreadsPerBlock = card.maxThreadsPerBlock,
          .nSharedMemPerBlock = card.sharedMemPerBlock,
          .nCudaDevAttrComputeCapabilityMajor = card.major,
          .nCudaDevAttrComputeCapabilityMinor = card.minor,
          .nStreamFlags = cudaStreamNonBlocking};
}

/// Checks and times candidates on one picture.
class Referee {
 public:
  Referee(const Gpu& gpu, const cuda::Stream& stream, cuda::Workspace& workspace, ConstImageView picture,
          ConstImageView expected)
      : stream_(stream),
        context_(context_for(gpu)),
        expected_(converted(expected, Format::Bgr)),
        packed_(on_card(picture, workspace)),
        output_(workspace.image({picture.size(), Format::Bgra})) {
    const Image wide = converted(picture, Format::Bgra);
    for (ImageView& copy : expanded_) copy = on_card(wide.view(), workspace);
    stream.synchronize();
  }

  /// Throws if NPP refuses it, or its result is grossly wrong.
  BaselineResult judge(const Candidate& candidate, GpuBench& bench) {
    constexpr double kGrossError = 5;
    const bool wide = candidate.input == Format::Bgra;
    const Image result({output_.size(), candidate.output});
    const std::size_t bytes = result.layout().bytes();
    cuda::check(cudaMemsetAsync(output_.data, 0xA5, bytes, stream_.get()), "poisoning the output");
    context_.hStream = stream_.get();
    candidate.form(wide ? expanded_[0] : packed_, view_of(output_.data, result.layout()), context_);
    cuda::copy(result.view().data, output_.data, bytes, stream_);
    stream_.synchronize();

    const Image colors = converted(result.view(), Format::Bgr);
    double sum = 0, count = 0;
    int most = 0;
    for (int y = kMaxBlurRadius; y < output_.height - kMaxBlurRadius; ++y) {
      for (int x = 3 * kMaxBlurRadius; x < 3 * (output_.width - kMaxBlurRadius); ++x, ++count) {
        const int error = std::abs(colors.view().row(y)[x] - expected_.view().row(y)[x]);
        sum += error;
        most = std::max(most, error);
      }
    }
    const double mean = sum / count;
    if (mean > kGrossError) throw Error(fmt::format("it is off by {:.1f} levels on average", mean));

    // The four-channel forms are given their input already expanded, and are not charged for that.
    std::size_t turn = 0;
    const auto work = [&](ConstImageView in, ImageView out, void* on) {
      context_.hStream = static_cast<cudaStream_t>(on);
      candidate.form(wide ? ConstImageView(expanded_[turn++ % expanded_.size()]) : in, out, context_);
    };
    return {.time = bench.time(work, result.layout()),
            .form = candidate.name,
            .mean_error = mean,
            .max_error = most};
  }

 private:
  ImageView on_card(ConstImageView picture, cuda::Workspace& workspace) const {
    const ImageView copy = workspace.image(picture.layout());
    cuda::copy(copy, picture, stream_);
    return copy;
  }

  const cuda::Stream& stream_;
  NppStreamContext context_;
  Image expected_;
  ImageView packed_, output_;
  std::array<ImageView, 8> expanded_;
};

class NppBaseline final : public Baseline {
 public:
  [[nodiscard]] std::string name() const override { return "NPP"; }

  BaselineResult measure(const Chain& chain, const Gpu& gpu, GpuBench& bench, ConstImageView picture,
                         ConstImageView expected) override {
    const cuda::Stream stream;
    cuda::Workspace workspace(stream, gpu.limits);
    const Candidates candidates = candidates_for(chain, picture.size(), workspace);
    if (candidates.empty()) return {};
    Referee referee(gpu, stream, workspace, picture, expected);
    BaselineResult best;
    std::vector<std::string> left_out;
    for (const Candidate& candidate : candidates) {
      try {
        BaselineResult result = referee.judge(candidate, bench);
        if (!best.time || (result.time && result.time->median < best.time->median)) best = std::move(result);
      } catch (const Error& error) {
        left_out.push_back(fmt::format("{}: {}", candidate.name, error.what()));
        // Its first steps may still be running, and a launch that was refused leaves its error behind.
        cudaDeviceSynchronize();
        cudaGetLastError();
      }
    }
    best.left_out = std::move(left_out);
    return best;
  }
};

}  // namespace

std::unique_ptr<Baseline> make_npp_baseline() { return std::make_unique<NppBaseline>(); }

}  // namespace halotone
