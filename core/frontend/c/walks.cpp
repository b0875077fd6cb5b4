#include "core/frontend/c/walks.h"

#include "core/frontend/c/bodies.h"
#include "core/frontend/c/control_flow.h"
#include "core/frontend/c/refusal.h"
#include "core/frontend/c/value_code.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

/// What the pointer points to before the region.
Place entryOf(const VarDecl* pointer, const Scope& scope) {
  const Place* field = scope.walks().fields.fieldOf(pointer);
  Place place = field ? *field : Place{pointer};
  place.steps.push_back({.subscript = Polynomial()});
  return place;
}

/// Whether the place differs from what the pointer first points to in its last subscript at most.
bool isAlongEntry(const Place& place, const VarDecl* pointer, const Scope& scope) {
  return place.key() == entryOf(pointer, scope).key() &&
         llvm::none_of(llvm::drop_end(place.steps), std::mem_fn(&Step::stated));
}

/// The variable that just this node names, or that stands for it.
const VarDecl* namedBy(const Stmt* node, const Scope& scope) {
  return isa<DeclRefExpr, MemberExpr>(node) ? scope.walks().fields.variableOf(cast<Expr>(node))
                                            : nullptr;
}

/// Whether a call in the code may name the global variable.
bool isNamedByCallee(const Stmt* code, const VarDecl* variable,
                     std::set<const FunctionDecl*>& seen) {
  return llvm::any_of(descendants(code), [&](const Stmt* node) {
    const auto* call = dyn_cast<CallExpr>(node);
    if (!call || call->getBuiltinCallee())
      return false;
    const FunctionDecl* function = Frame::definitionFor(call, nullptr);
    return !function || (seen.insert(function).second &&
                         (llvm::is_contained(variablesIn(function->getBody()), variable) ||
                          isNamedByCallee(function->getBody(), variable, seen)));
  });
}

/// Generated code leaves the pointer as it is until the end, which nothing else must notice.
void requireUnwatched(const VarDecl* pointer, const Scope& scope) {
  std::set<const FunctionDecl*> seen;
  const bool watched =
      scope.facts.addressTaken(pointer) || pointer->getType().isVolatileQualified() ||
      (pointer->hasGlobalStorage() && llvm::any_of(scope.items, [&](const Stmt* item) {
         return isNamedByCallee(item, pointer, seen);
       }));
  if (watched)
    throw Refusal{fmt::format("the pointer {} changes within the loops, and other code can see it",
                              pointer->getNameAsString()),
                  "Move a local copy of it.", "pointer"};
}

Position knownPosition(const VarDecl* variable, const isl::set& points, Scope& scope) {
  Position position = restricted(positionOf(variable, scope), points);
  if (!points.is_subset(domainOf(position)))
    losePosition(variable, scope);
  return position;
}

/// Whether the integer is part of a sum that is a subscript, where its type does not matter.
bool isInSubscript(const Stmt* node, const Facts& facts) {
  const Stmt* user = facts.parent(node);
  const auto* sum = dyn_cast_or_null<BinaryOperator>(user);
  const auto* conversion = dyn_cast_or_null<ImplicitCastExpr>(user);
  if (isa_and_nonnull<ParenExpr>(user) ||
      (conversion && conversion->getCastKind() == CK_LValueToRValue) ||
      (sum && sum->isAdditiveOp() && sum->getType()->isSignedIntegerType()))
    return isInSubscript(user, facts);
  return isa_and_nonnull<ArraySubscriptExpr>(user);
}

/// Where some term of the sum has a factor.
isl::set whereNotZero(const Polynomial& sum) {
  isl::set points = never();
  for (const Term& term : sum)
    points = points.unite(term.factor.ne_set(constant(0)));
  return points;
}

void pinMove(const Expr* move, Scope& scope, const isl::set& points) {
  const VarDecl* variable = variableOf(targetOf(move));
  const auto* unary = dyn_cast<UnaryOperator>(move);
  try {
    Evaluator evaluator(scope, points);
    const Position after = valueAfter(move, evaluator);
    evaluator.commit();
    scope.walks().pins[move] = {
        unary && unary->isPostfix() ? knownPosition(variable, points, scope) : after, points};
    setPosition(variable, after, points, scope);
  } catch (const NotAffine& cause) {
    if (!isPointer(variable))
      scope.store(variable, cause);
    losePosition(variable, scope);
  }
}

} // namespace

bool isMovingPointer(const VarDecl* variable, const Scope& scope) {
  return variable && isPointer(variable) &&
         (scope.written.contains(variable) || scope.walks().fields.fieldOf(variable)) &&
         !scope.inlined.contains(variable) && !scope.isInternal(variable);
}

bool walksWithinStatement(const VarDecl* variable, const Scope& scope) {
  return variable && isPointer(variable) && scope.isInternal(variable) &&
         !scope.facts.addressTaken(variable) &&
         llvm::all_of(scope.facts.writes(variable),
                      llvm::IsaPred<UnaryOperator, CompoundAssignOperator>);
}

std::string unusedName(std::string wanted, const Unit& unit) {
  while (unit.context.Idents.find(wanted) != unit.context.Idents.end())
    wanted += '_';
  return wanted;
}

