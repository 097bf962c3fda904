set(glad_dir ${CMAKE_CURRENT_BINARY_DIR}/glad)
add_custom_command(OUTPUT ${glad_dir}/src/gl.c ${glad_dir}/include/glad/gl.h
                   COMMAND ${GLAD_PROGRAM} --quiet --reproducible --api gl:core=3.3 --extensions= --out-path ${glad_dir} c
                   COMMENT "Generating the OpenGL loader" VERBATIM)
add_library(halotone_glad STATIC ${glad_dir}/src/gl.c)
target_include_directories(halotone_glad SYSTEM PUBLIC ${glad_dir}/include)

add_library(halotone_interop STATIC display.cpp gl.cpp painter.cpp)
target_link_libraries(halotone_interop PUBLIC halotone_kernels PRIVATE halotone_glad)
file(GLOB shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*)
embed_files(halotone_interop embedded_shaders ${shaders})

if(HALOTONE_HAS_CUDA)
  target_sources(halotone_interop PRIVATE mapped_buffer.cpp)
  target_link_libraries(halotone_interop PRIVATE CUDA::cudart_static)
else()
  target_sources(halotone_interop PRIVATE no_cuda.cpp)
endif()
