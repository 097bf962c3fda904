#include "app/media/write/video_encoder.hpp"

#include <fmt/format.h>
extern "C" {
#include <libavutil/opt.h>
}

#include <algorithm>
#include <cmath>

#include "app/media/av_frame.hpp"
#include "app/media/libraries.hpp"
#include "app/media/write/sink_kinds.hpp"
#include "app/media/write/timestamps.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

constexpr int kVideoTicks = 90000;

struct EncoderSetup {
  const char* encoder;
  AVPixelFormat format;
  std::string options;
};

/// Proxy, LT, 422, HQ and 4444, as the quality rises. Only the last has alpha.
EncoderSetup prores_setup(const OutputOptions& options) {
  constexpr int kFullChroma = 4;
  const bool alpha = keeps_alpha(options);
  const int profile = alpha || options.quality >= 90 ? kFullChroma : std::max(0, options.quality / 20 - 1);
  const AVPixelFormat opaque = profile == kFullChroma ? AV_PIX_FMT_YUV444P10 : AV_PIX_FMT_YUV422P10;
  // Searching for each slice's quantizer is most of the work, and too slow for a take.
  return {
      "prores_ks", alpha ? AV_PIX_FMT_YUVA444P10 : opaque,
      fmt::format("profile={}:vendor=apl0{}", profile,
                  options.live ? fmt::format(":thread_type=slice:global_quality={}", 4 * FF_QP2LAMBDA) : "")};
}

/// Encoders to try, in order. A live take allows no look-ahead, since frames held back are frames lost in a
/// crash.
std::vector<EncoderSetup> setups_for(const OutputOptions& options) {
  const OutputKind kind = output_kind(options.path);
  if (kind == OutputKind::Mov) return {prores_setup(options)};
  if (kind == OutputKind::WebM) {
    const std::string speed = "deadline=realtime:cpu-used=7:row-mt=1:lag-in-frames=0:b=0:";
    if (options.lossless) return {{"libvpx-vp9", AV_PIX_FMT_GBRP, speed + "lossless=1"}};
    return {{"libvpx-vp9", keeps_alpha(options) ? AV_PIX_FMT_YUVA420P : AV_PIX_FMT_YUV420P,
             speed + fmt::format("crf={}", std::lround(63 - 0.5 * options.quality))}};
  }
  const std::string tuning = options.live ? ":tune=zerolatency" : "";
  if (options.lossless) {
    if (options.encoder == "nvenc")
      throw UsageError("NVENC cannot keep every RGB value. Leave out --encoder or --lossless.");
    return {{"libx264rgb", AV_PIX_FMT_BGR0,
             fmt::format("qp=0:preset={}{}", options.live ? "ultrafast" : "veryfast", tuning)}};
  }
  const long level = std::lround(50 - 0.4 * options.quality);
  std::vector<EncoderSetup> setups;
  if (options.encoder != "x264") {
    // Up to FFmpeg 7.0, NVENC's B-frames get decoding times that take one tick for one frame.
    setups.push_back({"h264_nvenc", AV_PIX_FMT_YUV420P,
                      fmt::format("preset=p4:rc=vbr:b=0:bf=0:cq={}{}", level,
                                  options.live ? ":delay=0:zerolatency=1" : "")});
  }
  if (options.encoder != "nvenc")
    setups.push_back({"libx264", AV_PIX_FMT_YUV420P, fmt::format("preset=veryfast:crf={}{}", level, tuning)});
  return setups;
}

bool is_yuv_format(AVPixelFormat format) { return format != AV_PIX_FMT_GBRP && format != AV_PIX_FMT_BGR0; }

