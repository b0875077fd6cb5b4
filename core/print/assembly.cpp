#include "core/print/assembly.h"

#include "core/model/isl_context.h"
#include "core/model/lower.h"
#include "core/print/cxx_spelling.h"
#include "core/print/helper_text.h"

#include <QLoggingCategory>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {
namespace {

Q_LOGGING_CATEGORY(passLog, "espalier.passes", QtWarningMsg)

void logPass(const char* pass, const Lowered& code) {
  const PrintOptions options{.spelling = Spelling::User, .guardPragmas = false};
  Assembly assembly(options);
  const code::Block statements = assembly.place(code, {{code::Comment{"The original."}}});
  qCDebug(passLog, "after %s:\n%s%s", pass, assembly.functions().text().c_str(),
          printC(statements, options).text().c_str());
}

void addCalls(const Expr& expr, std::set<std::string>& called) {
  forEachNode(expr, [&](const Expr& node) {
    if (node.kind == Expr::Kind::Call)
      called.insert(node.text);
    const Type* element = &node.type;
    while (element->isPointer() || element->isArray())
      element = &element->target();
    if (element->isVector())
      called.insert(Type::vectorOf(element->target(), element->bits / element->target().bits).name);
    if (node.kind == Expr::Kind::Variable)
      for (const Type* type = &node.type; !type->inner.empty(); type = &type->target())
        if (type->extent)
          addCalls(*type->extent, called);
  });
}

} // namespace

Lowered lowerLogged(const State& state, const Target& target, LowerOptions options) {
  if (passLog().isDebugEnabled())
    options.afterPass = logPass;
  return lower(state, target, options);
}

Listing loopListing(const State& state, const Target& target) {
  return loopListing(lowerLogged(state, target, {.loopsOnly = true}), *state.program->region);
}

Listing loopListing(const Lowered& code, const RegionDescription& region) {
  std::optional<CxxSpelling> cxx;
  if (region.source.cxx)
    cxx.emplace(region.source);
  return printC(code.readable, {.spelling = Spelling::User,
                                .width = 0,
                                .guardPragmas = false,
                                .cxx = cxx ? &*cxx : nullptr});
}

std::string islAstText(const State& state) {
  return isl::ast_build(islContext()).node_from(lower(state.tree)).to_C_str();
}

code::Block Assembly::place(const Lowered& code, code::Block fallback, code::Block afterLoops) {
  const bool configured = !code.guard.configuration.empty() && !code.functions.empty();
  if (configured)
    functions_.add(fmt::format("#if {}", fmt::join(code.guard.configuration, " && ")));
  for (const code::Function& function : code.functions)
    define(function);
  if (configured) {
    functions_.lines.back().text = "#endif";
    functions_.lines.emplace_back();
  }
  code::Block passed = code.loops;
  code::append(passed, std::move(afterLoops));
  code::Block statements = guarded(code.guard, std::move(passed), std::move(fallback));
  noteCalls(statements);
  return statements;
}

void Assembly::define(const code::Function& function) {
  noteCalls(function.body);
  for (const Expr& parameter : function.parameters)
    addCalls(parameter, called_);
  PrintOptions atFileScope = options_;
  atFileScope.margin.clear();
  functions_.add(printC(function, atFileScope));
  functions_.lines.emplace_back();
}

Listing Assembly::definitions(const std::vector<std::string>& present) const {
  Listing all;
  all.add(helperDefinitions(called_, {present.begin(), present.end()}));
  all.add(functions_);
  return all;
}

void Assembly::noteCalls(const code::Block& block) {
  code::forEachExpr(block, [&](const Expr& expr) { addCalls(expr, called_); });
}

} // namespace espalier