Code iteratorCode(const VarDecl* iterator, const Scope& scope) {
  const std::string name = iterator->getNameAsString();
  const bool walks = isPointer(iterator) || scope.walks().fromEntry.contains(iterator);
  return build::variable(walks ? unusedName(name + "_at", scope.unit) : name,
                         isPointer(iterator) ? longType()
                                             : valueTypeOf(iterator->getType(), scope.unit));
}

Position positionOf(const VarDecl* variable, const Scope& scope) {
  if (const auto value = scope.values.find(variable); value != scope.values.end())
    return integerAt({{value->second}}, value->second.domain());
  const Positions& positions = scope.walks().positions;
  if (const auto position = positions.find(variable); position != positions.end())
    return position->second;
  return isPointer(variable) ? Position{{always(), entryOf(variable, scope)}} : Position();
}

void setPosition(const VarDecl* variable, const Position& value, const isl::set& where,
                 Scope& scope) {
  Positions& positions = scope.walks().positions;
  if (isPointer(variable)) {
    requireUnwatched(variable, scope);
  } else if (const auto affine = value.size() == 1 ? affineValue(offsetOf(value)) : std::nullopt;
             affine && !positions.contains(variable) &&
             !scope.walks().fromEntry.contains(variable)) {
    isl::pw_aff& known = scope.values.try_emplace(variable, undefined()).first->second;
    known = known.subtract_domain(where).union_add(affine->intersect_params(where)).coalesce();
    return;
  }
  Position all = restricted(positionOf(variable, scope), where.complement());
  llvm::append_range(all, restricted(value, where));
  all = joined(all);
  scope.values.erase(variable);
  positions.erase(variable);
  const bool positioned = isPointer(variable) || scope.walks().fromEntry.contains(variable);
  if (const auto affine = positioned || all.empty() ? std::nullopt : affineValue(offsetOf(all)))
    scope.values[variable] = affine->intersect_params(domainOf(all)).coalesce();
  else if (positioned || !all.empty())
    positions[variable] = all;
}

std::optional<Position> positionAt(const Expr* expr, const Evaluator& evaluator) {
  expr = expr->IgnoreParens();
  Scope& scope = evaluator.scope();
  const Walks& walks = scope.walks();
  // Code that never runs is read too, and needs some value.
  const auto within = [&](const Position& position) {
    const Position here = restricted(position, evaluator.domain());
    return here.empty() ? position : here;
  };
  if (const auto pin = walks.pins.find(expr); pin != walks.pins.end())
    return within(pin->second.position);
  const VarDecl* variable = namedBy(expr, scope);
  if (!isMovingPointer(variable, scope) &&
      !(walks.positions.contains(variable) && scope.tracked(variable)))
    return std::nullopt;
  const Position position = positionOf(variable, scope);
  if (position.empty() || !evaluator.domain().is_subset(domainOf(position)))
    losePosition(variable, scope);
  return within(position);
}

void losePosition(const VarDecl* variable, Scope& scope) {
  if (!isPointer(variable) ||
      (scope.isLocal(variable) && !scope.setbacks.stored.contains(variable)))
    scope.store(variable);
  throw Refusal{fmt::format("where the pointer {} points does not follow from the iterators",
                            variable->getNameAsString()),
                "Move it by the same amount in each iteration, or use a subscript.", "pointer"};
}

Position valueFor(const VarDecl* variable, const Expr* value, Evaluator& evaluator) {
  if (!isPointer(variable))
    return integerAt(polynomialOf(value, evaluator), evaluator.domain());
  const Place place = pointeeOf(value, evaluator);
  const Position position = place.choices(evaluator.domain());
  const auto isKnown = [](const Step& step) {
    return step.field || (step.subscript && !hasUnknowns(*step.subscript));
  };
  if (place.chosenByData || !llvm::all_of(position, [&](const Choice& choice) {
        return !choice.place.steps.empty() && !choice.place.steps.back().field &&
               llvm::all_of(choice.place.steps, isKnown);
      }))
    losePosition(variable, evaluator.scope());
  return joined(position);
}

Position valueAfter(const Expr* assignment, Evaluator& evaluator) {
  Scope& scope = evaluator.scope();
  const VarDecl* variable = scope.walks().fields.variableOf(targetOf(assignment));
  const auto* binary = dyn_cast<BinaryOperator>(assignment);
  if (binary && binary->getOpcode() == BO_Assign)
    return valueFor(variable, binary->getRHS(), evaluator);
  const Position old = knownPosition(variable, evaluator.domain(), scope);
  if (binary && binary->getOpcode() == BO_XorAssign &&
      !mayWrap(variable->getType(), scope.unit.context) &&
      constantOf(binary->getRHS(), scope.unit.context) == 1)
    if (const std::optional<isl::pw_aff> value = affineValue(offsetOf(old)))
      return integerAt({{withLowBitFlipped(*value)}}, evaluator.domain());
  if (binary && binary->getOpcode() != BO_AddAssign && binary->getOpcode() != BO_SubAssign)
    losePosition(variable, scope);
  const Polynomial amount =
      binary ? polynomialOf(binary->getRHS(), evaluator) : Polynomial{{constant(1)}};
  const bool adds = binary ? binary->getOpcode() == BO_AddAssign
                           : cast<UnaryOperator>(assignment)->isIncrementOp();
  const Position value = advanced(old, adds ? amount : negated(amount));
  const ASTContext& context = scope.unit.context;
  if (isPointer(variable) || (!mayWrap(variable->getType(), context) &&
                              (!binary || binary->getRHS()->getType() == assignment->getType())))
    return value;
  const unsigned width = context.getIntWidth(variable->getType());
  if (const std::optional<isl::pw_aff> affine = affineValue(offsetOf(value)))
    evaluator.require(*affine, variable->getType(), assignment);
  else if (width < context.getIntWidth(context.IntTy))
    losePosition(variable, scope);
  else
    scope.narrowSubscripts |= width < 64;
  return value;
}

