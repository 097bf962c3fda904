// A value that changes between frames is no change of structure.
#include "app/files/looks.hpp"
#include "kernels/chain/registry.hpp"
#include "kernels/person/person.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

using MovingValuesTest = BackendTest;
HALOTONE_ON_BACKENDS(MovingValuesTest, "cpu", "cuda");

TEST_P(MovingValuesTest, EveryNumberMovesToTheRightBytesAndThenAllocatesNothing) {
  const Image picture = scene({97, 61});
  for (const Filter& filter : registry().filters()) {
    if (filter.finds_person != nullptr && !why_no_person().empty()) continue;
    Chain chain =
        chain_of(std::string(filter.name) +
                 (filter.name == "quantize" ? ":palette=pico8:dither=bayer4" : "") + ",tone:gamma=2");
    for (const Param& param : filter.params) {
      if (param.kind != Param::Kind::Integer && param.kind != Param::Kind::Real) continue;
      int allocations = 0;
      for (const double share : {0.1, 0.02, 0.3, 0.1, 0.02, 0.3}) {
        const double value = param.low + share * (param.high - param.low);
        chain[0][param.key] = param.kind == Param::Kind::Integer ? std::ceil(value) : value;
        ASSERT_TRUE(same(run(chain, picture, {.fuse = true}, Continuity::Restart).view(),
                         run_on_cpu(chain, picture.view()).view()))
            << chain_text(chain);
        if (share != 0.3) continue;
        const int before = std::exchange(allocations, pipeline().backend().allocations());
        EXPECT_TRUE(before == 0 || before == allocations) << chain_text(chain);
      }
    }
  }
}

TEST_P(MovingValuesTest, AStageRemembersThroughAChangeOfItsOwnValue) {
  Chain chain = chain_of("steady:tolerance=20");
  run(chain, flat({8, 8}, 0x404040));
  chain[0]["tolerance"] = 30.0;
  EXPECT_EQ(run(chain, flat({8, 8}, 0x505050)).view().get(0, 0), 0x404040);
}

TEST_P(MovingValuesTest, ACropMovesWithFramesInFlightAndAllocatesNothing) {
  const Image picture = scene({200, 120});
  Chain chain = chain_of("tone,blur");
  std::vector<std::pair<Image, Image>> results;
  int allocations = 0;
  for (int turn = 0; turn < 12; ++turn) {
    Frame frame = picture.view();
    frame.format.framing = {{200, 120}, {3 * turn, turn, {160 - 5 * turn, 100 - 3 * turn}}, {64, 40}};
    chain[0]["gamma"] = 1.1 + 0.1 * turn;
    if (turn >= Backend::kMaxInFlight) pipeline().collect();
    if (turn == Backend::kMaxInFlight) allocations = pipeline().backend().allocations();
    pipeline().configure(chain, frame.format, {.fuse = true});
    results.emplace_back(Image({{64, 40}, Format::Bgra}, memory_for(pipeline().backend().gpu())),
                         run_on_cpu(chain, frame));
    pipeline().submit(frame, {.pictures = {results.back().first.view()}}, Continuity::Next);
  }
  for (int left = 0; left < Backend::kMaxInFlight; ++left) pipeline().collect();
  EXPECT_EQ(pipeline().backend().allocations(), allocations);
  for (const auto& [result, expected] : results) EXPECT_TRUE(same(result.view(), expected.view()));
}

}  // namespace
}  // namespace halotone::test
