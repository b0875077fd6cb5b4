// What the functions of the standard library mean. Their definitions are not read, since another
// build may have another library.

#include "core/frontend/c/cxx/translator.h"

namespace espalier::c {
namespace {

StringRef nameOf(const CallExpr* call) {
  const FunctionDecl* function = call->getDirectCallee();
  return function->getIdentifier() ? function->getName() : "";
}

/// The elements of `{a, b, c}` as an argument; none for any other expression.
std::vector<const Expr*> listedIn(const Expr* argument) {
  const auto* list = dyn_cast<CXXStdInitializerListExpr>(argument->IgnoreImplicit());
  const auto* elements =
      list ? dyn_cast<InitListExpr>(list->getSubExpr()->IgnoreImplicit()) : nullptr;
  return elements ? std::vector<const Expr*>(elements->inits().begin(), elements->inits().end())
                  : std::vector<const Expr*>();
}

} // namespace

Expr* Translator::firstOf(Expr* container, const Nodes& nodes) const {
  return nodes.value(container->getType()->isArrayType()
                         ? container
                         : nodes.member(container, Mirror::field(container, itemsField)));
}

Expr* Translator::sizeOf(Expr* container, const Nodes& nodes) const {
  if (const ConstantArrayType* array = context_.getAsConstantArrayType(container->getType()))
    return nodes.integer(array->getSExtSize(), context_.UnsignedLongTy);
  if (const std::optional<uint64_t> extent = mirror_.fixedExtent(container->getType()))
    return nodes.integer(static_cast<long>(*extent), context_.UnsignedLongTy);
  return nodes.value(nodes.member(container, Mirror::field(container, sizeField)));
}

/// `at` is not among them: a program may rely on what it throws.
Expr* Translator::containerCall(const CallExpr* call, Library kind, Expr* self,
                                const std::vector<Operand>& arguments) {
  const Nodes nodes = at(call);
  const StringRef name = nameOf(call);
  const OverloadedOperatorKind symbol = call->getDirectCallee()->getOverloadedOperator();
  const QualType size = context_.UnsignedLongTy;
  if (kind == Library::Complex)
    return nullptr;
  if (symbol == OO_Subscript) {
    // An index that is negative is no valid one, so it need not be converted as C++ does.
    Expr* position = nodes.value(arguments[0].second);
    if (auto* widened = dyn_cast<ImplicitCastExpr>(position);
        widened && widened->getCastKind() == CK_IntegralCast)
      position = widened->getSubExpr();
    return nodes.element(firstOf(self, nodes), nodes.explicitly(position));
  }
  if (!arguments.empty() || !isPure(self))
    return nullptr;
  const auto first = [&] {
    return nodes.element(firstOf(self, nodes), nodes.integer(0, context_.IntTy));
  };
  if (kind == Library::Owner) {
    if (symbol == OO_Star)
      return nodes.pointee(firstOf(self, nodes));
    if (isa<CXXConversionDecl>(call->getDirectCallee()))
      return nodes.conversion(firstOf(self, nodes), context_.BoolTy);
    return symbol == OO_Arrow || name == "get" ? firstOf(self, nodes) : nullptr;
  }
  if (name == "data" || name == "c_str")
    return kind == Library::Array ? nodes.address(first()) : firstOf(self, nodes);
  if (name == "size" || name == "length")
    return sizeOf(self, nodes);
  if (name == "empty")
    return nodes.binary(sizeOf(self, nodes), BO_EQ, nodes.integer(0, size), context_.IntTy);
  if (name == "back")
    return nodes.element(firstOf(self, nodes),
                         nodes.binary(sizeOf(self, nodes), BO_Sub, nodes.integer(1, size), size));
  return name == "front" ? first() : nullptr;
}

/// The operators and functions of std::complex. A member's object is the first operand.
Expr* Translator::complexCall(const CallExpr* call, const std::vector<Expr*>& operands) {
  const Nodes nodes = at(call);
  const StringRef name = nameOf(call);
  const auto complex = llvm::find_if(
      operands, [](const Expr* operand) { return operand->getType()->isAnyComplexType(); });
  if ((complex == operands.end() && name != "polar") ||
      !llvm::all_of(operands,
                    [](const Expr* operand) { return operand->getType()->isArithmeticType(); }))
    return nullptr;
  const QualType type =
      (name == "polar" ? typeOf(call) : (*complex)->getType()).getUnqualifiedType();
  const QualType real = type->castAs<ComplexType>()->getElementType();
  const auto operand = [&](size_t at) { return nodes.value(operands[at]); };
  const auto builtin = [&](const Twine& function, ArrayRef<Expr*> arguments, QualType result) {
    const char* suffix = real == context_.FloatTy ? "f" : real == context_.LongDoubleTy ? "l" : "";
    return nodes.builtin(("__builtin_" + function + suffix).str(), arguments, result);
  };
  if (const OverloadedOperatorKind symbol = call->getDirectCallee()->getOverloadedOperator()) {
    if (operands.size() == 1)
      return nodes.unary(UnaryOperator::getOverloadedOpcode(symbol, false), operand(0), type);
    const BinaryOperatorKind kind = BinaryOperator::getOverloadedOpcode(symbol);
    if (kind == BO_Assign)
      return nodes.binary(object(operands[0]), kind, nodes.conversion(operand(1), type), type);
    if (BinaryOperator::isCompoundAssignmentOp(kind))
      return nodes.update(object(operands[0]), kind, operand(1), type);
    return nodes.binary(operand(0), kind, operand(1),
                        BinaryOperator::isEqualityOp(kind) ? context_.IntTy : type);
  }
  const auto times = [&](Expr* left, Expr* right) {
    return nodes.binary(left, BO_Mul, right, real);
  };
  if (name == "polar" && isPure(operands[0]) && isPure(operands[1]))
    return nodes.builtin("__builtin_complex",
                         {times(operand(0), builtin("cos", operand(1), real)),
                          times(operand(0), builtin("sin", operand(1), real))},
                         type);
  if (operands.size() != 1)
    return nullptr;
  if (name == "norm" && isPure(operands[0])) {
    const auto square = [&](const char* part) {
      return times(builtin(part, operand(0), real), builtin(part, operand(0), real));
    };
    return nodes.binary(square("creal"), BO_Add, square("cimag"), real);
  }
  if (llvm::is_contained({"real", "imag", "abs", "arg"}, name))
    return builtin("c" + name, operand(0), real);
  if (llvm::is_contained({"exp", "log", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh"}, name))
    return builtin("c" + name, operand(0), type);
  return name == "conj" ? builtin(name, operand(0), type) : nullptr;
}

/// min, max and clamp, which choose as the standard says: the first of equal operands.
Expr* Translator::extremeCall(const CallExpr* call) {
  std::vector<Operand> arguments;
  const StringRef name = nameOf(call);
  std::vector<const Expr*> written(call->arg_begin(), call->arg_end());
  if ((name != "min" && name != "max" && name != "clamp") || !call->getType()->isRealType() ||
      written.empty() || written.size() > (name == "clamp" ? 3 : 2))
    return nullptr;
  if (written.size() == 1)
    written = listedIn(written[0]);
  const Nodes nodes = at(call);
  std::vector<Expr*> values;
  for (const Expr* argument : written) {
    if (!argument->getType()->isRealType())
      throw Untranslatable();
    arguments.emplace_back(argument, valueAs(argument, typeOf(call)));
    values.push_back(nodes.explicitly(arguments.back().second));
  }
  if (values.empty() || !llvm::all_of(values, isPure))
    throw Untranslatable();
  const auto less = [&](Expr* left, Expr* right) {
    return nodes.binary(left, BO_LT, right, context_.IntTy);
  };
  Expr* result = values[0];
  if (name == "clamp")
    result = nodes.choice(less(values[0], values[1]), values[1],
                          nodes.choice(less(values[2], values[0]), values[2], values[0]));
  else
    for (Expr* next : llvm::drop_begin(values))
      result = nodes.choice(name == "min" ? less(next, result) : less(result, next), next, result);
  result = keepText(result, call, arguments);
  if (const auto kept = translation_.texts.find(result); kept != translation_.texts.end())
    kept->second.deduces = true;
  return result;
}

} // namespace espalier::c