/// Null if it does not open. Trying is the only way to learn whether a card has NVENC.
av::Codec try_open(const EncoderSetup& setup, const OutputOptions& options, Size size) {
  const AVCodec* codec = avcodec_find_encoder_by_name(setup.encoder);
  if (codec == nullptr) return nullptr;
  av::Codec context(avcodec_alloc_context3(codec));
  context->width = size.width;
  context->height = size.height;
  context->pix_fmt = setup.format;
  context->sample_aspect_ratio = {1, 1};
  context->time_base = {1, ticks_a_second(options, kVideoTicks)};
  const Fraction rate = frame_rate_of(options.fps > 0 ? options.fps : options.source_rate);
  context->framerate = {rate.num, rate.den};
  if (codec->id == AV_CODEC_ID_PRORES) context->field_order = AV_FIELD_PROGRESSIVE;
  context->thread_count = 0;
  context->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  if (options.live) context->gop_size = std::max(1, static_cast<int>(2 * options.source_rate));
  const bool is_yuv = is_yuv_format(setup.format);
  context->colorspace = is_yuv ? AVCOL_SPC_BT709 : AVCOL_SPC_RGB;
  context->color_range = is_yuv ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
  context->color_primaries = AVCOL_PRI_BT709;
  context->color_trc = AVCOL_TRC_BT709;
  if (is_yuv) context->chroma_sample_location = AVCHROMA_LOC_CENTER;
  // Or NVENC would start a CUDA context of its own, which costs time and the card's memory.
  if (av::Buffer device; options.gpu && (codec->capabilities & AV_CODEC_CAP_HARDWARE) != 0 &&
                         av::share_cuda_context(*options.gpu, device) >= 0)
    context->hw_device_ctx = device.release();
  av::set_options(context.get(), setup.options);
  if (avcodec_open2(context.get(), codec, nullptr) < 0) return nullptr;
  return context;
}

}  // namespace

Sink::Wish encoder_wish(const OutputOptions& options) {
  return [format = setups_for(options).front().format](Size size, const Palette&) -> FrameFormat {
    if (format == AV_PIX_FMT_BGR0) return {size, Format::Bgra};
    const PixelFormat pixels = pixel_format_of(format);
    return {pixels.chroma_shift_y > 0 ? pixels.whole_size(size) : size,
            pixels,
            {ColorDescription::Matrix::Bt709, !is_yuv_format(format)}};
  };
}

std::vector<std::string> working_encoders() {
  std::vector<std::string> names{"png", "jpeg", "webp", "gif"};
  for (const OutputOptions& options : {OutputOptions{.path = "a.webm"},
                                       {.path = "a.mov"},
                                       {.path = "a.mp4", .lossless = true},
                                       {.path = "a.mp4"}}) {
    for (const EncoderSetup& setup : setups_for(options)) {
      if (try_open(setup, options, {256, 256})) names.emplace_back(setup.encoder);
    }
  }
  return names;
}

VideoEncoder::VideoEncoder(const OutputOptions& options, Size size, Take take)
    : take_(std::move(take)), width_(frames_at_once(options, size)) {
  const std::vector<EncoderSetup> setups = setups_for(options);
  if (output_kind(options.path) == OutputKind::Mov && !options.live && !keeps_alpha(options)) {
    EncoderSetup usual = setups.front();
    usual.options += ":threads=1";
    // Left to itself, libav gives a smaller picture more bits a block.
    std::int64_t bits = 0;
    context_ = try_open(usual, options, size);
    if (context_) av_opt_get_int(context_->priv_data, "bits_per_mb", 0, &bits);
    open_prores_ = [options, size, usual, bits](int rows, int quantizer) {
      EncoderSetup setup = usual;
      setup.options += fmt::format(":bits_per_mb={}:global_quality={}", bits, quantizer * FF_QP2LAMBDA);
      av::Codec codec = try_open(setup, options, {size.width, rows});
      if (!codec) throw Error("the ProRes encoder will not open. See 'halotone info'.");
      return codec;
    };
  }
  for (const EncoderSetup& setup : setups) {
    if (!context_) context_ = try_open(setup, options, size);
  }
  if (context_) return;
  throw Error(fmt::format(
      "the {} encoder will not open for {}x{}. {}", setups.back().encoder, size.width, size.height,
      options.encoder == "nvenc" ? "Not every card has NVENC: use --encoder x264."
                                 : "See 'halotone info', or try another format or --size."));
}

void VideoEncoder::encode(const OutputFrame& picture, std::int64_t time, std::int64_t duration) {
  const std::shared_ptr<AVFrame> frame = av::picture_for(*context_);
  av::share_samples(*frame, picture);
  frame->pts = time;
  durations_[time] = duration;
  if (!open_prores_) {
    av::encode(*context_, frame.get(), [this](AVPacket& packet) { deliver(packet); });
    return;
  }
  const auto work = [this, frame] {
    av::Packet packet = prores_frame(*frame, open_prores_);
    packet->pts = packet->dts = frame->pts;
    return packet;
  };
  prores_.start(work, width_);
}

void VideoEncoder::flush() {
  prores_.finish();
  av::encode(*context_, nullptr, [this](AVPacket& packet) { deliver(packet); });
}

void VideoEncoder::deliver(AVPacket& packet) {
  if (auto found = durations_.extract(packet.pts)) packet.duration = found.mapped();
  take_(packet);
}

}  // namespace halotone
