#include "core/steps/raw.h"
#include "core/steps/steps.h"

#include <fmt/ranges.h>

namespace espalier {
namespace {

State above(const State& state, const Path& path, const Tree::Content& content) {
  return state.with(state.tree.replaced(path, Tree(content, state.tree.at(path))));
}

State insertBand(const State& state, Arguments& arguments) {
  const Path path = insertionPoint(state, arguments.node());
  const State result = above(state, path, Band{readLoops(state, arguments, path)});
  return result.with(withLoopNames(*state.program, result.tree));
}

State insertFilter(const State& state, Arguments& arguments) {
  const Path path = insertionPoint(state, arguments.node());
  return above(
      state, path,
      Filter{arguments.object<isl::union_set>("a set of instances, such as { S0[i] : i < 8 }")});
}

/// For a context or a guard.
template <typename Node>
State insertCondition(const State& state, Arguments& arguments) {
  const Path path = insertionPoint(state, arguments.node());
  const auto depth = static_cast<int>(loopsAbove(state.tree, path).size());
  const std::string what = fmt::format(
      "a set of the values of the loops around, such as {{ {} : ... }}", outerTuple(state, path));
  isl::set values = arguments.object<isl::set>(what);
  if (isl_set_is_params(values.get()) == isl_bool_true)
    values = padded(isl::manage(isl_set_from_params(values.release())), depth);
  if (static_cast<int>(values.tuple_dim()) != depth || !tupleName(values).empty() ||
      values.is_wrapping())
    throw NotApplicable(fmt::format("{} is not {}", bareText(toText(values)), what));
  return above(state, path, Node{values});
}

State insertMark(const State& state, Arguments& arguments) {
  const Path path = insertionPoint(state, arguments.node());
  return above(state, path, Mark{arguments.text()});
}

/// For a sequence or a set: each filter gets a copy of what was there.
template <typename Node>
State insertBranches(const State& state, Arguments& arguments) {
  const Path path = insertionPoint(state, arguments.node());
  const isl::union_set instances = instancesAt(state.tree, path);
  std::vector<Tree> children;
  while (arguments.more()) {
    const auto filter =
        arguments.object<isl::union_set>("a set of instances, such as { S0[i] : i < 8 }");
    children.emplace_back(Filter{filter}, pruned(state.tree.at(path), instances.intersect(filter)));
  }
  return state.with(state.tree.replaced(path, Tree(Node{}, children)));
}

/// Proposes what `text` makes of the instances that reach the selection, and its loops.
auto typing(std::string (*text)(const isl::union_set& instances, const std::string& outer)) {
  return [text](const State& state, const Selection& selection) {
    const Path path = insertionPoint(state, selectedNode(selection));
    return Proposal{toString(selectedNode(selection)),
                    text(instancesAt(state.tree, path).universe(), outerTuple(state, path))};
  };
}

std::string zeroSchedule(const isl::union_set& instances, const std::string&) {
  return "[" + bareText(toText(onInstances(anyParameters().pw_aff_on_domain(0), instances))) + "]";
}

std::string everything(const isl::union_set& instances, const std::string&) {
  return bareText(toText(instances));
}

std::string anyValues(const isl::union_set&, const std::string& outer) {
  return "{ " + outer + " }";
}

std::string eachStatement(const isl::union_set& instances, const std::string&) {
  std::set<std::string> filters;
  for (const isl::set& set : setsOf(instances))
    filters.insert(bareText(toText(set)));
  return fmt::format("{}", fmt::join(filters, " "));
}

} // namespace

StepList insertSteps() {
  return {
      {{"insert-band",
        {arg::node(), arg::of(ArgumentKind::IslText, "schedule")},
        "Nodes",
        "Inserts a band above NODE. SCHEDULE is isl text: [{ S0[i, j] -> [(i + j)] }]."},
       insertBand,
       typing(zeroSchedule)},
      {{"insert-filter",
        {arg::node(), arg::of(ArgumentKind::IslText, "set")},
        "Nodes",
        "Inserts a filter above NODE. It is illegal to drop instances."},
       insertFilter,
       typing(everything)},
      {{"insert-context",
        {arg::node(), arg::of(ArgumentKind::IslText, "set")},
        "Nodes",
        "Inserts a context above NODE: what holds of the parameters and the loops around. It is "
        "illegal to leave out values that occur."},
       insertCondition<Context>,
       typing(anyValues)},
      {{"insert-guard",
        {arg::node(), arg::of(ArgumentKind::IslText, "set")},
        "Nodes",
        "Inserts a guard above NODE: a condition on the parameters and the loops around, which the "
        "code tests."},
       insertCondition<Guard>,
       typing(anyValues)},
      {{"insert-mark",
        {arg::node(), arg::of(ArgumentKind::Text, "name")},
        "Nodes",
        "Inserts a mark above NODE."},
       insertMark,
       onNode("note")},
      {{"insert-sequence",
        {arg::node(), arg::of(ArgumentKind::IslText, "sets", "SET").oneOrMore()},
        "Nodes",
        "Inserts a sequence above NODE, with a filter and a copy of NODE for each SET."},
       insertBranches<Sequence>,
       typing(eachStatement)},
      {{"insert-set",
        {arg::node(), arg::of(ArgumentKind::IslText, "sets", "SET").oneOrMore()},
        "Nodes",
        "Inserts a set node above NODE, with a filter and a copy of NODE for each SET. Its "
        "children may run in any order."},
       insertBranches<Unordered>,
       typing(eachStatement)},
  };
}

} // namespace espalier
