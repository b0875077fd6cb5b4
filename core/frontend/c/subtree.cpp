#include "core/frontend/c/subtree.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::c {
namespace {

/// "{ S0[i0, i1]SUFFIX; S1[i0]SUFFIX }"
std::string forEach(const Subtree& part, const std::vector<Statement>& statements,
                    const std::string& suffix) {
  std::vector<std::string> pieces;
  for (int index = part.first; index < part.end; ++index) {
    std::vector<std::string> iterators;
    for (size_t position = 0; position < statements[index].loops.size(); ++position)
      iterators.push_back(fmt::format("i{}", position));
    pieces.push_back(
        fmt::format("{}[{}]{}", statements[index].name, fmt::join(iterators, ", "), suffix));
  }
  return fmt::format("{{ {} }}", fmt::join(pieces, "; "));
}

} // namespace

NodeDescription sequenceOf(const Subtrees& parts, const std::vector<Statement>& statements) {
  if (parts.size() <= 1)
    return parts.empty() ? NodeDescription() : parts[0].node;
  NodeDescription sequence{.type = NodeType::Sequence};
  for (const Subtree& part : parts)
    sequence.children.push_back(
        {.type = NodeType::Filter, .text = forEach(part, statements, ""), .children = {part.node}});
  return sequence;
}

Subtree loopAround(const Subtrees& parts, const std::vector<Statement>& statements,
                   LoopDescription loop, int position, bool countsDown) {
  Subtree whole{sequenceOf(parts, statements), parts.front().first, parts.back().end};
  if (whole.node.type != NodeType::Band)
    whole.node = {.type = NodeType::Band, .children = {whole.node}};
  loop.value =
      forEach(whole, statements, fmt::format(" -> [({}i{})]", countsDown ? "-" : "", position));
  whole.node.loops.insert(whole.node.loops.begin(), loop);
  return whole;
}

} // namespace espalier::c
