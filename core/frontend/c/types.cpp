#include "core/frontend/c/bodies.h"

#include "core/frontend/c/printing.h"

namespace espalier::c {

espalier::Type typeOf(QualType written, const Unit& unit) {
  using Kind = espalier::Type::Kind;
  const ASTContext& context = unit.context;
  if (const ArrayType* array = context.getAsArrayType(written)) {
    std::optional<Code> extent;
    if (const auto* fixed = dyn_cast<ConstantArrayType>(array))
      extent = build::integer(fixed->getSExtSize());
    else if (const auto* sized = dyn_cast<VariableArrayType>(array); sized && sized->getSizeExpr())
      extent = readBody(sized->getSizeExpr(), {}, unit);
    return espalier::Type::arrayOf(typeOf(array->getElementType(), unit), extent);
  }
  espalier::Type result;
  QualType type = written.getCanonicalType().getUnqualifiedType();
  if (const EnumDecl* enumeration = type->getAsEnumDecl(); enumeration && enumeration->isComplete())
    type = enumeration->getIntegerType().getCanonicalType();
  if (type->isPointerType()) {
    result = espalier::Type::pointerTo(typeOf(written->getPointeeType(), unit));
  } else if (!type->isVoidType()) {
    result.kind = type->isBooleanType()           ? Kind::Bool
                  : type->isSignedIntegerType()   ? Kind::Signed
                  : type->isUnsignedIntegerType() ? Kind::Unsigned
                  : type->isRealFloatingType()    ? Kind::Floating
                  : type->isComplexType()         ? Kind::Complex
                                                  : Kind::Record;
    const bool sized = type->isObjectType() && !type->isIncompleteType() &&
                       !type->isPlaceholderType() && type->isConstantSizeType();
    result.bits = sized ? static_cast<long>(context.getTypeSize(type)) : 0;
    result.name = declaration(type, "", unit);
    if (type->isFunctionType())
      result.name = "__typeof__(" + result.name + ")";
  }
  result.isConst = written.isConstQualified();
  result.isRestrict = written.isRestrictQualified();
  return result;
}

Code variableCode(const VarDecl* variable, const Unit& unit) {
  return build::variable(variable->getNameAsString(), typeOf(variable->getType(), unit));
}

} // namespace espalier::c
