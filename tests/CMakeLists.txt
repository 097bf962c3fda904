find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
pkg_check_modules(xcb REQUIRED IMPORTED_TARGET xcb)
pkg_check_modules(pulse_simple REQUIRED IMPORTED_TARGET libpulse-simple)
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
                      PkgConfig::pulse_simple PkgConfig::xcb nlohmann_json::nlohmann_json GTest::gmock rapidcheck)
target_compile_definitions(halotone-tests PRIVATE HALOTONE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HALOTONE_CMAKE="${CMAKE_COMMAND}"
                           HALOTONE_CXX="${CMAKE_CXX_COMPILER}")
# Tests spend their time in the product's code, so optimizing their own would only slow the build.
target_compile_options(halotone-tests PRIVATE -O0)
set_source_files_properties(support/reference.cpp support/reference_drawing.cpp PROPERTIES COMPILE_OPTIONS -O1)
add_dependencies(halotone-tests halotone fake-camera fake-cuda fake-nvidia-encode)
if(HALOTONE_SANITIZE MATCHES "address|thread")
  add_library(halotone_under_sanitizer OBJECT
              $<IF:$<STREQUAL:${CMAKE_MATCH_0},thread>,support/under_tsan.cpp,support/under_asan.cpp>)
  target_link_libraries(halotone_under_sanitizer PRIVATE opencv::core)
  foreach(program halotone halotone-tests)
    target_link_libraries(${program} PRIVATE halotone_under_sanitizer)
  endforeach()
endif()

# For scripts/fuzz. The readers are compiled again with coverage and checks, and take the place of the libraries' own.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND NOT CMAKE_UNITY_BUILD)
  file(GLOB readers CONFIGURE_DEPENDS ../kernels/looks/*palette*.cpp ../kernels/looks/color_tables.cpp
       ../app/files/settings.cpp ../kernels/base/text.cpp ../kernels/chain/chain_text.cpp ../kernels/chain/param.cpp
       ../kernels/image/notation.cpp)
  add_executable(halotone-fuzz EXCLUDE_FROM_ALL fuzz/entry.cpp support/fuzz_targets.cpp support/palette_files.cpp ${readers})
  target_compile_options(halotone-fuzz PRIVATE -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_definitions(halotone-fuzz PRIVATE _GLIBCXX_ASSERTIONS)
  target_link_options(halotone-fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
  target_link_libraries(halotone-fuzz PRIVATE halotone_core nlohmann_json::nlohmann_json)
endif()

gtest_discover_tests(halotone-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
