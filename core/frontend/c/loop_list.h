#pragma once

#include "core/frontend/c/source_file.h"

namespace espalier::c {

struct ListedLoop {
  std::string file;
  std::string function;
  Lines lines;
};

/// Every loop of the file and of its headers that are not the system's, each after those around it.
/// It analyses none of them. Throws InputError if the file does not compile.
std::vector<ListedLoop> listLoops(const SourceFile& source);

} // namespace espalier::c
