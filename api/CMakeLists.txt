# libespalier: the whole core behind one header. Its users need neither isl's headers nor Qt's.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(espalier_api SHARED ${sources})
compile_by_folder(espalier_api)
add_library(Espalier::Espalier ALIAS espalier_api)
target_link_libraries(espalier_api PRIVATE espalier_core ${CMAKE_DL_LIBS})
target_include_directories(espalier_api INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(espalier_api INTERFACE cxx_std_17)
target_link_options(espalier_api PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exported.map)
target_precompile_headers(espalier_api REUSE_FROM espalier_target)
add_dependencies(espalier_api espalier-worker)

# The build folder has the installed layout, so that the same way leads to the worker in both.
file(RELATIVE_PATH programs ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
target_compile_definitions(espalier_api PRIVATE ESPALIER_PROGRAMS_FROM_LIBRARY="${programs}")
set_target_properties(espalier_api PROPERTIES
  OUTPUT_NAME espalier EXPORT_NAME Espalier DEFINE_SYMBOL ""
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exported.map)
