// NVDEC, through libavcodec's own decoders. Cards differ in what they take, so each stream is simply tried.

extern "C" {
#include <libavutil/hwcontext.h>
#include <libavutil/pixdesc.h>
}

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>
#include <vector>

#include "app/media/read/video/decoders.hpp"
#include "app/media/read/video/video_decoder.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"

namespace halotone {
namespace {

struct NvdecCodec {
  AVCodecID id;
  const char* decoder;  ///< By name, since the default for AV1 is libdav1d.
  const char* title;
};

constexpr std::array<NvdecCodec, 4> kNvdecCodecs{{{AV_CODEC_ID_H264, "h264", "H.264"},
                                                  {AV_CODEC_ID_HEVC, "hevc", "HEVC"},
                                                  {AV_CODEC_ID_VP9, "vp9", "VP9"},
                                                  {AV_CODEC_ID_AV1, "av1", "AV1"}}};

/// Taking a picture waits until the card has decoded it. With three threads, libav has given the card the
/// next one by then, so that it never idles. Each thread costs two pictures of the card's memory.
constexpr int kNvdecThreads = 3;

av::Buffer open_cuda_device(const std::optional<Gpu>& gpu) {
  if (!gpu) throw HardwareFailure("NVDEC needs the CUDA backend");
  av::Buffer device;
  if (const int status = av::share_cuda_context(gpu->index, device); status < 0)
    throw HardwareFailure(fmt::format("this FFmpeg cannot use CUDA ({})", av::error_text(status)));
  return device;
}

class NvdecDecoder final : public VideoDecoder {
 public:
  NvdecDecoder(const AVCodec& codec, const char* title, const AVStream& stream, const AVBufferRef& device)
      : VideoDecoder(codec, stream), title_(title), last_size_{codec_->width, codec_->height} {
    codec_->hw_device_ctx = av_buffer_ref(&device);
    codec_->thread_count = kNvdecThreads;
    codec_->thread_type = FF_THREAD_FRAME;
    codec_->opaque = this;
    codec_->get_format = [](AVCodecContext* context, const AVPixelFormat* offered) {
      return static_cast<NvdecDecoder*>(context->opaque)->choose_format(*context, offered);
    };
    require(avcodec_open2(codec_.get(), nullptr, nullptr));
  }

  ~NvdecDecoder() override { codec_.reset(); }  // Its threads use the members.
  NvdecDecoder(const NvdecDecoder&) = delete;
  NvdecDecoder& operator=(const NvdecDecoder&) = delete;

  int send(const AVPacket* packet) override { return checked(VideoDecoder::send(packet)); }

  int receive(AVFrame& picture) override {
    if (const int status = checked(VideoDecoder::receive(picture)); status < 0) return status;
    require_whole(picture);
    // Up to FFmpeg 5.1 the picture is one of NVDEC's own few surfaces, and decoding fails if those are held.
    // This copies it out, on the default stream. Later versions have done so already.
    require(av_frame_make_writable(&picture));
    return 0;
  }

 private:
  /// When the card refuses the stream, libav asks again without offering CUDA. It may ask on any thread.
  AVPixelFormat choose_format(const AVCodecContext& asker, const AVPixelFormat* offered) {
    constexpr int kH264Lossless = 244;  // Old encoders' lossless streams need allowances that NVDEC lacks.
    while (*offered != AV_PIX_FMT_NONE && *offered != AV_PIX_FMT_CUDA) ++offered;
    // libav looks for the chroma of a picture of odd height in the wrong place.
    const bool odd = asker.coded_width % 2 != 0 || asker.coded_height % 2 != 0;
    const bool lossless = asker.codec_id == AV_CODEC_ID_H264 && asker.profile == kH264Lossless;
    if (*offered == AV_PIX_FMT_CUDA && !odd && !lossless) return AV_PIX_FMT_CUDA;
    const std::scoped_lock lock(mutex_);
    refused_ = {asker.sw_pix_fmt, {asker.width, asker.height}};
    return AV_PIX_FMT_NONE;
  }

  [[noreturn]] void refuse(AVPixelFormat format, Size size) const {
    const char* name = av_get_pix_fmt_name(format);
    throw HardwareFailure(fmt::format("NVDEC here does not take this {} ({}, {})", title_, to_text(size),
                                      name != nullptr ? name : "unknown format"));
  }

  static void require(int status) {
    if (status < 0) throw HardwareFailure(fmt::format("NVDEC failed ({})", av::error_text(status)));
  }

  /// Some decoders hide a refusal, and merely give no frame. Damage is passed on, as in software.
  [[nodiscard]] int checked(int status) const {
    if (const std::scoped_lock lock(mutex_); refused_) refuse(refused_->first, refused_->second);
    if (status != AVERROR(EAGAIN) && status != AVERROR_EOF && status != AVERROR_INVALIDDATA) require(status);
    return status;
  }

