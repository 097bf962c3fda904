// A quick form of scripts/fuzz: the same targets, on seeded damage.

#include <gtest/gtest.h>

#include <random>

#include "tests/support/fuzz_targets.hpp"

namespace halotone::test {
namespace {

std::string mutated(const std::vector<std::string>& seeds, std::mt19937& random) {
  std::string bytes = seeds[random() % seeds.size()];
  for (auto changes = 1 + random() % 3; changes > 0 && !bytes.empty(); --changes) {
    const std::size_t place = random() % bytes.size();
    const std::size_t length = 1 + random() % 12;
    const std::string& other = seeds[random() % seeds.size()];
    switch (random() % 4) {
      case 0:
        bytes[place] = static_cast<char>(random());
        break;
      case 1:
        bytes.erase(place, length);
        break;
      case 2:
        bytes.insert(place, other, random() % other.size(), length);
        break;
      default:
        bytes.resize(place);
    }
  }
  return bytes;
}

TEST(FuzzTest, DamagedInputIsRefusedOrReadsBack) {
  for (const FuzzTarget& target : fuzz_targets()) {
    const int inputs = target.name == "library" ? 600 : 3000;
    for (const std::string& seed : target.seeds) ASSERT_TRUE(target.read(seed)) << seed;
    std::mt19937 random(1);
    int read = 0;
    testing::internal::CaptureStderr();  // A damaged chain in the settings is a warning.
    for (int i = 0; i < inputs; ++i) {
      const std::string bytes = mutated(target.seeds, random);
      EXPECT_NO_THROW(read += target.read(bytes) ? 1 : 0) << testing::PrintToString(bytes);
    }
    testing::internal::GetCapturedStderr();
    EXPECT_GT(read, inputs / 100) << target.name;
    EXPECT_LT(read, inputs) << target.name;
  }
}

TEST(FuzzTest, DeepNestingIsNoCrash) {
  constexpr std::size_t kDepth = 200000;
  const std::string deep =
      R"({"colors": )" + std::string(kDepth, '[') + std::string(kDepth, ']') + R"(, "a": 1, "b": 2})";
  for (const FuzzTarget& target : fuzz_targets()) EXPECT_EQ(target.read(deep), target.name == "settings");
}

}  // namespace
}  // namespace halotone::test
