#include "core/model/expr_text.h"

#include "core/model/library_calls.h"

#include <array>
#include <climits>

namespace espalier {
namespace {

using Kind = Expr::Kind;

enum Precedence {
  Sequence,
  Assignment,
  Choice,
  LogicalOr,
  LogicalAnd,
  BitwiseOr,
  BitwiseXor,
  BitwiseAnd,
  Equality,
  Relation,
  Shift,
  Sum,
  Product,
  Prefix,
  Postfix
};

struct OperatorSyntax {
  const char* symbol;
  Precedence precedence;
};

/// In the order of Operator.
constexpr std::array<OperatorSyntax, 30> operators = {
    {{"", Postfix},     {"+", Sum},       {"-", Sum},         {"*", Product},    {"/", Product},
     {"%", Product},    {"<<", Shift},    {">>", Shift},      {"&", BitwiseAnd}, {"|", BitwiseOr},
     {"^", BitwiseXor}, {"<", Relation},  {"<=", Relation},   {">", Relation},   {">=", Relation},
     {"==", Equality},  {"!=", Equality}, {"&&", LogicalAnd}, {"||", LogicalOr}, {",", Sequence},
     {"-", Prefix},     {"+", Prefix},    {"!", Prefix},      {"~", Prefix},     {"*", Prefix},
     {"&", Prefix},     {"++", Prefix},   {"--", Prefix},     {"++", Postfix},   {"--", Postfix}}};

Precedence precedenceOf(const Expr& expr) {
  if (expr.parenthesized || isOpenedCall(expr))
    return Postfix;
  switch (expr.kind) {
  case Kind::Macro:
  case Kind::Conversion:
    return precedenceOf(expr[0]);
  case Kind::Integer:
    return expr.value < 0 && expr.text.empty() ? Prefix : Postfix;
  case Kind::Literal:
    return expr.text.starts_with('-') ? Prefix : Postfix;
  case Kind::Unary:
  case Kind::Binary:
    return operators.at(static_cast<std::size_t>(expr.op)).precedence;
  case Kind::Assign:
    return Assignment;
  case Kind::Cast:
    return Prefix;
  case Kind::Select:
    return Choice;
  default:
    return Postfix;
  }
}

/// Where compilers warn of an operand that relies on precedence: `a && b || c`, `a + b << c`.
bool invitesWarning(Precedence outer, Precedence inner) {
  if (outer == LogicalOr)
    return inner == LogicalAnd;
  if (outer == Equality || outer == Relation)
    return inner == Equality || inner == Relation;
  return ((outer >= BitwiseOr && outer <= BitwiseAnd) || outer == Shift) && inner > outer &&
         inner < Product;
}

std::string integerText(const Expr& integer) {
  const bool isUnsigned = integer.type.kind == Type::Kind::Unsigned && integer.type.bits >= 32;
  const bool wide = integer.type.bits > 32;
  if (isUnsigned)
    return std::to_string(wide ? static_cast<unsigned long>(integer.value)
                               : static_cast<unsigned>(integer.value)) +
           (wide ? "UL" : "u");
  if (integer.value == (wide ? LONG_MIN : INT_MIN))
    return "(" + std::to_string(integer.value + 1) + (wide ? "L - 1)" : " - 1)");
  const bool plainlyLong = integer.value > INT_MAX || integer.value < INT_MIN;
  return std::to_string(integer.value) + (wide && !plainlyLong ? "L" : "");
}

class Printer {
public:
  explicit Printer(Spelling spelling) : spelling_(spelling) {}

  std::vector<Fragment> take() { return std::move(fragments_); }

  /// In parentheses if it binds less tightly than `least`.
  void print(const Expr& expr, int least) {
    const bool parentheses = expr.parenthesized || precedenceOf(expr) < least;
    ++depth_;
    put(parentheses ? "(" : "");
    printNode(expr);
    put(parentheses ? ")" : "");
    --depth_;
  }

  void statement(const Expr& expr) {
    print(expr, Sequence);
    put(expr.isStatement() ? "" : ";");
  }

private:
  void put(const std::string& text) { fragments_.back().text += text; }

  /// Ends a fragment with `text` and a space.
  void gap(const std::string& text) {
    put(text + " ");
    fragments_.back().depth = depth_;
    fragments_.emplace_back();
  }

