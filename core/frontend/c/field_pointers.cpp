#include "core/frontend/c/field_pointers.h"

#include "core/frontend/c/calls.h"
#include "core/frontend/c/printing.h"

namespace espalier::c {
namespace {

/// The field, if the expression is such as `grid.u`, `grid->u` or `grid->buffers.u`.
std::optional<Place> plainField(const Expr* expr) {
  const auto* member = dyn_cast_or_null<MemberExpr>(expr ? expr->IgnoreParenImpCasts() : nullptr);
  const auto* field = member ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
  if (!field || field->getParent()->isUnion() || member->getType().isVolatileQualified())
    return std::nullopt;
  const VarDecl* root = variableOf(member->getBase());
  std::optional<Place> place = root                ? std::optional(Place{root})
                               : member->isArrow() ? std::nullopt
                                                   : plainField(member->getBase());
  if (place && member->isArrow())
    place->steps.push_back({.subscript = Polynomial()});
  if (place)
    place->steps.push_back({.field = field});
  return place;
}

bool holdsNumbersOnly(const RecordDecl* record) {
  return llvm::all_of(record->fields(), [](const FieldDecl* field) {
    return field->getType()->getBaseElementTypeUnsafe()->isArithmeticType();
  });
}

} // namespace

FieldPointers::FieldPointers(const Scope& scope) {
  ASTContext& context = scope.unit.context;
  for (const Stmt* item : scope.items) {
    for (const Stmt* node : descendants(loopsIn(item).empty() ? nullptr : item)) {
      const Expr* target = targetOf(node);
      const std::optional<Place> place = plainField(target);
      if (!place || !target->getType()->isPointerType() || scope.written.contains(place->root) ||
          variableOf(target))
        continue;
      const SourceLocation at = target->getBeginLoc();
      fields_.emplace_back(VarDecl::Create(context, context.getTranslationUnitDecl(), at, at,
                                           &context.Idents.get(excerpt(target, scope.unit)),
                                           target->getType(), nullptr, SC_Extern),
                           *place);
    }
  }
  std::set<const Stmt*> seen;
  if (!fields_.empty() && llvm::any_of(scope.items, [&](const Stmt* item) {
        return isSeenOtherwise(item, false, scope, seen);
      }))
    fields_.clear();
}

/// Whether the code may read one of the fields through another path, a pointer to it, a copy of its
/// struct, or a call.
bool FieldPointers::isSeenOtherwise(const Stmt* code, bool inCallee, const Scope& scope,
                                    std::set<const Stmt*>& seen) const {
  const ASTContext& context = scope.unit.context;
  return llvm::any_of(descendants(code), [&](const Stmt* node) {
    if (const auto* call = dyn_cast<CallExpr>(node)) {
      if (const FunctionDecl* function = Frame::definitionFor(call, nullptr))
        return seen.insert(function->getBody()).second &&
               isSeenOtherwise(function->getBody(), true, scope, seen);
      const CallEffects effects = effectsOfCall(call, context);
      return effects != CallEffects::None && effects != CallEffects::OwnState;
    }
    const auto* expr = dyn_cast<Expr>(node);
    const auto* unary = dyn_cast<UnaryOperator>(node);
    const auto* member = dyn_cast<MemberExpr>(node);
    const RecordDecl* copied =
        expr && expr->isPRValue() ? expr->getType()->getAsRecordDecl() : nullptr;
    if ((copied && !holdsNumbersOnly(copied)) ||
        (unary && unary->getOpcode() == UO_AddrOf && fieldOf(variableOf(unary->getSubExpr()))))
      return true;
    return llvm::any_of(fields_, [&](const auto& field) {
      const auto& [variable, place] = field;
      if (member)
        return member->getMemberDecl() == place.steps.back().field &&
               (inCallee || variableOf(member) != variable);
      return (isa<ArraySubscriptExpr>(node) || (unary && unary->getOpcode() == UO_Deref)) &&
             context.hasSimilarType(expr->getType(), variable->getType());
    });
  });
}

const VarDecl* FieldPointers::variableOf(const Expr* expr) const {
  if (const std::optional<Place> named = fields_.empty() ? std::nullopt : plainField(expr))
    for (const auto& [variable, place] : fields_)
      if (place.key() == named->key())
        return variable;
  return c::variableOf(expr);
}

const Place* FieldPointers::fieldOf(const VarDecl* variable) const {
  for (const auto& [own, place] : fields_)
    if (own == variable)
      return &place;
  return nullptr;
}

std::vector<const VarDecl*> FieldPointers::assignedIn(const Stmt* code) const {
  std::vector<const VarDecl*> found;
  for (const Stmt* node : descendants(fields_.empty() ? nullptr : code))
    if (const VarDecl* variable = variableOf(targetOf(node));
        fieldOf(variable) && !llvm::is_contained(found, variable))
      found.push_back(variable);
  return found;
}

bool FieldPointers::startsAt(const VarDecl* root) const {
  return llvm::any_of(fields_, [&](const auto& field) { return field.second.root == root; });
}

} // namespace espalier::c
