# Sources are found by pattern, so a new filter's folder needs no line here.
file(GLOB host_sources CONFIGURE_DEPENDS base/*.cpp image/*.cpp chain/*.cpp palette/*.cpp person/*.cpp filters/*.cpp filters/*/*.cpp
     backends/*.cpp backends/cpu/*.cpp)
file(GLOB custom_sources CONFIGURE_DEPENDS custom/*.cpp)
list(FILTER custom_sources EXCLUDE REGEX "(nvrtc|card_program).cpp$")
add_library(halotone_kernels STATIC ${custom_sources} ${host_sources})
target_link_libraries(halotone_kernels PUBLIC opencv::core opencv::imgproc fmt::fmt Threads::Threads)
target_include_directories(halotone_kernels SYSTEM PRIVATE ${FLATBUFFERS_INCLUDE_DIR})
embed_files(halotone_kernels embedded_models ${person_model})
embed_files(halotone_kernels embedded_fonts ${HALOTONE_FONT})
# It compiles stb_truetype, whose macros no other file should meet.
set_source_files_properties(filters/glyphs/atlas.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(halotone_kernels SYSTEM PRIVATE ${STB_INCLUDE_DIR})

if(HALOTONE_HAS_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS device/device_frame.cpp device/*.cu palette/*.cu person/*.cu filters/*/*.cu backends/cuda/*.cpp
       backends/cuda/*.cu bench/gpu_bench.cu)
  target_sources(halotone_kernels PRIVATE ${cuda_sources})
  set_source_files_properties(${cuda_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set_source_files_properties(backends/no_cuda.cpp PROPERTIES HEADER_FILE_ONLY ON)
  target_link_libraries(halotone_kernels PRIVATE CUDA::cudart_static)
  target_compile_definitions(halotone_kernels PUBLIC HALOTONE_HAS_CUDA=1)
  # Otherwise CMake carries the C++ standard over to CUDA, where 3.25 does not know it.
  set_target_properties(halotone_kernels PROPERTIES CUDA_STANDARD_REQUIRED OFF)

  find_path(NVJPEG_INCLUDE_DIR nvjpeg.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${NVJPEG_ROOT}/include)
  find_path(NPP_INCLUDE_DIR npp.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${NPP_ROOT}/include)
  set(npp_libraries "")
  foreach(part nppif nppicc nppidei nppim nppc)
    find_library(NPP_${part}_LIBRARY ${part} HINTS ${CUDAToolkit_LIBRARY_DIR} ${NPP_ROOT}/lib)
    list(APPEND npp_libraries ${NPP_${part}_LIBRARY})
  endforeach()
  if(NPP_INCLUDE_DIR AND NOT npp_libraries MATCHES NOTFOUND)
    add_library(halotone_npp STATIC EXCLUDE_FROM_ALL bench/npp_baseline.cpp)
    set_target_properties(halotone_npp PROPERTIES UNITY_BUILD OFF)
    target_include_directories(halotone_npp SYSTEM PRIVATE ${NPP_INCLUDE_DIR})
    target_link_libraries(halotone_npp PRIVATE halotone_kernels CUDA::cudart_static ${npp_libraries})
  endif()
else()
  set_source_files_properties(backends/no_cuda.cpp PROPERTIES COMPILE_DEFINITIONS "HALOTONE_WHY_NO_CUDA=\"${HALOTONE_WHY_NO_CUDA}\"")
endif()

if(HALOTONE_HAS_CUDA AND NVJPEG_INCLUDE_DIR)
  target_sources(halotone_kernels PRIVATE device/nvjpeg.cpp)
  set_source_files_properties(device/nvjpeg.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                              COMPILE_OPTIONS -idirafter${NVJPEG_INCLUDE_DIR}
                              COMPILE_DEFINITIONS HALOTONE_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
  target_link_libraries(halotone_kernels PRIVATE ${CMAKE_DL_LIBS})
else()
  target_sources(halotone_kernels PRIVATE device/no_nvjpeg.cpp)
endif()

# What NVRTC is given with a user's file.
file(GLOB kernel_headers CONFIGURE_DEPENDS custom/*.cuh custom/abi.hpp image/color.hpp)
embed_files(halotone_kernels embedded_kernel_headers BY_PATH ${kernel_headers})
if(HALOTONE_HAS_CUDA)
  find_path(NVRTC_INCLUDE_DIR nvrtc.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
endif()
if(HALOTONE_HAS_CUDA AND NVRTC_INCLUDE_DIR)
  target_sources(halotone_kernels PRIVATE custom/nvrtc.cpp custom/card_program.cpp)
  set_source_files_properties(custom/nvrtc.cpp custom/card_program.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                              COMPILE_DEFINITIONS HALOTONE_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
  target_link_libraries(halotone_kernels PRIVATE ${CMAKE_DL_LIBS})
else()
  target_sources(halotone_kernels PRIVATE custom/no_nvrtc.cpp)
endif()

# Sanitized builds are not optimized, but the loops over pixels must still keep up with a camera.
if(HALOTONE_SANITIZE)
  target_compile_options(halotone_kernels PRIVATE -O1)
endif()
