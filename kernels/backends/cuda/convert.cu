// A frame's samples to colours. One plain kernel reads any format. What decoders and cameras usually give has
// a tuned one, which moves only whole words.

#include <algorithm>
#include <tuple>

#include "kernels/backends/cuda/passes.hpp"
#include "kernels/device/device_frame.hpp"
#include "kernels/device/launch.cuh"
#include "kernels/device/quad.cuh"
#include "kernels/image/conversion.hpp"
#include "kernels/image/deinterlace.hpp"

namespace halotone::cuda {
namespace {

struct ConvertJob {
  FrameSamples samples;
  int left, top;  ///< The window's corner.
  ColorMatrix matrix;
  const ToneMap* tone;
  GamutChange gamut;  ///< The tone map's, where it costs no load.

  /// `tables` is `tone`, or a copy.
  template <bool kMapped>
  [[nodiscard]] __device__ Color color(int luma, Rgb chroma, const ToneMap* tables) const {
    if (kMapped) return tables->map(matrix.rgb<kToneBits>(luma, chroma), gamut);
    return pack_clamped(matrix.unclamped<8>(luma, chroma));
  }
};

/// Plain: one pixel a thread, and a load for each sample.
__global__ void convert_any(const __grid_constant__ ConvertJob job, ImageView out) {
  if (!out.contains(grid_x(), grid_y())) return;
  const int x = job.left + grid_x();
  const int y = job.top + grid_y();
  const int luma = job.samples.first.at(x, y);
  const Rgb chroma = job.matrix.chroma(job.samples.second.at(x, y), job.samples.third.at(x, y));
  const Color color =
      job.tone != nullptr ? job.color<true>(luma, chroma, job.tone) : job.color<false>(luma, chroma, nullptr);
  out.set(grid_x(), grid_y(), out.format == Format::Gray ? halotone::luma(color) : color);
}

/// Where the chroma is. Two pixels across share a sample, but in Full, which is planar 4:4:4.
/// Interleaved is 4:2:0, so a run's two rows share it too.
enum class Chroma : std::uint8_t { Planar, Interleaved, Yuyv, Full };

constexpr int kRunPixels = 8;
constexpr int kRunRows = 2;
constexpr Block kRunBlock{32, 8};

/// `kCount` adjacent samples, from one aligned load.
template <class Sample, int kCount>
struct alignas(kCount * sizeof(Sample)) SampleWords {
  Word words[kCount * sizeof(Sample) / sizeof(Word)];

  __device__ void load(const ChannelSamples& channel, int first, int y) {
    *this = *reinterpret_cast<const SampleWords*>(channel.row(y) + first * sizeof(Sample));
  }
  [[nodiscard]] __device__ int at(int i, const ChannelSamples& channel) const {
    if constexpr (sizeof(Sample) == 1) {
      return byte_of(words[i / 4], i % 4);
    } else {
      return static_cast<int>(words[i / 2] >> (channel.shift + i % 2 * 16) & ((1U << channel.depth) - 1));
    }
  }
};

/// The samples of kRunPixels pixels. What a layout does not use is compiled away.
template <class Sample, Chroma kChroma>
class Run {
 public:
  __device__ void load(const FrameSamples& frame, int x, int y) {
    if constexpr (kChroma == Chroma::Yuyv) {
      luma_.load(frame.first, 2 * x, y);
    } else if constexpr (kChroma == Chroma::Interleaved) {
      luma_.load(frame.first, x, y);
      u_.load(frame.second, x, y);
    } else {
      luma_.load(frame.first, x, y);
      u_.load(frame.second, x / kSharing, y);
      v_.load(frame.third, x / kSharing, y);
    }
  }

  [[nodiscard]] __device__ int luma(int pixel, const ChannelSamples& bits) const {
    return luma_.at(kChroma == Chroma::Yuyv ? 2 * pixel : pixel, bits);
  }
  [[nodiscard]] __device__ Rgb chroma(int pixel, const ChannelSamples& bits,
                                      const ColorMatrix& matrix) const {
    const int i = pixel / kSharing;
    if constexpr (kChroma == Chroma::Yuyv) {
      return matrix.chroma(luma_.at(4 * i + 1, bits), luma_.at(4 * i + 3, bits));
    } else if constexpr (kChroma == Chroma::Interleaved) {
      return matrix.chroma(u_.at(2 * i, bits), u_.at(2 * i + 1, bits));
    } else {
      return matrix.chroma(u_.at(i, bits), v_.at(i, bits));
    }
  }

