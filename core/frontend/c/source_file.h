#pragma once

#include "core/model/description.h"

#include <string>
#include <vector>

namespace espalier::c {

/// A file of C or C++, with all that clang needs to read it.
struct SourceFile {
  std::string path; ///< Quoted includes start from its folder.
  std::string text;
  std::vector<std::string> flags;
  std::vector<StoredFile> headers; ///< These stand in for the files at their absolute paths.
  bool cxx = false;
  int line = 0; ///< If not 0, only the loop nest that holds this line is wanted.
};

struct CompiledIr {
  std::string module;
  std::vector<StoredFile> headers; ///< Those that were included and are not the system's.
};

/// Throws InputError with the compiler's messages.
CompiledIr compileToIr(const SourceFile& source);

/// Which code an excerpt starts from. Each keeps more than the one before it.
enum class Keep {
  Callers,   ///< The functions that hold the given lines, and those that call them.
  Users,     ///< Also the functions that mention a global variable which is kept.
  WholeFile, ///< All of the source file, so that only the headers are cut.
};

/// The parts of a file and its headers that some code does not need.
struct Unneeded {
  std::vector<Span> source;                 ///< In order, and apart.
  std::vector<StoredFile> headers;          ///< Whole.
  std::vector<std::vector<Span>> inHeaders; ///< One list for each of `headers`.
  std::vector<std::string> flags;           ///< The -D and -U of macros that nothing kept mentions.
};

/// Throws InputError if the file does not compile.
Unneeded findUnneeded(const SourceFile& source, const std::vector<int>& lines, Keep keep);

} // namespace espalier::c
