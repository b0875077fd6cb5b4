#include "core/frontend/c/induction.h"

#include "core/frontend/c/bodies.h"
#include "core/frontend/c/refusal.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

/// Trials nest as their loops do, and each doubles the work.
constexpr int mostTrials = 256;
constexpr int longestRotation = 8;

bool holds(const std::vector<isl::id>& symbols, const isl::id& wanted) {
  return llvm::any_of(symbols, [&](const isl::id& id) { return id.get() == wanted.get(); });
}

/// Those that it depends on within the domain.
std::vector<isl::id> symbolsOf(const Position& position, const isl::set& domain) {
  std::vector<isl::id> found;
  for (const Choice& choice : position) {
    llvm::append_range(found, symbolsIn(choice.where.gist(domain)));
    for (const Step& step : choice.place.steps)
      if (step.subscript)
        llvm::append_range(found, symbolsIn(*step.subscript));
  }
  return found;
}

bool isSame(const Position& left, const Position& right) {
  return llvm::all_of(left, [&](const Choice& one) {
    return llvm::all_of(right, [&](const Choice& other) {
      const isl::set both = one.where.intersect(other.where);
      return both.is_empty() ||
             (one.place.key() == other.place.key() &&
              llvm::all_of(llvm::zip(one.place.steps, other.place.steps), [&](const auto& steps) {
                const auto& [own, others] = steps;
                return own.field ||
                       simplified(sumOf(*own.subscript, negated(*others.subscript)), both).empty();
              }));
    });
  });
}

struct Carried {
  const VarDecl* variable;
  isl::id marker; ///< Its value when the iteration begins; for a pointer, an offset from itself.
  Position start;
  Position end; ///< After an iteration, in terms of the markers. Empty if that is not known.
};

class Solver {
public:
  Solver(const std::vector<Carried>& carried, const isl::id& iterator, long step,
         const isl::set& domain, Scope& scope)
      : carried_(carried), iterator_(iterator), step_(step), domain_(domain), scope_(scope) {
    const isl::pw_aff first = firstOf(domain, iterator, step).gist(domain);
    count_ = symbol(iterator).sub(first).div(constant(step)).floor().coalesce();
  }

  Positions solve() {
    for (const Carried& one : carried_)
      if (!one.end.empty() && !solveWalk(one))
        solveRotation(one);
    for (size_t round = 0; round < carried_.size(); ++round)
      for (const Carried& one : carried_)
        if (!one.end.empty() && !solved_.contains(one.variable))
          solveWrapAround(one);
    return solved_;
  }

private:
  std::vector<const Carried*> neededBy(const Position& position) const {
    const std::vector<isl::id> symbols = symbolsOf(position, domain_);
    std::vector<const Carried*> needed;
    for (const Carried& one : carried_)
      if (holds(symbols, one.marker))
        needed.push_back(&one);
    return needed;
  }

  bool changesWithIterator(const Position& position) const {
    return holds(symbolsOf(position, domain_), iterator_);
  }

  /// What an iteration leaves if it begins with these values.
  std::optional<Position> after(const Carried& one, const Positions& values) const {
    Position result = one.end;
    for (const Carried* needed : neededBy(one.end)) {
      const auto value = values.find(needed->variable);
      if (value == values.end() || value->second.empty())
        return std::nullopt;
      if (needed->variable->getType()->isPointerType()) {
        result = rebased(result, *needed, value->second);
      } else if (const std::optional<isl::pw_aff> affine = affineValue(offsetOf(value->second))) {
        result = substituted(result, needed->marker, *affine);
      }
    }
    result = restricted(result, domain_);
    return neededBy(result).empty() && domain_.is_subset(domainOf(result))
               ? std::optional(joined(result))
               : std::nullopt;
  }

  /// The position with the pointer's value in the place of its marker.
  static Position rebased(const Position& position, const Carried& pointer, const Position& value) {
    Position result;
    for (Choice choice : position) {
      std::optional<Polynomial>& first = choice.place.steps.front().subscript;
      if (choice.place.root == pointer.variable && first &&
          holds(symbolsIn(*first), pointer.marker)) {
        first = simplified(sumOf(*first, {{symbol(pointer.marker).neg()}}), choice.where);
        choice.place.fork = value;
      }
      llvm::append_range(result, choice.place.choices(choice.where));
    }
    return result;
  }

