# The program and the library are made of the same objects.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)

# Sources are found by pattern, so a new filter's folder needs no line here.
file(GLOB planning_sources CONFIGURE_DEPENDS base/*.cpp chain/*.cpp plan/*.cpp run/*.cpp custom/*.cpp looks/*.cpp)
list(FILTER planning_sources EXCLUDE REGEX "(nvrtc|card_program).cpp$")
add_library(halotone_planning OBJECT ${planning_sources})
target_link_libraries(halotone_planning PUBLIC TBB::tbb ${fmt_library} Threads::Threads PNG::PNG PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(halotone_planning PRIVATE $<$<CONFIG:Release>:-O2>) # A moving value plans every frame.

file(GLOB pixel_sources CONFIGURE_DEPENDS image/*.cpp palette/*.cpp network/*.cpp person/*.cpp faces/*.cpp filters/*.cpp filters/*/*.cpp backends/*.cpp
     backends/cpu/*.cpp)
add_library(halotone_kernels STATIC ${pixel_sources})
target_link_libraries(halotone_kernels PUBLIC halotone_planning)
target_include_directories(halotone_kernels SYSTEM PRIVATE ${FLATBUFFERS_INCLUDE_DIR})
embed_files(halotone_kernels embedded_models ${models})
embed_files(halotone_kernels embedded_fonts ${HALOTONE_FONT})
embed_assets(halotone_kernels palettes looks)
# It compiles stb_truetype, whose macros no other file should meet.
set_source_files_properties(filters/glyphs/atlas.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(halotone_kernels SYSTEM PRIVATE ${STB_INCLUDE_DIR})

if(HALOTONE_HAS_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS device/*.cu palette/*.cu network/*.cu person/*.cu faces/*.cu filters/*/*.cu backends/cuda/*.cu bench/gpu_bench.cu)
  if(CMAKE_UNITY_BUILD)
    # nvcc spends most of its time on headers, and CMake 3.25 batches only C and C++.
    # Batches of 16 or more change the machine code of the tensor blur or the wavefront: time those before raising this.
    set(batches "")
    while(cuda_sources)
      list(SUBLIST cuda_sources 0 12 batch)
      list(REMOVE_ITEM cuda_sources ${batch})
      list(TRANSFORM batch REPLACE ".+" "#include \"\\0\"\n")
      list(JOIN batch "" includes)
      list(LENGTH batches number)
      file(CONFIGURE OUTPUT batch_${number}.cu CONTENT "${includes}")
      list(APPEND batches ${CMAKE_CURRENT_BINARY_DIR}/batch_${number}.cu)
    endwhile()
    set(cuda_sources ${batches})
  endif()
  target_sources(halotone_kernels PRIVATE ${cuda_sources} device/device_frame.cpp backends/cuda/backend.cpp
                 backends/cuda/passes.cpp)
  set_source_files_properties(${cuda_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_compile_definitions(halotone_kernels PRIVATE HALOTONE_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
  set_source_files_properties(backends/no_cuda.cpp PROPERTIES HEADER_FILE_ONLY ON)
  target_link_libraries(halotone_kernels PRIVATE CUDA::cudart_static)
  target_compile_definitions(halotone_planning PUBLIC HALOTONE_HAS_CUDA=1)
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
                              COMPILE_OPTIONS -idirafter${NVJPEG_INCLUDE_DIR})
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
  target_link_libraries(halotone_kernels PRIVATE ${CMAKE_DL_LIBS})
else()
  target_sources(halotone_kernels PRIVATE custom/no_nvrtc.cpp)
endif()

# Sanitized builds are not optimized, but the loops over pixels must still keep up with a camera.
if(HALOTONE_SANITIZE)
  target_compile_options(halotone_kernels PRIVATE -O1)
endif()

add_subdirectory(api)
