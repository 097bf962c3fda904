#include "app/media/libraries.hpp"

#include <opencv2/core/utility.hpp>
#include <opencv2/core/utils/logger.hpp>

#include <cstdlib>

#include "app/media/libav.hpp"

namespace halotone {

void configure_video_libraries() {
  // A stalled camera would otherwise block its thread, and so quitting, for ten seconds.
  setenv("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "1", 1);
  setenv("OPENCV_FFMPEG_CAPTURE_OPTIONS", av::confining_options().c_str(), 1);
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  // OpenCV resets libav's log level, but leaves the callback.
  av_log_set_callback([](void*, int, const char*, va_list) {});
}

std::string opencv_version() { return cv::getVersionString(); }
std::string libav_version() { return av_version_info(); }

}  // namespace halotone
