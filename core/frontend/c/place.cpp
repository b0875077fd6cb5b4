#include "core/frontend/c/place.h"

#include "core/frontend/c/bodies.h"
#include "core/frontend/c/refusal.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

constexpr size_t mostTerms = 64;

Polynomial negated(Polynomial sum) {
  for (Term& term : sum)
    term.factor = term.factor.neg();
  return sum;
}

std::optional<Term> product(Term left, Term right) {
  if (varies(right.factor) && !left.factor.is_cst())
    std::swap(left, right);
  llvm::append_range(left.strides, right.strides);
  if (left.factor.is_cst() || right.factor.is_cst())
    return Term{left.factor.mul(right.factor), left.strides};
  if (varies(right.factor))
    return std::nullopt;
  left.strides.push_back(right.factor);
  return left;
}

std::optional<Polynomial> combined(const BinaryOperator* operation, Evaluator& evaluator) {
  Polynomial left = polynomialOf(operation->getLHS(), evaluator);
  const Polynomial right = polynomialOf(operation->getRHS(), evaluator);
  if (left.size() * right.size() > mostTerms)
    return std::nullopt;
  if (operation->isAdditiveOp()) {
    llvm::append_range(left, operation->getOpcode() == BO_Add ? right : negated(right));
    return left;
  }
  Polynomial result;
  for (const Term& first : left) {
    for (const Term& second : right) {
      const std::optional<Term> term = product(first, second);
      if (!term)
        return std::nullopt;
      result.push_back(*term);
    }
  }
  return result;
}

/// Reads an expression that is not affine from its parts.
std::optional<Polynomial> decomposed(const Expr* expr, Evaluator& evaluator) {
  Scope& scope = evaluator.scope();
  const ASTContext& context = scope.unit.context;
  const auto width = [&](const Expr* part) { return context.getIntWidth(part->getType()); };
  if (!expr->getType()->isIntegerType() || width(expr) < context.getIntWidth(context.IntTy))
    return std::nullopt;
  std::optional<Polynomial> result;
  bool canWrap = mayWrap(expr->getType(), context);
  if (const auto* conversion = dyn_cast<CastExpr>(expr)) {
    const Expr* operand = conversion->getSubExpr()->IgnoreParens();
    if (conversion->getCastKind() == CK_LValueToRValue)
      return decomposed(operand, evaluator);
    result = polynomialOf(operand, evaluator);
    canWrap |= width(expr) < width(operand);
  } else if (std::optional<Evaluator::Meaning> meaning = evaluator.meaningOf(expr)) {
    return polynomialOf(meaning->expr, meaning->evaluator);
  } else if (const auto* minus = dyn_cast<UnaryOperator>(expr);
             minus && minus->getOpcode() == UO_Minus) {
    result = negated(polynomialOf(minus->getSubExpr(), evaluator));
  } else if (const auto* operation = dyn_cast<BinaryOperator>(expr);
             operation && (operation->isAdditiveOp() || operation->getOpcode() == BO_Mul)) {
    result = combined(operation, evaluator);
  }
  scope.narrowSubscripts |= result && canWrap && width(expr) < 64;
  return result;
}

std::optional<Polynomial> subscriptOf(const Expr* expr, const Evaluator& around) {
  try {
    Evaluator evaluator = around.apart();
    Polynomial sum = polynomialOf(expr, evaluator);
    evaluator.commit();
    return sum;
  } catch (const NotAffine&) {
    return std::nullopt;
  }
}

Place advanced(const Expr* pointer, const Expr* offset, bool backwards,
               const Evaluator& evaluator) {
  Place place = pointeeOf(pointer, evaluator);
  const std::optional<Polynomial> sum = subscriptOf(offset, evaluator);
  if (!place.steps.empty() && !place.steps.back().field) {
    place.advance(sum && backwards ? negated(*sum) : sum);
    return place;
  }
  if (const auto value = sum ? affineValue(*sum) : std::nullopt; value && constantOf(*value) == 0)
    return place;
  throw Refusal{evaluator.scope().cite(pointer) + " points to one object, but is used as an array",
                "Declare that object as an array."};
}

Place firstElement(Place array) {
  array.steps.push_back({.subscript = Polynomial()});
  return array;
}

Place fieldOf(const MemberExpr* member, const Evaluator& evaluator) {
  const auto* field = cast<FieldDecl>(member->getMemberDecl());
  if (field->getParent()->isUnion() || field->isBitField())
    throw Refusal{fmt::format("{} is {}, which shares its memory with others",
                              evaluator.scope().cite(member),
                              field->isBitField() ? "a bit-field" : "in a union"),
                  "Use plain fields of a struct."};
  Place place = member->isArrow() ? pointeeOf(member->getBase(), evaluator)
                                  : placeOf(member->getBase(), evaluator);
  place.steps.push_back({.field = field});
  return place;
}

Place loadedPointee(const Expr* holder, const Evaluator& evaluator) {
  if (const std::optional<Evaluator::Meaning> meaning = evaluator.meaningOf(holder))
    return pointeeOf(meaning->expr, meaning->evaluator);
  const Place place = placeOf(holder, evaluator);
  const Scope& scope = evaluator.scope();
  if (scope.isInternal(place.root) || scope.written.contains(place.root))
    throw Refusal{fmt::format("the pointer {} changes within the loops", scope.cite(holder)),
                  "Leave the pointer as it is and use a subscript, or load the file with --ir."};
  return firstElement(place);
}

} // namespace

