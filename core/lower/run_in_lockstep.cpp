#include "core/lower/lockstep_body.h"

#include "core/lower/plain_statements.h"

#include <bit>

namespace espalier {
namespace {

using code::Block;
using code::collect;
using code::For;
using code::Node;

/// More statements than this in a block would only spill their sums, and slow the compiler down.
constexpr long mostCopies = 64;
/// Beyond this width, too many iterations would be left to run alone.
constexpr long fewLanes = 4;

/// How many of the loop's iterations fill whole blocks of that size.
Affine inWholeBlocks(const For& loop, long size) {
  const Affine count = loop.step * (*loop.last - loop.first) + Affine::number(1);
  if (count.isNumber())
    return Affine::number(count.constant / size * size);
  return size * Affine{.op = Affine::Op::Div, .operands = {count}, .constant = size};
}

/// The loop in steps of `size`, after `done` iterations, for as long as a whole block is left.
For inSteps(For loop, const Affine& done, long size) {
  const long direction = loop.step;
  loop.first = loop.first + direction * done;
  loop.start = toExpr(loop.first);
  if (size > 1) {
    loop.last = *loop.last - Affine::number(direction * (size - 1));
    loop.condition =
        build::binary(loop.variable, direction > 0 ? Operator::Less : Operator::Greater,
                      toExpr(*loop.last + Affine::number(direction)));
  }
  loop.step *= size;
  loop.vector = loop.lockstep = false;
  loop.reductions.clear();
  return loop;
}

bool isPlain(const For& loop) {
  const auto fitsParts = [](const code::ReductionClause& clause) {
    return clause.op == Reduction::Op::Sum ||
           (clause.variable.type.isInteger() &&
            (clause.op == Reduction::Op::Min || clause.op == Reduction::Op::Max));
  };
  return loop.last && std::abs(loop.step) == 1 && !loop.stride && loop.collapse == 1 &&
         loop.copies.empty() && !loop.inTeam && std::ranges::all_of(loop.reductions, fitsParts) &&
         (loop.reductions.empty() || !loop.threads);
}

class Blocker {
public:
  explicit Blocker(Lowering& lowering) : lowering_(lowering) {}

  void visit(Block& block, int collapsed) {
    Block out;
    for (Node& node : block) {
      For* loop = node.as<For>();
      visit(node.body, loop ? std::max(collapsed, loop->collapse) - 1 : 0);
      visit(node.otherwise, 0);
      std::optional<Block> parts;
      if (loop && (loop->vector || loop->lockstep) && collapsed == 0 && isPlain(*loop))
        parts = inBlocks(node);
      if (loop && loop->vector && usesVectors(node.body))
        leaveLanesToInnerLoops(*loop);
      if (parts)
        code::append(out, std::move(*parts));
      else
        out.push_back(std::move(node));
    }
    block = std::move(out);
  }

private:
  static bool usesVectors(const Block& body) {
    return std::ranges::any_of(collect<For>(body),
                               [](const For* inner) { return inner->lanes > 0 || inner->vector; });
  }

  static void leaveLanesToInnerLoops(For& loop) {
    loop.vector = false;
    if (!loop.threads)
      loop.reductions.clear();
  }

  /// The largest first. None leaves the loop to the compiler.
  std::vector<BlockShape> shapesFor(const Node& node) {
    const For& loop = *node.as<For>();
    const bool innermost = collect<For>(node.body).empty();
    const std::optional<LockstepBody> trial = loop.vector && !usesVectors(node.body)
                                                  ? inLockstep(node, {1, 2}, lowering_, names_)
                                                  : std::nullopt;
    if (!trial || trial->needs.widestBits == 0)
      return loop.unrolled > 1 && loop.unrolled <= mostCopies
                 ? std::vector{BlockShape{loop.unrolled, 1}}
                 : std::vector<BlockShape>();
    // A compiler merges the stores of several branches, and may have masks where we have none.
    if (innermost && loop.unrolled == 0 &&
        (trial->needs.branchesByLane || trial->needs.storesInMasks))
      return {};
    long width = std::max(lowering_.target.vectorBytes * 8 / trial->needs.widestBits, 2L);
    std::vector<BlockShape> shapes;
    if (loop.unrolled > 0) {
      width = std::min(width, 1L << std::countr_zero(static_cast<unsigned long>(loop.unrolled)));
      if (loop.unrolled > width)
        shapes.push_back({std::min(loop.unrolled / width, mostCopies), width});
    }
    shapes.push_back({1, width});
    // Few are left to run alone if an iteration has loops in it, or if that takes no test.
    if (!innermost || (*loop.last - loop.first).isNumber())
      shapes.insert(shapes.end(), {{1, width / 2}, {1, width / 4}});
    else if (width > fewLanes)
      shapes.push_back({1, std::max(width / 4, fewLanes)});
    std::erase_if(shapes, [](const BlockShape& shape) { return shape.iterations() < 2; });
    return shapes;
  }

  std::optional<Block> inBlocks(const Node& written) {
    const For& loop = *written.as<For>();
    Node node = written;
    makePlain(node.body, [&](const std::string& wanted) { return lowering_.freshName(wanted); });
    const std::vector<BlockShape> shapes =
        canRunInLockstep(node.body) ? shapesFor(node) : std::vector<BlockShape>();
    if (shapes.empty())
      return std::nullopt;
    Block parts;
    Affine done = Affine::number(0);
    for (const BlockShape& shape : shapes) {
      const Affine next = inWholeBlocks(loop, shape.iterations());
      if (next == done)
        continue;
      std::optional<LockstepBody> block = inLockstep(node, shape, lowering_, names_);
      if (!block)
        return std::nullopt;
      Node part{inSteps(loop, std::exchange(done, next), shape.iterations()),
                std::move(block->body)};
      part.as<For>()->lanes = shape.width > 1 ? shape.width : 0;
      if (!block->before.empty()) {
        const For& head = *part.as<For>();
        const code::If runs{(*head.last - head.first).isNumber()
                                ? std::vector<Expr>()
                                : std::vector{toExpr(head.runs())}};
        block->before.push_back(std::move(part));
        code::append(block->before, std::move(block->after));
        part = {runs, std::move(block->before)};
      }
      parts.push_back(std::move(part));
    }
    if (done != loop.step * (*loop.last - loop.first) + Affine::number(1)) {
      if (!parts.empty())
        parts.push_back({code::Comment{"The iterations that are left over."}});
      parts.push_back({inSteps(loop, done, 1), written.body});
    }
    return parts;
  }

  Lowering& lowering_;
  BlockNames names_;
};

} // namespace

void runInLockstep(Lowering& lowering, Lowered& code) {
  Blocker(lowering).visit(code.loops, 0);
}

} // namespace espalier
