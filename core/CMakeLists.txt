# What the worker and the program share. It links no isl, since LLVM brings a copy of its own.
set(shared_sources description_json json_bytes type expr expr_build expr_json expr_text)
list(APPEND shared_sources tools)
set_source_files_properties(model/tools.cpp PROPERTIES
  COMPILE_DEFINITIONS ESPALIER_LLVM_VERSION="${ESPALIER_LLVM_VERSION}")
list(TRANSFORM shared_sources REPLACE "(.+)" "${CMAKE_CURRENT_SOURCE_DIR}/model/\\1.cpp")
add_library(espalier_description STATIC ${shared_sources})
target_link_libraries(espalier_description PUBLIC nlohmann_json::nlohmann_json fmt::fmt)
compile_by_folder(espalier_description)

add_subdirectory(frontend)

include(rooms.cmake)
add_custom_target(espalier_room_order ALL VERBATIM
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/check_includes.cmake)
add_dependencies(espalier-worker espalier_room_order)

set(library_headers
  <algorithm> <chrono> <functional> <map> <memory> <optional> <ranges> <set> <string>
  <variant> <vector> <fmt/format.h> <fmt/ranges.h> <isl/cpp.h> <nlohmann/json.hpp>
  <QDir> <QFile> <QProcess> <QString>)

# A library for each room. A room links the one before it, so it cannot use those after it.
set(below espalier_description ${ISL_LIBRARY} Qt6::Core Threads::Threads yaml-cpp)
foreach(room ${ESPALIER_ROOMS})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${room}/*.cpp)
  list(REMOVE_ITEM sources ${shared_sources})
  add_library(espalier_${room} STATIC ${sources})
  target_link_libraries(espalier_${room} PUBLIC ${below})
  compile_by_folder(espalier_${room})
  # Precompiled headers count as the system's, so a room's own are never among them.
  if(room STREQUAL "model")
    target_precompile_headers(espalier_model PRIVATE ${library_headers})
  elseif(room STREQUAL "target")
    target_precompile_headers(espalier_target PRIVATE ${library_headers}
      model/error.h model/isl_tools.h model/state.h)
  else()
    target_precompile_headers(espalier_${room} REUSE_FROM espalier_target)
  endif()
  set(below espalier_${room})
endforeach()

include(embed.cmake)
embed_runtime(target target/connection.cpp)
embed_runtime(measure measure/build_plan.cpp)
embed_runtime(explain explain/peaks.cpp)
embed_runtime(project project/preloads.cpp)

file(GLOB lessons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/lessons/*.lesson)
qt_add_resources(espalier_lesson lessons PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${lessons})

file(GLOB page CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/page/[a-z]*)
qt_add_resources(espalier_export page PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${page})

add_library(espalier_core INTERFACE)
target_link_libraries(espalier_core INTERFACE ${below})
