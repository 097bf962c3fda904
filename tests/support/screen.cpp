#include "tests/support/screen.hpp"

#include "kernels/mat.hpp"
#include "kernels/text.hpp"
#include "tests/support/clips.hpp"

namespace halotone::test {

Screen::Screen() {
  if (const char* given = std::getenv("HALOTONE_TEST_DISPLAY")) {
    setenv("DISPLAY", given, 1);
    return;
  }
  server_ =
      std::make_unique<Process>(words("Xvfb -displayfd 1 -screen 0 1280x720x24 -nolisten tcp -noreset"));
  EXPECT_TRUE(eventually([&] { return server_->out().ends_with('\n'); })) << server_->err();
  setenv("DISPLAY", (":" + std::string(trim(server_->out()))).c_str(), 1);
}

std::string Screen::act(const std::string& arguments) {
  return Process(words("xdotool " + arguments)).wait().out;
}

Image Screen::capture(Size size) {
  std::string bytes = ffmpeg(words("-f x11grab -draw_mouse 0 -video_size") +
                             Words{to_text(size), "-i", std::getenv("DISPLAY")} +
                             words("-frames:v 1 -pix_fmt bgr24 -f rawvideo -"));
  bytes.resize(3 * size.area());
  return to_image(cv::Mat(size.height, size.width, CV_8UC3, bytes.data()));
}

}  // namespace halotone::test
