// The edges of a loop are the values at which something else happens than in most: a subscript is
// clamped or wraps around, a test for padding fails, or a window reaches past the start of its
// signal.

#include "core/steps/steps.h"
#include "core/steps/storage.h"
#include "core/steps/twins.h"
#include "core/steps/wraps.h"

namespace espalier {
namespace {

/// A part of a loop that is narrower than this is never its interior.
constexpr long narrowest = 4;

/// The most that dimension `position` can vary while the others stay as they are.
isl::val widthOf(const isl::set& points, int position) {
  const isl::map values = splitAt(leading(points, position + 1), position);
  return values.is_empty() ? toVal(0)
                           : greatestOf(values.reverse().apply_range(values).deltas(), 0);
}

isl::set withoutConstraintsOn(const isl::set& points, int position) {
  return isl::manage(
      isl_set_drop_constraints_involving_dims(points.copy(), isl_dim_set, position, 1));
}

/// Values of the loops down to one loop, at its start and at its end.
struct Edges {
  isl::set first;
  isl::set last;
};

class EdgeFinder {
public:
  EdgeFinder(const State& state, const LoopRef& loop)
      : state_(state), loop_(loop), order_(*state.program, state.tree),
        position_(static_cast<int>(loopsAround(state.tree, loop).size())) {
    for (const Placement* placement : order_.below(loop.band)) {
      const isl::set own = outerValues(*placement).range();
      values_ = values_ ? values_->unite(own) : own;
    }
    if (!values_)
      refuse(state, loop, nameOf(state, loop) + " never runs");
    values_ = values_->coalesce();
    const isl::set none = isl::set::empty(values_->space());
    edges_ = {none, none};
  }

  /// The instances before the interior, in it, and after it.
  std::array<isl::union_set, 3> parts() {
    for (const Placement* placement : order_.below(loop_.band))
      addEdgesOf(*placement);
    const isl::set first = edges_->first.coalesce();
    const isl::set last = edges_->last.subtract(first).coalesce();
    const isl::set interior = first.unite(last).complement().coalesce();
    return {instancesAt(first), instancesAt(interior), instancesAt(last)};
  }

  /// For each wrap-around that moves with the loop, the instances in which it is as usual.
  const std::vector<isl::set>& wrapsOf(const Placement& placement) {
    const auto [known, isNew] = wraps_.try_emplace(&placement);
    if (!isNew)
      return known->second;
    return known->second =
               interiorsOfWraps(*state_.program, placement, placement.levelOf(loop_),
                                [&](const isl::set& instances) {
                                  return widthOf(instances.intersect_params(state_.program->context)
                                                     .apply(outerValues(placement)),
                                                 position_);
                                });
  }

  /// The statements that have such wrap-arounds, among those that are `wanted`.
  std::vector<const Statement*> wrapping(bool (*wanted)(const Statement&) = nullptr) {
    std::vector<const Statement*> found;
    for (const Placement* placement : order_.below(loop_.band))
      if (const Statement* own = &state_.program->statements[placement->statement];
          std::ranges::count(found, own) == 0 && (!wanted || wanted(*own)) &&
          !wrapsOf(*placement).empty())
        found.push_back(own);
    return found;
  }

private:
  isl::map outerValues(const Placement& placement) const {
    return placement.values(placement.levelOf(loop_) + 1);
  }

  isl::union_set instancesAt(const isl::set& values) const {
    isl::union_set instances = isl::union_set::empty(values.ctx());
    for (const Placement* placement : order_.below(loop_.band))
      instances = instances.unite(outerValues(*placement)
                                      .intersect_range(values)
                                      .domain()
                                      .coalesce()
                                      .gist(placement->instances)
                                      .coalesce());
    return instances;
  }

  void addEdgesOf(const Placement& placement) {
    const isl::map all = placement.values(placement.levels.size());
    addEdgesOf(placement.instances.apply(all));
    for (const isl::set& usual : wrapsOf(placement))
      addEdgesOfWrap(placement, usual);
    for (const Access& access : state_.program->statements[placement.statement].accesses) {
      if (!access.exact || !access.relation.is_single_valued())
        continue;
      access.relation.intersect_domain(placement.instances)
          .as_pw_multi_aff()
          .coalesce()
          .foreach_piece([&](const isl::set& where, const isl::multi_aff& element) {
            if (followsLoop(placement, element.as_map().intersect_domain(where)))
              addEdgesOf(where.apply(all));
          });
    }
  }

  /// The edges are all iterations in which some instance is not among the `usual` ones.
  void addEdgesOfWrap(const Placement& placement, const isl::set& usual) {
    const isl::map outer = outerValues(placement);
    const isl::set all = outer.range();
    const isl::set unusual = placement.instances.subtract(usual).apply(outer).coalesce();
    const isl::space space = all.space();
    isl::map later = lessMap(dimension(space, position_), dimension(space, position_));
    for (int outside = 0; outside < position_; ++outside)
      later = later.intersect(equalMap(dimension(space, outside), dimension(space, outside)));
    const isl::set afterInterior = all.subtract(unusual).apply(later);
    unusual.foreach_basic_set([&](const isl::basic_set& piece) {
      const isl::set edge = isl::set(piece).gist(all);
      add(edge, afterInterior.is_disjoint(piece) ? edges_->first : edges_->last);
    });
  }

