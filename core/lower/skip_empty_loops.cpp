#include "core/lower/passes.h"

namespace espalier {
namespace {

/// gcc counts the iterations of a parallel loop in the type of its variable. If the bound lies far
/// before the start, that count overflows, and an empty loop becomes a very long one.
void skipEmptyParallelLoops(code::Block& block) {
  for (code::Node& node : block) {
    skipEmptyParallelLoops(node.body);
    skipEmptyParallelLoops(node.otherwise);
    const auto* loop = node.as<code::For>();
    if (!loop || !loop->threads || !loop->last)
      continue;
    const Affine count =
        loop->step > 0 ? *loop->last - loop->first + Affine::number(1) : loop->first - *loop->last;
    if (count.range().least >= Range::of(loop->variable.type).least)
      continue;
    const Expr starts = rewritten(loop->condition, [&](const Expr& part) {
      return part == loop->variable ? std::optional(loop->start) : std::nullopt;
    });
    code::Node tested{code::If{{starts}}};
    tested.body.push_back(std::move(node));
    node = std::move(tested);
  }
}

/// The values of the parameters at which the nest may run a statement. None if that is not known.
std::optional<isl::set> whereItRuns(const code::Node& nest) {
  std::optional<isl::set> runs;
  for (const code::Instance* instance : code::collect<code::Instance>(nest.body)) {
    if (instance->made)
      continue;
    if (!instance->statement)
      return std::nullopt;
    const isl::set own = instance->statement->domain.params();
    runs = runs ? runs->unite(own) : own;
  }
  return runs;
}

/// After a skew or an interchange, the outer loops may be long though the nest is empty.
void skipEmptyNests(const Lowering& lowering, code::Block& block) {
  for (code::Node& node : block) {
    if (!node.as<code::For>()) {
      skipEmptyNests(lowering, node.body);
      skipEmptyNests(lowering, node.otherwise);
      continue;
    }
    const std::optional<isl::set> runs =
        code::collect<code::For>(node.body).empty() ? std::nullopt : whereItRuns(node);
    std::vector<Expr> conditions =
        runs ? lowering.parameters.conditions(runs->coalesce()) : std::vector<Expr>();
    if (conditions.empty())
      continue;
    code::Node tested{code::If{std::move(conditions)}};
    tested.body.push_back(std::move(node));
    node = std::move(tested);
  }
}

} // namespace

void skipEmptyLoops(Lowering& lowering, Lowered& code) {
  if (lowering.options.unguarded)
    return;
  skipEmptyParallelLoops(code.loops);
  // The threads of a team must all come to its barriers.
  if (!lowering.program.region->threading.team)
    skipEmptyNests(lowering, code.loops);
}

} // namespace espalier
