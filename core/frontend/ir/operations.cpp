#include "core/frontend/ir/operations.h"

#include "core/frontend/ir/normalize.h"

namespace espalier::ir {
namespace {

using namespace PatternMatch;

constexpr CType truth{CType::Kind::Unsigned, 1};
constexpr CType plainInt{CType::Kind::Signed, 32};

/// An operation whose result depends on whether its operands have a sign.
Expression signedOperation(const Expression& left, const std::string& operation,
                           const Expression& right, bool isSigned) {
  const Expression first = withSign(left, isSigned);
  return binary(first, operation, operation == ">>" ? right : withSign(right, isSigned),
                first.type);
}

Expression compare(const Expression& left, CmpInst::Predicate predicate, const Expression& right) {
  static const std::map<StringRef, std::string> signs = {{"eq", "=="}, {"ne", "!="}, {"lt", "<"},
                                                         {"le", "<="}, {"gt", ">"},  {"ge", ">="}};
  if (CmpInst::isIntPredicate(predicate)) {
    const bool isSigned = ICmpInst::isEquality(predicate)
                              ? (left.literal ? right : left).type.kind == CType::Kind::Signed
                              : CmpInst::isSigned(predicate);
    return binary(withSign(left, isSigned),
                  signs.at(CmpInst::getPredicateName(predicate).take_back(2)),
                  withSign(right, isSigned), truth);
  }
  switch (predicate) {
  case CmpInst::FCMP_FALSE:
    return integerLiteral(APInt(1, 0), truth);
  case CmpInst::FCMP_ONE:
    return call("__builtin_islessgreater", {left, right}, truth);
  case CmpInst::FCMP_UNO:
    return call("__builtin_isunordered", {left, right}, truth);
  case CmpInst::FCMP_OEQ:
  case CmpInst::FCMP_UNE:
  case CmpInst::FCMP_OLT:
  case CmpInst::FCMP_OLE:
  case CmpInst::FCMP_OGT:
  case CmpInst::FCMP_OGE:
    return binary(left, signs.at(CmpInst::getPredicateName(predicate).take_back(2)), right, truth);
  default:
    return unary("!", compare(left, CmpInst::getInversePredicate(predicate), right));
  }
}

Expression extreme(const Expression& left, CmpInst::Predicate predicate, const Expression& right) {
  return choice(compare(left, predicate, right), left, right);
}

Expression bitwise(const Expression& left, const std::string& operation, const Expression& right) {
  const CType type = (left.literal ? right : left).type;
  if (operation == "^" && right.literal && right.literal->isAllOnes() &&
      (type == truth || type.bits >= 32))
    return unary(type == truth ? "!" : "~", left);
  if (type == truth)
    return binary(left, operation == "^" ? "!=" : operation + operation, right, truth);
  return binary(converted(left, type), operation, converted(right, type), type);
}

Expression liftBinary(const BinaryOperator& operation, const Expression& left,
                      const Expression& right) {
  static const std::map<unsigned, std::string> signs = {
      {Instruction::Add, "+"},   {Instruction::FAdd, "+"},  {Instruction::Sub, "-"},
      {Instruction::FSub, "-"},  {Instruction::Mul, "*"},   {Instruction::FMul, "*"},
      {Instruction::FDiv, "/"},  {Instruction::SDiv, "/"},  {Instruction::UDiv, "/"},
      {Instruction::SRem, "%"},  {Instruction::URem, "%"},  {Instruction::Shl, "<<"},
      {Instruction::LShr, ">>"}, {Instruction::AShr, ">>"}, {Instruction::And, "&"},
      {Instruction::Or, "|"},    {Instruction::Xor, "^"}};
  const std::string& sign = signs.at(operation.getOpcode());
  if (operation.getType()->isFloatingPointTy())
    return binary(left, sign, right, left.type);
  if (operation.isBitwiseLogicOp())
    return bitwise(left, sign, right);
  if (left.type == truth)
    throw Unliftable();
  // C leaves a negative number shifted left undefined, where the IR does not.
  if (isa<OverflowingBinaryOperator>(operation))
    return arithmetic(left, sign, right, operation.hasNoSignedWrap() && sign != "<<");
  return signedOperation(left, sign, right,
                         is_contained({Instruction::SDiv, Instruction::SRem, Instruction::AShr},
                                      operation.getOpcode()));
}

Expression liftCast(const CastInst& operation, const Expression& value) {
  const CType type = CType::of(operation.getType());
  switch (operation.getOpcode()) {
  case Instruction::SExt:
  case Instruction::SIToFP:
    return converted(withSign(value, true), type);
  case Instruction::ZExt:
  case Instruction::UIToFP:
    return converted(withSign(value, false), type);
  case Instruction::FPToUI:
    return converted(value, type.withSign(false));
  case Instruction::Trunc:
    return converted(value,
                     type.withSign(type != truth && !any_of(operation.users(), IsaPred<ZExtInst>)));
  case Instruction::FPToSI:
  case Instruction::FPExt:
  case Instruction::FPTrunc:
    return converted(value, type);
  case Instruction::BitCast:
    return {fmt::format("((union {{ {} from; {} to; }}){{{}}}).to", value.type.name(), type.name(),
                        value.text),
            Precedence::Primary, type, value.reads};
  default:
    throw Unliftable();
  }
}

Expression liftSelect(const SelectInst& select, const Operands& operands) {
  const Value* first = nullptr;
  const Value* second = nullptr;
  if (match(&select, m_LogicalOp(m_Value(first), m_Value(second)))) {
    const Expression left = operands(first);
    return binary(left, match(&select, m_LogicalAnd()) ? "&&" : "||", operands(second), truth);
  }
  const Expression condition = operands(select.getCondition());
  const Expression yes = operands(select.getTrueValue());
  return choice(condition, yes, operands(select.getFalseValue()));
}

/// a * b + c, written so that a compiler that may contract it finds the same product.
Expression liftMultiplyAdd(const CallInst& operation, const std::vector<Expression>& arguments) {
  const CType type = arguments[0].type;
  const auto negated = [&](int position) {
    return match(operation.getArgOperand(position), m_FNeg(m_Value())) &&
           arguments[position].text.starts_with("-");
  };
  const auto plain = [&](int position) {
    Expression value = arguments[position];
    if (negated(position))
      value.text.erase(0, 1);
    return value;
  };
  const auto* addend = dyn_cast<Instruction>(operation.getArgOperand(2));
  const auto* factor = dyn_cast<Instruction>(operation.getArgOperand(1));
  const bool addendIsProduct = arguments[2].operation == "*";
  if (negated(0) && !addendIsProduct)
    return binary(arguments[2], "-", binary(plain(0), "*", arguments[1], type), type);
  const Expression product = binary(arguments[0], "*", arguments[1], type);
  if (negated(2))
    return binary(product, "-", plain(2), type);
  if (const APFloat* constant = nullptr; match(operation.getArgOperand(2), m_APFloat(constant)) &&
                                         constant->isNegative() && !constant->isNaN())
    return binary(product, "-", floatLiteral(-*constant, type), type);
  const bool addendFirst = !addendIsProduct && addend && factor &&
                           addend->getParent() == factor->getParent() &&
                           addend->comesBefore(factor);
  return addendFirst ? binary(arguments[2], "+", product, type)
                     : binary(product, "+", arguments[2], type);
}

std::string mathFunction(const std::string& stem, CType type, std::set<std::string>& headers) {
  if (!isMathName(stem) || type.kind != CType::Kind::Floating)
    throw Unliftable();
  headers.insert("math.h");
  return stem + (type.bits == 32 ? "f" : type.bits == 64 ? "" : "l");
}

Expression liftCall(const CallInst& operation, const std::vector<Expression>& arguments,
                    std::set<std::string>& headers) {
  const CType type = CType::of(operation.getType());
  if (const Function* callee = operation.getCalledFunction(); isMathFunction(callee)) {
    headers.insert(arguments.at(0).type.isInteger() ? "stdlib.h" : "math.h");
    return call(callee->getName().str(), arguments, type);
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
    const Expression zero = integerLiteral(APInt(type.bits, 0), type);
    return choice(compare(arguments[0], CmpInst::ICMP_SLT, zero),
                  arithmetic(zero, "-", arguments[0], match(operation.getArgOperand(1), m_One())),
                  arguments[0]);
  }
  case Intrinsic::minnum:
  case Intrinsic::maxnum:
    return call(mathFunction(intrinsic == Intrinsic::minnum ? "fmin" : "fmax", type, headers),
                arguments, type);
  default:
    if (arguments.empty())
      throw Unliftable();
    return call(mathFunction(Intrinsic::getBaseName(intrinsic).split('.').second.str(),
                             arguments[0].type, headers),
                arguments, type);
  }
}

CType typeOf(const SCEV* formula) {
  const CType type = CType::of(formula->getType());
  if (type.bits < 8)
    throw Unliftable();
  return type;
}

} // namespace

