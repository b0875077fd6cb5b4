#include "core/lower/ragged_loops.h"

namespace espalier {
namespace {

using code::For;
using code::Node;

/// The greatest or the least value that a bound takes in the block, as `extreme` says.
std::optional<Affine> tightest(const Affine& bound, Affine::Op extreme, const Lanes& lanes) {
  std::vector<Affine> parts = bound.op == extreme ? bound.operands : std::vector{bound};
  for (Affine& part : parts) {
    const std::optional<long> stride = lanes.strideOf(toExpr(part), true);
    if (!stride)
      return std::nullopt;
    const bool atLast = (*stride > 0) == (extreme == Affine::Op::Max);
    part = part + Affine::number(*stride * (atLast ? lanes.greatest() : lanes.least()));
  }
  return parts.size() == 1 ? parts.front() : Affine{extreme, parts};
}

Node between(Node node, const Affine& first, const Affine& last) {
  For& loop = *node.as<For>();
  loop.first = first;
  loop.last = last;
  loop.start = toExpr(first);
  loop.condition = build::binary(loop.variable, Operator::Less, toExpr(last + Affine::number(1)));
  return node;
}

} // namespace

std::optional<RaggedLoop> splitRagged(const Node& node, const Lanes& lanes, const NameMaker& name) {
  const For& loop = *node.as<For>();
  if (!loop.last || loop.step != 1 || loop.stride || loop.concurrent() || loop.single)
    return std::nullopt;
  std::optional<Affine> first = tightest(loop.first, Affine::Op::Max, lanes);
  std::optional<Affine> last = tightest(*loop.last, Affine::Op::Min, lanes);
  const bool hasHead = lanes.varies(toExpr(loop.first));
  const bool hasTail = lanes.varies(toExpr(*loop.last));
  if (!first || !last || (!hasHead && !hasTail))
    return std::nullopt;

  RaggedLoop parts;
  const auto declare = [&](const char* ending, Affine& bound) {
    Expr variable =
        build::variable(name(loop.variable.text + ending), bound.range().narrowestType());
    variable.type.isConst = true;
    parts.bounds.push_back({code::Declare{variable, toExpr(bound)}});
    bound = Affine::of(variable, bound.range());
  };
  const Affine one = Affine::number(1);
  if (hasHead) {
    declare("_from", *first);
    parts.head = between(node, loop.first, {Affine::Op::Min, {*loop.last, *first - one}});
  }
  if (hasTail) {
    declare("_until", *last);
    parts.tail = between(node, {Affine::Op::Max, {*last + one, *first}}, *loop.last);
  }
  parts.common = between(node, *first, *last);
  return parts;
}

} // namespace espalier