void pinPositions(Items code, Scope& scope, const isl::set& points, bool lasting) {
  Walks& walks = scope.walks();
  std::vector<const Stmt*> nodes;
  std::set<const VarDecl*> own;
  for (const Stmt* part : code)
    llvm::append_range(nodes, descendants(part));
  for (const Stmt* node : nodes)
    llvm::for_each(declaredBy(node), [&](const VarDecl* variable) { own.insert(variable); });
  const auto isFollowed = [&](const VarDecl* variable) {
    return variable && !own.contains(variable) &&
           (isMovingPointer(variable, scope) || scope.tracked(variable));
  };

  // The effects of any other change are refused, or make its variable a stored one.
  std::set<const Stmt*> done;
  const auto* whole = code.size() == 1 ? dyn_cast<Expr>(code.front()) : nullptr;
  const std::vector<const Expr*> moves = whole ? movesIn(whole) : std::vector<const Expr*>();
  for (const Expr* node : llvm::reverse(moves)) {
    const VarDecl* variable = variableOf(targetOf(node));
    if (!isFollowed(variable) ||
        llvm::count(variablesIn(whole), variable) != llvm::count(variablesIn(node), variable))
      continue;
    if (!walks.pins.contains(node))
      pinMove(node, scope, points);
    llvm::for_each(descendants(node), [&](const Stmt* part) { done.insert(part); });
  }
  for (const Stmt* node : nodes) {
    const VarDecl* variable = namedBy(node, scope);
    if (!isFollowed(variable) || done.contains(node) || walks.pins.contains(node))
      continue;
    const auto iterates = [&](const auto& iterator) {
      const auto value = scope.values.find(variable);
      return value != scope.values.end() && iterator.second.code.text == variable->getName() &&
             equal(value->second, symbol(iterator.second.symbol));
    };
    if (isPointer(variable) || walks.positions.contains(variable) ||
        (lasting && !scope.facts.writes(variable).empty() &&
         llvm::none_of(walks.iterators, iterates)))
      walks.pins[node] = {knownPosition(variable, points, scope), points};
  }
}

std::map<const Stmt*, Code> substitutesIn(Scope& scope) {
  std::map<const Stmt*, Code> substitutes;
  for (const auto& [node, pin] : scope.walks().pins) {
    const QualType declared = cast<Expr>(node)->getType();
    const espalier::Type type = valueTypeOf(declared, scope.unit);
    const Code code = codeOf(pin.position, pin.points, scope);
    const bool fits =
        type.isPointer() ? type.target().isConst || !code.type.decayed().target().isConst
                         : code.type.name == type.name || (!mayWrap(declared, scope.unit.context) &&
                                                           isInSubscript(node, scope.facts));
    substitutes[node] = fits ? code : build::cast(type, code);
  }
  return substitutes;
}

std::vector<FinalValueDescription> finalPositions(Scope& scope) {
  std::vector<FinalValueDescription> values;
  for (auto [variable, position] : scope.walks().positions) {
    if (scope.isLocal(variable) || !scope.facts.liveAfter(scope.items.back(), variable))
      continue;
    for (Choice& choice : position)
      if (isPointer(variable) && isAlongEntry(choice.place, variable, scope))
        choice.where = choice.where.intersect(whereNotZero(offsetOf({choice}))).coalesce();
    const isl::set where = domainOf(position).gist(scope.assumed());
    if (where.is_disjoint(scope.assumed()))
      continue;
    llvm::for_each(symbolsIn(where), [&](const isl::id& id) { scope.need(id); });
    const espalier::Type type = valueTypeOf(variable->getType(), scope.unit);
    const Code code = codeOf(restricted(position, scope.assumed()), where, scope);
    const bool fits =
        !type.isPointer() || type.target().isConst || !code.type.decayed().target().isConst;
    const Code value = fits ? code : build::cast(type, code);
    const Place* field = scope.walks().fields.fieldOf(variable);
    values.push_back({(field ? field->root : variable)->getNameAsString(),
                      toText(constant(0).intersect_params(where)),
                      std::make_shared<const Code>(
                          field ? build::assign(*field->fixedCode(scope.unit), value) : value)});
  }
  return values;
}

} // namespace espalier::c
