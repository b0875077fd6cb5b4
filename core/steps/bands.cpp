#include "core/steps/edit.h"
#include "core/steps/steps.h"

namespace espalier {
namespace {

State split(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  if (loop.member == 0)
    refuse(state, loop,
           fmt::format("cannot split at {0}: it is already the first loop of its band. To split "
                       "its range in two, write: cut {0} EXPR",
                       nameOf(state, loop)));
  return state.with(startBand(state.tree, loop).tree);
}

State merge(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  const std::string aim = "merge the band of " + nameOf(state, loop);
  const Tree& below = state.tree.at(loop.band).child();
  if (below.as<Mark>())
    refuseNode(state.tree, loop.band + 0, aim);
  if (!below.as<Band>())
    refuseImperfect(state, loop, aim);
  Band band = *state.tree.at(loop.band).as<Band>();
  std::ranges::copy(below.as<Band>()->loops, std::back_inserter(band.loops));
  if (!band.isolated)
    band.isolated = below.as<Band>()->isolated;
  band.asserted = false;
  forgetClaims(band);
  return state.with(state.tree.replaced(loop.band, Tree(band, below.child())));
}

} // namespace

StepList bandSteps() {
  return {
      {{"split",
        {arg::loop()},
        "Loops",
        "Splits LOOP's band so that LOOP starts the inner one. The order stays the same.",
        {.key = "S", .onToolbar = true}},
       split,
       onLoop()},
      {{"merge",
        {arg::loop()},
        "Loops",
        "Joins LOOP's band with the one below. The order stays the same.",
        {.key = "M"}},
       merge,
       onLoop()},
  };
}

} // namespace espalier
