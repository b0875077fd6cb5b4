#include "core/export/llvm.h"

#include "core/export/ir_region.h"
#include "core/load/ir_input.h"
#include "core/load/worker.h"
#include "core/lower/region_function.h"
#include "core/print/text.h"

#include <nlohmann/json.hpp>

namespace espalier {
namespace {

/// A function of the variables that runs the code and gives 1 if its guard holds, and else gives 0.
code::Function reportingFunction(const RegionDescription& region, const std::string& name,
                                 const Lowered& code, Assembly& assembly) {
  const Expr ran = build::variable("espalier_ran", intType());
  code::Function function = regionFunction(
      region, name,
      assembly.place(code, {}, {{code::Evaluate{build::assign(ran, build::integer(1))}}}), true);
  function.body.insert(function.body.begin(), {code::Declare{ran, build::integer(0)}});
  function.body.push_back({code::Evaluate{
      {.kind = Expr::Kind::Control, .operands = {ran}, .pieces = {"return ", ";"}}}});
  function.result = intType();
  return function;
}

/// Defines espalier_transformed, and espalier_spares, which tells whether a byte stays unwritten.
std::string replacementCode(const TransformedRegion& region, const Lowered& code) {
  Assembly assembly({.guardPragmas = false});
  assembly.define(reportingFunction(region.description(), "espalier_transformed", code, assembly));
  const Expr byte = build::variable("espalier_byte", Type::pointerTo(*Type::named("char")));
  code::Function spares = reportingFunction(region.description(), "espalier_spares",
                                            {.guard = guardOfByte(region.state, byte)}, assembly);
  spares.parameters.push_back(byte);
  for (Expr& parameter : spares.parameters)
    parameter.type.isRestrict = false;
  assembly.define(spares);
  return region.description().source.prelude + assembly.definitions().text();
}

} // namespace

std::string exportLlvm(const Input& input, const RegionDescription& description,
                       const TransformedRegion& region, const Cancel& cancel) {
  nlohmann::json request = irRegionRequest("replaceRegion", input, description, "llvm", cancel);
  const Lowered code = region.lowered("llvm", {});

  // Optimising is left to whoever compiles the module, for whatever processor they choose.
  std::vector<std::string> flags = {"-O2",
                                    "-Xclang",
                                    "-disable-llvm-passes",
                                    "-fno-math-errno",
                                    "-fopenmp-simd",
                                    description.source.contracted ? "-ffp-contract=on"
                                                                  : "-ffp-contract=off"};
  if (code.startsThreads())
    flags.emplace_back("-fopenmp");
  request["code"] = compileToIr("transformed.c", replacementCode(region, code), flags, cancel);

  std::string text;
  for (const std::string& line : linesOf(region.recipe(code.guard)))
    text += "; " + line + '\n';
  if (code.startsThreads())
    text += "; It starts threads: link it with -fopenmp.\n";
  return text + askWorker(request, input.path, cancel).at("module").get<std::string>();
}

} // namespace espalier
