# Every tests/AREA/NAME_test.cpp is a Qt Test program, and a CTest test called AREA_NAME.
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(espalier_test_support STATIC ${support})
target_link_libraries(espalier_test_support PUBLIC espalier_core Qt6::Test)
compile_by_folder(espalier_test_support)
# Tests spend their time in the product. Whatever shares this precompiled header needs the flag too.
set(unoptimised -O0)
target_compile_options(espalier_test_support PRIVATE ${unoptimised})
set_source_files_properties(support/paths.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")
target_precompile_headers(espalier_test_support PRIVATE
  <QTest> <QProcess> <QTemporaryDir> <fmt/format.h> <isl/cpp.h> <nlohmann/json.hpp>
  ../core/publish/exporting.h)

target_compile_definitions(espalier_test_support INTERFACE
  ESPALIER_LLVM_VERSION="${ESPALIER_LLVM_VERSION}")

add_library(espalier_test_sanitizers OBJECT ui/sanitizers.cpp)
target_link_libraries(espalier_test_sanitizers PRIVATE Qt6::Core ${CMAKE_DL_LIBS})

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
foreach(file ${tests})
  string(REGEX REPLACE "^(.*)/(.*)_test.cpp$" "\\1_\\2" name ${file})
  add_executable(test_${name} ${file})
  set_target_properties(test_${name} PROPERTIES AUTOMOC ON)
  target_link_libraries(test_${name} PRIVATE espalier_test_support)
  if(file MATCHES "^ui/")
    target_link_libraries(test_${name} PRIVATE espalier_ui espalier_test_sanitizers)
    target_precompile_headers(test_${name} REUSE_FROM espalier_ui)
  else()
    target_precompile_headers(test_${name} REUSE_FROM espalier_test_support)
    target_compile_options(test_${name} PRIVATE ${unoptimised})
  endif()
  if(file MATCHES "^api/")
    target_link_libraries(test_${name} PRIVATE Espalier::Espalier)
  endif()
  add_dependencies(test_${name} espalier-worker)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen TIMEOUT 900)
endforeach()

# The longest start first, so that no core waits for one of them at the end.
set_tests_properties(legality_property export_c_exports measure_running project_projects
  PROPERTIES COST 100)

add_subdirectory(docs)
add_subdirectory(fuzz)
add_subdirectory(python)

add_executable(step-speed benchmarks/step_speed.cpp)
target_link_libraries(step-speed PRIVATE espalier_test_support)
target_precompile_headers(step-speed REUSE_FROM espalier_test_support)
target_compile_options(step-speed PRIVATE ${unoptimised})
add_dependencies(step-speed espalier-worker)

add_executable(window-speed benchmarks/window_speed.cpp)
target_link_libraries(window-speed PRIVATE espalier_test_support espalier_ui)
target_precompile_headers(window-speed REUSE_FROM espalier_ui)
add_dependencies(window-speed espalier-worker)

# The check of includes must find the one in this tree that runs against the order of the rooms.
set(misplaced ${CMAKE_CURRENT_BINARY_DIR}/misplaced)
file(WRITE ${misplaced}/core/model/tree.h "#include \"core/steps/step.h\"\n")
add_test(NAME room_order
  COMMAND ${CMAKE_COMMAND} -DROOT=${misplaced} -P ${PROJECT_SOURCE_DIR}/core/check_includes.cmake)
set_tests_properties(room_order PROPERTIES
  PASS_REGULAR_EXPRESSION "core/model/tree.h: core/model may not use core/steps")
