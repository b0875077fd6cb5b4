#include "core/steps/storage.h"

#include "core/legality/checker.h"
#include "core/legality/data_bounds.h"
#include "core/legality/flatten.h"

namespace espalier {
namespace {

/// A function of the parameters that is nowhere on the wrong side of `bound`, and defined
/// everywhere.
isl::pw_aff envelope(const isl::pw_aff& bound, bool upper) {
  std::optional<isl::pw_aff> result;
  for (const isl::aff& piece : piecesOf(bound.coalesce()))
    result = !result ? isl::pw_aff(piece) : upper ? result->max(piece) : result->min(piece);
  return result.value().coalesce();
}

/// A longer side is no tile's, but what a type or a declaration allows. It gets the length that the
/// parameters ask for.
constexpr long largestFixedSide = 4096;

/// The function itself where it is defined, in the simplest form that is found. A bound such as
/// min(n, limit) must not become the greater of the two, which may stand for "no limit".
isl::pw_aff everywhere(const isl::pw_aff& function) {
  for (const bool greatest : {false, true})
    if (const isl::pw_aff simple = envelope(function, greatest);
        function.domain().is_subset(function.eq_set(simple)))
      return simple;
  return function.union_add(function.domain().complement().pw_aff_on_domain(0));
}

struct Side {
  isl::pw_aff offset; ///< On the outer values.
  isl::pw_aff extent; ///< On the parameters.
};

/// `needed` is { [outer values] -> [one coordinate] }.
Side sideOf(const isl::map& needed) {
  const isl::pw_aff one = anyParameters().pw_aff_on_domain(1);
  if (const isl::fixed_box box = needed.range_simple_fixed_box_hull(); box.is_valid()) {
    const isl::pw_aff offset = box.offset().at(0);
    if (box.size().at(0).le(largestFixedSide))
      return {offset, one.scale(box.size().at(0))};
    const isl::set used =
        isl::manage(isl_map_sum(needed.copy(), offset.neg().as_map().release())).range();
    const isl::pw_aff length = used.max_multi_pw_aff().at(0).add(one);
    return {offset, isl::manage(isl_pw_aff_union_max(length.gist_params(used.params()).release(),
                                                     one.copy()))
                        .coalesce()};
  }
  const isl::set values = needed.range();
  if (isl_set_is_bounded(values.get()) != isl_bool_true)
    throw NotApplicable("the storage would have no bound on its size");
  // Subscripts read best as they were, which is worth a few unused elements.
  constexpr long slack = 8;
  const isl::val least = leastOf(values, 0);
  const isl::pw_aff low = !least.is_int()
                              ? envelope(values.min_multi_pw_aff().at(0), false)
                              : one.scale(least.is_nonneg() && least.le(slack) ? toVal(0) : least);
  const isl::pw_aff high = everywhere(values.max_multi_pw_aff().at(0));
  return {low.insert_domain(needed.space().domain()), high.sub(low).add(one).max(one).coalesce()};
}

isl::map intoTuple(const isl::map& map, const std::string& name) {
  return isl::manage(isl_map_set_tuple_name(map.copy(), isl_dim_out, name.c_str()));
}

Statement copyStatement(const Copy& copy, const std::vector<std::string>& iterators,
                        const std::string& name) {
  // { Copy[outer values, subscripts] -> [outer values, subscripts] }, and its two halves.
  const isl::map pairs = copy.elements.coalesce();
  const isl::map unnamed = intoTuple(pairs.wrap().flatten().identity(), name).reverse();
  const isl::map wrapped =
      unnamed.apply_range(isl::manage(isl_set_flatten_map(pairs.wrap().release())).reverse());
  const Array& buffer = copy.buffer->array;
  Access own{{.array = copy.array->name}, wrapped.range_factor_range(), std::nullopt, true};
  Access other{{.array = buffer.name},
               unnamed.apply_range(copy.buffer->place),
               wrapped.range_factor_domain(),
               true};
  Access& to = copy.toBuffer ? other : own;
  Access& from = copy.toBuffer ? own : other;

  // Both accesses are rewritten, so lowering puts their elements in the place of these variables.
  to.kind = AccessKind::Write;
  Expr target = build::variable(to.array, buffer.type);
  Expr source = build::variable(from.array, buffer.type);
  to.reference = target.reference = 0;
  from.reference = source.reference = 1;
  Statement statement{
      {.name = name, .body = std::make_shared<const Expr>(build::assign(target, source))},
      unnamed.domain()};
  const auto shown = [](const Array& array) {
    return array.label + (array.rank() > 0 ? "[…]" : "");
  };
  statement.text = fmt::format("{} = {};", shown(copy.toBuffer ? buffer : *copy.array),
                               shown(copy.toBuffer ? *copy.array : buffer));
  for (const std::string& iterator : iterators)
    statement.iterators.push_back({iterator, longType()});
  statement.accesses = {from, to};
  statement.generated = true;
  return statement;
}

} // namespace

std::set<std::string> takenNames(const Program& program) {
  std::set<std::string> names;
  for (const Statement& statement : program.statements) {
    if (statement.body)
      names.merge(namesIn(*statement.body));
    for (const DataBound& bound : statement.bounds)
      names.merge(namesIn(bound.value));
    names.insert(statement.name);
    for (const Iterator& iterator : statement.iterators)
      names.insert(iterator.name);
    for (const Binding& binding : statement.bindings)
      names.insert(binding.name);
  }
  for (const Array& array : program.arrays)
    names.insert(array.name);
  for (const ArrayInfo& array : program.region->arrays)
    names.insert(array.name);
  for (const Variable& variable : program.region->variables)
    names.insert(variable.name);
  return names;
}

void requireSoundOrder(const State& state, const std::string& aim) {
  if (!state.program->region->hasAccesses || state.program->region->dependences)
    throw NotApplicable(fmt::format(
        "cannot {}: that takes an input with reads and writes, and no stated dependences", aim));
  requireNoReshaping(state.tree, {}, aim);
  Tree sequential = state.tree;
  for (const LoopRef& loop : allLoops(state.tree))
    if (const Loop& own = loopAt(state.tree, loop); own.parallel || own.vector)
      sequential =
          withLoop(sequential, loop, [](Loop& marked) { marked.parallel = marked.vector = false; });
  if (!isAccepted(state.with(sequential)))
    throw NotApplicable(
        fmt::format("cannot {} while the order is illegal: undo or mend that first", aim));
}

std::vector<LoopAccess> accessesBelow(const State& state, const Order& order, const LoopRef& loop) {
  std::vector<LoopAccess> uses;
  for (const Placement* placement : order.below(loop.band)) {
    const int level = placement->levelOf(loop);
    const isl::map outer = placement->values(level);
    const isl::map iteration = placement->values(level + 1);
    for (int position = 0;
         const Access& access : state.program->statements[placement->statement].accesses)
      uses.push_back({placement, position++, &access, outer, iteration,
                      access.relation.intersect_domain(placement->instances)});
  }
  return uses;
}

void requireRewritable(const State& state, const Statement& statement, const Access& access,
                       const std::string& aim) {
  const std::string& label = state.program->array(access.array).label;
  if (!access.exact || !access.relation.is_single_valued())
    throw NotApplicable(
        fmt::format("cannot {}: it is not known just which element of {} {} touches", aim, label,
                    statement.name),
        statement.lines.first);
  if (std::ranges::any_of(statement.accesses, [&](const Access& other) {
        return access.reference >= 0 && other.reference == access.reference && !other.rewritten &&
               (other.array != access.array || !other.relation.is_equal(access.relation));
      }))
    throw NotApplicable(
        fmt::format("cannot {}: {} reaches {} through a pointer that may also lead elsewhere", aim,
                    statement.name, label),
        statement.lines.first);
  if (statement.body && access.reference < 0)
    throw NotApplicable(
        fmt::format("cannot {}: {} reaches {} in a way that cannot be rewritten, as through a call",
                    aim, statement.name, label),
        statement.lines.first);
}

void requireUnseen(const State& state, const Order& order, const LoopAccess& use,
                   const std::string& aim) {
  const Array& array = state.program->array(use.access->array);
  if (!state.program->escapes(array))
    return;
  for (const Placement* other : order.below({})) {
    const Statement& statement = state.program->statements[other->statement];
    // A copy that is made and put back between two such statements is safe, unless it is written:
    // a private copy is not put back if the region itself has no more use for it.
    const std::size_t shared = sharedLevels(*other, *use.placement);
    const bool inside = other->values(shared).range_tuple_dim() > use.outer.range_tuple_dim();
    if (statement.touchesAnything && (inside || use.access->writes()))
      throw NotApplicable(fmt::format("cannot {}: {} may touch {} in a way that is not known", aim,
                                      statement.name, array.label),
                          statement.lines.first);
  }
}

void requireRewritable(const State& state, const Order& order, const LoopAccess& use,
                       const std::string& aim) {
  const Statement& statement = state.program->statements[use.placement->statement];
  requireRewritable(state, statement, *use.access, aim);
  requireUnseen(state, order, use, aim);
  if (order.of(use.placement->statement).size() > 1)
    throw NotApplicable(
        fmt::format(
            "cannot {}: {} stands in several places. Change the storage before cutting or peeling",
            aim, statement.name),
        statement.lines.first);
}

Buffer makeBuffer(const Program& program, const std::string& name, const Type& type,
                  const isl::map& needed) {
  Array array{{.name = unusedName(takenNames(program), name), .type = type, .liveOut = false}};
  array.label = array.name;
  array.temporary = true;
  const isl::map used = needed.intersect_params(program.context).coalesce();
  if (used.is_empty())
    throw NotApplicable("the accesses never happen");
  const auto depth = static_cast<int>(used.domain_tuple_dim());
  const isl::space all = used.wrap().flatten().space();
  const isl::pw_multi_aff outerOf = isl::manage(
      isl_pw_multi_aff_project_out_map(all.copy(), isl_dim_set, depth, used.range_tuple_dim()));
  isl::map place = toNothing(all.universe_set());
  for (int position = 0; position < static_cast<int>(used.range_tuple_dim()); ++position) {
    const isl::map coordinate = outputDimension(used, position);
    if (coordinate.is_single_valued())
      continue;
    const Side side = sideOf(coordinate);
    array.extents.emplace_back(side.extent);
    place = joinRanges(
        place, dimension(all, depth + position).sub(side.offset.pullback(outerOf)).as_map());
  }
  Type whole = type;
  for (int dimension = 0; dimension < array.rank(); ++dimension)
    whole = Type::arrayOf(whole, std::nullopt);
  array.element = build::variable(array.name, whole);
  for (int dimension = 0; dimension < array.rank(); ++dimension)
    array.element = build::index(array.element, build::subscript(dimension));
  return {array, intoTuple(place, array.name)};
}

void redirect(Access& access, const Buffer& buffer, const isl::map& element,
              const std::optional<isl::map>& lifetime) {
  access.array = buffer.array.name;
  access.relation = element.apply_range(buffer.place);
  access.lifetime = lifetime;
  access.rewritten = true;
}

void requireOutsideLoopsOnData(const Program& program, const Edited& at) {
  if (std::ranges::all_of(program.statements,
                          [](const Statement& statement) { return statement.bounds.empty(); }))
    return;
  const Order order(program, at.tree);
  for (const Placement* placement : order.below(at.path)) {
    const auto above = std::ranges::count_if(placement->levels, [&](const Level& level) {
      return level.place.band.size() < at.path.size();
    });
    const Statement& statement = program.statements[placement->statement];
    if (const std::optional<std::string> loop = loopOnDataWithin(statement, *placement, above))
      throw NotApplicable(
          fmt::format("no copy can be made there, since the end of {} depends on data", *loop),
          statement.lines.first);
  }
}

bool isBuffer(const Program& program, const Array& array) {
  return array.temporary &&
         std::ranges::count(program.region->arrays, array.name, &ArrayInfo::name) == 0;
}

void requireBuffer(const Program& program, const Array& array, const std::string& aim) {
  if (!isBuffer(program, array))
    throw NotApplicable(
        fmt::format("cannot {}: it is the source's own. Make a copy first, as with pack {} LOOP",
                    aim, array.name));
}

Edited addCopy(Program& program, const Edited& at, const Copy& copy, bool before) {
  requireOutsideLoopsOnData(program, at);
  std::set<std::string> taken = takenNames(program);
  taken.merge(loopNames(at.tree));
  const std::string name = unusedName(taken, copy.name);
  std::vector<std::string> iterators;
  for (const LoopRef& loop : loopsAbove(at.tree, at.path))
    iterators.push_back(loopAt(at.tree, loop).name());
  const auto depth = static_cast<int>(iterators.size());
  for (int position = 0; position < copy.array->rank(); ++position)
    iterators.push_back(unusedName(taken, fmt::format("{}_{}", name, position)));
  const Statement& statement =
      program.statements.emplace_back(copyStatement(copy, iterators, name));

  Band band;
  for (int position = 0; position < copy.array->rank(); ++position)
    if (!outputDimension(copy.elements, position).is_single_valued())
      band.loops.push_back(
          {{iterators[depth + position]}, dimension(statement.domain.space(), depth + position)});
  const Branch added(statement.domain.space().universe_set(),
                     band.loops.empty() ? Tree() : Tree(band, Tree()));
  const Branch rest(instancesAt(at.tree, at.path).universe(), at.tree.at(at.path));
  const isl::map outer = *statement.accesses[copy.toBuffer ? 1 : 0].lifetime;
  const Tree sequence(
      Sequence{}, {Tree(Filter{(before ? added : rest).first}, (before ? added : rest).second),
                   Tree(Filter{(before ? rest : added).first}, (before ? rest : added).second)});
  return {admit(at.tree, at.path, outer).replaced(at.path, sequence),
          at.path + (before ? 1 : 0) + 0};
}

State asReference(Program program, const Tree& tree) {
  std::erase_if(program.arrays, [&](const Array& array) {
    return array.temporary &&
           std::ranges::none_of(program.statements, [&](const Statement& statement) {
             return std::ranges::count(statement.accesses, array.name, &Access::array) != 0;
           });
  });
  program.reference = flattenedSequences(tree);
  const Tree order = program.reference;
  return {std::make_shared<const Program>(std::move(program)), order};
}

} // namespace espalier