  /// Whether the element moves with the loop, as it does where a subscript is not clamped.
  bool followsLoop(const Placement& placement, const isl::map& element) const {
    const isl::map all = placement.values(placement.levels.size());
    const isl::map others = isl::manage(isl_map_project_out(all.copy(), isl_dim_out, position_, 1));
    return !element.apply_domain(others).is_single_valued();
  }

  /// `points` has the values of all loops at which some ordinary thing happens. Each bound that it
  /// sets to the loop gives an edge: the values at which the bound fails for some inner iteration.
  void addEdgesOf(const isl::set& points) {
    const isl::set whole = points.intersect_params(state_.program->context).coalesce();
    whole.foreach_basic_set([&](const isl::basic_set& piece) {
      if (widthOf(piece, position_).lt(narrowest))
        return;
      const isl::basic_set plain = isl::manage(isl_basic_set_remove_divs(piece.copy()));
      const isl::set others = withoutConstraintsOn(plain, position_);
      for (const Constraint& constraint : constraintsOf(plain))
        if (const isl::val factor = constraint.coefficient(position_); !factor.is_zero())
          add(leading(others.subtract(constraint.side()), position_ + 1)
                  .gist(leading(others, position_ + 1)),
              factor.is_pos() ? edges_->first : edges_->last);
    });
  }

  /// An edge that leaves next to nothing, as that of a triangle does, is none.
  void add(const isl::set& edge, isl::set& to) {
    if (!edge.is_disjoint(*values_) &&
        widthOf(values_->subtract(edges_->first.unite(edges_->last).unite(edge)), position_)
            .ge(narrowest))
      to = to.unite(edge);
  }

  const State& state_;
  LoopRef loop_;
  Order order_;
  int position_;
  std::optional<isl::set> values_; ///< Of the loops down to this one.
  std::optional<Edges> edges_;
  std::map<const Placement*, std::vector<isl::set>> wraps_;
};

/// Inlines the local variables that hold wrap-arounds, as in `int right = (x + 1) % w`.
State withWrapsInPlace(const State& state, const LoopRef& loop) {
  const auto setsInteger = [](const Statement& statement) {
    const Expr* body = statement.body ? &statement.body->meaning() : nullptr;
    return body && statement.accesses.size() == 1 && body->kind == Expr::Kind::Assign &&
           (*body)[0].kind == Expr::Kind::Variable && body->type.isInteger();
  };
  for (const Statement* statement : EdgeFinder(state, loop).wrapping(setsInteger)) {
    const Array& variable = state.program->array(statement->accesses.front().array);
    if (variable.liveOut && !variable.temporary)
      continue;
    try {
      const State inlined = inlineArray(state, variable);
      if (inlined.program->findStatement(statement->name))
        continue;
      for (const LoopRef& same : allLoops(inlined.tree))
        if (same == loop && loopAt(inlined.tree, same).id() == loopAt(state.tree, loop).id())
          return withWrapsInPlace(inlined, loop);
    } catch (const NotApplicable&) {
      continue; // The variable stays, and gets a plain value in the interior.
    }
  }
  return state;
}

/// Gives each of the loop's parts its own copies of the statements, and unwraps those.
State withoutWraps(const State& state, const LoopRef& loop,
                   const std::vector<isl::union_set>& parts, std::size_t interior,
                   const std::vector<std::string>& statements) {
  requireSoundOrder(state, "split the wrap-arounds off " + nameOf(state, loop));
  Program program = *state.program;
  Tree tree = inParts(state, loop, parts, interior);
  Path first = startBand(state.tree, loop).path;
  // The parts have joined a sequence around the loop, or else they make one in its place.
  if (first.size() > 1 && tree.at({first.begin(), first.end() - 2}).as<Sequence>())
    first.pop_back();
  else
    first.push_back(0);
  const auto detach = [&](std::size_t part) {
    Path filter = first;
    filter.back() += static_cast<int>(part);
    tree = detachBelow(program, tree, filter + 0, statements);
  };
  for (std::size_t part = 0; part < parts.size(); ++part)
    if (part != interior)
      detach(part);
  detach(interior);
  for (Statement& statement : program.statements)
    if (!state.program->findStatement(statement.name) ||
        std::ranges::count(statements, statement.name) != 0)
      unwrap(program, statement);
  return asReference(program, tree);
}

State splitEdges(const State& given, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  const State state = withWrapsInPlace(given, loop);
  EdgeFinder finder(state, loop);
  const auto [first, interior, last] = finder.parts();
  const isl::union_set instances =
      instancesAt(state.tree, loop.band).intersect_params(state.program->context);
  std::vector<isl::union_set> parts = {first, interior, last};
  std::erase_if(parts, [&](const isl::union_set& part) { return instances.is_disjoint(part); });
  if (parts.size() < 2)
    refuse(state, loop,
           fmt::format("cannot split the edges off {}: no bound, condition or choice of subscript "
                       "sets its first or last iterations apart",
                       nameOf(state, loop)));
  const std::size_t kept = instances.is_disjoint(first) ? 0 : 1;
  std::vector<std::string> wrapping;
  for (const Statement* statement : finder.wrapping())
    wrapping.push_back(statement->name);
  return wrapping.empty() ? state.with(inParts(state, loop, parts, kept))
                          : withoutWraps(state, loop, parts, kept, wrapping);
}

} // namespace

StepList edgeSteps() {
  return {{{"split-edges",
            {arg::loop()},
            "Loops",
            "Gives the first and last iterations of LOOP loops of their own, so that clamps, "
            "wrap-arounds and tests for padding leave the interior. The interior keeps the name."},
           splitEdges,
           onLoop()}};
}

} // namespace espalier
