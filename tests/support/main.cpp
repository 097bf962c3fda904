#include <gmock/gmock.h>

#include <cstdlib>

#include "app/base/hosting.hpp"
#include "app/media/libraries.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  halotone::host_the_engine();
  halotone::configure_video_libraries();
  // Property tests draw the same cases on every run, unless the caller asks for others.
  setenv("RC_PARAMS", "seed=1 max_success=300", 0);
  return RUN_ALL_TESTS();
}
