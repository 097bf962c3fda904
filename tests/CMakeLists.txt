find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_library(fake-camera MODULE fake_camera/device.cpp fake_camera/picture.cpp fake_camera/system_calls.cpp)
set_target_properties(fake-camera PROPERTIES PREFIX "" UNITY_BUILD OFF LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(fake-camera PRIVATE opencv::core opencv::imgproc opencv::imgcodecs)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS support/*.cpp *_test.cpp)
add_executable(halotone-tests ${test_sources})
target_link_libraries(halotone-tests PRIVATE halotone_ui halotone_glad opencv::imgcodecs PkgConfig::pulse
                                             nlohmann_json::nlohmann_json GTest::gmock rapidcheck)
target_compile_definitions(halotone-tests PRIVATE HALOTONE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Tests spend their time in the product's code, so optimizing their own would only slow the build.
target_compile_options(halotone-tests PRIVATE -O0)
add_dependencies(halotone-tests halotone fake-camera)
gtest_discover_tests(halotone-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
