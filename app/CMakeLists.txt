file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(espalier ${sources})
target_link_libraries(espalier PRIVATE espalier_core espalier_ui CLI11::CLI11)
target_precompile_headers(espalier PRIVATE <CLI/CLI.hpp> <QFile> <fmt/format.h> <nlohmann/json.hpp>
  ../core/session/session.h)
compile_by_folder(espalier)
add_dependencies(espalier espalier-worker)
