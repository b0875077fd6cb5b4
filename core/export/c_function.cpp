#include "core/export/c_function.h"

#include "core/emit/c_text.h"
#include "core/emit/emit.h"
#include "core/emit/function.h"

#include <cctype>

namespace espalier {

std::string resultsInPlace(const RegionDescription& region, std::string code) {
  for (const Variable& variable : region.variables)
    if (variable.kind == Variable::Kind::Result)
      code = replaceIdentifier(code, variable.name, "(*" + variable.name + "_result)");
  return code;
}

std::string exportCFunction(const TransformedRegion& region, const std::string& name,
                            const std::string& fallback) {
  region.requireBodies("c");
  const RegionDescription& description = *region.state.program->region;
  const EmitOptions options{.keepMacros = false, .guardPragmas = true};
  const RunTimeGuard guard = region.guard();
  const Listing listing = withThreadedBodiesOnly(emitCode(region.state, options));
  const Outlined transformed = outline(listing, name + "_body");
  std::vector<std::string> preamble = listing.preamble;

  std::string functions;
  const bool apart = guard.untestable.empty();
  if (guard.conditions.empty()) {
    functions =
        region.recipeComment(guard) + regionFunction(description, name, transformed.code, apart);
  } else {
    // Behind the guard the arrays are known to be apart, which only parameters can tell a compiler.
    const std::string fast = name + "_transformed";
    const std::string slow = fallback.empty() ? name + "_original" : fallback;
    functions = "static " + regionFunction(description, fast, transformed.code, apart) + '\n';
    if (!fallback.empty()) {
      functions += signature(description, slow, false) + ";\n\n";
    } else {
      const Listing original = emitCode(region.original, options);
      addMissing(preamble, original.preamble);
      functions += "static " + regionFunction(description, slow, original.text(), false) + '\n';
    }
    addMissing(preamble, guard.preamble);
    const std::string choice =
        guard.choose(forwardingCall(description, fast), forwardingCall(description, slow));
    functions += region.recipeComment(guard) + signature(description, name, false) + " {\n" +
                 indented(resultsInPlace(description, choice), "  ") + "}\n";
  }

  const std::string head = joinLines(linesOf(description.source.prelude)) + joinLines(preamble);
  return head + (head.empty() ? "" : "\n") + transformed.functions + functions;
}

std::string exportedFunctionName(const RegionDescription& region) {
  const std::string& name = region.function;
  const bool identifier =
      !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
      std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  return identifier && name != "main" ? name : "kernel";
}

} // namespace espalier
