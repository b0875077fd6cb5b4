# What `cmake --install` installs, and the Debian package of it. No installed file holds the prefix,
# so the whole may be moved.

# Else CMake would leave room in the built programs' RUNPATH with an empty entry, which stands for
# the working directory.
set_target_properties(espalier espalier-worker espalier_api PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS espalier espalier-worker)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Espalier)
install(TARGETS espalier_api EXPORT Espalier)
install(EXPORT Espalier NAMESPACE Espalier:: FILE EspalierConfig.cmake DESTINATION ${package_folder})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/api/espalier TYPE INCLUDE)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(EspalierConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/EspalierConfigVersion.cmake DESTINATION ${package_folder})

# The program describes its own options.
add_custom_command(OUTPUT espalier.1.gz espalier.bash
  COMMAND espalier reference man -o espalier.1
  COMMAND gzip -9nf espalier.1
  COMMAND espalier reference bash -o espalier.bash
  DEPENDS espalier VERBATIM)
add_custom_target(espalier_manual ALL DEPENDS espalier.1.gz espalier.bash)

# All that is installed, without the tests.
add_custom_target(espalier_installed)
add_dependencies(espalier_installed espalier espalier-worker espalier_api espalier_manual)
if(TARGET espalier_python)
  add_dependencies(espalier_installed espalier_python)
endif()

set(data ${CMAKE_INSTALL_DATADIR})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/espalier.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/espalier.bash
        DESTINATION ${data}/bash-completion/completions RENAME espalier)
install(FILES espalier.desktop DESTINATION ${data}/applications)
install(FILES espalier.xml DESTINATION ${data}/mime/packages)
install(FILES ../resources/icons/espalier.svg DESTINATION ${data}/icons/hicolor/scalable/apps)
# The window has samples and lessons built in. These are for the command line, and to copy from.
install(DIRECTORY ../samples ../resources/lessons ../examples DESTINATION ${data}/espalier)
install(DIRECTORY ../docs DESTINATION ${data}/doc/espalier)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION ${data}/doc/espalier)
install(FILES ../LICENSE DESTINATION ${data}/doc/espalier RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME espalier)
set(CPACK_PACKAGE_CONTACT "The Espalier developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "explore, check and time loop schedules")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"Espalier loads C, LLVM IR or isl text and shows its schedule tree. Each step,
such as tiling or fusion, is checked against the dependences at once, and the
regenerated code is verified and timed beside the original.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
if(TARGET espalier_python)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/prerm)
endif()
set(llvm ${ESPALIER_LLVM_VERSION})
# clang builds the kernels, and brings the headers that the worker reads them with.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${llvm}, libllvm${llvm}")
# Its libomp conflicts with that of any other LLVM, and only parallel loops need it.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "libomp-${llvm}-dev, gcc, fonts-dejavu-core, bear, \
libgoogle-perftools4t64 | libgoogle-perftools4, llvm-${llvm}")
if(TARGET espalier_python)
  string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", python${ESPALIER_PYTHON_VERSION}, python3-numpy")
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "flang-${llvm}, openssh-client, bash-completion, qt6-wayland")
include(CPack)
