#include "core/frontend/ir/operations.h"

#include "core/frontend/ir/normalize.h"

namespace espalier::ir {
namespace {

using namespace PatternMatch;

/// An operation whose result depends on whether its operands have a sign.
Expr signedOperation(const Expr& left, Operator op, const Expr& right, bool isSigned) {
  return binary(withSign(left, isSigned), op,
                op == Operator::ShiftRight ? right : withSign(right, isSigned));
}

Expr compare(const Expr& left, CmpInst::Predicate predicate, const Expr& right) {
  static const std::map<StringRef, Operator> signs = {
      {"eq", Operator::Equal},     {"ne", Operator::NotEqual}, {"lt", Operator::Less},
      {"le", Operator::LessEqual}, {"gt", Operator::Greater},  {"ge", Operator::GreaterEqual}};
  if (CmpInst::isIntPredicate(predicate)) {
    const bool isSigned = ICmpInst::isEquality(predicate)
                              ? (constantOf(left) ? right : left).type.kind == Type::Kind::Signed
                              : CmpInst::isSigned(predicate);
    return binary(withSign(left, isSigned),
                  signs.at(CmpInst::getPredicateName(predicate).take_back(2)),
                  withSign(right, isSigned));
  }
  switch (predicate) {
  case CmpInst::FCMP_FALSE:
    return build::integer(0);
  case CmpInst::FCMP_ONE:
    return build::call("__builtin_islessgreater", {left, right}, intType());
  case CmpInst::FCMP_UNO:
    return build::call("__builtin_isunordered", {left, right}, intType());
  case CmpInst::FCMP_OEQ:
  case CmpInst::FCMP_UNE:
  case CmpInst::FCMP_OLT:
  case CmpInst::FCMP_OLE:
  case CmpInst::FCMP_OGT:
  case CmpInst::FCMP_OGE:
    return binary(left, signs.at(CmpInst::getPredicateName(predicate).take_back(2)), right);
  default:
    return build::unary(Operator::Not,
                        compare(left, CmpInst::getInversePredicate(predicate), right));
  }
}

Expr extreme(const Expr& left, CmpInst::Predicate predicate, const Expr& right) {
  return choice(compare(left, predicate, right), left, right);
}

Expr bitwise(const Expr& left, Operator op, const Expr& right) {
  const Type type = (constantOf(left) ? right : left).type;
  if (op == Operator::BitXor && constantOf(right) && constantOf(right)->isAllOnes() &&
      type.bits >= 32)
    return build::unary(Operator::Complement, left);
  return binary(converted(left, type), op, converted(right, type));
}

Expr logical(const Expr& left, Operator op, const Expr& right) {
  if (op == Operator::BitXor)
    return right == build::integer(1) ? build::unary(Operator::Not, left)
                                      : binary(left, Operator::NotEqual, right);
  return binary(left, op == Operator::BitAnd ? Operator::And : Operator::Or, right);
}

Expr liftBinary(const BinaryOperator& operation, const Expr& left, const Expr& right) {
  static const std::map<unsigned, Operator> operators = {
      {Instruction::Add, Operator::Add},         {Instruction::FAdd, Operator::Add},
      {Instruction::Sub, Operator::Subtract},    {Instruction::FSub, Operator::Subtract},
      {Instruction::Mul, Operator::Multiply},    {Instruction::FMul, Operator::Multiply},
      {Instruction::FDiv, Operator::Divide},     {Instruction::SDiv, Operator::Divide},
      {Instruction::UDiv, Operator::Divide},     {Instruction::SRem, Operator::Remainder},
      {Instruction::URem, Operator::Remainder},  {Instruction::Shl, Operator::ShiftLeft},
      {Instruction::LShr, Operator::ShiftRight}, {Instruction::AShr, Operator::ShiftRight},
      {Instruction::And, Operator::BitAnd},      {Instruction::Or, Operator::BitOr},
      {Instruction::Xor, Operator::BitXor}};
  const Operator op = operators.at(operation.getOpcode());
  const bool truth = operation.getType()->isIntegerTy(1);
  if (operation.getType()->isFloatingPointTy())
    return binary(left, op, right);
  if (operation.isBitwiseLogicOp())
    return truth ? logical(left, op, right) : bitwise(left, op, right);
  if (truth)
    throw Unliftable();
  // C leaves a negative number shifted left undefined, where the IR does not.
  if (isa<OverflowingBinaryOperator>(operation))
    return arithmetic(left, op, right, operation.hasNoSignedWrap() && op != Operator::ShiftLeft);
  return signedOperation(left, op, right,
                         is_contained({Instruction::SDiv, Instruction::SRem, Instruction::AShr},
                                      operation.getOpcode()));
}

Expr liftCast(const CastInst& operation, const Expr& value) {
  const Type type = numberType(operation.getType());
  if (operation.getType()->isIntegerTy(1)) {
    const Expr whole = value.type.isInteger() ? value : converted(value, type);
    return converted(binary(whole, Operator::BitAnd, build::integer(1, whole.type)), type);
  }
  switch (operation.getOpcode()) {
  case Instruction::SExt:
  case Instruction::SIToFP:
    return converted(asSigned(value, operation.getSrcTy()), type);
  case Instruction::ZExt:
  case Instruction::UIToFP:
    return converted(operation.getSrcTy()->isIntegerTy(1) ? value : withSign(value, false), type);
  case Instruction::FPToUI:
    return converted(value, Type::integer(type.bits, false));
  case Instruction::Trunc:
    return converted(value,
                     Type::integer(type.bits, none_of(operation.users(), IsaPred<ZExtInst>)));
  case Instruction::FPToSI:
  case Instruction::FPExt:
  case Instruction::FPTrunc:
    return converted(value, type);
  case Instruction::BitCast:
    return {.kind = Expr::Kind::Opaque,
            .type = type,
            .operands = {value},
            .pieces = {fmt::format("((union {{ {} from; {} to; }}){{", value.type.name, type.name),
                       "}).to"}};
  default:
    throw Unliftable();
  }
}

Expr liftSelect(const SelectInst& select, const Operands& operands) {
  const Value* first = nullptr;
  const Value* second = nullptr;
  if (match(&select, m_LogicalOp(m_Value(first), m_Value(second)))) {
    const Expr left = operands(first);
    return binary(left, match(&select, m_LogicalAnd()) ? Operator::And : Operator::Or,
                  operands(second));
  }
  const Expr condition = operands(select.getCondition());
  const Expr yes = operands(select.getTrueValue());
  return choice(condition, yes, operands(select.getFalseValue()));
}

/// a * b + c, written so that a compiler that may contract it finds the same product.
Expr liftMultiplyAdd(const CallInst& operation, const std::vector<Expr>& arguments) {
  const auto negated = [&](int position) {
    return match(operation.getArgOperand(position), m_FNeg(m_Value())) &&
           arguments[position].is(Operator::Negate);
  };
  const auto* addend = dyn_cast<Instruction>(operation.getArgOperand(2));
  const auto* factor = dyn_cast<Instruction>(operation.getArgOperand(1));
  const bool addendIsProduct = arguments[2].is(Operator::Multiply);
  if (negated(0) && !addendIsProduct)
    return binary(arguments[2], Operator::Subtract,
                  binary(arguments[0][0], Operator::Multiply, arguments[1]));
  const Expr product = binary(arguments[0], Operator::Multiply, arguments[1]);
  if (negated(2))
    return binary(product, Operator::Subtract, arguments[2][0]);
  if (const APFloat* constant = nullptr; match(operation.getArgOperand(2), m_APFloat(constant)) &&
                                         constant->isNegative() && !constant->isNaN())
    return binary(product, Operator::Subtract, floatLiteral(-*constant, product.type));
  const bool addendFirst = !addendIsProduct && addend && factor &&
                           addend->getParent() == factor->getParent() &&
                           addend->comesBefore(factor);
  return addendFirst ? binary(arguments[2], Operator::Add, product)
                     : binary(product, Operator::Add, arguments[2]);
}

std::string mathFunction(const std::string& stem, const Type& type,
                         std::set<std::string>& headers) {
  if (!isMathName(stem) || type.kind != Type::Kind::Floating)
    throw Unliftable();
  headers.insert("math.h");
  return stem + (type.bits == 32 ? "f" : type.bits == 64 ? "" : "l");
}

Expr liftCall(const CallInst& operation, const std::vector<Expr>& arguments,
              std::set<std::string>& headers) {
  const Type type = numberType(operation.getType());
  if (operation.getType()->isIntegerTy(1) && operation.getIntrinsicID() != Intrinsic::expect)
    throw Unliftable();
  if (const Function* callee = operation.getCalledFunction(); isMathFunction(callee)) {
    headers.insert(arguments.at(0).type.isInteger() ? "stdlib.h" : "math.h");
    return build::call(callee->getName().str(), arguments, type);
  }
  if (const auto* minMax = dyn_cast<MinMaxIntrinsic>(&operation))
    return extreme(arguments[0], minMax->getPredicate(), arguments[1]);
  switch (const Intrinsic::ID intrinsic = operation.getIntrinsicID()) {
  case Intrinsic::not_intrinsic:
    throw Unliftable();
  case Intrinsic::fmuladd:
    return liftMultiplyAdd(operation, arguments);
  case Intrinsic::expect:
    return arguments[0];
  case Intrinsic::abs: {
    const Expr zero = integerLiteral(APInt(type.bits, 0), type);
    return choice(compare(arguments[0], CmpInst::ICMP_SLT, zero),
                  arithmetic(zero, Operator::Subtract, arguments[0],
                             match(operation.getArgOperand(1), m_One())),
                  arguments[0]);
  }
  case Intrinsic::powi:
    return build::call(type.bits == 32   ? "__builtin_powif"
                       : type.bits == 64 ? "__builtin_powi"
                                         : "__builtin_powil",
                       arguments, type);
  case Intrinsic::minnum:
  case Intrinsic::maxnum:
    return build::call(
        mathFunction(intrinsic == Intrinsic::minnum ? "fmin" : "fmax", type, headers), arguments,
        type);
  default:
    if (arguments.empty())
      throw Unliftable();
    return build::call(mathFunction(Intrinsic::getBaseName(intrinsic).split('.').second.str(),
                                    arguments[0].type, headers),
                       arguments, type);
  }
}

} // namespace

Expr arithmetic(const Expr& left, Operator op, const Expr& right, bool noSignedWrap) {
  if (left.type.bits < 32) {
    const Type wide = Type::integer(32, op == Operator::Add || op == Operator::Subtract);
    return converted(binary(converted(left, wide), op, converted(right, wide)), left.type);
  }
  if (const std::optional<APInt> constant = constantOf(right);
      op == Operator::Add && constant && constant->isNegative() && !constant->isMinSignedValue())
    return arithmetic(left, Operator::Subtract, integerLiteral(-*constant, right.type),
                      noSignedWrap);
  if (op == Operator::Subtract && constantOf(left) && constantOf(left)->isZero())
    return build::unary(Operator::Negate, withSign(right, noSignedWrap));
  return binary(withSign(left, noSignedWrap), op,
                op == Operator::ShiftLeft ? right : withSign(right, noSignedWrap));
}

Expr liftOperation(const Instruction& operation, const Operands& operands,
                   std::set<std::string>& headers) {
  if (!numberType(operation.getType()).isNumber())
    throw Unliftable();
  if (const auto* select = dyn_cast<SelectInst>(&operation))
    return liftSelect(*select, operands);
  const auto* invocation = dyn_cast<CallInst>(&operation);
  std::vector<Expr> values;
  for (const Use& operand : invocation ? invocation->args() : operation.operands())
    values.push_back(operands(operand));

  if (invocation)
    return liftCall(*invocation, values, headers);
  if (operation.getOpcode() == Instruction::FRem)
    return build::call(mathFunction("fmod", values[0].type, headers), values, values[0].type);
  if (const auto* twoSided = dyn_cast<BinaryOperator>(&operation))
    return liftBinary(*twoSided, values[0], values[1]);
  if (const auto* conversion = dyn_cast<CastInst>(&operation))
    return liftCast(*conversion, values[0]);
  if (const auto* comparison = dyn_cast<CmpInst>(&operation)) {
    if (comparison->isSigned())
      for (Expr& value : values)
        value = asSigned(value, comparison->getOperand(0)->getType());
    return compare(values[0], comparison->getPredicate(), values[1]);
  }
  if (isa<FreezeInst>(operation))
    return values[0];
  if (operation.getOpcode() == Instruction::FNeg)
    return build::unary(Operator::Negate, values[0]);
  throw Unliftable();
}

Expr liftFormula(const SCEV* formula, const Operands& operands,
                 const std::function<Expr(const Loop*)>& count) {
  const Type type = storedType(formula->getType());
  if (!type.isNumber())
    throw Unliftable();
  const auto part = [&](int position) {
    return liftFormula(formula->operands()[position], operands, count);
  };
  const auto fold = [&](const auto& combine) {
    // Constants come first in a formula, and last in what people write.
    Expr result = part(formula->operands().size() - 1);
    for (int position = formula->operands().size() - 2; position >= 0; --position)
      result = combine(result, part(position));
    return result;
  };
  switch (formula->getSCEVType()) {
  case scConstant:
    return operands(cast<SCEVConstant>(formula)->getValue());
  case scUnknown:
    return operands(cast<SCEVUnknown>(formula)->getValue());
  case scTruncate:
    return converted(part(0), type);
  case scZeroExtend:
  case scSignExtend:
    return converted(withSign(part(0), isa<SCEVSignExtendExpr>(formula)), type);
  case scAddExpr:
  case scMulExpr:
    return fold([&](const Expr& left, const Expr& right) {
      const bool exact =
          formula->operands().size() == 2 && cast<SCEVNAryExpr>(formula)->hasNoSignedWrap();
      return arithmetic(left, isa<SCEVAddExpr>(formula) ? Operator::Add : Operator::Multiply, right,
                        exact);
    });
  case scUDivExpr:
    return signedOperation(part(0), Operator::Divide, part(1), false);
  case scSMaxExpr:
  case scSMinExpr:
  case scUMaxExpr:
  case scUMinExpr:
    return fold([&](const Expr& left, const Expr& right) {
      const auto predicate =
          isa<SCEVSMaxExpr, SCEVUMaxExpr>(formula) ? CmpInst::ICMP_SGT : CmpInst::ICMP_SLT;
      return extreme(left,
                     isa<SCEVSMaxExpr, SCEVSMinExpr>(formula)
                         ? predicate
                         : ICmpInst::getUnsignedPredicate(predicate),
                     right);
    });
  case scAddRecExpr: {
    const auto* walk = cast<SCEVAddRecExpr>(formula);
    if (!walk->isAffine() && !walk->isQuadratic())
      throw Unliftable();
    const Expr done = count(walk->getLoop());
    const auto times = [&](int position, const Expr& factor) {
      return walk->getOperand(position)->isOne()
                 ? converted(factor, type)
                 : arithmetic(part(position), Operator::Multiply, converted(factor, type), false);
    };
    Expr sum = walk->getStart()->isZero()
                   ? times(1, done)
                   : arithmetic(times(1, done), Operator::Add, part(0), false);
    if (walk->isQuadratic()) {
      const auto number = [&](int value) {
        return integerLiteral(APInt(done.type.bits, value), done.type);
      };
      const Expr pairs =
          binary(arithmetic(done, Operator::Multiply,
                            arithmetic(done, Operator::Subtract, number(1), true), true),
                 Operator::Divide, number(2));
      sum = arithmetic(sum, Operator::Add, times(2, pairs), false);
    }
    return sum;
  }
  default:
    throw Unliftable();
  }
}

int flopsOf(const Instruction& instruction) {
  if (!instruction.getType()->isFloatingPointTy())
    return 0;
  if (match(&instruction,
            m_CombineOr(m_Intrinsic<Intrinsic::fmuladd>(), m_Intrinsic<Intrinsic::fma>())))
    return 2;
  return isa<BinaryOperator, CallInst>(instruction);
}

} // namespace espalier::ir
