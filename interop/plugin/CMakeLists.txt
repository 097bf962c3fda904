# The plug-ins for OBS and frei0r. Each is built where its host's headers are found.

# A plug-in is laid out in the build folder as it is when installed, and finds the library beside itself too.
function(add_plugin target folder)
  add_library(${target} MODULE recipe.cpp ${ARGN})
  target_link_libraries(${target} PRIVATE halotone_library)
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  cmake_path(GET folder FILENAME name)
  file(RELATIVE_PATH to_library /${folder} /${CMAKE_INSTALL_LIBDIR})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME halotone LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/${name}
                                             INSTALL_RPATH "$ORIGIN/${to_library};$ORIGIN")
  optimize_lightly(${target})
  install(TARGETS ${target} DESTINATION ${folder})
endfunction()

# OBS and Shotcut look only under their own prefix, so an installation in /usr/local is linked from there.
function(link_from_host installed place)
  cmake_path(GET place PARENT_PATH host_folder)
  install(CODE "if(\"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\" STREQUAL /usr/local AND EXISTS ${host_folder} AND NOT EXISTS ${place})
                  file(CREATE_LINK /usr/local/${installed} ${place} RESULT ignored SYMBOLIC)
                endif()")
endfunction()

pkg_check_modules(obs QUIET libobs>=28)
if(obs_FOUND)
  add_plugin(halotone_obs ${CMAKE_INSTALL_LIBDIR}/obs-plugins ../obs/filter.cpp ../obs/host_route.cpp ../obs/hotkeys.cpp
             ../obs/module.cpp ../obs/settings.cpp ../obs/workshop.cpp)
  # It is not linked to libobs, whose SONAME changes between versions, and which its host has loaded.
  target_include_directories(halotone_obs SYSTEM PRIVATE ${obs_INCLUDE_DIRS})
  if(HALOTONE_HAS_CUDA)
    target_sources(halotone_obs PRIVATE ../obs/gpu_route.cpp)
    target_link_libraries(halotone_obs PRIVATE CUDA::cudart_static)
  else()
    target_sources(halotone_obs PRIVATE ../obs/no_cuda.cpp)
  endif()
  link_from_host(${CMAKE_INSTALL_LIBDIR}/obs-plugins/halotone.so /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/obs-plugins/halotone.so)
endif()

find_path(FREI0R_INCLUDE_DIR frei0r.h)
if(FREI0R_INCLUDE_DIR)
  add_plugin(halotone_frei0r lib/frei0r-1 ../frei0r/filter.cpp)
  target_include_directories(halotone_frei0r SYSTEM PRIVATE ${FREI0R_INCLUDE_DIR})
  target_link_libraries(halotone_frei0r PRIVATE ${CMAKE_DL_LIBS})
  # Hosts unload a plug-in after reading its name, and may still point at that.
  target_link_options(halotone_frei0r PRIVATE LINKER:-z,nodelete)

  file(GLOB look_names CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/assets/looks ${PROJECT_SOURCE_DIR}/assets/looks/*.look)
  list(TRANSFORM look_names REPLACE "\\.look$" "")
  configure_file(../frei0r/kdenlive.xml.in halotone.xml @ONLY)
  configure_file(../frei0r/shotcut/ui.qml.in ui.qml @ONLY)
  set(shotcut ${CMAKE_INSTALL_DATADIR}/shotcut/qml/filters/halotone)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/halotone.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/kdenlive/effects)
  install(FILES ../frei0r/shotcut/meta.qml ${CMAKE_CURRENT_BINARY_DIR}/ui.qml DESTINATION ${shotcut})
  link_from_host(${shotcut} /usr/share/shotcut/qml/filters/halotone)
endif()
