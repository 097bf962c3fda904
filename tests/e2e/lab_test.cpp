// The Lab and the user's kernels in the real window, with a GPU or without.

#include <fmt/format.h>
#include <opencv2/imgcodecs.hpp>

#include "app/files/kernel_files.hpp"
#include "kernels/custom/compiler.hpp"
#include "tests/support/host_kernel.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/viewer_driver.hpp"

namespace halotone::test {
namespace {

class LabViewerTest : public SandboxTest, public ViewerDriver {};

TEST_F(LabViewerTest, WithNoGpuItShowsRecordingsSourcesAndDrawings) {
  launch("demo --size 64 --backend cpu --chain morphology");
  click("Lab");
  EXPECT_TRUE(shows("study", "Not live. Recorded on an NVIDIA"));
  click("colliding-pitch");
  click("Source");
  EXPECT_TRUE(shows("code", "colliding-pitch, in kernels/filters/morphology/morphology.cu"));
  EXPECT_NE(value("code/marked"), "");
  EXPECT_TRUE(shows("banks", "32 take turns"));
  EXPECT_TRUE(shows("tile", "read 1 more on each side"));
  EXPECT_TRUE(succeeded(quit()));
}

TEST_F(LabViewerTest, ADroppedFileIsFollowedAndOnlyItRunsUnasked) {
  write_starter("effect", "mine.cu", false);
  write_file("other.look", "custom:file=other.cu:glow=7");
  launch("demo --size 64 --chain none");
  drop("mine.cu", at("picture"));
  EXPECT_TRUE(shows("chain", "custom:file="));
  if (why_no_compiler().empty()) {
    EXPECT_TRUE(shows("kernel/status", test_gpu() ? "mine.cu is running" : "mine.cu compiles"));
    const std::string broken = edited_starter("effect", {{"sinf", "sine"}});
    write_file("mine.cu", broken);
    EXPECT_TRUE(shows("kernel/status", fmt::format("mine.cu:{}: error", line_with(broken, "sine"))));
  } else {
    EXPECT_TRUE(shows("kernel/status", "NVRTC"));
  }
  drop("other.look", at("picture"));
  EXPECT_TRUE(shows("kernel/status", "wants to run"));
  click("kernel/Not now");
  ASSERT_TRUE(succeeded(quit()));

  // The saved chain asks again, and has lost nothing.
  launch("");
  EXPECT_TRUE(shows("chain", "other.cu:glow=7"));
  click("kernel/Run it");
  EXPECT_TRUE(shows("kernel/status", "other.cu'"));
  ASSERT_TRUE(succeeded(quit()));
  launch("--allow-kernels");
  EXPECT_TRUE(shows("kernel/status", "other.cu'"));
  EXPECT_TRUE(succeeded(quit()));
}

TEST_F(LabViewerTest, ExportRunsTheUsersEffect) {
  if (!test_gpu() || !why_no_compiler().empty()) GTEST_SKIP() << "no GPU, or no NVRTC";
  write_file("swap.cu", R"(__device__ Pixel effect(int x, int y, Inputs in, Params params) {
                             const Pixel own = in.picture.get(x, y);
                             return {own.b, own.r, own.g};
                           })");
  cv::imwrite("red.png", as_mat(flat({48, 32}, 0xFF0000).view()));
  launch("red.png --chain custom:file=swap.cu");
  ASSERT_TRUE(shows("kernel/status", "swap.cu is running"));
  click("Output");
  click("Export");
  click("dialog/Save");
  ASSERT_TRUE(shows("Last exported", "red-halotone.png"));
  EXPECT_EQ(cv::imread("red-halotone.png").at<cv::Vec3b>(9, 20), cv::Vec3b(0, 255, 0));
  EXPECT_TRUE(succeeded(quit()));
}

}  // namespace
}  // namespace halotone::test
