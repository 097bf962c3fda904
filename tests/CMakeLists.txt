find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
pkg_check_modules(xcb REQUIRED IMPORTED_TARGET xcb)
pkg_check_modules(pulse_simple REQUIRED IMPORTED_TARGET libpulse-simple)
pkg_check_modules(obs_host REQUIRED IMPORTED_TARGET libobs x11)
include(GoogleTest)

add_library(fake-camera MODULE fake_camera/controls.cpp fake_camera/device.cpp fake_camera/picture.cpp
            fake_camera/system_calls.cpp)
set_target_properties(fake-camera PROPERTIES PREFIX "" UNITY_BUILD OFF LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(fake-camera PRIVATE opencv::core opencv::imgproc opencv::imgcodecs)
add_subdirectory(fake_nvenc)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS support/*.cpp *_test.cpp)
list(FILTER test_sources EXCLUDE REGEX under_[at]san)
add_executable(halotone-tests ${test_sources})
set_target_properties(halotone-tests PROPERTIES UNITY_BUILD_BATCH_SIZE 40) # So that two cores share them.
target_link_libraries(halotone-tests PRIVATE halotone_ui halotone_glad opencv::imgcodecs PkgConfig::pictures
                      PkgConfig::pulse_simple PkgConfig::xcb PkgConfig::obs_host nlohmann_json::nlohmann_json GTest::gmock rapidcheck)
target_compile_definitions(halotone-tests PRIVATE HALOTONE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HALOTONE_CMAKE="${CMAKE_COMMAND}"
                           HALOTONE_CXX="${CMAKE_CXX_COMPILER}" HALOTONE_LIBDIR="${CMAKE_INSTALL_LIBDIR}")
# Tests spend their time in the product's code, so optimizing their own would only slow the build.
target_compile_options(halotone-tests PRIVATE -O0)
set_source_files_properties(support/reference.cpp support/reference_drawing.cpp PROPERTIES COMPILE_OPTIONS -O1)
add_dependencies(halotone-tests halotone halotone_obs halotone_frei0r fake-camera fake-cuda fake-nvidia-encode)
if(HALOTONE_SANITIZE MATCHES "address|thread")
  add_library(halotone_under_sanitizer OBJECT
              $<IF:$<STREQUAL:${CMAKE_MATCH_0},thread>,support/under_tsan.cpp,support/under_asan.cpp>)
  target_link_libraries(halotone_under_sanitizer PRIVATE opencv::core)
  foreach(program halotone halotone-tests)
    target_link_libraries(${program} PRIVATE halotone_under_sanitizer)
  endforeach()
endif()

add_executable(halotone-measure-obs EXCLUDE_FROM_ALL interop/measure_obs.cpp support/obs_host.cpp)
target_link_libraries(halotone-measure-obs PRIVATE halotone_kernels opencv::core opencv::imgproc opencv::imgcodecs PkgConfig::obs_host OpenGL)

# For scripts/fuzz. The engine and the settings' reader are compiled with coverage and checks.
if(HALOTONE_FUZZ)
  add_executable(halotone-fuzz fuzz/entry.cpp support/fuzz_targets.cpp support/fuzz_library.cpp support/palette_files.cpp)
  foreach(target halotone_planning halotone_kernels halotone_api halotone_text halotone-fuzz)
    target_compile_options(${target} PRIVATE -O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
  endforeach()
  target_link_options(halotone-fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
  target_link_libraries(halotone-fuzz PRIVATE halotone_core nlohmann_json::nlohmann_json)
endif()

gtest_discover_tests(halotone-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