Expression arithmetic(const Expression& left, const std::string& operation, const Expression& right,
                      bool noSignedWrap) {
  if (left.type.bits < 32) {
    const CType wide = plainInt.withSign(operation == "+" || operation == "-");
    return converted(binary(converted(left, wide), operation, converted(right, wide), wide),
                     left.type);
  }
  if (operation == "+" && right.literal && right.literal->isNegative() &&
      !right.literal->isMinSignedValue())
    return arithmetic(left, "-", integerLiteral(-*right.literal, right.type), noSignedWrap);
  if (operation == "-" && left.literal && left.literal->isZero())
    return unary("-", withSign(right, noSignedWrap));
  const Expression first = withSign(left, noSignedWrap);
  return binary(first, operation, operation == "<<" ? right : withSign(right, noSignedWrap),
                first.type);
}

Expression liftOperation(const Instruction& operation, const Operands& operands,
                         std::set<std::string>& headers) {
  if (!CType::of(operation.getType()).isNumber())
    throw Unliftable();
  if (const auto* select = dyn_cast<SelectInst>(&operation))
    return liftSelect(*select, operands);
  const auto* invocation = dyn_cast<CallInst>(&operation);
  std::vector<Expression> values;
  for (const Use& operand : invocation ? invocation->args() : operation.operands())
    values.push_back(operands(operand));

  if (invocation)
    return liftCall(*invocation, values, headers);
  if (operation.getOpcode() == Instruction::FRem)
    return call(mathFunction("fmod", values[0].type, headers), values, values[0].type);
  if (const auto* twoSided = dyn_cast<BinaryOperator>(&operation))
    return liftBinary(*twoSided, values[0], values[1]);
  if (const auto* conversion = dyn_cast<CastInst>(&operation))
    return liftCast(*conversion, values[0]);
  if (const auto* comparison = dyn_cast<CmpInst>(&operation))
    return compare(values[0], comparison->getPredicate(), values[1]);
  if (isa<FreezeInst>(operation))
    return values[0];
  if (operation.getOpcode() == Instruction::FNeg)
    return unary("-", values[0]);
  throw Unliftable();
}

