// Objects of small classes such as a vector of three numbers. A constructor that only gives each
// field a value is a list of those values in C. New loops write that list as `T(x, y, z)`, so the
// class must have a constructor that takes just its fields.

#include "core/frontend/c/cxx/translator.h"

#include <llvm/Support/SaveAndRestore.h>

namespace espalier::c {
namespace {

/// The value that the constructor gives each field, in their order. Empty if it does anything
/// else, leaves a field out, or reads one.
std::vector<const Expr*> fieldValuesOf(const CXXConstructorDecl* constructor) {
  const auto* definition = cast_or_null<CXXConstructorDecl>(constructor->getDefinition());
  const auto* body = definition ? dyn_cast_or_null<CompoundStmt>(definition->getBody()) : nullptr;
  const CXXRecordDecl* record = constructor->getParent();
  if (!body || record->getNumBases() > 0 || record->isUnion() || !record->isTriviallyCopyable())
    return {};
  std::vector<const Expr*> values(std::distance(record->field_begin(), record->field_end()));
  for (const CXXCtorInitializer* initialiser : definition->inits()) {
    if (!initialiser->isMemberInitializer())
      return {};
    const auto* usual = dyn_cast<CXXDefaultInitExpr>(initialiser->getInit());
    values[initialiser->getMember()->getFieldIndex()] =
        usual ? usual->getExpr() : initialiser->getInit();
  }
  for (const Stmt* item : body->body()) {
    const auto* assignment = dyn_cast<BinaryOperator>(item);
    const auto* target = assignment && assignment->getOpcode() == BO_Assign
                             ? dyn_cast<MemberExpr>(assignment->getLHS())
                             : nullptr;
    const auto* field = target ? dyn_cast<FieldDecl>(target->getMemberDecl()) : nullptr;
    if (!field || !isa<CXXThisExpr>(target->getBase()) ||
        std::exchange(values[field->getFieldIndex()], assignment->getRHS()))
      return {};
  }
  for (const auto [field, value] : llvm::zip(record->fields(), values))
    if (!value || !field->getType()->isBuiltinType() || field->getType().hasQualifiers() ||
        field->isBitField() || value->HasSideEffects(record->getASTContext()) ||
        llvm::any_of(descendants(value), llvm::IsaPred<CXXThisExpr>))
      return {};
  return values;
}

/// Whether each field gets the argument in its own position, as it is.
bool takesFields(const CXXConstructorDecl* constructor) {
  const std::vector<const Expr*> values = fieldValuesOf(constructor);
  if (values.empty() || values.size() != constructor->getNumParams() ||
      constructor->getAccess() != AS_public)
    return false;
  return llvm::all_of(
      llvm::zip(values, constructor->getDefinition()->parameters()), [](const auto& pair) {
        const auto& [value, parameter] = pair;
        const auto* braces = dyn_cast<InitListExpr>(value);
        const Expr* given = braces && braces->getNumInits() == 1 ? braces->getInit(0) : value;
        return variableOf(given->IgnoreImpCasts()) == parameter &&
               ASTContext::hasSameUnqualifiedType(parameter->getType().getNonReferenceType(),
                                                  value->getType());
      });
}

/// Such a one might be chosen in the place of the constructor that takes the fields.
bool hasConstructorTemplate(const CXXRecordDecl* record) {
  return llvm::any_of(record->decls(), [](const Decl* member) {
    return isa<FunctionTemplateDecl>(member) && isa<CXXConstructorDecl>(member->getAsFunction());
  });
}

} // namespace

bool Translator::canBeDeclaredEarly(const CXXRecordDecl* record) {
  return record->isTrivial() ||
         (record->isTriviallyCopyable() &&
          llvm::any_of(record->ctors(), [](const CXXConstructorDecl* constructor) {
            const FunctionDecl* definition = constructor->getDefinition();
            const bool idle = definition && definition->hasTrivialBody() &&
                              cast<CXXConstructorDecl>(definition)->inits().empty();
            return constructor->isDefaultConstructor() && constructor->getAccess() == AS_public &&
                   !constructor->isDeleted() && (idle || !fieldValuesOf(constructor).empty());
          }));
}

Expr* Translator::constructed(const CXXConstructExpr* construction) {
  const Nodes nodes = at(construction);
  const CXXConstructorDecl* constructor = construction->getConstructor();
  const QualType type = typeOf(construction);
  if (constructor->isCopyOrMoveConstructor() && constructor->isTrivial() && !type->isArrayType())
    return value(construction->getArg(0));
  if (!type->isAnyComplexType())
    return fieldByField(construction);
  std::vector<Expr*> parts;
  for (const Expr* argument : construction->arguments())
    if (!isa<CXXDefaultArgExpr>(argument))
      parts.push_back(nodes.explicitly(value(argument)));
  if (parts.size() == 2)
    return nodes.builtin("__builtin_complex", parts, type);
  Expr* whole = parts.empty() ? nodes.integer(0, context_.IntTy) : parts[0];
  return isa<CXXTemporaryObjectExpr>(construction) || whole->getType()->isAnyComplexType()
             ? nodes.cast(whole, type)
             : nodes.conversion(whole, type);
}

Expr* Translator::fieldByField(const CXXConstructExpr* construction) {
  const CXXConstructorDecl* constructor = construction->getConstructor();
  const CXXRecordDecl* record = constructor->getParent();
  const QualType type = typeOf(construction);
  const std::vector<const Expr*> values = fieldValuesOf(constructor);
  if (values.empty() || !type->isRecordType() || hasConstructorTemplate(record) ||
      !(record->isAggregate() || llvm::any_of(record->ctors(), takesFields)))
    throw Untranslatable();
  const Nodes nodes = at(construction);
  Inlined frame{constructor, nodes.range, nullptr, {}, inlined_};
  for (const auto [parameter, argument] :
       llvm::zip(constructor->getDefinition()->parameters(), construction->arguments())) {
    Expr* given = expression(argument);
    if (!isPure(given) && !takesFields(constructor))
      throw Untranslatable();
    frame.arguments[parameter] = nodes.explicitly(given);
  }
  const llvm::SaveAndRestore<const Inlined*> entered(inlined_, &frame);
  std::vector<Expr*> elements;
  for (const Expr* field : values)
    elements.push_back(nodes.explicitly(value(field)));
  return nodes.record(nodes.list(elements, type));
}

} // namespace espalier::c
