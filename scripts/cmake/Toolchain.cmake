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
if(HALOTONE_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_banner)
    string(REGEX MATCH "release ([0-9]+)" nvcc_release "${nvcc_banner}")
    if(CMAKE_MATCH_1 GREATER_EQUAL 12)
      set(HALOTONE_HAS_CUDA ON)
    endif()
  endif()
  if(NOT HALOTONE_HAS_CUDA)
    message(NOTICE "No nvcc from CUDA 12 or later was found, so only the CPU backend is built. For the GPU, "
                   "install NVIDIA's CUDA Toolkit (on Ubuntu 24.04: apt install nvidia-cuda-toolkit) and run this again.")
  endif()
endif()
if(NOT HALOTONE_HAS_CUDA)
  return()
endif()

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
