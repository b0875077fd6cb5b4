// The rules that a nest is offered to.

#include "core/search/planner/passes.h"

namespace espalier::planner {
namespace {

std::set<std::string> matricesIn(const Draft& draft, const Tracked& loop) {
  std::set<std::string> names;
  for (const Placement* placement : draft.survey().inside(draft.find(loop)))
    for (const Access& access : draft.survey().statementOf(*placement).accesses)
      if (draft.state().program->array(access.array).rank() > 1)
        names.insert(access.array);
  return names;
}

/// The outer loop of a sweep, once it walks rows.
std::optional<Tracked> alongRows(Draft& draft, const Tracked& top) {
  if (!walksColumns(draft, top))
    return top;
  const Tracked inner = draft.loopsIn(top).front();
  return draft.arrange({inner, top}) ? std::optional(inner) : std::nullopt;
}

/// Two sweeps over one matrix that is too large for the cache read it once when they are fused.
std::optional<Tracked> fuseSweeps(Draft& draft, const Tracked& first, const Tracked& second) {
  const Survey& survey = draft.survey();
  if (survey.depth(draft.find(first)) != 2 || survey.depth(draft.find(second)) != 2 ||
      isMinor(draft, second))
    return std::nullopt;
  const std::set<std::string> others = matricesIn(draft, second);
  const std::set<std::string> own = matricesIn(draft, first);
  const auto shared = std::ranges::find_if(own, [&](const std::string& name) {
    return others.contains(name) && survey.bytesOf(draft.state().program->array(name)) >
                                        static_cast<double>(draft.goal().target.secondCache);
  });
  if (shared == own.end())
    return std::nullopt;
  Draft trial = draft;
  const std::optional<Tracked> a = alongRows(trial, first);
  const std::optional<Tracked> b = a ? alongRows(trial, second) : std::nullopt;
  if (!b || !trial.take("fuse", *a, *b) ||
      !draft.choices().whether(question("fuse", second), true, shareOf(draft, second)))
    return std::nullopt;
  Tracked fused = trial.track(trial.find(*a));
  trial.note(fmt::format("{} and {} are fused, so that {} is read from memory once.", a->statement,
                         b->statement, draft.state().program->array(*shared).label));
  draft = trial;
  return fused;
}

/// What running the loop innermost costs: jumps through memory, and waiting for a running sum.
double costInnermost(const Survey& survey, const LoopRef& loop) {
  constexpr double waiting = 1.5;
  const Placement& main = survey.mainOf(loop);
  const bool sums = std::ranges::any_of(survey.statementOf(main).accesses, [&](const Access& own) {
    return own.writes() && survey.stride(main, own, loop) == Stride::Zero;
  });
  return survey.largeStrides(loop) + (sums ? waiting : 0);
}

/// A sum over the results of inner sums must keep its order, but those need not wait for it.
bool blockBeforeSum(Draft& draft, const Tracked& top) {
  Draft trial = draft;
  if (!draft.survey().carries(draft.find(top)) || !separateSums(trial, top) ||
      !blockInRegisters(trial, top))
    return false;
  draft = trial;
  return true;
}

/// Orders and tiles the nest if it is perfect, and goes on with the loops in it.
void improveDeep(Draft& draft, Tracked top) {
  if (std::ssize(perfectNest(draft.state().tree, draft.find(top))) ==
      draft.survey().depth(draft.find(top))) {
    const std::vector<Tracked> nest = improveOrder(draft, top);
    top = nest.front();
    if (const std::optional<Tracked> tiles = tileForReuse(draft, nest))
      parallelize(draft, *tiles);
  }
  parallelize(draft, top);
  improveAll(draft, draft.loopsIn(top));
}

} // namespace

std::vector<Tracked> improveOrder(Draft& draft, const Tracked& top) {
  constexpr long shortest = 8;
  const Survey& survey = draft.survey();
  const std::vector<LoopRef> nest = perfectNest(draft.state().tree, draft.find(top));
  const auto cost = [&](const LoopRef& loop) {
    return std::pair(survey.length(loop) < shortest, costInnermost(survey, loop));
  };
  std::vector<LoopRef> byCost = nest;
  std::ranges::sort(byCost, [&](const LoopRef& a, const LoopRef& b) {
    return cost(a) != cost(b) ? cost(a) < cost(b) : a > b;
  });
  if (draft.choices().whether(question("other order", top), false, shareOf(draft, top) / 2))
    std::swap(byCost[0], byCost[1]);
  for (const LoopRef& innermost : byCost) {
    std::vector<LoopRef> sunk = nest;
    std::erase(sunk, innermost);
    std::vector<LoopRef> sorted = sunk;
    std::ranges::sort(sorted, {}, [&](const LoopRef& loop) {
      return std::pair(-survey.largeStrides(loop), loop);
    });
    for (std::vector<LoopRef> order : {sorted, sunk}) {
      order.push_back(innermost);
      std::vector<Tracked> loops = draft.track(order);
      if (draft.arrange(loops))
        return loops;
    }
  }
  return draft.track(nest);
}

void improve(Draft& draft, const Tracked& top) {
  const int depth = draft.survey().depth(draft.find(top));
  const auto rule = [&](const char* name, auto* pass) {
    return Rule{name, [&top, pass](Draft& trial) {
                  if constexpr (std::is_void_v<decltype(pass(trial, top))>)
                    return pass(trial, top), true;
                  else
                    return pass(trial, top);
                }};
  };
  const Rule block = rule("register block", blockInRegisters);
  const Rule product = rule("matrix product", blockProducts);
  const Rule time = rule("time tiles", tileTime);
  std::vector<Rule> rules;
  if (depth == 1)
    rules = {rule("vectors", improveInnermost)};
  else if (depth == 2)
    rules = {time, rule("sweep", improveSweep), block, rule("block before a sum", blockBeforeSum)};
  else
    rules = {product, block, time, rule("columns", keepColumns), rule("order", improveDeep)};
  // A matrix product has just one loop that adds up.
  if (depth > 2 && serialDepth(draft, top) > 1)
    std::swap(rules[0], rules[1]);
  if (depth > 1)
    rules.push_back(rule("elements", vectorizeElements));
  rules.insert(rules.begin(), rule("wrap-arounds", unwrap));
  takeBest(draft, fmt::format("rule {}", depth), {&top, 1}, rules);
}

void improveAll(Draft& draft, std::vector<Tracked> siblings) {
  for (auto next = siblings.begin(); next != siblings.end();) {
    const auto done = static_cast<long>(fusePipeline(draft, {next, siblings.end()}));
    next = done > 0 ? siblings.erase(next, next + done) : next + 1;
  }
  for (std::size_t k = 0; k + 1 < siblings.size();) {
    if (const std::optional<Tracked> fused = fuseSweeps(draft, siblings[k], siblings[k + 1])) {
      siblings[k] = *fused;
      siblings.erase(siblings.begin() + static_cast<long>(k) + 1);
    } else {
      ++k;
    }
  }
  for (const Tracked& loop : siblings)
    improve(draft, loop);
}

} // namespace espalier::planner
