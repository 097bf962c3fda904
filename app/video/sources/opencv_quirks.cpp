#include "app/video/sources/opencv_quirks.hpp"

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "app/video/libraries.hpp"
#include "app/video/muxer.hpp"
#include "kernels/error.hpp"

namespace halotone {

void configure_video_libraries() {
  // A stalled camera would otherwise block its thread, and so quitting, for ten seconds.
  setenv("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "1", 1);
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  // OpenCV resets libav's log level, but leaves the callback.
  av_log_set_callback([](void*, int, const char*, va_list) {});
}

std::string opencv_version() { return cv::getVersionString(); }
std::string libav_version() { return av_version_info(); }

namespace quirks {
namespace {

constexpr std::array<std::uint8_t, 3> kSampleYuv{80, 110, 190};
constexpr YuvCoding kSampleCoding{0.2126, 0.0722, true};

/// From (Y, U, V, 1) to (B, G, R, 1).
cv::Matx44d decoding_matrix(const YuvCoding& coding) {
  const double green = 1 - coding.red - coding.blue;
  const double to_blue = 2 * (1 - coding.blue);
  const double to_red = 2 * (1 - coding.red);
  const double luma_scale = coding.full_range ? 1 : 255.0 / 219;
  const double chroma_scale = coding.full_range ? 1 : 255.0 / 224;
  const double black = coding.full_range ? 0 : 16;
  const cv::Matx44d centre(luma_scale, 0, 0, -black * luma_scale, 0, chroma_scale, 0, -128 * chroma_scale,  //
                           0, 0, chroma_scale, -128 * chroma_scale, 0, 0, 0, 1);
  const cv::Matx44d mix(1, to_blue, 0, 0, 1, -to_blue * coding.blue / green, -to_red * coding.red / green,
                        0,  //
                        1, 0, to_red, 0, 0, 0, 0, 1);
  return mix * centre;
}

void write_sample(const Path& path, bool interlaced) {
  constexpr int kSide = 32;
  const av::Codec encoder(avcodec_alloc_context3(avcodec_find_encoder(AV_CODEC_ID_FFV1)));
  encoder->width = encoder->height = kSide;
  encoder->pix_fmt = AV_PIX_FMT_YUV420P;
  encoder->time_base = {1, 25};
  encoder->colorspace = AVCOL_SPC_BT709;
  encoder->color_range = AVCOL_RANGE_JPEG;
  encoder->field_order = interlaced ? AV_FIELD_TT : AV_FIELD_PROGRESSIVE;
  av::check(avcodec_open2(encoder.get(), encoder->codec, nullptr), "open the FFV1 encoder");
  Muxer muxer("matroska", path, path);
  const int stream = muxer.add_stream(*encoder);
  muxer.start();
  const av::Picture picture = av::picture_for(*encoder);
  av::check(av_frame_get_buffer(picture.get(), 0), "allocate a picture");
  for (int plane = 0; plane < 3; ++plane) {
    std::memset(picture->data[plane], kSampleYuv[plane],
                static_cast<std::size_t>(picture->linesize[plane]) * (plane == 0 ? kSide : kSide / 2));
  }
  picture->pts = 0;
  for (const AVFrame* frame : std::array<const AVFrame*, 2>{picture.get(), nullptr}) {
    av::encode(*encoder, frame, [&](AVPacket& packet) { muxer.write(packet, stream, encoder->time_base); });
  }
  muxer.finish();
}

/// What OpenCV makes of kSampleYuv, tagged as kSampleCoding. The clip never touches a disk.
cv::Vec3b decode_sample(bool interlaced) {
  const FileDescriptor memory(memfd_create("sample", MFD_CLOEXEC));
  write_sample(memory.path(), interlaced);
  cv::VideoCapture capture;
  cv::Mat pixels;
  if (!open_clip(capture, memory) || !capture.read(pixels))
    throw Error("this OpenCV cannot read video. Install one that was built with FFmpeg.");
  return pixels.at<cv::Vec3b>(0, 0);
}

/// The coding that OpenCV used on the sample: it may heed the matrix, the range, both or neither.
YuvCoding coding_used_on_sample() {
  const cv::Vec3b decoded = decode_sample(false);
  const std::array<YuvCoding, 4> candidates{
      {{}, {.full_range = true}, {kSampleCoding.red, kSampleCoding.blue, false}, kSampleCoding}};
  return std::ranges::min(candidates, {}, [&](const YuvCoding& coding) {
    const cv::Vec4d bgr = decoding_matrix(coding) * cv::Vec4d(kSampleYuv[0], kSampleYuv[1], kSampleYuv[2], 1);
    return cv::norm(bgr - cv::Vec4d(decoded[0], decoded[1], decoded[2], 1));
  });
}

/// Cameras pad frames, so the end marker need not be last. It cannot occur inside the picture's data.
bool is_whole_jpeg(std::string_view bytes) {
  const std::size_t end = bytes.rfind("\xFF\xD9");
  return bytes.starts_with("\xFF\xD8") && end != std::string_view::npos && end > bytes.find("\xFF\xDA");
}

/// 4.6 copies one-byte formats as if rows were padded to four bytes. If they are not, its copy slips a little
/// each row, misses the bytes in between, and ends in the zeros past the buffer. This puts the rest back in
/// place, and fills each gap from the same channel beside it.
cv::Mat unslipped(const cv::Mat& raw, int pitch) {
  const int assumed = round_up(raw.cols, 4);
  const bool slipped = raw.channels() == 1 && raw.rows > 1 && pitch < assumed &&
                       cv::countNonZero(raw.row(raw.rows - 1).colRange(raw.cols / 2, raw.cols)) == 0;
  if (!slipped) return raw;
  cv::Mat buffer;
  cv::copyMakeBorder(raw, buffer, 0, 1, 0, assumed - raw.cols, cv::BORDER_CONSTANT);
  for (int gap = raw.cols; gap < raw.rows * assumed; gap += assumed) {
    for (int place = gap; place < gap + assumed - raw.cols; ++place)
      buffer.data[place] = buffer.data[place % pitch < 2 ? place + 2 : place - 2];
  }
  return buffer.reshape(1, 1);
}

bool is_decoded_here(std::string_view fourcc) {
  return fourcc == "MJPG" || fourcc == "YUYV" || fourcc == "NV12" || fourcc == "GREY";
}

}  // namespace

int count_lead(const cv::VideoCapture& capture, int position) {
  return static_cast<int>(capture.get(cv::CAP_PROP_POS_FRAMES)) - (position + 1);
}

bool open_clip(cv::VideoCapture& capture, const FileDescriptor& file) {
  if (!capture.open(file.path().string(), cv::CAP_FFMPEG)) return false;
  capture.set(cv::CAP_PROP_ORIENTATION_AUTO, 0);
  return true;
}

std::optional<double> reported_time(const cv::VideoCapture& capture) {
  const double seconds = capture.get(cv::CAP_PROP_POS_MSEC) / 1000;
  return seconds > 0 ? std::optional(seconds) : std::nullopt;
}

std::optional<cv::Matx34f> color_correction(const ClipFacts& facts) {
  if (!facts.is_yuv || facts.coding == YuvCoding()) return std::nullopt;
  static const YuvCoding kUsed = coding_used_on_sample();
  YuvCoding assumed = kUsed.red == kSampleCoding.red ? facts.coding : YuvCoding();
  assumed.full_range = kUsed.full_range ? facts.coding.full_range : facts.range_in_pixel_format;
  if (assumed == facts.coding) return std::nullopt;
  return (decoding_matrix(facts.coding) * decoding_matrix(assumed).inv()).get_minor<3, 4>(0, 0);
}

bool decodes_interlaced() {
  static const bool kDecodes = decode_sample(true) == decode_sample(false);
  return kDecodes;
}

bool open_camera(cv::VideoCapture& capture, const Path& device, const CameraMode& mode) {
  if (!capture.open(device.string(), cv::CAP_V4L2)) return false;
  // In this order: the sizes on offer depend on the format, and the rates on the size.
  capture.set(cv::CAP_PROP_FOURCC,
              cv::VideoWriter::fourcc(mode.fourcc[0], mode.fourcc[1], mode.fourcc[2], mode.fourcc[3]));
  capture.set(cv::CAP_PROP_FRAME_WIDTH, mode.size.width);
  capture.set(cv::CAP_PROP_FRAME_HEIGHT, mode.size.height);
  capture.set(cv::CAP_PROP_FPS, mode.rate);
  if (is_decoded_here(mode.fourcc)) capture.set(cv::CAP_PROP_CONVERT_RGB, 0);
  return true;
}

bool decode_camera_frame(const cv::Mat& raw, const CameraFormat& format, cv::Mat& bgr) {
  if (!is_decoded_here(format.fourcc)) {
    bgr = raw;
    return raw.type() == CV_8UC3;
  }
  const std::size_t bytes = raw.total() * raw.elemSize();
  const auto [width, height] = format.size;
  if (format.fourcc == "MJPG") {
    return is_whole_jpeg({raw.ptr<char>(), bytes}) && !cv::imdecode(raw, cv::IMREAD_COLOR, &bgr).empty();
  }
  const bool yuyv = format.fourcc == "YUYV";
  const int rows = format.fourcc == "NV12" ? height * 3 / 2 : height;
  // Some versions give the buffer as it is, and others as rows with the padding gone.
  const cv::Mat buffer = unslipped(raw, format.pitch);
  const std::size_t pitch = buffer.rows == rows ? buffer.step[0] : static_cast<std::size_t>(format.pitch);
  if (raw.rows != rows && bytes < pitch * rows) return false;
  const cv::Mat pixels(rows, width, yuyv ? CV_8UC2 : CV_8UC1, buffer.data, pitch);
  const int planar_code = format.fourcc == "NV12" ? cv::COLOR_YUV2BGR_NV12 : cv::COLOR_GRAY2BGR;
  cv::cvtColor(pixels, bgr, yuyv ? cv::COLOR_YUV2BGR_YUYV : planar_code);
  return true;
}

}  // namespace quirks
}  // namespace halotone