  bool solveWalk(const Carried& one) {
    const Place& place = one.end.front().place;
    if (one.end.size() != 1 || place.steps.size() != 1 ||
        (place.root && place.root != one.variable))
      return false;
    Polynomial step = simplified(sumOf(offsetOf(one.end), {{symbol(one.marker).neg()}}), domain_);
    if (const Position amount = integerAt(step, domain_);
        !neededBy(amount).empty() || changesWithIterator(amount))
      return false;
    // An inner loop over n elements adds max(n, 0), which makes no row of a flattened array.
    isl::set usual = always();
    const Polynomial plain = forLargeSizes(step, usual);
    if (scope_.avoid(domain_.subtract(usual), domain_,
                     fmt::format("no loop that moves {} has a negative length",
                                 one.variable->getNameAsString())))
      step = simplified(plain, domain_);
    const std::optional<Polynomial> offset = productOf({{count_}}, step);
    if (offset)
      solved_[one.variable] = restricted(advanced(one.start, *offset), domain_);
    return offset.has_value();
  }

  /// Follows the variable and those that it depends on until they are all back where they began.
  void solveRotation(const Carried& one) {
    std::vector<const Carried*> group = {&one};
    for (size_t at = 0; at < group.size(); ++at) {
      if (group[at]->end.empty() || changesWithIterator(group[at]->end))
        return;
      for (const Carried* needed : neededBy(group[at]->end))
        if (!llvm::is_contained(group, needed))
          group.push_back(needed);
    }
    Positions values;
    for (const Carried* member : group)
      values[member->variable] = member->start;
    std::vector<Position> turns;
    for (bool back = false; !back;) {
      if (std::ssize(turns) == longestRotation)
        return;
      turns.push_back(values.at(one.variable));
      back = true;
      for (const Positions before = values; const Carried* member : group) {
        const std::optional<Position> next = after(*member, before);
        if (!next)
          return;
        values[member->variable] = *next;
        back = back && isSame(*next, member->start);
      }
    }
    const isl::pw_aff turn = modulo(count_, constant(std::ssize(turns)));
    Position all;
    for (long at = 0; const Position& position : turns)
      llvm::append_range(all, restricted(position, domain_.intersect(turn.eq_set(constant(at++)))));
    solved_[one.variable] = joined(all);
  }

  void solveWrapAround(const Carried& one) {
    const std::optional<Position> left = after(one, solved_);
    if (!left)
      return;
    const isl::set first = domain_.intersect(count_.eq_set(constant(0)));
    Position all = restricted(one.start, first);
    llvm::append_range(
        all, restricted(substituted(*left, iterator_, symbol(iterator_).sub(constant(step_))),
                        domain_.subtract(first)));
    solved_[one.variable] = joined(all);
  }

  const std::vector<Carried>& carried_;
  isl::id iterator_;
  long step_;
  isl::set domain_;
  Scope& scope_;
  isl::pw_aff count_; ///< The iterations before this one.
  Positions solved_;
};

/// Fills in the ends, and leaves the scope as it was.
void readOnTrial(std::vector<Carried>& carried, Scope& scope, const isl::set& domain,
                 const std::function<void()>& readIteration) {
  Walks walks = scope.walks();
  const auto values = scope.values;
  const auto inlined = scope.inlined;
  const auto premises = scope.premises;
  scope.walks().inTrial = true;
  for (const Carried& one : carried) {
    Position marked = integerAt({{symbol(one.marker)}}, domain);
    marked.front().place.root = one.variable->getType()->isPointerType() ? one.variable : nullptr;
    setPosition(one.variable, marked, domain, scope);
  }
  try {
    readIteration();
    for (Carried& one : carried)
      if (const Position end = restricted(positionOf(one.variable, scope), domain);
          domain.is_subset(domainOf(end)))
        one.end = end;
  } catch (const Refusal&) {
    // Integers can still be stored.
    if (llvm::any_of(carried,
                     [](const Carried& one) { return one.variable->getType()->isPointerType(); }))
      throw;
  }
  walks.trials = scope.walks().trials;
  scope.walks() = walks;
  scope.values = values;
  scope.inlined = inlined;
  scope.premises = premises;
}

} // namespace

