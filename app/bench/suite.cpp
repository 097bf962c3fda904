#include "app/bench/suite.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "app/base/mat.hpp"
#include "app/bench/library_rows.hpp"
#include "app/files/looks.hpp"
#include "app/files/resources.hpp"
#include "app/media/frame.hpp"
#include "kernels/backends/cpu/packer.hpp"
#include "kernels/backends/cpu/unpack.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/parallel.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/palette/auto_palette.hpp"
#include "kernels/person/person.hpp"

namespace halotone {
namespace {

constexpr Size k4K{3840, 2160};
constexpr Size k1080p{1920, 1080};
constexpr std::array kRadii{1, 2, 3, 7, 8, 15, 32, 64};

Chain chain_of(const std::string& text) { return parse_chain(text, FileResources()); }

template <class Work>
Spread time_on_host(const Work& work) {
  work();
  std::vector<double> times(9);
  for (double& time : times) time = microseconds_for(work);
  return spread_of(times);
}

OutputFrame packed_on_cpu(ConstImageView picture, const PixelFormat& pixels, const Palette& palette = {}) {
  OutputFrame frame;
  frame.borrow({picture.size(), pixels, {ColorDescription::Matrix::Bt709, false}},
               BufferPool(Memory::Pageable));
  frame.picture.palette = palette;
  Packer().pack(picture, frame.picture);
  return frame;
}

/// The GPU's rows for one picture.
class GpuRows {
 public:
  GpuRows(Image picture, const Gpu& gpu, Baseline* baseline)
      : picture_(std::move(picture)),
        gpu_(gpu),
        baseline_(baseline),
        bench_(make_gpu_bench(gpu, picture_.view())),
        pipeline_(make_cuda_backend(gpu)),
        floor_(bench_->floor({size(), Format::Bgra})) {}

  [[nodiscard]] Size size() const { return picture_.layout().size; }

  BenchRow chain(const std::string& group, const std::string& name, Chain chain, bool fuse = true) {
    resolve_auto_palettes(chain, single_picture(picture_.view()), pipeline_);
    const Plan plan = make_plan(chain, picture_.layout(), {.fuse = fuse}, gpu_.limits);
    const Image expected = run_on_cpu(chain, picture_.view());
    const Measurement measured = bench_->measure(plan, expected.view());
    return {.group = group,
            .name = name,
            .size = size(),
            .time = measured.time,
            .exact = measured.exact,
            .floor = floor_,
            .baseline = baseline_ != nullptr && group != "look" && bench_->frame_rate > GpuBench::kVideoRate
                            ? baseline_->measure(chain, gpu_, *bench_, picture_.view(), expected.view())
                            : BaselineResult(),
            .bytes = picture_.layout().pixel_bytes() + plan.output().pixel_bytes()};
  }

  BenchRow at_radius(const std::string& group, const char* pattern, int radius, bool fuse = true) {
    BenchRow row = chain(group, fmt::format("{}, k={}", group, radius),
                         chain_of(fmt::format(fmt::runtime(pattern), radius)), fuse);
    row.radius = radius;
    return row;
  }

  /// The plan's first pass alone, on a frame that is on the GPU.
  [[nodiscard]] BenchRow unpack(const std::string& name, const Frame& frame) const {
    Plan plan = make_plan({}, frame.format, {}, gpu_.limits);
    plan.passes = std::exchange(plan.unpack, {});
    return from_frame("unpack", "unpack " + name, frame, plan, unpacked(frame));
  }

  /// A chain with the unpacking before it, as a decoder's frames get it.
  [[nodiscard]] BenchRow decoded(const std::string& group, const char* pattern, int radius,
                                 const Frame& frame) const {
    const Chain chain = chain_of(fmt::format(fmt::runtime(pattern), radius));
    BenchRow row =
        from_frame(group, fmt::format("{}, k={}", group, radius), frame,
                   make_plan(chain, frame.format, {.fuse = true}, gpu_.limits), run_on_cpu(chain, frame));
    row.radius = radius;
    return row;
  }

  [[nodiscard]] Frame frame_in(const PixelFormat& pixels) const {
    const OutputFrame coded = packed_on_cpu(picture_.view(), pixels);
    Frame frame = coded.picture.as_frame();
    frame.owner = coded.bytes;
    return frame;
  }

  /// Work on people, for frames at that rate.
  BenchRow people(const std::string& group, const std::string& name, const std::string& text, double rate) {
    const double usual = std::exchange(bench_->frame_rate, rate);
    BenchRow row = chain(group, name, chain_of(text));
    bench_->frame_rate = usual;
    return row;
  }