  void printNode(const Expr& expr) {
    switch (expr.kind) {
    case Kind::Integer:
      return put(expr.text.empty() ? integerText(expr) : expr.text);
    case Kind::Literal:
    case Kind::Variable:
    case Kind::Name:
      return put(expr.text);
    case Kind::Subscript:
      return put("$" + std::to_string(expr.value));
    case Kind::Index:
      print(expr[0], Postfix);
      put("[");
      print(expr[1], Sequence);
      return put("]");
    case Kind::Member:
      return member(expr);
    case Kind::Unary:
      return unary(expr);
    case Kind::Binary:
      return binary(expr);
    case Kind::Assign:
      print(expr[0], Prefix);
      gap(" " + symbolOf(expr.op) + "=");
      return print(expr[1], Assignment);
    case Kind::Cast:
      put("(" +
          (spelling_ == Spelling::User && !expr.text.empty() ? expr.text
                                                             : declarationOf(expr.type)) +
          ")");
      return print(expr[0], Prefix);
    case Kind::Conversion:
      return print(expr[0], Sequence);
    case Kind::Select:
      print(expr[0], LogicalOr);
      gap(" ?");
      print(expr[1], Assignment);
      gap(" :");
      return print(expr[2], Choice);
    case Kind::Call:
      return call(expr);
    case Kind::Opaque:
    case Kind::Control:
      return pieces(expr, 0, Sequence);
    case Kind::If:
      return branch(expr);
    case Kind::Block:
      return block(expr);
    case Kind::Macro:
      if (isOpenedCall(expr))
        return spelling_ == Spelling::User ? pieces(expr, 1, Assignment) : print(expr[0], Postfix);
      return spelling_ == Spelling::User ? pieces(expr, 1, Postfix) : print(expr[0], Sequence);
    }
  }

  void member(const Expr& expr) {
    const bool arrow = expr[0].is(Operator::Dereference);
    print(arrow ? expr[0][0] : expr[0], Postfix);
    put((arrow ? "->" : ".") + expr.text);
  }

  void unary(const Expr& expr) {
    if (expr.op == Operator::PostIncrement || expr.op == Operator::PostDecrement) {
      print(expr[0], Postfix);
      return put(symbolOf(expr.op));
    }
    put(symbolOf(expr.op));
    // Two signs in a row would read as an increment or a decrement.
    const bool sign = expr.op == Operator::Negate || expr.op == Operator::Plus;
    const Expr& operand = expr[0].bare();
    print(expr[0], sign && operand.kind != Kind::Cast && !operand.is(Operator::Dereference)
                       ? Postfix
                       : Prefix);
  }

  void binary(const Expr& expr) {
    const Precedence own = operators.at(static_cast<std::size_t>(expr.op)).precedence;
    const auto operand = [&](const Expr& part, int least) {
      print(part, invitesWarning(own, precedenceOf(part)) ? Postfix : least);
    };
    // A chain such as a + b - c is one level, however it leans.
    const int chained = precedenceOf(expr[0]) == own ? 1 : 0;
    depth_ -= chained;
    operand(expr[0], own);
    depth_ += chained;
    gap((expr.op == Operator::Comma ? "" : " ") + symbolOf(expr.op));
    operand(expr[1], own + 1);
  }

  void call(const Expr& expr) {
    put(expr.text + "(");
    for (const Expr& argument : expr.operands) {
      if (&argument != &expr[0])
        gap(",");
      print(argument, Assignment);
    }
    put(")");
  }

  void pieces(const Expr& expr, std::size_t first, Precedence least) {
    for (std::size_t at = 0; at < expr.pieces.size(); ++at) {
      if (at > 0)
        print(expr[first + at - 1], least);
      if (const std::string& piece = expr.pieces[at]; piece.ends_with(", "))
        gap(piece.substr(0, piece.size() - 1));
      else
        put(piece);
    }
  }

  void branch(const Expr& expr) {
    put("if (");
    print(expr[0], Sequence);
    gap(")");
    const bool otherwise = expr.operands.size() > 2;
    const bool dangles = otherwise && expr[1].isStatement() && expr[1].kind != Kind::Block;
    statement(dangles ? build::block({expr[1]}) : expr[1]);
    if (otherwise) {
      gap("");
      put("else ");
      statement(expr[2]);
    }
  }

  void block(const Expr& expr) {
    gap("{");
    for (const Expr& part : expr.operands) {
      statement(part);
      gap("");
    }
    put("}");
  }

  Spelling spelling_;
  std::vector<Fragment> fragments_{1};
  int depth_ = 0;
};

std::string joined(const std::vector<Fragment>& fragments) {
  std::string text;
  for (const Fragment& fragment : fragments)
    text += fragment.text;
  return text;
}

} // namespace

std::vector<Fragment> fragmentsOf(const Expr& expr, Spelling spelling) {
  Printer printer(spelling);
  printer.print(expr, Sequence);
  return printer.take();
}

std::string toC(const Expr& expr, Spelling spelling) {
  return joined(fragmentsOf(expr, spelling));
}

std::string toCStatement(const Expr& expr, Spelling spelling) {
  return toC(expr, spelling) + (expr.isStatement() ? "" : ";");
}

std::string declarationOf(const Type& type, const std::string& name) {
  if (type.isArray())
    return declarationOf(type.target(), name + "[" + (type.extent ? toC(*type.extent) : "") + "]");
  if (!type.isPointer())
    return (type.isConst ? "const " : "") + type.name + (name.empty() ? "" : " ") + name;
  std::string declarator = name;
  for (const auto& [holds, word] :
       {std::pair(type.isRestrict, "restrict"), std::pair(type.isConst, "const")})
    if (holds)
      declarator = word + (declarator.empty() ? "" : " " + declarator);
  return declarationOf(type.target(),
                       type.target().isArray() ? "(*" + declarator + ")" : "*" + declarator);
}

std::string symbolOf(Operator op) {
  return operators.at(static_cast<std::size_t>(op)).symbol;
}

} // namespace espalier
