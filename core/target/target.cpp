#include "core/target/target.h"

#include "core/model/error.h"
#include "core/model/json_fields.h"
#include "core/target/compiler.h"
#include "core/target/executor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {

Target targetFor(const RunSettings& settings) {
  return targetFor(settings, *executorFor(settings));
}

Target targetFor(const RunSettings& settings, const Executor& executor) {
  const Machine machine = executor.probe();
  Target target{.host = machine.host,
                .processor = machine.processor,
                .cores = machine.cores,
                .threads = settings.threads > 0 ? settings.threads : machine.cores,
                .compiler = settings.compiler,
                .program = programFor(settings, executor),
                .flags = settings.flags,
                .sizes = settings.sizes};
  if (machine.firstCache > 0)
    target.firstCache = machine.firstCache;
  if (machine.secondCache > 0)
    target.secondCache = machine.secondCache;
  try {
    const CompilerFacts facts = askCompiler(executor, machine, target);
    target.compilerVersion = facts.version;
    target.vectorBytes = facts.vectorBytes;
    target.vectorRegisters = facts.vectorRegisters;
  } catch (const RunError& failure) {
    target.compilerError = failure.what();
  }
  return target;
}

void requireCompiler(const Target& target) {
  if (!target.compilerError.empty())
    throw RunError(target.compilerError);
}

std::string describe(const Target& target) {
  return fmt::format("{}{}, {} {} {}", target.host.empty() ? "" : target.host + ": ",
                     target.processor, toString(target.compiler), target.compilerVersion,
                     fmt::join(target.flags, " "));
}

NLOHMANN_JSON_SERIALIZE_ENUM(Compiler, {{Compiler::Clang, "clang"}, {Compiler::Gcc, "gcc"}})
ESPALIER_JSON_FIELDS(Target, host, processor, cores, threads, firstCache, secondCache, vectorBytes,
                     vectorRegisters, compiler, program, compilerVersion, compilerError, flags,
                     sizes)

} // namespace espalier
