#include "core/steps/edit.h"
#include "core/steps/steps.h"

namespace espalier {
namespace {

auto marking(void (*mark)(Loop&)) {
  return [mark](const State& state, Arguments& arguments) {
    return state.with(withLoop(state.tree, arguments.loop(), mark));
  };
}

State sequential(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  if (!loopAt(state.tree, loop).parallel && !loopAt(state.tree, loop).vector)
    refuse(state, loop, nameOf(state, loop) + " is neither parallel nor vectorized");
  return state.with(
      withLoop(state.tree, loop, [](Loop& own) { own.parallel = own.vector = false; }));
}

} // namespace

StepList parallelSteps() {
  return {
      {{"parallel",
        {arg::loop()},
        "Parallel",
        "Runs LOOP's iterations on threads. The mark follows the loop, and is checked after every "
        "later step.",
        {.effect = Effect::RunsOnThreads, .key = "P"}},
       marking([](Loop& loop) { loop.parallel = true; }),
       onLoop()},
      {{"vectorize",
        {arg::loop()},
        "Parallel",
        "Runs LOOP's iterations in SIMD lanes. The mark is checked like that of parallel, and "
        "stays "
        "on the point loop when tiling.",
        {.effect = Effect::RunsInLanes, .key = "V"}},
       marking([](Loop& loop) { loop.vector = true; }),
       onLoop()},
      {{"sequential", {arg::loop()}, "Parallel", "Takes the parallel and vector marks off LOOP."},
       sequential,
       onLoop()},
  };
}

} // namespace espalier
