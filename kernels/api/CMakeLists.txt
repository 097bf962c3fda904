# The C interface: as objects for the program's benchmark and the plug-ins, and as libhalotone.so.

add_library(halotone_api OBJECT boundary.cpp functions.cpp guest_pipeline.cpp)
target_link_libraries(halotone_api PUBLIC halotone_kernels)
target_compile_definitions(halotone_api PRIVATE HALOTONE_VERSION="${PROJECT_VERSION}")
optimize_lightly(halotone_api)

add_library(halotone_library SHARED)
target_link_libraries(halotone_library PRIVATE halotone_api)
target_include_directories(halotone_library INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(halotone_library PROPERTIES OUTPUT_NAME halotone EXPORT_NAME halotone VERSION ${PROJECT_VERSION} SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# It is never unloaded, since its threads outlive its pipelines.
target_link_options(halotone_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-z,nodelete,--as-needed)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/halotone)
file(RELATIVE_PATH prefix_from_pc /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(halotone.pc.in halotone.pc @ONLY)
write_basic_package_version_file(halotoneConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS halotone_library EXPORT halotone)
install(EXPORT halotone NAMESPACE halotone:: FILE halotoneConfig.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/halotoneConfigVersion.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/halotone.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES halotone.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/halotone)