  [[nodiscard]] BenchRow packing(const std::string& name, const PixelFormat& pixels) const {
    const Chain chain = chain_of("quantize:palette=pico8:dither=bayer4");
    const Image result = converted(run_on_cpu(chain, picture_.view()).view(), Format::Bgra);
    const OutputFrame expected = packed_on_cpu(result.view(), pixels, output_palette(chain));
    const Measurement measured = make_gpu_bench(gpu_, result.view())->packing(expected.picture);
    return {.group = "pack",
            .name = "pack " + name,
            .size = size(),
            .time = measured.time,
            .exact = measured.exact,
            .floor = floor_,
            .bytes = 4 * size().area() + tight_bytes(expected.picture.format)};
  }

  GpuBench& bench() { return *bench_; }

  BenchRow floor() {
    return {.group = "floor",
            .name = "floor: BGR in, BGRA out",
            .size = size(),
            .time = floor_,
            .bytes = 7 * size().area()};
  }
  BenchRow upload() {
    return {.group = "upload",
            .name = "pinned upload",
            .size = size(),
            .time = bench_->upload(),
            .bytes = 3 * size().area()};
  }

  /// From the picture in host memory to the palette back on the host.
  BenchRow k_means(int colors) {
    const auto extract = [&](Pipeline& pipeline) {
      return extract_palette({}, single_picture(picture_.view()), colors, pipeline);
    };
    Pipeline cpu(make_cpu_backend());
    const bool exact = extract(pipeline_) == extract(cpu);
    return {.group = "k-means",
            .name = fmt::format("k-means, {} colours", colors),
            .size = size(),
            .time = time_on_host([&] { extract(pipeline_); }),
            .exact = exact};
  }

  /// All that happens when a colour is dragged: planning, building the index, and waiting for a tiny frame.
  BenchRow index_rebuild() {
    Chain chain = chain_of("quantize:palette=auto:colors=256");
    resolve_auto_palettes(chain, single_picture(picture_.view()), pipeline_);
    const Image tiny({{1, 1}, Format::Bgr}, Memory::Pinned);
    const auto rebuild = [&] {
      chain.front().palette()->colors.front() ^= 1;
      pipeline_.configure(chain, tiny.layout(), {});
      pipeline_.run(tiny.view(), {});
    };
    return {.group = "index",
            .name = "palette index rebuild, 256 colours",
            .size = size(),
            .time = time_on_host(rebuild)};
  }

 private:
  [[nodiscard]] BenchRow from_frame(const std::string& group, const std::string& name, const Frame& frame,
                                    const Plan& plan, const Image& expected) const {
    const Measurement measured = make_gpu_bench(gpu_, frame)->measure(plan, expected.view());
    BenchRow row{.group = group,
                 .name = name,
                 .size = size(),
                 .time = measured.time,
                 .exact = measured.exact,
                 .floor = floor_,
                 .bytes = plan.output().pixel_bytes()};
    for (int plane = 0; plane < frame.format.pixels.planes(); ++plane)
      row.bytes += frame.format.pixels.plane_extent(plane, size()).area();
    return row;
  }

