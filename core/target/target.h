#pragma once

#include "core/target/run_settings.h"

#include <nlohmann/json_fwd.hpp>

namespace espalier {

/// What code is planned and generated for: a machine, a compiler with its flags, and the sizes that
/// the user set. Plain data. The defaults describe one core of a modest processor.
struct Target {
  std::string host; ///< The machine's name, unless Espalier runs on it.
  std::string processor;
  int cores = 1;   ///< Those that the affinity mask and a cgroup's quota leave.
  int threads = 1; ///< For parallel loops: as many as were asked for, or else one for each core.
  long firstCache = 32768; ///< Bytes of data, for one core.
  long secondCache = 524288;
  long vectorBytes = 16; ///< Of the vectors that this compiler uses under these flags.
  int vectorRegisters = 16;
  Compiler compiler = Compiler::Clang;
  std::string program;         ///< The compiler's command on that machine.
  std::string compilerVersion; ///< "22.1.8"
  /// Why the compiler could not be asked for its vectors, which then keep their defaults.
  std::string compilerError;
  std::vector<std::string> flags;
  Sizes sizes; ///< Parameters that the user set.

  bool operator==(const Target&) const = default;
};

/// The target of runs with these settings, on their machine or on the executor's. The compiler is
/// asked once for each choice of processor flags, and its answer is kept on disk, so later calls
/// take less than a millisecond. Any thread may call it.
///
/// A missing compiler or a flag that it refuses is no error here, so that a workspace with such
/// settings still opens and shows its code.
Target targetFor(const RunSettings& settings);
Target targetFor(const RunSettings& settings, const Executor& executor);

/// Throws RunError if the compiler could not be asked. Call it before making a plan for the user.
void requireCompiler(const Target& target);

/// "AMD EPYC, clang 22.1.8 -O3 -march=native"
std::string describe(const Target& target);

void to_json(nlohmann::json& json, const Target& object);
void from_json(const nlohmann::json& json, Target& object);

} // namespace espalier
