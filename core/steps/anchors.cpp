#include "core/steps/anchors.h"

#include "core/steps/edit.h"

#include <map>

namespace espalier {
namespace {

/// What identifies an anchored node through an edit: copies share isl's object.
const void* anchorOf(const Tree& node) {
  if (const auto* band = node.as<Band>())
    return band->isolated ? band->isolated->get() : nullptr;
  if (const auto* context = node.as<Context>())
    return context->values.get();
  if (const auto* guard = node.as<Guard>())
    return guard->values.get();
  const auto* extension = node.as<Extension>();
  return extension ? extension->added.get() : nullptr;
}

/// Where the loops that a node speaks of end.
Path reach(const Tree& root, const Path& path) {
  return root.at(path).as<Band>() ? path + 0 : path;
}

std::vector<const void*> loopIdentities(const Tree& root, const Path& path) {
  std::vector<const void*> identities;
  for (const LoopRef& loop : loopsAbove(root, reach(root, path)))
    identities.push_back(loopAt(root, loop).value.get());
  return identities;
}

isl::union_map valuesFor(const Tree& root, const Path& path) {
  return valuesAt(root, reach(root, path), loopsAbove(root, reach(root, path)));
}

/// `moved` is { [old values] -> [new values] }.
std::optional<Tree::Content> restate(const Tree& node, const isl::map& moved, int depth) {
  const auto image = [&](const isl::set& values) {
    return values.apply(moved).coalesce().gist(moved.range());
  };
  if (const auto* old = node.as<Band>()) {
    Band band = *old;
    band.isolated = isolateOption(
        image(isl::manage(isl_set_reset_tuple_id(old->isolated->flatten().release()))), depth);
    return band;
  }
  if (const auto* extension = node.as<Extension>())
    return moved.is_bijective()
               ? std::optional<Tree::Content>(Extension{extension->added.apply_domain(moved)})
               : std::nullopt;
  const isl::set values = node.as<Guard>() ? node.as<Guard>()->values : node.as<Context>()->values;
  const bool parametersOnly =
      isl_set_involves_dims(values.get(), isl_dim_set, 0, values.tuple_dim()) == isl_bool_false;
  if (!parametersOnly && !values.apply(moved).is_disjoint(values.complement().apply(moved)))
    return std::nullopt;
  const isl::set restated = parametersOnly ? padded(leading(values, 0), depth) : image(values);
  return node.as<Guard>() ? Tree::Content(Guard{restated}) : Tree::Content(Context{restated});
}

} // namespace

isl::set isolateOption(const isl::set& values, int depth) {
  return isl::manage(isl_set_set_tuple_name(splitAt(values, depth).wrap().release(), "isolate"));
}

Tree reanchor(const Tree& before, const Tree& after, const std::string& aim) {
  std::multimap<const void*, Path> origins;
  before.walk([&](const Tree& node, const Path& path) {
    if (const void* anchor = anchorOf(node))
      origins.emplace(anchor, path);
  });
  Tree result = after;
  after.walk([&](const Tree& node, const Path& path) {
    const auto [begin, end] = origins.equal_range(anchorOf(node));
    const auto depthOf = [](const Tree& root, const Path& at) {
      return static_cast<int>(loopsAbove(root, at).size());
    };
    const auto unmoved = [&](const auto& origin) {
      return loopIdentities(before, origin.second) == loopIdentities(after, path) &&
             depthOf(before, origin.second) == depthOf(after, path);
    };
    if (begin == end || std::any_of(begin, end, unmoved))
      return;
    // Of several copies of a node, the one that this stems from shares instances with it.
    const isl::union_map now = valuesFor(result, path);
    for (auto origin = begin; origin != end; ++origin) {
      const isl::union_map moved = valuesFor(before, origin->second).reverse().apply_range(now);
      if (moved.is_empty())
        continue;
      const std::optional<Tree::Content> content =
          restate(node, moved.as_map(), depthOf(after, path));
      if (!content)
        refuseNode(before, origin->second, aim);
      result = result.replaced(path, result.at(path).withContent(*content));
      return;
    }
    refuseNode(before, begin->second, aim);
  });
  return result;
}

} // namespace espalier
