#include "core/frontend/c/source.h"

#include "core/frontend/c/bodies.h"
#include "core/frontend/c/calls.h"
#include "core/frontend/c/refusal.h"
#include "core/frontend/c/walks.h"

#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>

namespace espalier::c {
namespace {

QualType passedType(const VarDecl* variable) {
  const QualType type = variable->getType();
  return type->isArrayType() ? variable->getASTContext().getArrayDecayedType(type) : type;
}

/// Generated code puts the region's own variables and those from outside into one scope.
void checkNames(const std::vector<const VarDecl*>& outer, const Scope& scope) {
  for (const auto& [own, _] : scope.declared)
    for (const VarDecl* other : outer)
      if (own != other && own->getName() == other->getName() &&
          (!scope.isLocal(own) || !scope.tracked(other)))
        throw Refusal{fmt::format("the variables at lines {} and {} are both called {}",
                                  scope.unit.line(other), scope.unit.line(own),
                                  own->getNameAsString()),
                      "Rename one of them.", "name-clash"};
}

} // namespace

std::vector<const VarDecl*> outerVariables(const Scope& scope,
                                           const std::vector<ParameterSymbol>& parameters) {
  std::vector<const VarDecl*> pending(scope.calleeGlobals.begin(), scope.calleeGlobals.end());
  std::set<const VarDecl*> seen;
  for (const ParameterSymbol& parameter : parameters)
    if (parameter.key.root)
      pending.push_back(parameter.key.root);
  for (const Stmt* item : scope.items) {
    llvm::append_range(pending, variablesIn(item));
    llvm::append_range(pending, declaredBy(item));
    for (const Stmt* node : descendants(item))
      for (const VarDecl* local : declaredBy(node == item ? nullptr : node))
        seen.insert(local);
  }
  std::vector<const VarDecl*> found;
  while (!pending.empty()) {
    const VarDecl* variable = pending.back();
    pending.pop_back();
    if (!seen.insert(variable).second || isTable(variable) || isLibraryHandle(variable))
      continue;
    found.push_back(variable);
    for (const Expr* size : sizesIn(passedType(variable))) {
      if (const VarDecl* changed = scope.changesAfter(size))
        throw Refusal{fmt::format("{} is changed after it gave {} its size",
                                  changed->getNameAsString(), variable->getNameAsString()),
                      "Keep the size in a variable of its own.", "declaration"};
      llvm::append_range(pending, variablesIn(size));
    }
  }
  std::ranges::sort(found, [&](const VarDecl* left, const VarDecl* right) {
    return scope.unit.sources().isBeforeInTranslationUnit(left->getLocation(),
                                                          right->getLocation());
  });
  checkNames(found, scope);
  return found;
}

Variable describeVariable(const VarDecl* variable, const std::vector<Array>& arrays,
                          const Scope& scope) {
  const QualType type = passedType(variable).getCanonicalType();
  // What becomes of an iterator whose first value is a parameter is of no use afterwards.
  const bool starts =
      scope.tracked(variable) &&
      std::ranges::count(scope.parameters, ArrayKey{variable}, &ParameterSymbol::key) > 0;
  const bool written = (scope.written.contains(variable) && !starts) ||
                       scope.walks().fields.startsAt(variable) ||
                       llvm::any_of(arrays, [&](const Array& array) {
                         return array.key.root == variable && array.written && !array.indirect;
                       });
  QualType plain = type.getUnqualifiedType();
  if (type.isRestrictQualified())
    plain.addRestrict();
  const Variable::Kind kind = type->isPointerType() ? Variable::Kind::Memory
                              : written             ? Variable::Kind::Result
                                                    : Variable::Kind::Value;
  const bool reachable = variable->hasGlobalStorage() || scope.facts.addressTaken(variable);
  return {.name = variable->getNameAsString(),
          .kind = kind,
          .type = typeOf(plain, scope.unit),
          .global = variable->isFileVarDecl(),
          .exposed = reachable && !variable->getType()->isArrayType() && !type.isConstQualified(),
          .addressable = variable->getStorageClass() != SC_Register,
          .value = kind == Variable::Kind::Value ? scope.facts.knownValue(variable) : std::nullopt,
          .usedByCallee = variable->isFileVarDecl() &&
                          !variable->getType().isConstant(scope.unit.context) &&
                          globalsOfCallees(scope.items).contains(variable)};
}

} // namespace espalier::c
