#include "core/export/c_function.h"

#include "core/lower/region_function.h"
#include "core/model/error.h"

#include <fmt/format.h>

#include <cctype>

namespace espalier {
namespace {

code::Block fallbackOf(const TransformedRegion& region) {
  const RegionDescription& description = region.description();
  if (description.source.expanded)
    return expandedOriginal(description);
  for (const AssumptionDescription& assumption : description.assumptions)
    if (assumption.shapesCode && assumption.tested)
      throw Error(
          fmt::format("cannot export as c: the loops that were lifted from the IR assume "
                      "that {}, so they cannot stand in where that fails. Try: --format llvm",
                      assumption.text));
  return regeneratedOriginal(region.original, region.target);
}

} // namespace

std::string exportCFunction(const TransformedRegion& region, const std::string& name) {
  const RegionDescription& description = region.description();
  const Lowered code = region.lowered("c", {.functionStem = name});
  Assembly assembly({});
  const bool guarded = !code.guard.empty();
  code::Function function =
      regionFunction(description, name,
                     assembly.place(code, guarded ? fallbackOf(region) : code::Block()), guarded);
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
