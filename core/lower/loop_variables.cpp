#include "core/lower/loop_variables.h"

#include "core/model/isl_tools.h"
#include "core/model/names.h"

namespace espalier {
namespace {

std::set<std::string> parameterNames(const Program& program) {
  std::set<std::string> names;
  for (const Parameter& parameter : program.region->parameters) {
    names.merge(namesIn(parameter.code));
    names.insert(parameter.name);
  }
  return names;
}

/// Every name that the statement's code could mention.
std::set<std::string> namesInCode(const Program& program, const Statement& statement) {
  std::set<std::string> names = statement.body ? namesIn(*statement.body) : std::set<std::string>();
  for (const DataBound& bound : statement.bounds)
    names.merge(namesIn(bound.value));
  for (const Access& access : statement.accesses)
    names.merge(namesIn(program.array(access.array).element));
  return names;
}

/// An int serves for the types that C promotes to int, and a long for all others.
long leastBitsFor(const Type& iterator) {
  return intType().holds(iterator) ? intType().bits : longType().bits;
}

/// A name from isl text may be no C identifier.
std::string identifier(std::string name) {
  std::ranges::replace(name, '\'', '_');
  return name;
}

class Namer {
public:
  Namer(const State& state, const Order& order)
      : state_(state), order_(order), parameters_(parameterNames(*state.program)),
        used_(namesUsedBy(*state.program)) {
    for (const Statement& statement : state.program->statements)
      usedBy_.push_back(namesInCode(*state.program, statement));
  }

  std::map<LoopRef, LoopVariable> run() {
    std::map<LoopRef, LoopVariable> variables;
    for (const LoopRef& loop : allLoops(state_.tree)) {
      std::set<std::string> taken = parameters_;
      for (const LoopRef& outer : loopsAround(state_.tree, loop))
        taken.insert(variables.at(outer).name);
      variables[loop] = choose(loop, taken);
    }
    return variables;
  }

private:
  LoopVariable choose(const LoopRef& loop, std::set<std::string> taken) const {
    const std::vector<const Placement*> placements = order_.below(loop.band);
    std::set<std::string> tried = taken;
    // An iterator's first value can be a parameter. The loop still counts in the source's
    // direction.
    std::erase_if(tried, [&](const std::string& name) { return parameters_.contains(name); });
    taken.insert(used_.begin(), used_.end());
    for (const Placement* placement : placements)
      for (const Iterator& iterator : statementOf(*placement).iterators)
        if (!iterator.name.empty() && tried.insert(iterator.name).second)
          for (const bool negated : {false, true})
            if (auto variable = asSource(loop, placements, {iterator.name, true, negated, 0})) {
              if (parameters_.contains(iterator.name))
                variable->name = unusedName(taken, iterator.name + "_new");
              return *variable;
            }
    const std::string name = identifier(loopAt(state_.tree, loop).name());
    return {unusedName(taken, used_.contains(name) ? name + "_new" : name)};
  }

  /// The variable, if the loop counts it for each statement that knows its name.
  std::optional<LoopVariable> asSource(const LoopRef& loop,
                                       const std::vector<const Placement*>& placements,
                                       LoopVariable variable) const {
    bool counted = false;
    for (const Placement* placement : placements) {
      const Statement& statement = statementOf(*placement);
      const auto own =
          std::find_if(statement.iterators.rbegin(), statement.iterators.rend(),
                       [&](const Iterator& iterator) { return iterator.name == variable.name; });
      if (statement.generated || own == statement.iterators.rend()) {
        if (usedBy_[placement->statement].contains(variable.name))
          return std::nullopt;
        continue;
      }
      const isl::pw_aff& value = *placement->levels[placement->levelOf(loop)].value;
      const auto position = static_cast<int>(statement.iterators.rend() - own - 1);
      if (!isDimension(value, position, variable.negated ? -1 : 1))
        return std::nullopt;
      variable.leastBits = std::max(
          variable.leastBits, leastBitsFor(statement.strides.empty() ? own->type : longType()));
      counted = true;
    }
    return counted && identifier(variable.name) == variable.name ? std::optional(variable)
                                                                 : std::nullopt;
  }

  const Statement& statementOf(const Placement& placement) const {
    return state_.program->statements[placement.statement];
  }

  const State& state_;
  const Order& order_;
  std::set<std::string> parameters_;
  std::set<std::string> used_;
  std::vector<std::set<std::string>> usedBy_;
};

} // namespace

std::set<std::string> namesUsedBy(const Program& program) {
  std::set<std::string> names = parameterNames(program);
  for (const Statement& statement : program.statements) {
    names.merge(namesInCode(program, statement));
    if (!statement.generated)
      for (const Iterator& iterator : statement.iterators)
        names.insert(iterator.name);
  }
  for (const Variable& variable : program.region->variables)
    names.insert(variable.name);
  for (const Array& array : program.arrays)
    names.insert(array.name);
  names.insert(program.region->source.reserved.begin(), program.region->source.reserved.end());
  return names;
}

std::map<LoopRef, LoopVariable> loopVariables(const State& state, const Order& order) {
  return Namer(state, order).run();
}

} // namespace espalier
