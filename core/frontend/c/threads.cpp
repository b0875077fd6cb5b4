#include "core/frontend/c/threads.h"

#include "core/model/errno_codes.h"

#include <clang/Basic/Builtins.h>
#include <fmt/format.h>

namespace espalier::c {
namespace {

/// Adds the library functions that the code calls, directly or not, and that may set errno.
void addSettersOfErrno(const Stmt* code, const ASTContext& context, std::set<const Stmt*>& seen,
                       std::vector<std::string>& names) {
  for (const Stmt* node : descendants(code)) {
    const auto* call = dyn_cast<CallExpr>(node);
    const FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
    if (!callee)
      continue;
    if (const unsigned id = callee->getBuiltinID();
        id != 0 && context.BuiltinInfo.isConstWithoutErrnoAndExceptions(id))
      names.push_back(callee->getNameAsString());
    else if (callee->hasBody() && seen.insert(callee->getBody()).second)
      addSettersOfErrno(callee->getBody(), context, seen, names);
  }
}

const FunctionDecl* readerOfErrno(const Scope& scope) {
  return scope.unit.context.getLangOpts().MathErrno
             ? scope.facts.callerUsing(scope.function, "__errno_location")
             : nullptr;
}

} // namespace

std::vector<std::string> settersOfErrno(const Statement& statement, const Scope& scope) {
  std::vector<std::string> names;
  std::set<const Stmt*> seen;
  for (const Stmt* code : statement.code)
    addSettersOfErrno(code, scope.unit.context, seen, names);
  return names;
}

bool isThreadLocal(const VarDecl* variable, const Unit& unit) {
  return variable->getTLSKind() != VarDecl::TLS_None ||
         (variable->hasGlobalStorage() &&
          unit.preprocessing->threadPrivate.contains(variable->getNameAsString()));
}

std::string whyThreadBound(const Statement& statement,
                           const std::vector<ParameterSymbol>& parameters, const Scope& scope) {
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

  if (const FunctionDecl* reader = readerOfErrno(scope))
    if (const auto setters = settersOfErrno(statement, scope); !setters.empty())
      return fmt::format("{} may set errno, which {} reads on its own thread", setters.front(),
                         reader->getNameAsString());
  for (const char* test : {"fetestexcept", "fegetexceptflag", "feenableexcept"})
    if (const FunctionDecl* reader =
            statement.effects.flops > 0 ? scope.facts.callerUsing(scope.function, test) : nullptr)
      return fmt::format(
          "it may raise floating-point exceptions, which {} watches on its own thread",
          reader->getNameAsString());
  return {};
}

bool lastErrorCounts(const Nest& nest, const Scope& scope) {
  if (!readerOfErrno(scope))
    return false;
  ErrnoCodes possible;
  for (const Statement& other : nest.statements) {
    for (const std::string& name : settersOfErrno(other, scope)) {
      const ErrnoCodes own = errnoCodesOf(name);
      possible = {possible.domain || own.domain || !own.range,
                  possible.range || own.range || !own.domain};
    }
  }
  return possible.domain && possible.range;
}

} // namespace espalier::c
