#include "core/lower/unrolling.h"

#include "core/model/isl_context.h"

namespace espalier {
namespace {

Tree withTypes(const Tree& root, const LoopRef& loop, LoopType type, LoopType isolatedType) {
  Band band = *root.at(loop.band).as<Band>();
  band.loops[loop.member].type = type;
  band.loops[loop.member].isolatedType = isolatedType;
  return root.replaced(loop.band, root.at(loop.band).withContent(band));
}

LoopType rolled(LoopType type) {
  return type == LoopType::Unroll ? LoopType::Default : type;
}

} // namespace

isl::ast_node unrolledWherePossible(const Tree& root,
                                    const std::function<isl::ast_node(const Tree&)>& generate) {
  std::vector<LoopRef> unrolled = allLoops(root);
  std::erase_if(unrolled, [&](const LoopRef& loop) {
    const Loop& own = loopAt(root, loop);
    return own.type != LoopType::Unroll && own.isolatedType != LoopType::Unroll;
  });
  std::optional<isl::ast_node> best;
  const auto generates = [&](const Tree& tree) {
    try {
      best = generate(tree);
      return true;
    } catch (const isl::exception&) {
      if (unrolled.empty() || isl_ctx_aborted(islContext().get()) != 0)
        throw;
      return false;
    }
  };
  if (generates(root))
    return *best;
  Tree tree = root;
  for (const LoopRef& loop : unrolled) {
    const Loop& own = loopAt(root, loop);
    tree = withTypes(tree, loop, rolled(own.type), rolled(own.isolatedType));
  }
  best = generate(tree);
  for (const LoopRef& loop : unrolled) {
    const Loop& own = loopAt(root, loop);
    for (const LoopType type : {own.type, rolled(own.type)}) {
      if (const Tree more = withTypes(tree, loop, type, own.isolatedType); generates(more)) {
        tree = more;
        break;
      }
    }
  }
  return *best;
}

} // namespace espalier
