#include "core/frontend/c/place.h"

#include "core/frontend/c/bodies.h"
#include "core/frontend/c/refusal.h"
#include "core/frontend/c/walks.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

Place advanced(const Expr* pointer, const Expr* offset, bool backwards,
               const Evaluator& evaluator) {
  Place place = pointeeOf(pointer, evaluator);
  const Polynomial sum = estimateOf(offset, evaluator);
  if (!place.steps.empty() && !place.steps.back().field) {
    place.advance(backwards ? negated(sum) : sum);
    return place;
  }
  if (const auto value = affineValue(sum); value && constantOf(*value) == 0)
    return place;
  throw Refusal{evaluator.scope().cite(pointer) + " points to one object, but is used as an array",
                "Declare that object as an array.", "pointer"};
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
                  "Use plain fields of a struct.", "type"};
  Place place = member->isArrow() ? pointeeOf(member->getBase(), evaluator)
                                  : placeOf(member->getBase(), evaluator);
  place.steps.push_back({.field = field});
  return place;
}

Place loadedPointee(const Expr* holder, const Evaluator& evaluator) {
  if (const std::optional<Position> position = positionAt(holder, evaluator))
    return pointeeAt(*position);
  if (const std::optional<Evaluator::Meaning> meaning = evaluator.meaningOf(holder))
    return pointeeOf(meaning->expr, meaning->evaluator);
  const Scope& scope = evaluator.scope();
  if (const std::optional<Evaluator::Meaning> start = evaluator.startOf(holder);
      start && walksWithinStatement(variableOf(holder), scope)) {
    Place place = pointeeOf(start->expr, start->evaluator);
    if (!place.steps.empty() && !place.steps.back().field) {
      place.advance(
          Polynomial{{symbol(freshUnknown(scope.cite(holder) + " moves within one statement"))}});
      return place;
    }
  }
  const Place place = placeOf(holder, evaluator);
  if (scope.isInternal(place.root) || scope.declared.contains(place.root) ||
      (scope.written.contains(place.root) && !place.root->getType()->isPointerType()))
    throw Refusal{fmt::format("the pointer {} changes within the loops", scope.cite(holder)),
                  "Leave the pointer as it is and use a subscript.", "pointer"};
  return firstElement(place);
}

/// No access can happen where the choice is null.
Place chosenPointee(const ConditionalOperator* choice, const Evaluator& evaluator) {
  Scope& scope = evaluator.scope();
  const Outcomes outcomes = evaluator.outcomes(choice->getCond());
  bool byData = !outcomes.holds.is_disjoint(outcomes.fails);
  Position position;
  for (const auto& [branch, points] : {std::pair(choice->getTrueExpr(), outcomes.holds),
                                       std::pair(choice->getFalseExpr(), outcomes.fails)}) {
    if (points.is_empty())
      continue;
    if (branch->isNullPointerConstant(scope.unit.context, Expr::NPC_NeverValueDependent) ||
        constantOf(branch->IgnoreParenCasts(), scope.unit.context) == 0) {
      byData = true;
      continue;
    }
    const Place place = pointeeOf(branch, evaluator.where(points).underData(byData));
    byData |= place.chosenByData;
    llvm::append_range(position, place.choices(points));
  }
  if (position.empty() || llvm::any_of(position, [&](const Choice& one) {
        return scope.isInternal(one.place.root) || one.place.steps.empty() ||
               one.place.steps.back().field;
      }))
    throw Refusal{scope.cite(choice) + " does not choose between arrays",
                  "Make the choice with an if around the statements.", "pointer"};
  Place place = pointeeAt(byData ? position : joined(position));
  place.chosenByData = byData;
  return place;
}

bool isSameRow(const Place& left, const Place& right) {
  const auto same = [](const auto& steps) {
    const auto& [one, other] = steps;
    return one.field ||
           (one.subscript && other.subscript &&
            simplified(sumOf(*one.subscript, negated(*other.subscript)), always()).empty());
  };
  return left.key() == right.key() &&
         llvm::all_of(llvm::zip(llvm::drop_end(left.steps), llvm::drop_end(right.steps)), same);
}

} // namespace