  Image picture_;
  Gpu gpu_;
  Baseline* baseline_;
  std::unique_ptr<GpuBench> bench_;
  Pipeline pipeline_;
  Spread floor_;
};

using OnRow = std::function<void(const BenchRow&)>;

constexpr const char* kGrayChain = "grayscale,blur:k={},quantize:palette=gameboy";
constexpr const char* kColorChain = "blur:k={},quantize:palette=auto:colors=256";

void blur_rows(GpuRows& rows, const OnRow& on_row) {
  for (const auto& [group, pattern] : {std::pair{"gray chain", kGrayChain},
                                       {"colour blur", "blur:k={}"},
                                       {"colour blur, 256 colours", kColorChain}}) {
    for (const int k : kRadii) on_row(rows.at_radius(group, pattern, k));
  }
}

void look_rows(GpuRows& rows, const OnRow& on_row) {
  for (const std::string& name : built_in_look_names())
    on_row(rows.chain("look", "look " + name, built_in_look(name)));
}

void unpack_rows(const GpuRows& rows, const OnRow& on_row) {
  for (const auto& [name, pixels] : {std::pair{"NV12", semi_planar_yuv420()},
                                     {"P010", semi_planar_yuv420(10)},
                                     {"4:2:0", planar_yuv(1, 1)},
                                     {"4:2:0, 10 bits", planar_yuv(1, 1, 10)},
                                     {"4:2:2", planar_yuv(1, 0)},
                                     {"4:4:4", planar_yuv(0, 0)},
                                     {"YUYV", packed_yuyv()}})
    on_row(rows.unpack(name, rows.frame_in(pixels)));
  Frame hdr = rows.frame_in(semi_planar_yuv420(10));
  hdr.format.color = {ColorDescription::Matrix::Bt2020, false, ColorDescription::Transfer::Hlg,
                      ColorDescription::Primaries::Bt2020};
  on_row(rows.unpack("P010, tone-mapped", hdr));

  const Frame nv12 = rows.frame_in(semi_planar_yuv420());
  Frame turned = nv12;
  turned.format.orientation = {.transpose = true, .flip_x = true};
  on_row(rows.unpack("NV12, turned", turned));
  Frame scaled = nv12;
  scaled.format.framing.size = k1080p;
  on_row(rows.unpack("NV12, scaled to 1080p", scaled));
  Frame interlaced = nv12;
  interlaced.format.fields = FieldOrder::TopFirst;
  interlaced.previous = interlaced.next = nv12.planes;
  on_row(rows.unpack("NV12, deinterlaced", interlaced));
}

void rows_at_4k(ConstImageView picture, const Gpu& gpu, Baseline* baseline, const OnRow& on_row) {
  GpuRows rows(scaled_to(picture, k4K), gpu, baseline);
  on_row(rows.floor());
  unpack_rows(rows, on_row);
  for (const auto& [name, pixels] : {std::pair{"NV12", semi_planar_yuv420()},
                                     {"4:2:0", planar_yuv(1, 1)},
                                     {"YUYV", packed_yuyv()},
                                     {"indices", palette_indices(false)}})
    on_row(rows.packing(name, pixels));
  std::ranges::for_each(call_rows(rows.bench(), rows.size(), gpu), on_row);
  blur_rows(rows, on_row);
  on_row(rows.at_radius("gray chain, three kernels", kGrayChain, 7, false));
  const Frame nv12 = rows.frame_in(semi_planar_yuv420());
  for (const int k : {1, 3, 7, 8}) on_row(rows.decoded("gray chain from NV12", kGrayChain, k, nv12));
  for (const char* text : {"grayscale", "threshold", "multiply"})
    on_row(rows.chain("per pixel", text, chain_of(text)));
  for (const int radius : {1, 4, 16}) on_row(rows.at_radius("erode", "morphology:radius={}", radius));
  look_rows(rows, on_row);

  GpuRows odd(scaled_to(picture, {k4K.width - 1, k4K.height - 1}), gpu, nullptr);
  on_row(odd.at_radius("gray chain", kGrayChain, 7));
  on_row(odd.at_radius("colour blur, 256 colours", kColorChain, 7));

  Image grain({k4K, Format::Bgr});
  cv::RNG(1).fill(as_mat(grain.view()), cv::RNG::UNIFORM, 0, kLevels);
  GpuRows noise(std::move(grain), gpu, nullptr);
  for (const int k : {1, 7}) on_row(noise.at_radius("noise, 256 colours", kColorChain, k));
}

void rows_at_1080p(ConstImageView picture, const Gpu& gpu, Baseline* baseline, const OnRow& on_row) {
  GpuRows rows(scaled_to(picture, k1080p), gpu, baseline);
  on_row(rows.floor());
  on_row(rows.upload());
  blur_rows(rows, on_row);
  look_rows(rows, on_row);
  for (const std::string& name : built_in_look_names())
    on_row(moving_row(rows.bench(), rows.size(), gpu, name));
  for (const std::string dither : {"floyd-steinberg", "atkinson"})
    on_row(rows.chain("diffusion", dither, chain_of("quantize:palette=pico8:dither=" + dither)));
  if (why_no_person().empty()) {
    on_row(
        rows.people("person", "background blur, with network and edge", "background", GpuBench::kVideoRate));
    on_row(rows.people("meter", "levels, on a frame that seeks faces", "levels", 1));
    on_row(rows.people("faces", "faces at both sizes, with their blend", "blend:mask=faces",
                       GpuBench::kVideoRate));
  }
  for (const int colors : {16, kMaxColors}) on_row(rows.k_means(colors));
  on_row(rows.index_rebuild());
}

void rows_on_cpu(ConstImageView picture, const OnRow& on_row) {
  const Image small = scaled_to(picture, {640, 480});
  const Image result({small.layout().size, Format::Bgra});
  Pipeline pipeline(make_cpu_backend());
  for (const std::string& name : built_in_look_names()) {
    Chain chain = built_in_look(name);
    resolve_auto_palettes(chain, single_picture(small.view()), pipeline);
    pipeline.configure(chain, small.layout(), {.fuse = true});
    BenchRow row{.group = "look",
                 .name = fmt::format("look {}, two threads", name),
                 .backend = "cpu",
                 .size = small.layout().size,
                 .time = time_on_host([&] { pipeline.run(small.view(), {.pictures = {result.view()}}); })};
    row.exact = same_picture(result.view(), run_on_cpu(chain, small.view()).view());
    on_row(row);
  }
}

}  // namespace

void run_suite(ConstImageView picture, const std::optional<Gpu>& gpu, Baseline* baseline,
               const OnRow& on_row) {
  if (gpu) {
    rows_at_4k(picture, *gpu, baseline, on_row);
    rows_at_1080p(picture, *gpu, baseline, on_row);
  }
  with_threads(2, [&] { rows_on_cpu(picture, on_row); });
}

}  // namespace halotone
