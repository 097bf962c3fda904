# The part with no window: files, video, and the work that the viewer and the commands share.
file(GLOB session_sources CONFIGURE_DEPENDS base/*.cpp bench/*.cpp files/*.cpp session/*.cpp editing/*.cpp)
# Nothing in these is hot. Their time goes to a library's templates, which a batch of their own compiles once.
set(text_sources base/log.cpp bench/recorded.cpp bench/reports.cpp files/settings.cpp session/stats_json.cpp)
list(TRANSFORM text_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(REMOVE_ITEM session_sources ${text_sources})
add_library(halotone_text OBJECT ${text_sources})
target_link_libraries(halotone_text PRIVATE halotone_kernels opencv::core nlohmann_json::nlohmann_json)
target_compile_options(halotone_text PRIVATE -O0)
add_library(halotone_session OBJECT ${session_sources})
target_link_libraries(halotone_session PRIVATE halotone_kernels opencv::core PkgConfig::libav)

file(GLOB_RECURSE media_sources CONFIGURE_DEPENDS devices/*.cpp media/*.cpp)
add_library(halotone_core STATIC ${media_sources} $<TARGET_OBJECTS:halotone_session> $<TARGET_OBJECTS:halotone_text>
            $<TARGET_OBJECTS:halotone_api>)
target_link_libraries(halotone_core
  PUBLIC halotone_kernels opencv::core opencv::imgproc
  PRIVATE nlohmann_json::nlohmann_json opencv::videoio PkgConfig::libav PkgConfig::pictures PkgConfig::pulse PkgConfig::pipewire)
embed_assets(halotone_core kernels studies)
file(GLOB filter_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/filters/*/*.cu)
embed_files(halotone_core embedded_filter_sources BY_PATH ${filter_sources})

file(GLOB_RECURSE ui_sources CONFIGURE_DEPENDS ui/*.cpp)
add_library(halotone_ui STATIC ${ui_sources})
target_link_libraries(halotone_ui PUBLIC halotone_core halotone_interop PRIVATE imgui::imgui glfw)

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cpp)
add_library(halotone_commands STATIC ${command_sources})
target_link_libraries(halotone_commands PUBLIC halotone_ui PRIVATE CLI11::CLI11)
target_compile_definitions(halotone_commands PRIVATE HALOTONE_VERSION="${PROJECT_VERSION}")

# Nothing in it is hot, and optimizing CLI11 is most of the time that it takes to compile.
set_source_files_properties(cli/arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)
optimize_lightly(halotone_session halotone_ui halotone_commands)

add_executable(halotone main.cpp)
target_link_libraries(halotone PRIVATE halotone_commands)

if(TARGET halotone_npp)
  add_executable(halotone-npp EXCLUDE_FROM_ALL main_with_npp.cpp)
  target_link_libraries(halotone-npp PRIVATE halotone_commands halotone_npp)
endif()
