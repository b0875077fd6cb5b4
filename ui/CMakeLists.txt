file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(espalier_ui STATIC ${sources})
compile_by_folder(espalier_ui)
set_target_properties(espalier_ui PROPERTIES AUTOMOC ON)
target_link_libraries(espalier_ui PUBLIC espalier_core Qt6::Widgets Qt6::Svg)
target_precompile_headers(espalier_ui PRIVATE
  <algorithm> <chrono> <cmath> <deque> <functional> <map> <memory> <optional> <set> <string>
  <vector> <QtWidgets> ../core/engine/engine.h ../core/session/attempt.h
  ../core/workspace/workspace.h)

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(espalier_ui icons PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
                 FILES ${icons} ${PROJECT_SOURCE_DIR}/resources/window.qss)
file(GLOB samples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/samples/*.*)
qt_add_resources(espalier_ui samples PREFIX / BASE ${PROJECT_SOURCE_DIR} FILES ${samples})

file(GLOB manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/images/*)
qt_add_resources(espalier_ui manual PREFIX / BASE ${PROJECT_SOURCE_DIR}
                 FILES ${manual} ${PROJECT_SOURCE_DIR}/CHANGELOG.md)
qt_add_resources(espalier_ui step_examples PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
                 FILES ${PROJECT_SOURCE_DIR}/resources/steps.yaml)
