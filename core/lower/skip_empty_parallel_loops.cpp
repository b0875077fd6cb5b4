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

} // namespace

void skipEmptyParallelLoops(Lowering& lowering, Lowered& code) {
  if (!lowering.options.unguarded)
    visit(code.loops);
}

} // namespace espalier
