#include "core/steps/edit.h"
#include "core/steps/steps.h"

namespace espalier {
namespace {

constexpr long mostHeld = 256;

State parallel(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  for (const Statement* statement : state.program->statementsIn(instancesAt(state.tree, loop.band)))
    if (!statement->threadBound.empty())
      throw NotApplicable(
          fmt::format("cannot run {} on threads: {} must stay on the caller's, as {}",
                      nameOf(state, loop), statement->name, statement->threadBound),
          statement->lines.first);
  return state.with(withLoop(state.tree, loop, [](Loop& own) { own.parallel = true; }));
}

State vectorize(const State& state, Arguments& arguments) {
  return state.with(withLoop(state.tree, arguments.loop(), [](Loop& own) {
    own.vector = true;
    own.held = 0;
  }));
}

State hold(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  const long count = arguments.integer();
  return state.with(withLoop(state.tree, loop, [&](Loop& own) {
    own.vector = true;
    own.held = count;
  }));
}

State sequential(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  if (!loopAt(state.tree, loop).parallel && !loopAt(state.tree, loop).vector)
    refuse(state, loop, nameOf(state, loop) + " is neither parallel nor vectorized");
  return state.with(withLoop(state.tree, loop, [](Loop& own) {
    own.parallel = own.vector = false;
    own.held = 0;
  }));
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
       parallel,
       onLoop()},
      {{"vectorize",
        {arg::loop()},
        "Parallel",
        "Runs LOOP's iterations in SIMD lanes. The mark is checked like that of parallel, and "
        "stays "
        "on the point loop when tiling.",
        {.effect = Effect::RunsInLanes, .key = "V"}},
       vectorize,
       onLoop()},
      {{"hold",
        {arg::loop(),
         arg::integer("count", "COUNT", "the count", 2, mostHeld).as(NumberRole::UnrollFactor)},
        "Parallel",
        "Runs COUNT iterations of LOOP at once, and keeps their sums in registers. They fill the "
        "lanes of vectors, unless a loop inside already does. The mark is checked like that of "
        "vectorize.",
        {.effect = Effect::RunsInLanes}},
       hold,
       onLoop("4")},
      {{"sequential", {arg::loop()}, "Parallel", "Takes the parallel and vector marks off LOOP."},
       sequential,
       onLoop()},
  };
}

} // namespace espalier
