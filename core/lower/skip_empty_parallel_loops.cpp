#include "core/lower/passes.h"

namespace espalier {
namespace {

void visit(code::Block& block) {
  for (code::Node& node : block) {
    visit(node.body);
    visit(node.otherwise);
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

/// A skewed loop may be long though the nest is empty, and would start threads in each iteration.
void skipEmptyNest(const Lowering& lowering, code::Node& node) {
  if (!node.as<code::For>() ||
      std::ranges::none_of(code::collect<code::For>(node.body), &code::For::threads))
    return;
  std::optional<isl::set> runs;
  for (const code::Instance* instance : code::collect<code::Instance>(node.body)) {
    const Statement* statement = instance->statement;
    if (!statement || instance->made || !statement->bounds.empty())
      return;
    runs = runs ? runs->unite(statement->domain.params()) : statement->domain.params();
  }
  std::vector<Expr> conditions =
      runs ? lowering.parameters.conditions(runs->coalesce()) : std::vector<Expr>();
  if (conditions.empty())
    return;
  code::Node tested{code::If{std::move(conditions)}};
  tested.body.push_back(std::move(node));
  node = std::move(tested);
}

} // namespace

void skipEmptyParallelLoops(Lowering& lowering, Lowered& code) {
  if (lowering.options.unguarded)
    return;
  visit(code.loops);
  if (!lowering.program.region->threading.team)
    for (code::Node& node : code.loops)
      skipEmptyNest(lowering, node);
}

} // namespace espalier
