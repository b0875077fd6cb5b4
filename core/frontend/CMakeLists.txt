# The worker: the only program that links clang, LLVM and Polly.
find_program(LLVM_CONFIG llvm-config-${ESPALIER_LLVM_VERSION} REQUIRED)
execute_process(COMMAND ${LLVM_CONFIG} --prefix OUTPUT_VARIABLE LLVM_PREFIX
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_library(LLVM_LIBRARY LLVM PATHS ${LLVM_PREFIX}/lib NO_DEFAULT_PATH REQUIRED)
find_library(CLANG_LIBRARY clang-cpp PATHS ${LLVM_PREFIX}/lib NO_DEFAULT_PATH REQUIRED)

option(ESPALIER_POLLY "Read LLVM IR and Fortran with Polly, if it is there" ON)
add_library(espalier_llvm INTERFACE)
if(ESPALIER_POLLY AND EXISTS ${LLVM_PREFIX}/include/polly/ScopInfo.h)
  set(with_polly TRUE)
  # <isl/...> names Polly's headers here, which match the isl inside LLVM.
  set(isl_headers ${LLVM_PREFIX}/include/polly)
else()
  message(STATUS "Without Polly, LLVM IR and Fortran cannot be read")
  set(isl_headers ${CMAKE_CURRENT_BINARY_DIR}/system_isl)
  include(without_polly/system_isl.cmake)
  write_isl_header(${isl_headers})
  # Before LLVM, which may have an isl of its own all the same.
  target_link_libraries(espalier_llvm INTERFACE ${ISL_LIBRARY})
endif()
target_include_directories(espalier_llvm SYSTEM INTERFACE ${LLVM_PREFIX}/include ${isl_headers})
target_compile_definitions(espalier_llvm INTERFACE ESPALIER_LLVM_PREFIX="${LLVM_PREFIX}")
target_link_libraries(espalier_llvm INTERFACE
  espalier_description ${CLANG_LIBRARY} ${LLVM_LIBRARY} Threads::Threads)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(espalier-worker ${sources})
target_link_libraries(espalier-worker PRIVATE espalier_llvm)
compile_by_folder(espalier-worker)

# Adds the reader in `folder` to the worker. The other arguments are its heavy headers.
function(add_reader folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_library(espalier_frontend_${folder} OBJECT ${sources})
  target_link_libraries(espalier_frontend_${folder} PUBLIC espalier_llvm)
  compile_by_folder(espalier_frontend_${folder})
  target_precompile_headers(espalier_frontend_${folder} PRIVATE
    <algorithm> <functional> <map> <optional> <set> <string> <vector>
    <fmt/format.h> <fmt/ranges.h> <isl/isl-noexceptions.h> ../model/description.h ${ARGN})
  target_link_libraries(espalier-worker PRIVATE espalier_frontend_${folder})
endfunction()

add_reader(c
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/Expr.h> <clang/AST/Stmt.h>
  <clang/Basic/Builtins.h> <clang/Basic/SourceManager.h> <clang/Lex/Lexer.h>)

if(with_polly)
  add_reader(ir ir/llvm.h)
else()
  target_sources(espalier-worker PRIVATE without_polly/ir_commands.cpp)
endif()
