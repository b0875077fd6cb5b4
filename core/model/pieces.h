#pragma once

#include "core/model/expr.h"

namespace espalier {

/// A node in the making that is printed as Expr::pieces, with an operand between each two.
struct Pieces {
  Expr code;

  explicit Pieces(Expr::Kind kind = Expr::Kind::Opaque) : code{.kind = kind, .pieces = {""}} {}

  Pieces& operator<<(const std::string& text) {
    code.pieces.back() += text;
    return *this;
  }
  Pieces& operator<<(const Expr& operand) {
    code.operands.push_back(operand);
    code.pieces.emplace_back();
    return *this;
  }
  Expr as(Expr::Kind kind, const Type& type = {}) {
    code.kind = kind;
    code.type = type;
    return code;
  }
};

} // namespace espalier
