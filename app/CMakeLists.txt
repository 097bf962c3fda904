# The part with no window: files, video, and the work that the viewer and the commands share.
file(GLOB core_sources CONFIGURE_DEPENDS base/*.cpp bench/*.cpp devices/*.cpp files/*.cpp media/*.cpp media/*/*.cpp
     session/*.cpp)
# Nothing in these is hot. Their time goes to nlohmann-json's templates, which a batch of their own compiles once.
set(json_sources bench/recorded.cpp bench/reports.cpp files/settings.cpp files/json_palettes.cpp session/stats_json.cpp)
list(TRANSFORM json_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(REMOVE_ITEM core_sources ${json_sources})
add_library(halotone_json OBJECT ${json_sources})
target_link_libraries(halotone_json PRIVATE halotone_kernels nlohmann_json::nlohmann_json)
target_compile_options(halotone_json PRIVATE -O0)

add_library(halotone_core STATIC ${core_sources} $<TARGET_OBJECTS:halotone_json>)
target_link_libraries(halotone_core
  PUBLIC halotone_kernels
  PRIVATE opencv::imgcodecs opencv::videoio PkgConfig::libav PkgConfig::pictures PkgConfig::pulse spdlog::spdlog)
foreach(kind palettes looks kernels studies)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/${kind}/[^.]*)
  embed_files(halotone_core embedded_${kind} ${files})
endforeach()
file(GLOB filter_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/filters/*/*.cu)
embed_files(halotone_core embedded_filter_sources BY_PATH ${filter_sources})

file(GLOB ui_sources CONFIGURE_DEPENDS ui/*.cpp)
add_library(halotone_ui STATIC ${ui_sources})
target_link_libraries(halotone_ui PUBLIC halotone_core halotone_interop PRIVATE imgui::imgui glfw)

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cpp)
add_library(halotone_commands STATIC ${command_sources})
target_link_libraries(halotone_commands PUBLIC halotone_ui PRIVATE CLI11::CLI11)
target_compile_definitions(halotone_commands PRIVATE HALOTONE_VERSION="${PROJECT_VERSION}")

# Nothing in these is hot, and optimizing them is most of the time that they take to compile.
set_source_files_properties(cli/arguments.cpp base/log.cpp PROPERTIES COMPILE_OPTIONS -O0)
foreach(target halotone_ui halotone_commands)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

add_executable(halotone main.cpp)
target_link_libraries(halotone PRIVATE halotone_commands)

if(TARGET halotone_npp)
  add_executable(halotone-npp EXCLUDE_FROM_ALL main_with_npp.cpp)
  target_link_libraries(halotone-npp PRIVATE halotone_commands halotone_npp)
endif()