Polynomial polynomialOf(const Expr* expr, Evaluator& evaluator) {
  try {
    return {{evaluator.value(expr)}};
  } catch (const NotAffine&) {
    if (const std::optional<Polynomial> sum = decomposed(expr->IgnoreParens(), evaluator))
      return *sum;
    throw;
  }
}

std::optional<isl::pw_aff> affineValue(const Polynomial& sum) {
  isl::pw_aff value = constant(0);
  for (const Term& term : sum) {
    if (!term.strides.empty())
      return std::nullopt;
    value = value.add(term.factor);
  }
  return value;
}

ArrayKey Place::key() const {
  ArrayKey key{root};
  for (const Step& step : steps)
    key.way.push_back(step.field);
  return key;
}

std::optional<Code> Place::fixedCode(const Unit& unit) const {
  std::vector<std::optional<Code>> subscripts;
  for (const Step& step : steps) {
    if (step.field)
      continue;
    const auto value = step.subscript ? affineValue(*step.subscript) : std::nullopt;
    const std::optional<long> number = value ? constantOf(*value) : std::nullopt;
    if (!number)
      return std::nullopt;
    subscripts.push_back(step.stated ? std::optional(build::integer(*number)) : std::nullopt);
  }
  return objectCode(key(), subscripts, unit);
}

void Place::advance(const std::optional<Polynomial>& offset) {
  Step& last = steps.back();
  last.stated = true;
  if (last.subscript && offset)
    llvm::append_range(*last.subscript, *offset);
  else
    last.subscript.reset();
}

Code objectCode(const ArrayKey& key, const std::vector<std::optional<Code>>& subscripts,
                const Unit& unit) {
  Code code = variableCode(key.root, unit);
  auto subscript = subscripts.begin();
  for (size_t step = 0; step < key.way.size(); ++step) {
    const FieldDecl* field = key.way[step];
    if (field && !field->isAnonymousStructOrUnion())
      code = build::member(code, field->getNameAsString(), typeOf(field->getType(), unit));
    if (field)
      continue;
    const bool arrow = !*subscript && step + 1 < key.way.size() && key.way[step + 1];
    code = arrow ? build::unary(Operator::Dereference, code)
                 : build::index(code, subscript->value_or(build::integer(0)));
    ++subscript;
  }
  return code;
}

std::string plainName(const std::string& code) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(code, words, "[]->.");
  // These come from the translation of C++, and mean nothing to the user.
  if (words.size() > 1)
    llvm::erase_if(words,
                   [](StringRef word) { return word == "this" || word.starts_with("espalier_"); });
  return llvm::join(words, "_");
}

Place placeOf(const Expr* object, const Evaluator& evaluator) {
  object = object->IgnoreParens();
  if (const VarDecl* variable = variableOf(dyn_cast<DeclRefExpr>(object)))
    return {variable};
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(object);
      element && element->getBase()->getType()->isPointerType())
    return advanced(element->getBase(), element->getIdx(), false, evaluator);
  if (const auto* member = dyn_cast<MemberExpr>(object))
    return fieldOf(member, evaluator);
  if (const auto* unary = dyn_cast<UnaryOperator>(object); unary && unary->getOpcode() == UO_Deref)
    return pointeeOf(unary->getSubExpr(), evaluator);
  throw Refusal{evaluator.scope().cite(object) + " is no variable, element or field",
                "Put it in a variable that is declared before the loops."};
}

Place pointeeOf(const Expr* pointer, const Evaluator& evaluator) {
  pointer = pointer->IgnoreParens();
  if (const auto* conversion = dyn_cast<CastExpr>(pointer)) {
    const Expr* operand = conversion->getSubExpr();
    if (conversion->getCastKind() == CK_ArrayToPointerDecay)
      return firstElement(placeOf(operand, evaluator));
    if (conversion->getCastKind() == CK_LValueToRValue)
      return loadedPointee(operand->IgnoreParens(), evaluator);
    const auto pointee = [](const Expr* expr) { return expr->getType()->getPointeeType(); };
    if (operand->getType()->isPointerType() &&
        evaluator.scope().unit.context.typesAreCompatible(
            pointee(pointer).getUnqualifiedType(), pointee(operand).getUnqualifiedType(), true))
      return pointeeOf(operand, evaluator);
    throw Refusal{evaluator.scope().cite(pointer) + " reads memory as another type",
                  "Convert the pointer once, into a variable before the loops."};
  }
  if (const auto* sum = dyn_cast<BinaryOperator>(pointer); sum && sum->isAdditiveOp())
    return sum->getLHS()->getType()->isPointerType()
               ? advanced(sum->getLHS(), sum->getRHS(), sum->getOpcode() == BO_Sub, evaluator)
               : advanced(sum->getRHS(), sum->getLHS(), false, evaluator);
  if (const auto* unary = dyn_cast<UnaryOperator>(pointer);
      unary && unary->getOpcode() == UO_AddrOf)
    return placeOf(unary->getSubExpr(), evaluator);
  if (const std::optional<Evaluator::Meaning> meaning = evaluator.meaningOf(pointer))
    return pointeeOf(meaning->expr, meaning->evaluator);
  throw Refusal{
      fmt::format("{} {}", evaluator.scope().cite(pointer),
                  targetOf(pointer) ? "moves a pointer" : "can point into several arrays"),
      "Use one array with a subscript, or load the file with --ir."};
}

std::optional<Place> findPlace(const Expr* object, const Evaluator& evaluator) {
  try {
    return placeOf(object, evaluator);
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

} // namespace espalier::c