 private:
  static constexpr int kSharing = kChroma == Chroma::Full ? 1 : 2;

  SampleWords<Sample, kChroma == Chroma::Yuyv ? 2 * kRunPixels : kRunPixels> luma_;
  SampleWords<Sample, kChroma == Chroma::Planar ? kRunPixels / 2 : kRunPixels> u_, v_;
};

/// Tuned: eight pixels of two rows at a time, all loaded before the first is needed. A tone map's six
/// look-ups a pixel come from shared memory, and blocks then go on down the picture, so that they copy the
/// tables only once.
template <class Sample, Chroma kChroma, bool kMapped>
__global__ void __launch_bounds__(kRunBlock.width* kRunBlock.height)
    convert_runs(const __grid_constant__ ConvertJob job, ImageView out) {
  if (kMapped) {
    for (int i = thread_rank(); i < sizeof(ToneMap) / sizeof(uint4); i += block_threads())
      shared_memory<uint4>()[i] = reinterpret_cast<const uint4*>(job.tone)[i];
    __syncthreads();
  }
  const int x = kRunPixels * grid_x();
  if (x >= out.width) return;
  for (int top = kRunRows * grid_y(); top < out.height;
       top += static_cast<int>(kRunRows * gridDim.y * blockDim.y)) {
    Run<Sample, kChroma> runs[kRunRows];
    // Doing the last row twice is harmless, and saves a branch.
    const auto row_of = [&](int i) { return min(top + i, out.height - 1); };
#pragma unroll
    for (int i = 0; i < kRunRows; ++i) runs[i].load(job.samples, job.left + x, job.top + row_of(i));
#pragma unroll
    for (int i = 0; i < kRunRows; ++i) {
      const auto& shared = runs[kChroma == Chroma::Interleaved ? 0 : i];
      Quad quads[2];
#pragma unroll
      for (int pixel = 0; pixel < kRunPixels; ++pixel) {
        quads[pixel / 4].pixel[pixel % 4] =
            job.color<kMapped>(runs[i].luma(pixel, job.samples.first),
                               shared.chroma(pixel, job.samples.first, job.matrix), shared_memory<ToneMap>());
      }
      if (out.format == Format::Gray) {
        const auto grays = [](const Quad& quad) {
          return gather_bytes(luma_sum(quad.pixel[0]), luma_sum(quad.pixel[1]), luma_sum(quad.pixel[2]),
                              luma_sum(quad.pixel[3]), 2);
        };
        *reinterpret_cast<uint2*>(out.row(row_of(i)) + x) = {grays(quads[0]), grays(quads[1])};
        continue;
      }
      const RawQuad first = pack_bgr(quads[0]);
      const RawQuad second = pack_bgr(quads[1]);
      auto* to = reinterpret_cast<uint2*>(out.row(row_of(i)) + 3 * x);
      to[0] = {first.a, first.b};
      to[1] = {first.c, second.a};
      to[2] = {second.b, second.c};
    }
    if (!kMapped) break;  // The grid covers the picture.
  }
}

/// Tuned for 8-bit RGB or its alpha, which need only be put in order: from planes, or pixels of three bytes
/// or four.
template <int kStep>
__global__ void convert_rgb(const __grid_constant__ ConvertJob job, ImageView out) {
  const int x = 4 * grid_x();
  if (!out.contains(x, grid_y())) return;
  const FrameSamples& samples = job.samples;
  const auto start = [&](const ChannelSamples& channel) {
    return channel.row(job.top + grid_y()) + kStep * (job.left + x);
  };
  Quad quad;
  if constexpr (kStep == 1) {
    const auto word = [&](const ChannelSamples& channel) {
      return __ldg(reinterpret_cast<const Word*>(start(channel)));
    };
    const Word red = word(samples.first), green = word(samples.second), blue = word(samples.third);
    for (int i = 0; i < 4; ++i) quad.pixel[i] = gather_bytes(blue, green, red, 0, i);
  } else {
    // The rows start on words, so a channel's address tells its byte.
    const auto byte = [](const ChannelSamples& channel) {
      return static_cast<Word>(reinterpret_cast<std::uintptr_t>(channel.first) % 4);
    };
    const std::uint8_t* pixels = start(samples.first) - byte(samples.first);
    if constexpr (kStep == 3) {
      quad = unpack(read_raw(pixels, Format::Bgr), Format::Bgr);
    } else {
      const uint4 four = __ldg(reinterpret_cast<const uint4*>(pixels));
      quad = {{four.x, four.y, four.z, four.w}};
    }
    for (Color& pixel : quad.pixel)
      pixel = __byte_perm(
          pixel, 0, 0x4000 | byte(samples.first) << 8 | byte(samples.second) << 4 | byte(samples.third));
  }
  if (out.format == Format::Gray) {
    for (Color& pixel : quad.pixel) pixel = luma_sum(pixel) >> 16;
  }
  store_quad(out, x, grid_y(), quad);
}

using ConvertKernel = void (*)(ConvertJob, ImageView);

template <Chroma kChroma>
ConvertKernel runs_kernel(int depth, bool mapped) {
  if (depth > 8)
    return mapped ? convert_runs<std::uint16_t, kChroma, true> : convert_runs<std::uint16_t, kChroma, false>;
  return mapped ? convert_runs<std::uint8_t, kChroma, true> : convert_runs<std::uint8_t, kChroma, false>;
}

/// Null if the format or the window has none.
ConvertKernel tuned_kernel(const task::Convert& convert, bool mapped) {
  const PixelFormat& pixels = convert.format.pixels;
  const ColorDescription& color = convert.format.color;
  if (pixels.model == PixelFormat::Model::Rgb && pixels.depth == 8 && !mapped && color.full_range &&
      color.full_range_alpha && (convert.window.x | convert.window.size.width) % 4 == 0) {
    const int step = pixels.channels[0].step;
    return step == 1 ? convert_rgb<1> : step == 3 ? convert_rgb<3> : step == 4 ? convert_rgb<4> : nullptr;
  }
  if (convert.alpha || pixels.model != PixelFormat::Model::Yuv || pixels.chroma_shift_x > 1 ||
      convert.window.x % kRunPixels != 0)
    return nullptr;
  const auto lies_as = [&](const PixelFormat& other) {
    return std::equal(other.channels.begin(), other.channels.begin() + 3, pixels.channels.begin());
  };
  const bool planar = lies_as(planar_yuv(1, 1, pixels.depth));
  if (pixels.chroma_shift_x == 0) return planar ? runs_kernel<Chroma::Full>(pixels.depth, mapped) : nullptr;
  if (planar) return runs_kernel<Chroma::Planar>(pixels.depth, mapped);
  if (lies_as(semi_planar_yuv420(pixels.depth)) && pixels.chroma_shift_y == 1 && convert.window.y % 2 == 0)
    return runs_kernel<Chroma::Interleaved>(pixels.depth, mapped);
  return lies_as(packed_yuyv()) && !mapped ? convert_runs<std::uint8_t, Chroma::Yuyv, false> : nullptr;
}

/// Whether every row starts on 16 bytes, and so is padded to them. A decoder's planes need not be halotone's
/// own.
bool starts_on_words(const Plane& plane) {
  return (reinterpret_cast<std::uintptr_t>(plane.data) | plane.pitch) % sizeof(uint4) == 0;
}

bool is_aligned(const Frame& frame) {
  return std::all_of(frame.planes.begin(), frame.planes.begin() + frame.format.pixels.planes(),
                     starts_on_words);
}

LaunchShape runs_shape(ConvertKernel kernel, Size size, bool mapped, const GpuLimits& gpu) {
  LaunchShape shape = covering(size, kRunBlock, {kRunPixels, kRunRows});
  if (!mapped) return shape;
  shape.shared_bytes = sizeof(ToneMap);
  int resident = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, kRunBlock.threads(),
                                                      shape.shared_bytes),
        "asking for a kernel's occupancy");
  shape.grid.y = std::clamp(resident * gpu.multiprocessors / shape.grid.x, 1U, shape.grid.y);
  return shape;
}

