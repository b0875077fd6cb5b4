#include "core/export/llvm.h"

#include "core/emit/c_text.h"
#include "core/emit/emit.h"
#include "core/emit/function.h"
#include "core/export/c_function.h"
#include "core/export/ir_region.h"
#include "core/load/ir_input.h"
#include "core/load/worker.h"
#include "core/model/isl_tools.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace espalier {
namespace {

/// A function of the variables that runs `passed` and returns 1 if the guard holds, else returns 0.
std::string guardedFunction(const RegionDescription& region, const std::string& name,
                            const RunTimeGuard& guard, const std::string& passed) {
  const std::string body =
      resultsInPlace(region, guard.choose(passed + "return 1;\n", "return 0;\n"));
  return "int" + signature(region, name, false).substr(std::strlen("void")) + " {\n" + body + "}\n";
}

/// The program, as if it also read the byte at `espalier_byte`.
Program withProbe(Program program) {
  Array& probe = program.arrays.emplace_back();
  probe.name = probe.label = probe.variable = "espalier_byte";
  probe.element = "(*espalier_byte)";
  probe.type = "char";
  probe.pointer = true;
  for (Statement& statement : program.statements)
    statement.accesses.push_back(
        {{.array = probe.name}, toNothing(statement.domain).set_range_tuple(probe.name)});
  return program;
}

/// Defines espalier_transformed, and espalier_spares, which tells whether a byte stays unwritten.
std::string replacementCode(const TransformedRegion& region, const Listing& loops,
                            const RunTimeGuard& guard) {
  const RegionDescription& description = *region.state.program->region;
  RegionDescription probed = description;
  probed.variables.push_back({"espalier_byte", Variable::Kind::Memory, "char *$"});
  const RunTimeGuard spares =
      runTimeGuard(*region.state.program, withProbe(*region.original.program));

  std::vector<std::string> preamble = loops.preamble;
  addMissing(preamble, guard.preamble);
  addMissing(preamble, spares.preamble);
  return description.source.prelude + joinLines(preamble) + "static " +
         regionFunction(description, "espalier_loops", loops.text(), true) +
         guardedFunction(description, "espalier_transformed", guard,
                         forwardingCall(description, "espalier_loops")) +
         guardedFunction(probed, "espalier_spares", spares, "");
}

} // namespace

std::string exportLlvm(const Input& input, const RegionDescription& description,
                       const TransformedRegion& region, const Cancel& cancel) {
  nlohmann::json request = irRegionRequest("replaceRegion", input, description, "llvm");
  region.requireBodies("llvm");
  const RunTimeGuard guard = region.guard();
  const Listing loops = emitCode(region.state, {.keepMacros = false});

  // Optimising is left to whoever compiles the module, for whatever processor they choose.
  const bool contracted = description.source.module.find("llvm.fmuladd") != std::string::npos;
  std::vector<std::string> flags = {"-O2",
                                    "-Xclang",
                                    "-disable-llvm-passes",
                                    "-fno-math-errno",
                                    "-fopenmp-simd",
                                    contracted ? "-ffp-contract=on" : "-ffp-contract=off"};
  if (loops.parallel)
    flags.emplace_back("-fopenmp");
  request["code"] =
      compileToIr("transformed.c", replacementCode(region, loops, guard), flags, cancel);

  std::string text;
  for (const std::string& line : region.recipeLines(guard))
    text += "; " + line + '\n';
  if (loops.parallel)
    text += "; It starts threads: link it with -fopenmp.\n";
  return text + askWorker(request, input.path, cancel).at("module").get<std::string>();
}

} // namespace espalier
