# Every library comes from a package. scripts/install-packages lists Debian's and Ubuntu's.

find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(TBB 2021 REQUIRED)
find_package(PNG 1.6 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
find_path(STB_INCLUDE_DIR stb_truetype.h PATH_SUFFIXES stb REQUIRED)
find_file(HALOTONE_FONT NAMES Inter-Medium.otf Inter-Medium.ttf PATHS /usr/share/fonts
          PATH_SUFFIXES opentype/inter truetype/inter rsms-inter-fonts inter
          DOC "The font of the overlay and of glyphs: any TrueType or OpenType file" REQUIRED)
set(fmt_library fmt::fmt)
if(SKBUILD)
  set(fmt_library fmt::fmt-header-only) # Its SONAME changes with each distribution, and a wheel travels.
  return()
endif()

find_package(CLI11 2.1 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(glfw3 3.3 REQUIRED)
pkg_check_modules(libav IMPORTED_TARGET libavformat>=59.27 libavcodec>=59.37 libavutil>=57.28 libswresample libswscale)
if(NOT libav_FOUND)
  message(FATAL_ERROR "halotone needs the libraries of FFmpeg 5.1 or later, as Debian 12 and Ubuntu 24.04 have them.")
endif()
pkg_check_modules(pictures REQUIRED IMPORTED_TARGET libpng libjpeg libtiff-4 libwebp libwebpdemux libheif>=1.12
                  libavif>=0.11 lcms2)
pkg_check_modules(pulse REQUIRED IMPORTED_TARGET libpulse)
pkg_check_modules(pipewire REQUIRED IMPORTED_TARGET libpipewire-0.3>=0.3.50)

# Debian ships OpenCV's CMake files only with all of its modules, 390 MB more than these need.
find_path(OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv5 opencv4 REQUIRED)
file(STRINGS ${OPENCV_INCLUDE_DIR}/opencv2/core/version.hpp opencv_version REGEX "#define CV_VERSION_M(AJ|IN)OR")
string(REGEX REPLACE "[^0-9]*([0-9]+)[^0-9]*([0-9]+)" "\\1.\\2" opencv_version "${opencv_version}")
if(opencv_version VERSION_LESS 4.6)
  message(FATAL_ERROR "halotone needs OpenCV 4.6 or later, and this is ${opencv_version}.")
endif()
set(modules core imgproc videoio)
if(HALOTONE_TESTS)
  list(APPEND modules imgcodecs) # A second opinion on picture files.
endif()
foreach(module IN LISTS modules)
  find_library(OPENCV_${module}_LIBRARY opencv_${module} REQUIRED)
  add_library(opencv::${module} UNKNOWN IMPORTED)
  set_target_properties(opencv::${module} PROPERTIES IMPORTED_LOCATION ${OPENCV_${module}_LIBRARY}
                                                     INTERFACE_INCLUDE_DIRECTORIES ${OPENCV_INCLUDE_DIR})
endforeach()

# Debian has no CMake files for Dear ImGui, and conda-forge's ask for SDL and Vulkan too.
find_path(IMGUI_INCLUDE_DIR imgui.h PATH_SUFFIXES imgui REQUIRED)
find_path(IMGUI_BACKENDS_DIR imgui_impl_glfw.h HINTS ${IMGUI_INCLUDE_DIR} PATH_SUFFIXES backends REQUIRED)
find_library(IMGUI_LIBRARY imgui REQUIRED)
add_library(imgui::imgui UNKNOWN IMPORTED)
set_target_properties(imgui::imgui PROPERTIES IMPORTED_LOCATION ${IMGUI_LIBRARY})
target_include_directories(imgui::imgui INTERFACE ${IMGUI_INCLUDE_DIR} ${IMGUI_BACKENDS_DIR})
if(IMGUI_LIBRARY MATCHES "\\.a$")
  find_library(STB_LIBRARY stb REQUIRED)
  target_link_libraries(imgui::imgui INTERFACE ${STB_LIBRARY} glfw ${CMAKE_DL_LIBS})
endif()

find_program(GLAD_PROGRAM glad REQUIRED)