Expression liftFormula(const SCEV* formula, const Operands& operands,
                       const std::function<Expression(const Loop*)>& count) {
  const CType type = typeOf(formula);
  const auto part = [&](int position) {
    return liftFormula(formula->operands()[position], operands, count);
  };
  const auto fold = [&](const auto& combine) {
    // Constants come first in a formula, and last in what people write.
    Expression result = part(formula->operands().size() - 1);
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
    return fold([&](const Expression& left, const Expression& right) {
      const bool exact =
          formula->operands().size() == 2 && cast<SCEVNAryExpr>(formula)->hasNoSignedWrap();
      return arithmetic(left, isa<SCEVAddExpr>(formula) ? "+" : "*", right, exact);
    });
  case scUDivExpr:
    return signedOperation(part(0), "/", part(1), false);
  case scSMaxExpr:
  case scSMinExpr:
  case scUMaxExpr:
  case scUMinExpr:
    return fold([&](const Expression& left, const Expression& right) {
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
    const Expression done = count(walk->getLoop());
    const auto times = [&](int position, const Expression& factor) {
      return walk->getOperand(position)->isOne()
                 ? converted(factor, type)
                 : arithmetic(part(position), "*", converted(factor, type), false);
    };
    Expression sum = walk->getStart()->isZero() ? times(1, done)
                                                : arithmetic(times(1, done), "+", part(0), false);
    if (walk->isQuadratic()) {
      const auto number = [&](int value) {
        return integerLiteral(APInt(done.type.bits, value), done.type);
      };
      const Expression pairs =
          binary(arithmetic(done, "*", arithmetic(done, "-", number(1), true), true), "/",
                 number(2), done.type);
      sum = arithmetic(sum, "+", times(2, pairs), false);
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
