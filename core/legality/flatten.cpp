#include "core/legality/flatten.h"

#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"

namespace espalier {
namespace {

/// Rewrites the domain, filters and loops above `path`.
Tree rewriteAbove(
    const Tree& root, const Path& path,
    const std::function<isl::union_set(const isl::union_set&)>& instances,
    const std::function<isl::union_pw_aff(const isl::union_pw_aff&, int depth)>& value) {
  Tree result = root;
  int depth = 0;
  for (Path here; here.size() < path.size(); here.push_back(path[here.size()])) {
    Tree::Content content = root.at(here).content();
    if (auto* domain = std::get_if<Domain>(&content))
      domain->instances = instances(domain->instances);
    else if (auto* filter = std::get_if<Filter>(&content))
      filter->instances = instances(filter->instances);
    else if (auto* band = std::get_if<Band>(&content))
      for (Loop& loop : band->loops)
        loop.value = value(loop.value, depth++);
    result = result.replaced(here, result.at(here).withContent(content));
  }
  return result;
}

/// Keeps the siblings of the filters above `path` from catching instances that they never saw.
Tree keepOutOfSiblings(const Tree& root, const Path& path, const isl::union_set& added) {
  Tree result = root;
  for (Path here; here.size() < path.size(); here.push_back(path[here.size()])) {
    const Tree& node = root.at(here);
    for (int position = 0; node.branches() && position < std::ssize(node.children()); ++position) {
      const Tree& child = node.child(position);
      if (position != path[here.size()] && !child.as<Filter>()->instances.is_disjoint(added))
        result = result.replaced(
            here + position,
            child.withContent(Filter{child.as<Filter>()->instances.subtract(added)}));
    }
  }
  return result;
}

void removeExtension(FlatTree& flat, const Path& path) {
  const isl::union_set outer = valuesAt(flat.tree, path, loopsAbove(flat.tree, path)).range();
  const isl::union_map all =
      flat.tree.at(path).as<Extension>()->added.intersect_domain(outer).reverse();
  const isl::union_set present = flat.tree.as<Domain>()->instances;
  const isl::union_map first =
      (all.is_single_valued() ? all : all.lexmin()).subtract_domain(present);
  flat.repeated = flat.repeated.unite(all.subtract(first).domain());
  flat.tree = admit(flat.tree, path, first);
}

} // namespace

Tree admit(const Tree& root, const Path& path, const isl::union_map& values) {
  const isl::union_set added = values.domain().coalesce();
  // A statement that is new to the tree needs no constraints in filters.
  const bool isNew = added.universe().is_disjoint(root.as<Domain>()->instances);
  const isl::union_set passed = isNew ? added.universe() : added;
  const Tree result = rewriteAbove(
      keepOutOfSiblings(root, path, passed), path,
      [&](const isl::union_set& set) { return set.unite(passed); },
      [&](const isl::union_pw_aff& value, int depth) {
        isl::union_pw_aff extended = value.subtract_domain(passed);
        for (const isl::map& map : mapsOf(values)) {
          const isl::union_pw_aff own(map.as_pw_multi_aff().at(depth));
          extended = extended.union_add(isNew ? restricted(own, map.domain()) : own);
        }
        return extended;
      });
  return result.withContent(Domain{root.as<Domain>()->instances.unite(added)});
}

Tree withoutExpansion(const Tree& root, const Path& path) {
  const Expansion& expansion = *root.at(path).as<Expansion>();
  const isl::union_set groups = instancesAt(root, path);
  const isl::union_set members = groups.apply(expansion.expansion);
  const isl::union_set& all = root.as<Domain>()->instances;
  const bool whole = all.intersect(groups.universe()).is_subset(groups);
  const isl::union_set gone = whole ? groups.universe() : groups;
  const isl::union_pw_multi_aff contraction = expansion.contraction.intersect_domain(members);
  Tree result = rewriteAbove(
      keepOutOfSiblings(root, path, members), path,
      [&](const isl::union_set& set) { return set.subtract(gone).unite(members).coalesce(); },
      [&](const isl::union_pw_aff& value, int) {
        return value.subtract_domain(members).union_add(value.pullback(contraction));
      });
  // The contraction leaves the values in many pieces, which would slow all that follows.
  for (const LoopRef& loop : loopsAbove(root, path)) {
    Band band = *result.at(loop.band).as<Band>();
    band.loops[loop.member].value =
        restricted(band.loops[loop.member].value, instancesAt(result, loop.band));
    result = result.replaced(loop.band, result.at(loop.band).withContent(band));
  }
  return result;
}

bool reshapes(const Tree& tree) {
  return tree.as<Extension>() || tree.as<Expansion>() ||
         std::ranges::any_of(tree.children(), reshapes);
}

FlatTree flatten(const Tree& root) {
  FlatTree flat{root, isl::union_set::empty(islContext())};
  root.walk([&](const Tree& node, const Path& path) {
    if (node.as<Expansion>())
      flat.tree = withoutExpansion(flat.tree, path);
    else if (node.as<Extension>())
      removeExtension(flat, path);
    else
      return;
    flat.tree = flat.tree.replaced(path, flat.tree.at(path).withContent(Mark{}));
  });
  return flat;
}

} // namespace espalier
