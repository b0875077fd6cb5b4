#include "core/steps/raw.h"
#include "core/steps/steps.h"

#include "core/legality/flatten.h"

namespace espalier {
namespace {

State hoistExtensions(const State& state, Arguments&) {
  bool extended = false;
  state.tree.walk(
      [&](const Tree& node, const Path&) { extended = extended || node.as<Extension>(); });
  if (!extended)
    throw NotApplicable("cannot hoist extensions: the tree has no extension node");
  const FlatTree flat = flatten(state.tree);
  if (!flat.repeated.is_empty())
    throw NotApplicable(
        fmt::format("cannot hoist extensions: {} is added more than once, which a domain cannot "
                    "say. Give it a dimension for each loop around it",
                    bareText(toText(flat.repeated))));

  const std::function<Tree(const Tree&, const Tree&)> withoutStandIns = [&](const Tree& was,
                                                                            const Tree& node) {
    Tree result = node;
    for (int position = 0; position < std::ssize(node.children()); ++position)
      result =
          result.withChild(position, withoutStandIns(was.child(position), node.child(position)));
    return was.as<Extension>() || was.as<Expansion>() ? result.child() : result;
  };
  return state.with(flattenedSequences(withoutStandIns(state.tree, flat.tree)));
}

auto grafting(bool before) {
  return [before](const State& state, Arguments& arguments) {
    const Path path = insertionPoint(state, arguments.node());
    const std::string what = fmt::format(
        "a map from the values of the loops around to new instances, such as {{ {0} -> T{0} }}",
        outerTuple(state, path));
    const auto added = arguments.object<isl::union_map>(what);
    const auto fits = [&](const isl::map& map) {
      return map.domain_tuple_dim() == loopsAbove(state.tree, path).size() &&
             !map.has_domain_tuple_id() && map.has_range_tuple_id() &&
             isl_set_is_bounded(map.intersect_domain(map.domain().sample()).range().get()) ==
                 isl_bool_true;
    };
    if (added.is_empty() || !added.every_map(fits))
      throw NotApplicable(fmt::format("{} is not {}", bareText(toText(added)), what));
    const Tree fresh(Filter{added.range().universe()}, Tree());
    const Tree old(Filter{instancesAt(state.tree, path).universe()}, state.tree.at(path));
    return state.with(state.tree.replaced(
        path, Tree(Extension{added},
                   Tree(Sequence{}, before ? std::vector{fresh, old} : std::vector{old, fresh}))));
  };
}

/// Lets the nodes above `path` see groups, and an expansion node there their members.
State grouped(const State& state, const Path& path, const isl::union_map& groupOf) {
  const std::string aim = "group instances at " + toString(path);
  for (Path above; above != path; above.push_back(path[above.size()]))
    if (state.tree.at(above).as<Extension>() || state.tree.at(above).as<Expansion>())
      refuseNode(state.tree, above, aim);
  const isl::union_set instances = instancesAt(state.tree, path);
  const isl::union_map contraction = groupOf.intersect_domain(instances);
  const isl::union_set& all = state.tree.as<Domain>()->instances;
  if (contraction.is_empty() || !contraction.is_single_valued() ||
      !contraction.range().universe().is_disjoint(all) ||
      !state.program->statementsIn(contraction.range()).empty())
    throw NotApplicable(fmt::format(
        "cannot {}: each instance needs one group, with a name that is not taken", aim));
  const isl::union_map values =
      valuesAt(state.tree, path, loopsAbove(state.tree, path)).apply_domain(contraction);
  if (!values.is_single_valued())
    throw NotApplicable(fmt::format(
        "cannot {}: the members of a group must have the same values in the loops around", aim));
  const isl::union_map whole =
      contraction.unite(instances.subtract(contraction.domain()).identity());
  const Tree tree =
      admit(state.tree, path, values)
          .replaced(path, Tree(Expansion{whole.as_union_pw_multi_aff(), whole.reverse()},
                               state.tree.at(path)));
  return state.with(tree.withContent(
      Domain{tree.as<Domain>()->instances.subtract(contraction.domain()).coalesce()}));
}

State group(const State& state, Arguments& arguments) {
  const Path path = insertionPoint(state, arguments.node());
  const std::string name = arguments.text();
  if (!std::ranges::all_of(name,
                           [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }) ||
      std::isdigit(static_cast<unsigned char>(name[0])) != 0)
    throw NotApplicable(fmt::format("\"{}\" cannot name a group: use letters, digits and _", name));
  isl::union_map groupOf = isl::union_map::empty(state.program->context.ctx());
  for (const isl::map& values : mapsOf(valuesAt(state.tree, path, loopsAbove(state.tree, path))))
    groupOf = groupOf.unite(
        isl::manage(isl_map_set_tuple_name(values.copy(), isl_dim_out, name.c_str())));
  return grouped(state, path, groupOf);
}

State insertExpansion(const State& state, Arguments& arguments) {
  const Path path = insertionPoint(state, arguments.node());
  return grouped(state, path,
                 arguments
                     .object<isl::union_map>(
                         "a map from groups to their members, such as { G[i] -> S0[i, j] }")
                     .reverse());
}

Proposal proposeGraft(const State& state, const Selection& selection) {
  return {toString(selectedNode(selection)),
          fmt::format("{{ {0} -> T{0} }}",
                      outerTuple(state, insertionPoint(state, selectedNode(selection))))};
}

Proposal proposeExpansion(const State& state, const Selection& selection) {
  const Path path = insertionPoint(state, selectedNode(selection));
  const isl::union_map values = valuesAt(state.tree, path, loopsAbove(state.tree, path));
  isl::union_map members = isl::union_map::empty(values.ctx());
  for (const isl::map& map : mapsOf(values.gist_domain(values.domain())))
    members = members.unite(
        isl::manage(isl_map_set_tuple_name(map.reverse().release(), isl_dim_in, "G")));
  return {toString(selectedNode(selection)), bareText(toText(members))};
}

} // namespace

StepList extensionSteps() {
  return {
      {{"hoist-extensions",
        {},
        "Hoist",
        "Moves what extension nodes add into the domain, leaving an equivalent tree without them "
        "or "
        "expansion nodes. AST options are kept."},
       hoistExtensions,
       [](const State&, const Selection&) { return Proposal{}; }},
      {{"graft-before",
        {arg::node(), arg::of(ArgumentKind::IslText, "map")},
        "Nodes",
        "Adds an extension node that runs new instances before NODE. MAP gives them for the values "
        "of the loops around: { [c0] -> T[c0] }."},
       grafting(true),
       proposeGraft},
      {{"graft-after",
        {arg::node(), arg::of(ArgumentKind::IslText, "map")},
        "Nodes",
        "Adds an extension node that runs new instances after NODE. MAP gives them for the values "
        "of the loops around."},
       grafting(false),
       proposeGraft},
      {{"group",
        {arg::node(), arg::of(ArgumentKind::Word, "name")},
        "Nodes",
        "Makes the instances at NODE that share the values of the loops around one instance of "
        "NAME, which an expansion node takes apart again."},
       group,
       onNode("G")},
      {{"insert-expansion",
        {arg::node(), arg::of(ArgumentKind::IslText, "map")},
        "Nodes",
        "Inserts an expansion above NODE. MAP gives the members of each group, { G[i] -> S0[i, j] "
        "}; the nodes above then schedule the groups."},
       insertExpansion,
       proposeExpansion},
  };
}

} // namespace espalier
