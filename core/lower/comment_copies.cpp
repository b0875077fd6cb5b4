#include "core/lower/passes.h"

#include <fmt/format.h>

namespace espalier {
namespace {

/// The statement that a step made, if the loops of this node hold nothing else.
const Statement* onlyCopyIn(const code::Node& node) {
  const std::vector<const code::Instance*> instances = code::collect<code::Instance>(node.body);
  const Statement* first = instances.empty() ? nullptr : instances.front()->statement;
  const bool alone =
      node.otherwise.empty() && std::ranges::all_of(instances, [&](const code::Instance* instance) {
        return instance->statement == first;
      });
  return first && first->generated && alone ? first : nullptr;
}

void comment(const Program& program, code::Block& block) {
  for (auto node = block.begin(); node != block.end(); ++node) {
    const Statement* copy = onlyCopyIn(*node);
    if (!copy) {
      comment(program, node->body);
      comment(program, node->otherwise);
      continue;
    }
    const std::string text =
        fmt::format("Copies from {} to {}.", program.array(copy->accesses.front().array).label,
                    program.array(copy->accesses.back().array).label);
    node = block.insert(node, {code::Comment{text}}) + 1;
  }
}

} // namespace

void commentCopies(Lowering& lowering, Lowered& code) {
  comment(lowering.program, code.loops);
}

} // namespace espalier
