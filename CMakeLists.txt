cmake_minimum_required(VERSION 3.25)
# The one place that names it. scripts/common.sh reads this line.
set(ESPALIER_LLVM_VERSION 22 CACHE STRING "The major version of LLVM, clang and their tools")
# The worker needs that clang anyway, and it is the compiler that CI uses.
if(NOT CMAKE_CXX_COMPILER AND NOT CMAKE_TOOLCHAIN_FILE AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES clang++-${ESPALIER_LLVM_VERSION} c++)
  if(NOT DEFINED ENV{CC})
    find_program(CMAKE_C_COMPILER NAMES clang-${ESPALIER_LLVM_VERSION} cc)
  endif()
endif()
project(Espalier VERSION 0.1.0 DESCRIPTION "Explore loop schedules" LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(ESPALIER_WERROR "Treat compiler warnings as errors" OFF)
option(ESPALIER_UNITY "Compile the files of a folder together, which halves a whole build" OFF)
option(ESPALIER_FUZZ "Build fuzz_isl_text, in a build folder of its own" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# The time goes to isl, LLVM and Qt, so higher levels only lengthen the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")

include(GNUInstallDirs)
include(core/unity.cmake)

find_package(Qt6 6.4 REQUIRED COMPONENTS Core Widgets Svg Test)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)
find_library(ISL_LIBRARY isl REQUIRED)

# -fPIC everywhere, as Qt needs it and a precompiled header fits only one setting. Aggregates are
# built with designated initialisers that leave fields at their defaults.
add_compile_options(-fPIC -Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${ESPALIER_WERROR}>:-Werror>)
# Both are false alarms: on references into arguments that outlive the call, and on unity builds.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-dangling-reference;-Wno-subobject-linkage>")
# Qt's `foreach` and `emit` macros clash with names in isl and LLVM.
# With JSON_DIAGNOSTICS, the message about a damaged file names the key.
add_compile_definitions(QT_NO_KEYWORDS JSON_DIAGNOSTICS=1 ESPALIER_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR})

add_subdirectory(core)
add_subdirectory(ui)
add_subdirectory(app)
add_subdirectory(api)
add_subdirectory(python)
add_subdirectory(examples/speed_up)
add_subdirectory(packaging)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
