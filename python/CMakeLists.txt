# The Python package: the files in espalier/, and a thin module over libespalier. The build leaves
# it in build/python.

# Debian's pybind11, NumPy and packages are for this interpreter, whatever is first on the PATH.
find_program(Python3_EXECUTABLE python3 HINTS /usr/bin DOC "The Python to build the package for")
find_package(Python3 3.10 COMPONENTS Interpreter Development.Module)
find_path(PYBIND11_INCLUDE_DIR pybind11/pybind11.h)
if(NOT Python3_FOUND OR NOT PYBIND11_INCLUDE_DIR)
  message(STATUS "No Python package is built: that takes python3-dev and pybind11-dev")
  return()
endif()
# Python would have to be started with the sanitizer's library preloaded.
if("${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_DEBUG}" MATCHES "-fsanitize" OR ESPALIER_FUZZ)
  return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/espalier)
set(ESPALIER_PYTHON_DIR lib/python3/dist-packages CACHE STRING
    "Where the Python package is installed, under the prefix")

Python3_add_library(espalier_python MODULE WITH_SOABI native.cpp)
target_include_directories(espalier_python SYSTEM PRIVATE ${PYBIND11_INCLUDE_DIR})
# It only converts values, and pybind11 is slow to optimise.
target_compile_options(espalier_python PRIVATE -O0)
target_link_libraries(espalier_python PRIVATE Espalier::Espalier)

# The module finds libespalier in the package's own folder. A wheel has the file there; the build
# folder and an installed copy have a link.
set(runtime runtime/${CMAKE_INSTALL_LIBDIR})
set_target_properties(espalier_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} CXX_VISIBILITY_PRESET hidden
  INSTALL_RPATH "$ORIGIN/${runtime}" BUILD_WITH_INSTALL_RPATH ON)

get_target_property(soversion espalier_api SOVERSION)
set(library libespalier.so.${soversion})
# Makes in `folder` the link that leads from `from` to the library in `to`.
function(link_library folder from to)
  file(RELATIVE_PATH way ${from} ${to}/${library})
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${way} ${folder}/${library} SYMBOLIC)
endfunction()
link_library(${package}/${runtime} ${package}/${runtime}
             ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
link_library(${CMAKE_CURRENT_BINARY_DIR}/installed
             ${CMAKE_INSTALL_PREFIX}/${ESPALIER_PYTHON_DIR}/espalier/${runtime}
             ${CMAKE_INSTALL_FULL_LIBDIR})

file(GLOB sources CONFIGURE_DEPENDS espalier/*.py espalier/*.pyi espalier/py.typed)
set(copies)
foreach(source ${sources})
  cmake_path(GET source FILENAME name)
  add_custom_command(OUTPUT ${package}/${name} DEPENDS ${source} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy ${source} ${package}/${name})
  list(APPEND copies ${package}/${name})
endforeach()
add_custom_target(espalier_python_sources DEPENDS ${copies})
add_dependencies(espalier_python espalier_python_sources)

install(TARGETS espalier_python DESTINATION ${ESPALIER_PYTHON_DIR}/espalier)
install(FILES ${sources} DESTINATION ${ESPALIER_PYTHON_DIR}/espalier)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/installed/
        DESTINATION ${ESPALIER_PYTHON_DIR}/espalier/${runtime})

add_custom_target(espalier_wheel VERBATIM
  COMMAND ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/packaging/make_wheel.py
    --version ${PROJECT_VERSION} --build ${PROJECT_BINARY_DIR}
    --module $<TARGET_FILE:espalier_python>
    --runtime $<TARGET_SONAME_FILE:espalier_api> $<TARGET_FILE:espalier-worker>)
add_dependencies(espalier_wheel espalier_python)

set(ESPALIER_PYTHON_VERSION ${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR} PARENT_SCOPE)
