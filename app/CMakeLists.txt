file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(espalier ${sources})
target_link_libraries(espalier PRIVATE espalier_core espalier_ui CLI11::CLI11)
# isl spends a third of its time in the C library's allocator. Sanitizers bring their own.
find_library(ESPALIER_ALLOCATOR NAMES tcmalloc_minimal libtcmalloc_minimal.so.4)
string(TOUPPER "CMAKE_CXX_FLAGS_${CMAKE_BUILD_TYPE}" own_flags)
if(ESPALIER_ALLOCATOR AND NOT "${CMAKE_CXX_FLAGS} ${${own_flags}}" MATCHES "-fsanitize")
  target_link_libraries(espalier PRIVATE ${ESPALIER_ALLOCATOR})
endif()
target_precompile_headers(espalier PRIVATE <CLI/CLI.hpp> <QFile> <fmt/format.h> <nlohmann/json.hpp>
  ../core/session/session.h)
compile_by_folder(espalier)
add_dependencies(espalier espalier-worker)
