#include <opencv2/imgcodecs.hpp>

#include <tuple>

#include "app/session/open_source.hpp"
#include "app/ui/panels/exporter.hpp"
#include "app/ui/panels/file_opener.hpp"
#include "app/ui/panels/recording.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

class ViewerActionsTest : public SandboxTest {
 protected:
  Session session{{}, open_source("demo"), make_cpu_backend()};
  Editor editor{session};
  std::vector<std::string> folders;
  ui::FileDialog dialog{folders};
  bool adapts = true;
  LookPicker looks{editor, adapts};
  ui::FileOpener opener{session, editor, looks, dialog};
  ui::Exporter exporter{std::nullopt};

  void finish_opening() {
    EXPECT_TRUE(eventually([&] {
      opener.poll();
      session.advance(0.01);
      return opener.opening().empty();
    }));
  }
};

TEST_F(ViewerActionsTest, TellsWhatADroppedFileIs) {
  write_file("inks", "102030");
  write_file("mine.look", "blur:k=9");
  write_file("bad.gpl", "GIMP Palette\n1 2\n");
  cv::imwrite("strip.png", as_mat(flat({64, 8}, 0x405060).view()));
  cv::imwrite("art.png", as_mat(flat({64, 64}, 0x708090).view()));
  for (const auto& [file, on_panel, color] : {std::tuple{"inks", false, 0x102030U},
                                              {"strip.png", false, 0x405060U},
                                              {"art.png", true, 0x708090U}}) {
    opener.open(file, on_panel);
    finish_opening();
    EXPECT_EQ(output_palette(editor.chain), Palette{color});
  }
  opener.open("mine.look");
  EXPECT_EQ(chain_text(editor.chain), "blur:k=9");
  EXPECT_THAT([&] { opener.open("bad.gpl"); }, fails_with("line 2"));
  EXPECT_EQ(session.player().info().label, "Demo");
  opener.open("art.png");
  EXPECT_EQ(opener.opening(), "art.png");
  EXPECT_EQ(session.player().info().label, "Demo") << "nothing is opened on the caller's thread";
  finish_opening();
  EXPECT_EQ(session.player().info().label, "art.png");
}

TEST_F(ViewerActionsTest, ACancelledExportLeavesNoFile) {
  ffmpeg("-f lavfi -i testsrc2=64x48:d=300 -c:v libx264 -preset ultrafast long.mp4");
  session.play(open_source("long.mp4"), {});
  session.set_framing({.size = {1280, 0}});
  std::filesystem::create_directory("Videos");
  exporter.start(ui::export_job(session, {}, "Videos/a.mp4"));
  ASSERT_TRUE(eventually([&] { return !files_in("Videos").empty(); }));
  exporter.cancel();
  EXPECT_TRUE(eventually([&] {
    exporter.poll();
    return !exporter.busy();
  }));
  EXPECT_GT(exporter.progress().done, 0);
  EXPECT_EQ(files_in("Videos"), Words());
}

}  // namespace
}  // namespace halotone::test
