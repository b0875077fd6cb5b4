#include "core/steps/twins.h"

namespace espalier {
namespace {

Tree::Content withTwinsIn(Tree::Content content, const isl::union_map& projections,
                          const isl::union_set& dropped) {
  if (auto* filter = std::get_if<Filter>(&content))
    filter->instances =
        filter->instances.subtract(dropped).unite(filter->instances.apply(projections.reverse()));
  if (auto* band = std::get_if<Band>(&content))
    for (Loop& loop : band->loops)
      loop.value = loop.value.subtract_domain(dropped).union_add(
          loop.value.pullback(projections.as_union_pw_multi_aff()));
  return content;
}

/// The same set as another object, so that `reanchor` takes it for a new node's.
isl::set renewed(const isl::set& values) {
  return values.apply(values.space().universe_set().identity());
}

bool followsOneRule(const isl::map& relation) {
  return isl::map(relation.affine_hull()).is_single_valued();
}

} // namespace

bool canDoWithoutText(const Statement& statement, const Access& access) {
  const auto isAlike = [&](const Access& other) {
    return other.reference != access.reference ||
           (other.array == access.array && other.relation.is_equal(access.relation));
  };
  return access.exact && !access.conditional && !access.inBound && access.reference >= 0 &&
         statement.share < 0 && std::ranges::all_of(statement.accesses, isAlike) &&
         access.relation.is_single_valued();
}

std::string twinName(const Program& program, const std::string& name) {
  for (int number = 2;; ++number)
    if (std::string twin = fmt::format("{}_{}", name, number);
        !program.findStatement(twin) && !program.findArray(twin))
      return twin;
}

isl::map projectionOnto(const Statement& statement, const std::string& twin, int extra) {
  isl_map* identity = statement.domain.space().universe_set().identity().release();
  return isl::manage(isl_map_set_tuple_name(isl_map_insert_dims(identity, isl_dim_in, 0, extra),
                                            isl_dim_in, twin.c_str()));
}

Statement twinOf(Statement statement, const isl::map& projection, const isl::set& instances) {
  statement.name = tupleName(instances);
  for (Access& access : statement.accesses) {
    access.relation = projection.apply_range(access.relation);
    if (access.lifetime)
      access.lifetime = projection.apply_range(*access.lifetime);
  }
  for (Binding& binding : statement.bindings)
    binding.value = binding.value.pullback(projection.as_pw_multi_aff());
  narrow(statement, instances);
  return statement;
}

void narrow(Statement& statement, const isl::set& instances) {
  const Statement whole = statement;
  statement.domain = instances;
  for (std::size_t at = 0; at < whole.accesses.size(); ++at) {
    Access& access = statement.accesses[at];
    access.relation = access.relation.intersect_domain(instances).coalesce();
    // Where a clamp has only one outcome left, the element needs none of its text.
    if (isl_map_n_basic_map(whole.accesses[at].relation.get()) > 1 &&
        !followsOneRule(whole.accesses[at].relation) && followsOneRule(access.relation) &&
        access.relation.domain().is_equal(instances) && canDoWithoutText(whole, whole.accesses[at]))
      access.rewritten = true;
  }
}

Tree withTwinsInstead(const Tree& subtree, const isl::union_map& projections,
                      const isl::union_set& dropped) {
  Tree::Content content =
      withTwinsIn(subtree.content(), projections, dropped.unite(projections.range().universe()));
  if (auto* band = std::get_if<Band>(&content); band && band->isolated)
    band->isolated = renewed(*band->isolated);
  if (auto* guard = std::get_if<Guard>(&content))
    guard->values = renewed(guard->values);
  if (auto* context = std::get_if<Context>(&content))
    context->values = renewed(context->values);
  std::vector<Tree> children;
  for (const Tree& child : subtree.children())
    children.push_back(withTwinsInstead(child, projections, dropped));
  return {content, children};
}

Tree withTwinsAbove(Tree root, const Path& path, const isl::union_map& projections) {
  const isl::union_set none = isl::union_set::empty(projections.ctx());
  for (Path here = {0}; here.size() < path.size(); here.push_back(path[here.size()]))
    root = root.replaced(
        here, root.at(here).withContent(withTwinsIn(root.at(here).content(), projections, none)));
  return root;
}

Tree detachBelow(Program& program, Tree root, const Path& path,
                 const std::vector<std::string>& statements) {
  const isl::union_set reaching = instancesAt(root, path);
  isl::union_set all = root.as<Domain>()->instances;
  isl::union_map projections = isl::union_map::empty(all.ctx());
  for (const std::string& name : statements) {
    Statement& own =
        program.statements[program.indexOf(program.findStatement(name)->domain.space())];
    const isl::set chosen = reaching.extract_set(own.domain.space()).coalesce();
    const isl::set rest = own.domain.subtract(chosen.gist(own.domain)).coalesce();
    if (chosen.is_empty() || rest.is_empty())
      continue;
    const isl::map projection = projectionOnto(own, twinName(program, name));
    const Statement twin = twinOf(own, projection, chosen.apply(projection.reverse()));
    narrow(own, rest);
    all = all.subtract(rest.space().universe_set()).unite(rest).unite(twin.domain);
    projections = projections.unite(projection);
    program.statements.push_back(twin);
  }
  if (projections.is_empty())
    return root;
  // The filter just above passes the twins alone.
  Path top = path;
  if (root.at({path.begin(), path.end() - 1}).as<Filter>())
    top.pop_back();
  const Tree below = withTwinsInstead(root.at(top), projections, isl::union_set::empty(all.ctx()));
  return withTwinsAbove(root, top, projections).replaced(top, below).withContent(Domain{all});
}

} // namespace espalier
