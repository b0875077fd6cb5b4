#include "core/lower/inspect_bounds.h"

#include "core/lower/elements.h"
#include "core/lower/passes.h"
#include "core/model/isl_tools.h"

namespace espalier {
namespace {

using code::Block;
using code::Node;
using Note = std::function<Block(const code::Instance&)>;

/// The statement with only the iterators and bindings that the inspector depends on.
Statement reduced(const Inspector& inspector) {
  const Statement& statement = *inspector.statement;
  std::set<std::string> names = namesIn(inspector.element);
  for (const std::vector<Expr>* more : {&inspector.conditions, &inspector.bounds})
    for (const Expr& expr : *more)
      names.merge(namesIn(expr));
  std::vector<Binding> bindings = statement.bindings;
  std::erase_if(bindings, [&](const Binding& binding) { return !names.contains(binding.name); });

  std::vector<DataBound> bounds = statement.bounds;
  const int depth = inspector.bounds.size() < bounds.size()
                        ? bounds[inspector.bounds.size()].iterator
                        : static_cast<int>(statement.iterators.size());
  bounds.resize(inspector.bounds.size());
  std::erase_if(bounds, [&](const DataBound& bound) { return bound.iterator >= depth; });
  Statement result{
      {.name = statement.name, .body = std::make_shared<const Expr>(inspector.element)}};
  isl::map kept = toNothing(statement.domain);
  for (int position = 0; position < depth; ++position) {
    const auto follows = [&](const Binding& binding) {
      return isl_pw_aff_involves_dims(binding.value.get(), isl_dim_in, position, 1) ==
             isl_bool_true;
    };
    if (!names.contains(statement.iterators[position].name) &&
        std::ranges::count(bounds, position, &DataBound::iterator) == 0 &&
        std::ranges::none_of(bindings, follows))
      continue;
    for (std::size_t at = 0; at < bounds.size(); ++at)
      if (const DataBound& bound = bounds[at]; bound.iterator == position)
        result.bounds.push_back({bound.kind, bound.name, static_cast<int>(result.iterators.size()),
                                 bound.step, inspector.bounds[at]});
    result.iterators.push_back(statement.iterators[position]);
    kept = joinRanges(kept, dimension(statement.domain.space(), position).as_map());
  }
  kept = isl::manage(isl_map_set_tuple_name(kept.release(), isl_dim_out, statement.name.c_str()));
  result.domain = kept.range().coalesce();
  for (Binding& binding : bindings)
    binding.value = kept.reverse().apply_range(binding.value.as_map()).as_pw_multi_aff().at(0);
  result.bindings = bindings;
  return result;
}

void replaceInstances(Block& block, const Inspector& inspector, const Note& note) {
  Block result;
  for (Node& node : block) {
    replaceInstances(node.body, inspector, note);
    replaceInstances(node.otherwise, inspector, note);
    code::Instance* instance = node.as<code::Instance>();
    if (!instance) {
      result.push_back(std::move(node));
    } else if (!instance->made) {
      instance->statement = inspector.statement;
      code::append(result, note(*instance));
    } else {
      const Expr read = withIterators(instance->code, *instance);
      auto* declaration = result.empty() ? nullptr : result.back().as<code::Declare>();
      if (declaration && declaration->variable == read[0])
        declaration->value = read[1];
      else
        result.push_back({code::Evaluate{read}});
    }
  }
  block = std::move(result);
}

} // namespace

Block loopsWithinBounds(const Inspector& inspector, const Note& note) {
  const auto program = std::make_shared<Program>(*inspector.program);
  program->statements = {reduced(inspector)};
  const Statement& statement = program->statements.front();
  Band band;
  for (int position = 0; const Iterator& iterator : statement.iterators)
    band.loops.push_back({{iterator.name}, dimension(statement.domain.space(), position++)});
  program->reference =
      Tree(Domain{statement.domain}, band.loops.empty() ? Tree() : Tree(band, Tree()));
  const State state{program, program->reference};
  const Target target;
  const LowerOptions options;
  Lowering lowering(state, target, options);
  Block loops = generateLoops(lowering);
  for (code::For* loop : code::collect<code::For>(loops)) {
    loop->origin.reset();
    loop->number = -1;
  }
  replaceInstances(loops, inspector, note);
  if (!loops.empty() && loops.front().as<code::Declare>())
    return {{code::If{}, std::move(loops)}};
  return loops;
}

} // namespace espalier
