# `cmake --install`, and a .deb from CPack.

set(desktop ${PROJECT_SOURCE_DIR}/assets/desktop)
set(manual ${PROJECT_BINARY_DIR}/halotone.1)

install(TARGETS halotone)
# The manual page is written from the program's own help, so that the two cannot differ.
install(CODE "set(program \"$<TARGET_FILE:halotone>\")\nset(template \"${desktop}/halotone.1.in\")\nset(manual \"${manual}\")\nset(version ${PROJECT_VERSION})")
install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/WriteManual.cmake)
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${desktop}/halotone.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME halotone)
install(FILES ${desktop}/halotone.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES ${desktop}/halotone.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
# The font and Dear ImGui are inside the program, so their licences go with it.
foreach(package fonts-inter libimgui-dev libcli11-dev nlohmann-json3-dev libflatbuffers-dev)
  install(FILES /usr/share/doc/${package}/copyright TYPE DOC RENAME copyright.${package} OPTIONAL)
endforeach()
if(models)
  find_file(PERSON_MODEL_LICENCE NAMES Apache-2.0 LICENSE PATHS /usr/share/common-licenses ${model_folder} NO_DEFAULT_PATH)
  install(FILES ${PROJECT_SOURCE_DIR}/assets/person-model.NOTICE TYPE DOC)
  install(FILES ${PERSON_MODEL_LICENCE} TYPE DOC RENAME person-model.LICENSE OPTIONAL)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "halotone's maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Gives a webcam or a clip a limited-palette look, live, and shows why one\nCUDA kernel beats another.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION video)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libgl1) # Loaded at run time, where the scan cannot see it.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS v4l2loopback-dkms)
include(CPack)
