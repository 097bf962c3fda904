# Warnings, sanitizers, and CUDA if there is one. Sets HALOTONE_HAS_CUDA and, where that is off, HALOTONE_WHY_NO_CUDA.

include_directories(${PROJECT_SOURCE_DIR})

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "halotone needs GCC 12 or later, and this is ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

# Designated initializers leave fields out on purpose.
set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND warnings -Wno-restrict) # GCC 12 raises it falsely inside std::string (its bug 105329).
endif()
if(HALOTONE_WERROR)
  list(APPEND warnings -Werror)
endif()
# Tables built from real-valued parameters must not depend on whether the processor fuses multiply and add.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wpedantic;-ffp-contract=off>")

if(HALOTONE_SANITIZE)
  add_compile_options(-fsanitize=${HALOTONE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HALOTONE_SANITIZE})
endif()

# For code that has no loop over a video's pixels. Optimizing it fully would only lengthen the first run.
function(optimize_lightly)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endforeach()
endfunction()

set(HALOTONE_HAS_CUDA OFF)
set(HALOTONE_WHY_NO_CUDA "this build has no CUDA: install the CUDA Toolkit, 12 or later, and rebuild")
if(NOT HALOTONE_CUDA)
  return()
endif()

# Only a choice that worked is remembered, so a toolkit that is installed later is noticed.
if(NOT EXISTS "${CMAKE_CUDA_COMPILER}" OR NOT HALOTONE_WORKING_NVCC STREQUAL CMAKE_CUDA_COMPILER)
  include(ChooseCuda)
  choose_cuda(nvcc host why_none)
  if(NOT nvcc STREQUAL CMAKE_CUDA_COMPILER)
    if(nvcc AND CMAKE_CUDA_COMPILER)
      message(NOTICE "${CMAKE_CUDA_COMPILER} cannot compile halotone's kernels here, so ${nvcc} is used.")
    endif()
    # What CMake has learned of another toolkit.
    file(REMOVE ${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMakeCUDACompiler.cmake)
    get_cmake_property(stale CACHE_VARIABLES)
    list(FILTER stale INCLUDE REGEX "^(CUDA_|CUDAToolkit_[^R]|CMAKE_CUDA_COMPILER$)")
    foreach(name IN LISTS stale)
      unset(${name} CACHE)
    endforeach()
  endif()
  if(NOT nvcc)
    message(NOTICE "Only the CPU backend is built, since ${why_none}.")
    set(HALOTONE_WHY_NO_CUDA "this build has no CUDA, since ${why_none}")
    return()
  endif()
  set(CMAKE_CUDA_COMPILER ${nvcc} CACHE FILEPATH "nvcc" FORCE)
  set(HALOTONE_WORKING_NVCC ${nvcc} CACHE INTERNAL "")
  if(host)
    set(CMAKE_CUDA_HOST_COMPILER ${host} CACHE FILEPATH "The compiler that nvcc uses" FORCE)
  endif()
endif()
set(HALOTONE_HAS_CUDA ON)

if(HALOTONE_EVERY_GPU)
  # Code for one generation runs on its later revisions, and the newest one's PTX on future cards.
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known)
  set(CMAKE_CUDA_ARCHITECTURES "")
  foreach(architecture 75 80 86 90 100 120)
    if(known MATCHES "sm_${architecture}\n")
      list(APPEND CMAKE_CUDA_ARCHITECTURES ${architecture}-real)
      set(newest ${architecture})
    endif()
  endforeach()
  list(APPEND CMAKE_CUDA_ARCHITECTURES ${newest}-virtual)
elseif(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  include(Architectures)
  choose_architectures(${CMAKE_CUDA_COMPILER} CMAKE_CUDA_ARCHITECTURES why_none)
  if(NOT CMAKE_CUDA_ARCHITECTURES)
    message(NOTICE "Only the CPU backend is built, since ${why_none}.")
    set(HALOTONE_WHY_NO_CUDA "${why_none}")
    set(HALOTONE_HAS_CUDA OFF)
    return()
  endif()
endif()

set(CMAKE_CUDA_RUNTIME_LIBRARY Static) # So that the program starts where there is no driver.
enable_language(CUDA)
if(CMAKE_VERSION VERSION_LESS 3.26)
  # Debian 12's CMake stops with an error if this library is missing, and newer toolkits have dropped it. Nothing links it.
  add_library(CUDA::nvToolsExt INTERFACE IMPORTED)
endif()
find_package(CUDAToolkit 12 REQUIRED)

# CMake 3.25 does not know that nvcc has C++20, so the flag is given by hand.
list(JOIN warnings "," host_warnings)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;-lineinfo;-Xcompiler=${host_warnings},-ffp-contract=off>"
                    "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${HALOTONE_WERROR}>>:--Werror=all-warnings>")
