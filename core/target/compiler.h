#pragma once

// Finds the C compiler on an executor's machine, and asks it what code it makes.

#include "core/target/executor.h"
#include "core/target/run_settings.h"

namespace espalier {

/// "clang-22", "gcc"
std::string programOf(Compiler compiler);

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
CompilerFacts askCompiler(const Executor& executor, const Machine& machine, Compiler compiler,
                          const std::vector<std::string>& flags);

} // namespace espalier