template <class Sample>
__global__ void deinterlace_kernel(InterlacedPlane plane, std::uint8_t* to, int pitch) {
  const int x = grid_x();
  const int y = grid_y();
  if (x >= plane.samples || y >= plane.rows) return;
  const auto* own =
      reinterpret_cast<const Sample*>(plane.now.data + static_cast<std::ptrdiff_t>(y) * plane.now.pitch);
  reinterpret_cast<Sample*>(to + static_cast<std::ptrdiff_t>(y) * pitch)[x] =
      plane.keeps(y) ? own[x] : LaterRow<Sample>(plane, y)[x];
}

/// Tuned: eight bytes of a kept row and of the later one beside it, from whole words. Both read the same
/// rows.
template <class Sample>
__global__ void deinterlace_words(InterlacedPlane plane, std::uint8_t* to, int pitch) {
  constexpr int kCount = sizeof(uint2) / sizeof(Sample), kBits = 8 * sizeof(Sample);
  const int x = kCount * grid_x();
  const int kept = 2 * grid_y() + plane.kept_parity, later = kept ^ 1;
  if (x >= plane.samples) return;
  const auto words_of = [&](const void* row) {
    return *reinterpret_cast<const uint2*>(static_cast<const Sample*>(row) + x);
  };
  const auto store = [&](int y, uint2 words) {
    reinterpret_cast<uint2*>(to + static_cast<std::ptrdiff_t>(y) * pitch)[grid_x()] = words;
  };
  if (later < plane.rows) {
    const LaterRow<Sample> row(plane, later);
    Word words[2] = {};
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const int half = i / (kCount / 2), shift = i % (kCount / 2) * kBits;
      words[half] |= Word{row.sample([&](const Sample* from) {
                       return static_cast<Sample>((half == 0 ? words_of(from).x : words_of(from).y) >> shift);
                     })}
                     << shift;
    }
    store(later, {words[0], words[1]});
  }
  if (kept < plane.rows)
    store(kept, words_of(plane.now.data + static_cast<std::ptrdiff_t>(kept) * plane.now.pitch));
}

