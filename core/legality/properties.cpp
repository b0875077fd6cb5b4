#include "core/legality/properties.h"

#include "core/model/isl_tools.h"

namespace espalier {

void forEachUncarried(const Dependences& dependences, const Order& order, const LoopRef& loop,
                      const std::function<void(const Placement&, const Placement&, std::size_t,
                                               const isl::map&)>& visit) {
  forEachDependence(
      dependences, order, loop.band,
      [&](const auto&, const Placement& source, const Placement& sink, const isl::map& all) {
        const std::size_t level = source.levelOf(loop);
        if (const isl::map pairs = sameIteration(all, source, sink, level); !pairs.is_empty())
          visit(source, sink, level, pairs);
      });
}

isl::set distances(const isl::map& pairs, const Placement& source, const Placement& sink,
                   std::size_t begin, std::size_t end) {
  const auto values = [&](const Placement& placement) {
    isl::map result = toNothing(placement.instances.space().universe_set());
    for (std::size_t k = begin; k < end; ++k)
      if (placement.levels[k].value)
        result = joinRanges(result, placement.levels[k].value->as_map());
    return result;
  };
  return pairs.apply_domain(values(source)).apply_range(values(sink)).deltas();
}

std::vector<LoopRef> perfectNest(const Tree& root, const LoopRef& loop) {
  std::vector<LoopRef> nest;
  LoopRef next = loop;
  for (const Tree* node = &root.at(loop.band); node->as<Band>() || node->as<Mark>();
       node = &node->child()) {
    for (; node->as<Band>() && next.member < std::ssize(node->as<Band>()->loops); ++next.member)
      nest.push_back(next);
    next = {next.band + 0, 0};
  }
  return nest;
}

std::map<LoopRef, LoopProperties> loopProperties(const State& state) {
  std::map<LoopRef, LoopProperties> all;
  for (const LoopRef& loop : allLoops(state.tree))
    all[loop].permutable = static_cast<int>(perfectNest(state.tree, loop).size());
  const Order order(*state.program, state.tree);
  forEachDependence(
      dependencesOf(state.program), order, {},
      [&](const auto&, const Placement& source, const Placement& sink, isl::map pairs) {
        const std::size_t shared = sharedLevels(source, sink);
        for (std::size_t k = 0; k < shared && !pairs.is_empty(); ++k) {
          if (!source.levels[k].value)
            continue;
          LoopProperties& own = all.at(source.levels[k].place);
          for (int inner = 0; inner < own.permutable; ++inner)
            if (!pairs
                     .intersect(
                         greaterMap(*source.levels[k + inner].value, *sink.levels[k + inner].value))
                     .is_empty())
              own.permutable = inner;
          const isl::map equal = equalMap(*source.levels[k].value, *sink.levels[k].value);
          own.parallel = own.parallel && pairs.is_subset(equal);
          pairs = pairs.intersect(equal);
        }
      });
  return all;
}

} // namespace espalier