Induction::Induction(const LoopParts& loop, Scope& scope, const isl::set& around, bool outermost)
    : loop_(loop), parts_{loop.testsLast ? nullptr : loop.test, loop.body, loop.increment},
      scope_(scope), around_(around) {
  std::set<const VarDecl*> own;
  for (const Stmt* node : descendants(loop.body))
    llvm::for_each(declaredBy(node), [&](const VarDecl* variable) { own.insert(variable); });
  Walks& walks = scope.walks();
  std::vector<const VarDecl*> changing = loop.changing();
  for (const Stmt* part : parts_)
    llvm::append_range(changing, walks.fields.assignedIn(part));
  for (const VarDecl* variable : changing) {
    if (own.contains(variable) || (!isMovingPointer(variable, scope) && !scope.tracked(variable)))
      continue;
    if (outermost && startsFromEntry(variable)) {
      walks.fromEntry.insert(variable);
      const isl::pw_aff value =
          scope.parameter({variable}, variable->getNameAsString(),
                          variableCode(variable, scope.unit), variable->getType());
      walks.positions[variable] = integerAt({{value}}, always());
    }
    starts_[variable] = positionOf(variable, scope);
  }
  before_ = walks.positions;
  for (const auto& [variable, _] : starts_)
    if (variable->getType()->isPointerType() || walks.fromEntry.contains(variable))
      walks.positions[variable] = {};
    else
      walks.positions.erase(variable);
}

/// Whether the integer is such as n in `while (n--) *to++ = 0`, or k in `a[k++] = 0` after code
/// that is no part of the region. Its value then becomes a parameter, which nothing must read
/// afterwards.
bool Induction::startsFromEntry(const VarDecl* variable) const {
  const auto isTestedBy = [&](const Stmt* loop) {
    return llvm::is_contained(variablesIn(partsOf(loop).test), variable);
  };
  const auto moves = [&](const VarDecl* other) {
    return other != variable &&
           (isMovingPointer(other, scope_) || (scope_.tracked(other) && readsFirst(parts_, other)));
  };
  return scope_.tracked(variable) && positionOf(variable, scope_).empty() &&
         !scope_.declared.contains(variable) &&
         (isa<ParmVarDecl>(variable) || variable->hasInit()) && readsFirst(parts_, variable) &&
         !llvm::is_contained(variablesIn(loop_.init), variable) &&
         !scope_.facts.liveAfter(scope_.items.back(), variable) &&
         llvm::all_of(scope_.items,
                      [&](const Stmt* item) {
                        return unwrapped(item) == loop_.loop ||
                               !llvm::is_contained(variablesIn(item), variable);
                      }) &&
         llvm::none_of(loopsIn(loop_.body), isTestedBy) &&
         (!isTestedBy(loop_.loop) || llvm::any_of(loop_.changing(), moves));
}

Position Induction::startOf(const VarDecl* variable) const {
  const auto start = starts_.find(variable);
  if (start == starts_.end() || !around_.is_subset(domainOf(start->second)))
    losePosition(variable, scope_);
  return restricted(start->second, around_);
}

void Induction::enter(const isl::id& iterator, long step, const isl::set& domain,
                      const std::function<void()>& readIteration) {
  std::vector<Carried> carried;
  for (const auto& [variable, start] : starts_)
    if (domainOf(positionOf(variable, scope_)).is_empty() &&
        (readsFirst(parts_, variable) || scope_.walks().fields.fieldOf(variable)) &&
        !domain.is_empty() && around_.is_subset(domainOf(start)))
      carried.push_back({variable, freshIterator("before"), restricted(start, around_)});
  if (carried.empty() || ++scope_.walks().trials > mostTrials)
    return;
  readOnTrial(carried, scope_, domain, readIteration);
  for (const auto& [variable, position] : Solver(carried, iterator, step, domain, scope_).solve())
    setPosition(variable, position, domain, scope_);
}

Positions Induction::leave() {
  Positions last = std::exchange(scope_.walks().positions, before_);
  std::erase_if(last, [&](const auto& entry) {
    return !starts_.contains(entry.first) || !scope_.facts.liveAfter(loop_.loop, entry.first);
  });
  return last;
}

void Induction::forget() {
  for (const auto& [variable, _] : leave())
    losePosition(variable, scope_);
}

} // namespace espalier::c