Frame deinterlaced(Frame frame, const DevicePlanes& whole, Workspace& workspace) {
  for (int index = 0; index < frame.format.pixels.planes(); ++index) {
    const InterlacedPlane plane = interlaced_plane(frame, index);
    if (plane.rows > 1 && starts_on_words(plane.now) && starts_on_words(plane.previous) &&
        starts_on_words(plane.next)) {
      launch(workspace, plane.depth > 8 ? deinterlace_words<std::uint16_t> : deinterlace_words<std::uint8_t>,
             covering({plane.samples, plane.rows}, {32, 8}, {plane.depth > 8 ? 4 : 8, 2}), plane,
             whole.data[index], whole.planes[index].pitch);
      continue;
    }
    launch(workspace, plane.depth > 8 ? deinterlace_kernel<std::uint16_t> : deinterlace_kernel<std::uint8_t>,
           covering({plane.samples, plane.rows}, {128, 2}), plane, whole.data[index],
           whole.planes[index].pitch);
  }
  frame.planes = whole.planes;
  return frame;
}

}  // namespace

PassFunction prepare_task(const task::Convert& convert, const Pass& pass, Workspace& workspace) {
  const Conversion conversion =
      workspace.keep(std::tuple(convert.format.pixels, convert.format.color, convert.alpha),
                     [&] { return conversion_for(convert.format, convert.alpha); });
  const bool mapped = conversion.tone != nullptr;
  ConvertJob job{{}, convert.window.x, convert.window.y, conversion.matrix};
  if (mapped) {
    job.tone = workspace.upload(conversion.tone.get());
    job.gamut = conversion.tone->gamut;
  }
  const bool interlaced = convert.format.fields != FieldOrder::Progressive;
  const DevicePlanes whole = interlaced ? allocate_planes(convert.format, workspace) : DevicePlanes();
  const ConvertKernel tuned = tuned_kernel(convert, mapped);
  const LaunchShape tuned_shape = tuned == nullptr || convert.format.pixels.model == PixelFormat::Model::Rgb
                                      ? covering(pass.output.size, {64, 4}, {4, 1})
                                      : runs_shape(tuned, pass.output.size, mapped, workspace.gpu);
  return [=, &workspace, alpha = convert.alpha](const PassInputs& in, ImageView out) mutable {
    const Frame frame = interlaced ? deinterlaced(*in.frame, whole, workspace) : *in.frame;
    job.samples = samples_of(frame, alpha);
    if (tuned != nullptr && is_aligned(frame)) {
      launch(workspace, tuned, tuned_shape, job, out);
    } else {
      launch(workspace, convert_any, covering(out.size(), {64, 4}), job, out);
    }
  };
}

}  // namespace halotone::cuda
