#include "core/frontend/c/cxx/nodes.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Preprocessor.h>

namespace espalier::c {
namespace {

CastKind castKind(QualType from, QualType to) {
  if (to->isVoidType())
    return CK_ToVoid;
  if (to->isPointerType())
    return from->isPointerType() ? CK_BitCast : CK_NullToPointer;
  if (from->isPointerType())
    return to->isBooleanType() ? CK_PointerToBoolean : CK_PointerToIntegral;
  if (from->isAnyComplexType())
    return to->isAnyComplexType() ? CK_FloatingComplexCast : CK_FloatingComplexToReal;
  if (to->isAnyComplexType())
    return CK_FloatingRealToComplex;
  if (from->isRealFloatingType())
    return to->isBooleanType()   ? CK_FloatingToBoolean
           : to->isIntegerType() ? CK_FloatingToIntegral
                                 : CK_FloatingCast;
  return to->isBooleanType()   ? CK_IntegralToBoolean
         : to->isIntegerType() ? CK_IntegralCast
                               : CK_IntegralToFloating;
}

Expr* operandOf(Expr* expr, UnaryOperatorKind kind) {
  auto* unary = dyn_cast<UnaryOperator>(expr->IgnoreParens());
  return unary && unary->getOpcode() == kind ? unary->getSubExpr() : nullptr;
}

} // namespace

SourceLocation Nodes::token(const std::string& text) const {
  Token made{};
  made.startToken();
  made.setKind(tok::numeric_constant);
  preprocessor.CreateString(text, made, range.getBegin(), range.getEnd());
  return made.getLocation();
}

Expr* Nodes::name(ValueDecl* declared) const {
  return new (context)
      DeclRefExpr(context, declared, false, declared->getType(), VK_LValue, range.getBegin());
}

Expr* Nodes::integer(const llvm::APSInt& value, QualType type) const {
  const unsigned width = context.getIntWidth(type);
  const bool isSigned = type->isSignedIntegerType();
  const llvm::APSInt own(value.extOrTrunc(width), !isSigned);
  if (width < context.getIntWidth(context.IntTy))
    return cast(integer(own, context.IntTy), type);
  if (isSigned && own.isMinSignedValue())
    return binary(integer(own + llvm::APSInt(llvm::APInt(width, 1), false), type), BO_Sub,
                  integer(1, type), type);
  if (own.isNegative())
    return unary(UO_Minus, integer(-own, type), type);
  const std::string suffix =
      std::string(isSigned ? "" : "U") + (width > context.getIntWidth(context.IntTy) ? "L" : "");
  return IntegerLiteral::Create(context, own, type, token(llvm::toString(own, 10) + suffix));
}

Expr* Nodes::integer(long value, QualType type) const {
  return integer(llvm::APSInt::get(value), type);
}

Expr* Nodes::real(const llvm::APFloat& value, QualType type) const {
  if (value.isNegative())
    return unary(UO_Minus, real(neg(value), type), type);
  if (!value.isFinite())
    return cast(value.isNaN() ? binary(real(llvm::APFloat(0.0), context.DoubleTy), BO_Div,
                                       real(llvm::APFloat(0.0), context.DoubleTy), context.DoubleTy)
                              : builtin("__builtin_inf", {}, context.DoubleTy),
                type);
  llvm::SmallString<32> text;
  value.toString(text);
  if (text.find_first_of(".E") == StringRef::npos)
    text += ".0";
  text += type == context.FloatTy ? "f" : type == context.LongDoubleTy ? "L" : "";
  return FloatingLiteral::Create(context, value, true, type, token(text.str().str()));
}

Expr* Nodes::constant(const APValue& value, QualType type) const {
  if (value.isInt() && type->isIntegerType())
    return integer(value.getInt(), type.getUnqualifiedType());
  if (value.isFloat())
    return real(value.getFloat(), type.getUnqualifiedType());
  const ArrayType* array = context.getAsArrayType(type);
  // A std::array is a struct around its elements.
  if (array && value.isStruct() && value.getStructNumFields() == 1)
    return constant(value.getStructField(0), type);
  if (!array || !value.isArray())
    return nullptr;
  std::vector<Expr*> elements;
  for (unsigned at = 0; at < value.getArrayInitializedElts(); ++at)
    elements.push_back(constant(value.getArrayInitializedElt(at), array->getElementType()));
  return llvm::is_contained(elements, nullptr) ? nullptr : list(elements, type);
}

Expr* Nodes::literal(const Expr* original) const {
  llvm::SmallString<32> buffer;
  const SourceLocation spelt = context.getSourceManager().getSpellingLoc(original->getBeginLoc());
  const SourceLocation place = token(preprocessor.getSpelling(spelt, buffer).str());
  if (const auto* whole = dyn_cast<IntegerLiteral>(original))
    return IntegerLiteral::Create(context, whole->getValue(), whole->getType(), place);
  const auto* fraction = llvm::cast<FloatingLiteral>(original);
  return FloatingLiteral::Create(context, fraction->getValue(), fraction->isExact(),
                                 fraction->getType(), place);
}

Expr* Nodes::list(ArrayRef<Expr*> elements, QualType type) const {
  auto* made = new (context) InitListExpr(context, range.getBegin(), elements, range.getEnd());
  made->setType(type);
  return made;
}

Expr* Nodes::record(Expr* list) const {
  const QualType type = list->getType().getUnqualifiedType();
  return value(new (context) CompoundLiteralExpr(
      range.getBegin(), context.getTrivialTypeSourceInfo(type), type, VK_LValue, list, false));
}

Expr* Nodes::parentheses(Expr* inner) const {
  return new (context) ParenExpr(range.getBegin(), range.getEnd(), inner);
}

Expr* Nodes::value(Expr* object) const {
  const QualType type = object->getType();
  if (!object->isGLValue())
    return object;
  return type->isArrayType()
             ? ImplicitCastExpr::Create(context, context.getArrayDecayedType(type),
                                        CK_ArrayToPointerDecay, object, nullptr, VK_PRValue, {})
             : ImplicitCastExpr::Create(context, type.getUnqualifiedType(), CK_LValueToRValue,
                                        object, nullptr, VK_PRValue, {});
}

Expr* Nodes::conversion(Expr* value, QualType type) const {
  // Types that differ in const alone, at any depth, are the same to the reader.
  if (context.hasSimilarType(value->getType(), type))
    return value;
  return ImplicitCastExpr::Create(context, type.getUnqualifiedType(),
                                  castKind(value->getType(), type), value, nullptr, VK_PRValue, {});
}

Expr* Nodes::cast(Expr* value, QualType type, SourceLocation close) const {
  const bool same = context.hasSameUnqualifiedType(value->getType(), type);
  return CStyleCastExpr::Create(context, type.getUnqualifiedType(), VK_PRValue,
                                same ? CK_NoOp : castKind(value->getType(), type), value, nullptr,
                                {}, context.getTrivialTypeSourceInfo(type), range.getBegin(),
                                close.isValid() ? close : range.getBegin());
}

Expr* Nodes::explicitly(Expr* value) const {
  auto* implicit = dyn_cast<ImplicitCastExpr>(value->IgnoreParens());
  return implicit && implicit->getCastKind() != CK_LValueToRValue &&
                 value->getType()->isArithmeticType()
             ? cast(explicitly(implicit->getSubExpr()), value->getType())
             : value;
}

Expr* Nodes::address(Expr* object) const {
  Expr* pointer = operandOf(object, UO_Deref);
  return pointer ? pointer : unary(UO_AddrOf, object, context.getPointerType(object->getType()));
}

Expr* Nodes::pointee(Expr* pointer) const {
  Expr* object = operandOf(pointer->IgnoreParenImpCasts(), UO_AddrOf);
  const QualType type = pointer->getType()->getPointeeType();
  return object && context.hasSameUnqualifiedType(object->getType(), type)
             ? object
             : unary(UO_Deref, pointer, type);
}

Expr* Nodes::element(Expr* base, Expr* position) const {
  base = value(base);
  // `(&a[0])[i]` is `a[i]`.
  if (Expr* first = operandOf(base, UO_AddrOf))
    if (auto* inner = dyn_cast<ArraySubscriptExpr>(first->IgnoreParens());
        inner && variablesIn(inner->getIdx()).empty() && constantOf(inner->getIdx(), context) == 0)
      base = inner->getBase();
  return new (context) ArraySubscriptExpr(base, position, base->getType()->getPointeeType(),
                                          VK_LValue, OK_Ordinary, range.getEnd());
}

Expr* Nodes::member(Expr* object, FieldDecl* field) const {
  Expr* pointer = operandOf(object, UO_Deref);
  QualType type = field->getType();
  if (object->getType().isVolatileQualified())
    type.addVolatile();
  MemberExpr* made =
      MemberExpr::CreateImplicit(context, pointer ? pointer : object, pointer != nullptr, field,
                                 type, object->getValueKind(), OK_Ordinary);
  made->setMemberLoc(range.getEnd());
  return made;
}

Expr* Nodes::unary(UnaryOperatorKind kind, Expr* operand, QualType type) const {
  return UnaryOperator::Create(
      context, operand, kind, type, kind == UO_Deref ? VK_LValue : VK_PRValue, OK_Ordinary,
      UnaryOperator::isPostfix(kind) ? range.getEnd() : range.getBegin(), false, {});
}

Expr* Nodes::binary(Expr* left, BinaryOperatorKind kind, Expr* right, QualType type) const {
  return BinaryOperator::Create(context, left, right, kind, type.getUnqualifiedType(), VK_PRValue,
                                OK_Ordinary, range.getBegin(), {});
}

Expr* Nodes::update(Expr* target, BinaryOperatorKind kind, Expr* amount, QualType computed) const {
  return CompoundAssignOperator::Create(context, target, amount, kind,
                                        target->getType().getUnqualifiedType(), VK_PRValue,
                                        OK_Ordinary, range.getBegin(), {}, computed, computed);
}

Expr* Nodes::choice(Expr* condition, Expr* yes, Expr* no) const {
  return new (context) ConditionalOperator(condition, range.getBegin(), yes, range.getBegin(), no,
                                           yes->getType(), VK_PRValue, OK_Ordinary);
}

Expr* Nodes::call(FunctionDecl* function, ArrayRef<Expr*> arguments) const {
  Expr* callee =
      ImplicitCastExpr::Create(context, context.getPointerType(function->getType()),
                               CK_FunctionToPointerDecay, name(function), nullptr, VK_PRValue, {});
  return CallExpr::Create(context, callee, arguments,
                          function->getReturnType().getCanonicalType().getUnqualifiedType(),
                          VK_PRValue, range.getEnd(), {});
}

Expr* Nodes::builtin(const std::string& function, ArrayRef<Expr*> arguments,
                     QualType result) const {
  std::vector<QualType> types;
  for (const Expr* argument : arguments)
    types.push_back(argument->getType());
  IdentifierInfo& identifier = context.Idents.get(function);
  FunctionDecl* declared =
      FunctionDecl::Create(context, context.getTranslationUnitDecl(), {}, {}, &identifier,
                           context.getFunctionType(result, types, {}), nullptr, SC_Extern);
  std::vector<ParmVarDecl*> parameters;
  for (const QualType type : types)
    parameters.push_back(
        ParmVarDecl::Create(context, declared, {}, {}, nullptr, type, nullptr, SC_None, nullptr));
  declared->setParams(parameters);
  declared->addAttr(BuiltinAttr::CreateImplicit(context, identifier.getBuiltinID()));
  declared->addAttr(ConstAttr::CreateImplicit(context));
  return call(declared, arguments);
}

// No C tree has a `throw`. It has side effects and no constant value, as unknown code must.
Expr* Nodes::unknown(ArrayRef<Expr*> operands, QualType type) const {
  Expr* all = parentheses(integer(0, context.IntTy));
  for (Expr* operand : operands)
    all = binary(operand, BO_Comma, all, context.IntTy);
  return new (context) CXXThrowExpr(all, type, range.getBegin(), false);
}

Expr* asInitialiser(Expr* value) {
  auto* literal = dyn_cast<CompoundLiteralExpr>(value->IgnoreParenImpCasts());
  return literal ? literal->getInitializer() : value;
}

bool isUnknown(const Stmt* node) {
  return isa<CXXThrowExpr>(node);
}

bool isPure(const Expr* expr) {
  return llvm::none_of(descendants(expr), [](const Stmt* node) {
    if (const auto* call = dyn_cast<CallExpr>(node)) {
      const unsigned id = call->getBuiltinCallee();
      const Builtin::Context& builtins = call->getDirectCallee()->getASTContext().BuiltinInfo;
      return id == 0 || !(call->getDirectCallee()->hasAttr<ConstAttr>() ||
                          builtins.isConstWithoutErrnoAndExceptions(id) ||
                          builtins.isConstWithoutExceptions(id));
    }
    const auto* part = dyn_cast<Expr>(node);
    return !part || isUnknown(node) || targetOf(node) || part->getType().isVolatileQualified();
  });
}

} // namespace espalier::c
