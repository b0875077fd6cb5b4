// Arithmetic on positions.

#include "core/frontend/c/walks.h"

namespace espalier::c {

Position integerAt(const Polynomial& value, const isl::set& where) {
  return {{where, {.steps = {{.subscript = value, .stated = true}}}}};
}

const Polynomial& offsetOf(const Position& position) {
  return *position.front().place.steps.back().subscript;
}

Position advanced(Position position, const Polynomial& offset) {
  for (Choice& choice : position)
    choice.place.advance(offset);
  return position;
}

Position restricted(const Position& position, const isl::set& points) {
  Position result;
  for (Choice choice : position) {
    choice.where = choice.where.intersect(points).coalesce();
    if (choice.where.is_empty())
      continue;
    for (Step& step : choice.place.steps)
      if (step.subscript)
        step.subscript = simplified(*step.subscript, choice.where);
    result.push_back(choice);
  }
  return result;
}

Position joined(const Position& position) {
  Position result;
  for (const Choice& choice : position) {
    const auto like = llvm::find_if(
        result, [&](const Choice& other) { return other.place.key() == choice.place.key(); });
    if (like == result.end()) {
      result.push_back(choice);
      continue;
    }
    for (auto [own, other] : llvm::zip(like->place.steps, choice.place.steps)) {
      own.stated |= other.stated;
      if (own.subscript && other.subscript)
        own.subscript = merged(*own.subscript, like->where, *other.subscript, choice.where);
      else
        own.subscript.reset();
    }
    like->where = like->where.unite(choice.where).coalesce();
  }
  return result;
}

isl::set domainOf(const Position& position) {
  isl::set points = never();
  for (const Choice& choice : position)
    points = points.unite(choice.where);
  return points.coalesce();
}

Position substituted(const Position& position, const isl::id& symbol, const isl::pw_aff& by) {
  Position result = position;
  for (Choice& choice : result) {
    choice.where = substitute(constant(0).intersect_params(choice.where), symbol, by).domain();
    for (Step& step : choice.place.steps)
      if (step.subscript)
        for (Term& term : *step.subscript)
          term.factor = substitute(term.factor, symbol, by);
  }
  return restricted(result, always());
}

} // namespace espalier::c
