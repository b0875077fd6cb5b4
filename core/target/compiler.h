#pragma once

// Finds the C compiler on an executor's machine, and asks it what code it makes.

#include "core/target/executor.h"
#include "core/target/target.h"

namespace espalier {

/// The command that ESPALIER_CLANG or ESPALIER_GCC names; else our LLVM's clang, or "gcc".
std::string programOf(Compiler compiler);

/// The command of the settings' compiler on the executor's machine: the one that they name if it is
/// there, and else the usual one. Another machine may have any version of clang.
std::string programFor(const RunSettings& settings, const Executor& executor);

/// A call of the compiler `program` in `folder`, where it also keeps its temporary files. Throws
/// RunError if it is not installed.
Command compilerCommand(const Executor& executor, const std::string& program,
                        std::vector<std::string> arguments, const std::string& folder);

/// The first few errors among a compiler's messages.
std::string errorsIn(const std::string& messages);

struct CompilerFacts {
  std::string version;
  long vectorBytes = 0;
  int vectorRegisters = 0;
};

/// Compiles a simple loop, and reads how the compiler vectorised it. Only the flags that describe
/// the processor are passed on: others can load plugins or write files, and this is called for any
/// workspace that is opened. Throws RunError.
CompilerFacts askCompiler(const Executor& executor, const Machine& machine, const Target& target);

} // namespace espalier
