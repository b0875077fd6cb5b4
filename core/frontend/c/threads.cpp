#include "core/frontend/c/threads.h"

#include <clang/Basic/Builtins.h>
#include <fmt/format.h>

namespace espalier::c {
namespace {

/// A library function that the code calls, directly or not, and that may set errno; or null.
const FunctionDecl* setterOfErrno(const Stmt* code, const ASTContext& context,
                                  std::set<const Stmt*>& seen) {
  for (const Stmt* node : descendants(code)) {
    const auto* call = dyn_cast<CallExpr>(node);
    const FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
    if (!callee)
      continue;
    if (const unsigned id = callee->getBuiltinID();
        id != 0 && context.BuiltinInfo.isConstWithoutErrnoAndExceptions(id))
      return callee;
    if (callee->hasBody() && seen.insert(callee->getBody()).second)
      if (const FunctionDecl* inner = setterOfErrno(callee->getBody(), context, seen))
        return inner;
  }
  return nullptr;
}

} // namespace

bool isThreadLocal(const VarDecl* variable, const Unit& unit) {
  return variable->getTLSKind() != VarDecl::TLS_None ||
         (variable->hasGlobalStorage() &&
          unit.preprocessing->threadPrivate.contains(variable->getNameAsString()));
}

std::string whyThreadBound(const Statement& statement,
                           const std::vector<ParameterSymbol>& parameters, const Scope& scope) {
  const ASTContext& context = scope.unit.context;
  std::vector<const VarDecl*> variables;
  for (const ParameterSymbol& parameter : parameters)
    if (parameter.key.root)
      variables.push_back(parameter.key.root);
  for (const Reference& reference : statement.effects.references)
    variables.push_back(reference.place.root);
  for (const Stmt* code : statement.code)
    llvm::append_range(variables, variablesIn(code));
  for (const VarDecl* variable : variables)
    if (isThreadLocal(variable, scope.unit))
      return fmt::format("it uses {}, of which each thread has its own",
                         variable->getNameAsString());

  std::set<const Stmt*> seen;
  for (const Stmt* code : statement.code)
    if (const FunctionDecl* setter = setterOfErrno(code, context, seen);
        setter && context.getLangOpts().MathErrno)
      if (const FunctionDecl* reader = scope.facts.callerUsing(scope.function, "__errno_location"))
        return fmt::format("{} may set errno, which {} reads on its own thread",
                           setter->getNameAsString(), reader->getNameAsString());
  for (const char* test : {"fetestexcept", "fegetexceptflag", "feenableexcept"})
    if (const FunctionDecl* reader =
            statement.effects.flops > 0 ? scope.facts.callerUsing(scope.function, test) : nullptr)
      return fmt::format(
          "it may raise floating-point exceptions, which {} watches on its own thread",
          reader->getNameAsString());
  return {};
}

} // namespace espalier::c