  /// Throws unless the picture has the samples that software would give.
  void require_whole(const AVFrame& picture) {
    const Size size{picture.width, picture.height};
    if (picture.format != AV_PIX_FMT_CUDA || picture.hw_frames_ctx == nullptr)
      refuse(codec_->sw_pix_fmt, size);
    const auto& surfaces = *reinterpret_cast<const AVHWFramesContext*>(picture.hw_frames_ctx->data);
    // Where libav has no hardware format for the stream's, it has the card give 4:2:0.
    const AVPixFmtDescriptor& coded = *av_pix_fmt_desc_get(codec_->sw_pix_fmt);
    const AVPixFmtDescriptor& given = *av_pix_fmt_desc_get(surfaces.sw_format);
    if (coded.nb_components != 3 || (coded.flags & AV_PIX_FMT_FLAG_RGB) != 0 ||
        coded.log2_chroma_w != given.log2_chroma_w || coded.log2_chroma_h != given.log2_chroma_h)
      refuse(codec_->sw_pix_fmt, size);
    // VP9 may change size between keyframes, and libav then loses the references. For AV1 it may keep
    // surfaces of the old size.
    const bool rescaled = std::exchange(last_size_, size) != size && picture.pict_type != AV_PICTURE_TYPE_I;
    if ((codec_->codec_id == AV_CODEC_ID_VP9 && rescaled) || size != Size{surfaces.width, surfaces.height})
      throw HardwareFailure("NVDEC cannot follow its change of size");
  }

  const char* title_;
  mutable std::mutex mutex_;  // Guards `refused_`.
  std::optional<std::pair<AVPixelFormat, Size>> refused_;
  Size last_size_;
};

}  // namespace

std::unique_ptr<VideoDecoder> open_nvdec(const AVStream& stream, const std::optional<Gpu>& gpu) {
  const auto* known = std::ranges::find(kNvdecCodecs, stream.codecpar->codec_id, &NvdecCodec::id);
  if (known == kNvdecCodecs.end()) {
    throw HardwareFailure(fmt::format("it is {}, and NVDEC is used for {}",
                                      avcodec_get_name(stream.codecpar->codec_id),
                                      join(kNvdecCodecs, ", ", &NvdecCodec::title)));
  }
  if (has_side_alpha(stream)) throw HardwareFailure("NVDEC would drop its alpha");
  const AVCodec* codec = avcodec_find_decoder_by_name(known->decoder);
  if (codec == nullptr)
    throw HardwareFailure(fmt::format("this FFmpeg has no {} decoder of its own", known->title));
  return std::make_unique<NvdecDecoder>(*codec, known->title, stream, *open_cuda_device(gpu));
}

int nvdec_count() {
  // The driver's CUVIDDECODECAPS, asked about 8-bit 4:2:0 H.264.
  struct {
    int codec = 4, chroma = 1;
    std::array<int, 4> depth_and_reserved{};
    std::uint8_t supported = 0, decoders = 0;
    std::array<std::uint8_t, 62> rest{};
  } answer;
  // Asking waits for every decoder that is being made, so it is done once.
  static const int kCount = [&] {
    void* const library = dlopen("libnvcuvid.so.1", RTLD_LAZY);
    const auto ask = reinterpret_cast<int (*)(void*)>(
        library != nullptr ? dlsym(library, "cuvidGetDecoderCaps") : nullptr);
    return ask != nullptr && ask(&answer) == 0 ? std::max<int>(answer.decoders, 1) : 1;
  }();
  return kCount;
}

std::string nvdec_support(const std::optional<Gpu>& gpu) {
  try {
    const av::Buffer device = open_cuda_device(gpu);
    std::vector<std::string> taken, refused;
    for (const NvdecCodec& known : kNvdecCodecs) {
      // These other decoders ask the card as they open, and so need no stream to be tried on.
      const AVCodec* asker = avcodec_find_decoder_by_name(fmt::format("{}_cuvid", known.decoder).c_str());
      const av::Codec context(avcodec_alloc_context3(asker));
      context->hw_device_ctx = av_buffer_ref(device.get());
      const bool works = asker != nullptr && avcodec_open2(context.get(), asker, nullptr) >= 0;
      (works ? taken : refused).emplace_back(known.title);
    }
    if (taken.empty()) return "none: the card, the driver (libnvcuvid) or this FFmpeg lacks it";
    return join(taken) +
           (refused.empty() ? "" : "; not " + join(refused) + ", which the card or this FFmpeg lacks");
  } catch (const HardwareFailure& failure) {
    return fmt::format("none: {}", failure.what());
  }
}

}  // namespace halotone