ArrayKey Place::key() const {
  ArrayKey key{root};
  for (const Step& step : steps)
    key.way.push_back(step.field);
  return key;
}

std::optional<Code> Place::fixedCode(const Unit& unit) const {
  if (!fork.empty())
    return std::nullopt;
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

Position Place::choices(const isl::set& points) const {
  if (fork.empty())
    return {{points, *this}};
  Position all;
  for (Choice choice : fork) {
    choice.where = choice.where.intersect(points).coalesce();
    if (steps.front().stated)
      choice.place.advance(steps.front().subscript);
    llvm::append_range(choice.place.steps, llvm::drop_begin(steps));
    if (!choice.where.is_empty())
      all.push_back(choice);
  }
  return all;
}

Place pointeeAt(const Position& position) {
  if (position.size() == 1)
    return position.front().place;
  return {position.front().place.root, {{.subscript = Polynomial()}}, position};
}

std::optional<Polynomial> distanceBetween(const Expr* left, const Expr* right,
                                          const Evaluator& evaluator, bool anyTwo) {
  Place to;
  Place from;
  try {
    to = pointeeOf(left, evaluator);
    from = pointeeOf(right, evaluator);
  } catch (const Refusal&) {
    return std::nullopt;
  }
  for (const Place* place : {&to, &from})
    if (!place->fork.empty() || place->chosenByData || place->steps.empty() ||
        !place->steps.back().subscript || hasUnknowns(*place->steps.back().subscript))
      return std::nullopt;
  Polynomial distance = sumOf(*to.steps.back().subscript, negated(*from.steps.back().subscript));
  if (isSameRow(to, from))
    return distance;
  Scope& scope = evaluator.scope();
  if (!anyTwo || to.steps.size() != 1 || from.steps.size() != 1 || scope.isLocal(to.root) ||
      scope.isLocal(from.root) || scope.isInternal(to.root) || scope.isInternal(from.root))
    return std::nullopt;
  // The end is the one that the loops do not move, or else the one that is declared later.
  const auto rank = [&](const VarDecl* root) {
    return std::tuple(root->getType()->isPointerType(), !scope.written.contains(root),
                      scope.unit.offset(root->getLocation()));
  };
  const bool forward = rank(to.root) > rank(from.root);
  const VarDecl* end = forward ? to.root : from.root;
  const VarDecl* begin = forward ? from.root : to.root;
  if (!end->getType()->isPointerType())
    return std::nullopt;
  const Code code{Code::Kind::Binary,
                  longType(),
                  Operator::Subtract,
                  {variableCode(end, scope.unit), variableCode(begin, scope.unit)}};
  const isl::pw_aff length =
      scope.parameter({}, end->getNameAsString(), code, scope.unit.context.LongTy);
  return sumOf(distance, {{forward ? length : length.neg()}});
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
                "Put it in a variable that is declared before the loops.", "pointer"};
}

Place pointeeOf(const Expr* pointer, const Evaluator& evaluator) {
  pointer = pointer->IgnoreParens();
  if (const std::optional<Position> moved =
          targetOf(pointer) ? positionAt(pointer, evaluator) : std::nullopt)
    return pointeeAt(*moved);
  if (const Expr* moved = targetOf(pointer);
      moved && walksWithinStatement(variableOf(moved), evaluator.scope()))
    return loadedPointee(moved->IgnoreParens(), evaluator);
  if (const auto* choice = dyn_cast<ConditionalOperator>(pointer))
    return chosenPointee(choice, evaluator);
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
                  "Convert the pointer once, into a variable before the loops.", "type"};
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
      "Use one array with a subscript.", "pointer"};
}

std::optional<Place> findPlace(const Expr* object, const Evaluator& evaluator) {
  try {
    return placeOf(object, evaluator);
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

} // namespace espalier::c
