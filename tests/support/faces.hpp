#pragma once

#include <cstdlib>

#include "kernels/person/person.hpp"

namespace halotone::test {

/// NASA's public-domain portrait of an astronaut, from scripts/unpack-portrait: head and shoulders, 512x288,
/// or that cropped and scaled to `size`.
Image astronaut(Size size = {512, 288});

/// The picture as a camera would see it in that much light, with noise of that deviation.
Image filmed(const Image& picture, double light, double noise = 0, int seed = 1);

/// The mask that `--background` uses, for one picture on the CPU.
Image person_in(ConstImageView picture);

}  // namespace halotone::test

/// Outside CI, a build that could not fetch the model skips.
#define HALOTONE_NEEDS_PERSON_MODEL()                         \
  if (!why_no_person().empty()) {                             \
    ASSERT_EQ(std::getenv("CI"), nullptr) << why_no_person(); \
    GTEST_SKIP() << why_no_person();                          \
  }
