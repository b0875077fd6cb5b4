#include "core/frontend/c/cxx/type_names.h"

#include <clang/Basic/CharInfo.h>

namespace espalier::c {
namespace {

using Node = espalier::Expr;

bool standsAt(const std::string& name, const std::string& text, std::size_t at) {
  return text.compare(at, name.size(), name) == 0 &&
         (at == 0 || !clang::isAsciiIdentifierContinue(text[at - 1])) &&
         !clang::isAsciiIdentifierContinue(text[at + name.size()]);
}

void lift(Node& node, const std::vector<CxxForm>& types) {
  for (Node& operand : node.operands)
    lift(operand, types);
  // One of an array's type is a string.
  if ((node.kind != Node::Kind::Opaque && node.kind != Node::Kind::Control) || node.type.isArray())
    return;
  for (std::size_t piece = 0; piece < node.pieces.size(); ++piece) {
    const std::string text = node.pieces[piece];
    for (std::size_t at = 0; at < text.size(); ++at) {
      const auto type = std::ranges::find_if(
          types, [&](const CxxForm& form) { return standsAt(form.name, text, at); });
      if (type == types.end())
        continue;
      const auto place = static_cast<long>(piece);
      node.pieces[piece].resize(at);
      node.pieces.insert(node.pieces.begin() + place + 1, text.substr(at + type->name.size()));
      node.operands.insert(node.operands.begin() + place,
                           {.kind = Node::Kind::Name, .text = type->name});
      break;
    }
  }
}

} // namespace

void liftTypeNames(RegionDescription& region) {
  const std::vector<CxxForm>& types = region.source.cxx->types;
  for (StatementDescription& statement : region.statements) {
    for (DataBound& bound : statement.bounds)
      lift(bound.value, types);
    if (!statement.body)
      continue;
    Node body = *statement.body;
    lift(body, types);
    statement.body = std::make_shared<const Node>(std::move(body));
  }
}

} // namespace espalier::c
