#include "core/lower/partial_tiles.h"
#include "core/lower/passes.h"

namespace espalier {

isl::union_set inPartialTiles(const State& state, const Order& order) {
  isl::union_set instances = isl::union_set::empty(state.program->context.ctx());
  state.tree.walk([&](const Tree& node, const Path& path) {
    const Band* band = node.as<Band>();
    if (!band || !band->isolated)
      return;
    const isl::set full = isl::manage(isl_set_reset_tuple_id(band->isolated->flatten().release()));
    for (const Placement* placement : order.below(path))
      instances =
          instances.unite(placement->values(placement->levelOf({path, 0}) + band->loops.size())
                              .subtract_range(full)
                              .domain());
  });
  return instances;
}

namespace {

void comment(code::Block& block, const isl::union_set& partial) {
  bool said = false;
  for (auto node = block.begin(); node != block.end(); ++node) {
    const std::span<const code::Node> alone(&*node, 1);
    const std::vector<const code::Instance*> instances = code::collect<code::Instance>(alone);
    const bool edge =
        !instances.empty() && std::ranges::all_of(instances, [&](const code::Instance* instance) {
          return instance->points && isl::union_set(*instance->points).is_subset(partial);
        });
    if (!edge) {
      comment(node->body, partial);
      comment(node->otherwise, partial);
    } else if (!said) {
      node = block.insert(node, {code::Comment{"The tiles at the edges, which are not full."}}) + 1;
    }
    said = edge;
  }
}

} // namespace

void commentPartialTiles(Lowering& lowering, Lowered& code) {
  if (const isl::union_set partial = inPartialTiles(lowering.state, lowering.order);
      !partial.is_empty())
    comment(code.loops, partial);
}

} // namespace espalier
