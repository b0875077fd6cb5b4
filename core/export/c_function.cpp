#include "core/export/c_function.h"

#include "core/legality/source_promises.h"
#include "core/lower/real_arrays.h"
#include "core/lower/region_function.h"
#include "core/model/control_forms.h"
#include "core/model/error.h"

#include <fmt/format.h>

#include <cctype>

namespace espalier {
namespace {

Expr withoutDirectives(const Expr& code) {
  return rewritten(code, [](const Expr& node) {
    return form::is(node, form::directed) ? std::optional(withoutDirectives(node[0]))
                                          : std::nullopt;
  });
}

/// The source's clauses may name variables that the function lacks, or has only by their address.
code::Block onOneThread(code::Block original, bool inTeam) {
  for (code::Evaluate* statement : code::collect<code::Evaluate>(original))
    statement->expr = withoutDirectives(statement->expr);
  if (!inTeam)
    return original;
  const code::Node barrier{code::TeamDirective{}};
  return {barrier,
          {code::TeamDirective{code::TeamDirective::Kind::Master}, std::move(original)},
          barrier};
}

code::Block fallbackOf(const TransformedRegion& region) {
  const RegionDescription& description = region.description();
  if (description.source.expanded)
    return onOneThread(expandedOriginal(description), description.threading.team);
  for (const AssumptionDescription& assumption : description.assumptions)
    if (assumption.shapesCode && assumption.tested)
      throw Error(
          fmt::format("cannot export as c: the loops that were lifted from the IR assume "
                      "that {}, so they cannot stand in where that fails. Try: --format llvm",
                      assumption.text));
  return regeneratedOriginal(region.original, region.target);
}

/// Each thread of a team would work on its own copy of a scalar that the function gets by address,
/// and on the caller's own array where a clause wants a copy.
void checkTeamResults(const Program& program) {
  const Threading& threading = program.region->threading;
  for (const Statement& statement : program.statements)
    for (const Access& access : statement.accesses) {
      const Array& array = program.array(access.array);
      if (!threading.team || !access.writes() || array.temporary)
        continue;
      const bool copied = !clausesOn(program, statement, array).empty();
      const bool byAddress =
          std::ranges::any_of(program.region->variables, [&](const Variable& one) {
            return one.name == array.variable && one.kind == Variable::Kind::Result;
          });
      if (isPerThread(program, array) ? statement.replicated && array.liveOut : byAddress || copied)
        throw Error(
            fmt::format("cannot export as c: a team of threads runs the region, and a function of "
                        "its own could not give them {} as they have it. Try: --format source",
                        array.label));
    }
}

} // namespace

std::string exportCFunction(const TransformedRegion& region, const std::string& name) {
  const RegionDescription& description = region.description();
  checkTeamResults(*region.original.program);
  const Lowered code = region.lowered("c", {.functionStem = name});
  Assembly assembly({});
  const bool guarded = !code.guard.empty();
  code::Function function = regionFunction(
      description, name,
      withRealArrays(assembly.place(code, guarded ? fallbackOf(region) : code::Block()),
                     description),
      guarded);
  function.comment = region.recipe(code.guard);
  assembly.define(function);

  Listing file;
  file.add(description.source.prelude + (description.source.prelude.empty() ? "" : "\n"));
  file.add(assembly.definitions());
  file.lines.pop_back();
  return file.text();
}

std::string exportedFunctionName(const RegionDescription& region) {
  const std::string name = region.function.substr(region.function.rfind(':') + 1);
  const bool identifier =
      !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
      std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  return identifier && name != "main" ? name : "kernel";
}

} // namespace espalier
