#include "kernels/palette/palette_follower.hpp"

#include <csignal>
#include <set>

#include "app/editing/editor.hpp"
#include "app/session/open_source.hpp"
#include "app/ui/panels/recording.hpp"
#include "kernels/palette/auto_palette.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

class PaletteFollowerTest : public SandboxTest {
 protected:
  /// Ten frames a second. Returns those at which the palette changed.
  std::vector<int> changes_in(int frames, const std::function<Image(int)>& picture) {
    Pipeline cpu(make_cpu_backend());
    resolve_auto_palettes(chain, single_picture(picture(0).view()), cpu);
    PaletteFollower follower(make_cpu_backend(), true);
    std::vector<int> changes;
    for (int frame = 0; frame < frames; ++frame) {
      if (follower.update(chain, picture(frame).view(), frame / 10.0)) changes.push_back(frame);
    }
    return changes;
  }

  static Image lit(double gain) {
    Image picture = scene({64, 48});
    as_mat(picture.view()) *= gain;
    return picture;
  }

  /// Half a second of black, then of red and yellow, then of blue and cyan.
  static void make_cuts() {
    ffmpeg(
        "-f lavfi -i color=s=32x24:r=10:d=1.5,format=gbrp,"
        "geq=r='255*between(N,5,9)':g='255*gte(N,5)*gte(X,16)':b='255*gte(N,10)' -c:v ffv1 cuts.mkv");
  }

  Chain chain = chain_of("quantize:palette=auto:colors=8");
};

TEST_F(PaletteFollowerTest, RecoversAsACameraOpensUpAndThenRests) {
  const std::vector<int> changes = changes_in(60, [](int frame) { return lit(std::min(frame / 10.0, 1.0)); });
  ASSERT_FALSE(changes.empty());
  EXPECT_LE(changes.front(), 2);
  EXPECT_LE(changes.size(), 5);
  EXPECT_LE(changes.back(), 30);
  const Image picture = lit(1);
  Chain ideal = chain_of("quantize:palette=auto:colors=8");
  Pipeline cpu(make_cpu_backend());
  resolve_auto_palettes(ideal, single_picture(picture.view()), cpu);
  const auto error = [&](const Chain& tried) {
    return mean_difference(run_on_cpu(tried, picture.view()).view(), picture.view());
  };
  EXPECT_LT(error(chain), 1.15 * error(ideal));
}

TEST_F(PaletteFollowerTest, HoldsThroughFlickerAndAPassingHand) {
  EXPECT_THAT(changes_in(50,
                         [](int frame) {
                           Image picture = lit(frame % 2 == 0 ? 0.9 : 1);
                           if (frame % 20 > 14)
                             as_mat(picture.view()).colRange(0, 16) = cv::Scalar(255, 0, 255);
                           return picture;
                         }),
              testing::IsEmpty());
}

TEST_F(PaletteFollowerTest, ALockedPaletteStays) {
  chain = chain_of("quantize:palette=auto:follow=off");
  EXPECT_THAT(changes_in(20, [](int frame) { return lit(frame > 0 ? 1 : 0); }), testing::IsEmpty());
  EXPECT_EQ(output_palette(chain), Palette{0});
}

TEST_F(PaletteFollowerTest, TheViewerFollowsWithNoStepToUndoAndItsExportCutsOnTheFrame) {
  make_cuts();
  Session session({.choices = {chain_of("quantize:palette=auto:colors=2")}}, open_source("cuts.mkv"),
                  make_cpu_backend());
  Editor editor(session);
  session.player().set_paused(true);
  for (const auto& [time, colors] : {std::pair{0.0, Palette{0}}, {0.7, Palette{0xFF0000, 0xFFFF00}}}) {
    session.player().seek(time);
    const Palette wanted = colors;
    EXPECT_TRUE(eventually([&] {
      editor.begin();
      session.advance(0.01);
      editor.commit(false);
      return output_palette(session.chain()) == wanted;
    }));
  }
  EXPECT_FALSE(editor.can_undo());

  const Movie source = decode("cuts.mkv");
  for (const char* file : {"a.gif", "a.apng"}) {
    ASSERT_TRUE(succeeded(
        Process({"sh", "-c", built("") + render_command(ui::export_job(session, {}, file))}).wait()));
    const Movie exported = decode(file);
    ASSERT_EQ(exported.frames.size(), source.frames.size());
    for (std::size_t i = 0; i < source.frames.size(); ++i)
      EXPECT_TRUE(same(exported.frames[i].view(), source.frames[i].view())) << file << ", frame " << i;
  }

  ASSERT_TRUE(succeeded(halotone("render cuts.mkv --chain quantize:palette=auto:colors=2 -o once.apng")));
  std::set<Color> colors;
  for (const Image& frame : decode("once.apng").frames)
    colors.insert({frame.view().get(0, 0), frame.view().get(31, 0)});
  EXPECT_EQ(colors.size(), 2) << "render takes one palette for a whole file";

  editor.begin();
  editor.chain[0]["follow"] = "off";
  editor.commit(false);
  EXPECT_THAT(ui::command_for(session, {}), testing::HasSubstr("palette=FF0000-FFFF00"));
}

TEST_F(PaletteFollowerTest, ATakeFromACameraThatStartsDarkGetsItsColors) {
  for (const std::string arguments :
       {"--chain quantize:palette=auto -o take.apng", "--chain none -o take.gif"}) {
    const std::string file = words(arguments).back();
    write_file("dark", "");
    Process take(program(words("render 0 --camera-mode 320x240 --size 64 " + arguments)),
                 camera_environment());
    ASSERT_TRUE(eventually([&] { return std::filesystem::exists(file) && !read_file(file).empty(); }))
        << take.err();
    const std::size_t dark_bytes = read_file(file).size();
    std::filesystem::remove("dark");
    EXPECT_TRUE(eventually([&] { return read_file(file).size() > dark_bytes + 6000; }));
    ASSERT_TRUE(succeeded(take.stop(SIGINT)));
    const Movie movie = decode(file);
    EXPECT_EQ(movie.frames.front().view().get(44, 40), 0);
    EXPECT_LE(color_distance(movie.frames.back().view().get(44, 40), 0xFF0000), 8) << file;
  }
}

}  // namespace
}  // namespace halotone::test
