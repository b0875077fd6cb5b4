#include "core/load/isl/body.h"

#include "core/load/isl/expression_parser.h"

namespace espalier::isltext {
namespace {

using Kind = Expr::Kind;

class StatementParser : public ExpressionParser {
public:
  using ExpressionParser::ExpressionParser;

  Body parse() {
    std::vector<Expr> statements;
    while (tokens_.peek().kind != Token::Kind::End)
      statements.push_back(statement());
    // Braces keep a declaration from the statements beside it.
    const bool alone = statements.size() == 1 && scopes_.front().empty();
    body_.tree = alone ? statements.front() : build::block(statements);
    return body_;
  }

private:
  Expr block() override {
    tokens_.expect("{");
    scopes_.emplace_back();
    std::vector<Expr> statements;
    while (!tokens_.accept("}")) {
      if (tokens_.peek().kind == Token::Kind::End)
        tokens_.unexpected("'}'");
      statements.push_back(statement());
    }
    scopes_.pop_back();
    return build::block(statements);
  }

  Expr statement() {
    const Level level(*this);
    if (tokens_.at("{"))
      return block();
    if (tokens_.accept(";"))
      return build::block({});
    if (tokens_.accept("if"))
      return branch();
    if (std::optional<Expr> jump = control()) {
      body_.branches = true;
      return *jump;
    }
    Pieces parts;
    Expr result = declaration(parts) ? (parts << ";").as(Kind::Control) : expression();
    endStatement();
    return result;
  }

  void endStatement() {
    if (tokens_.peek().kind != Token::Kind::End)
      tokens_.expect(";");
  }

  Expr condition() {
    tokens_.expect("(");
    Expr value = expression();
    tokens_.expect(")");
    return value;
  }

  Expr branch() {
    body_.branches = true;
    Expr result{.kind = Kind::If, .operands = {condition(), statement()}};
    if (tokens_.accept("else"))
      result.operands.push_back(statement());
    return result;
  }

  /// Appends the statement that follows, with its semicolon.
  void inner(Pieces& parts) {
    const Expr part = statement();
    parts << part << (part.isStatement() ? "" : ";");
  }

  /// A loop, a switch, a label or a jump, if one follows.
  std::optional<Expr> control() {
    const std::string word(tokens_.peek().text);
    Pieces parts;
    if (tokens_.accept("for")) {
      forLoop(parts);
    } else if (tokens_.accept("while") || tokens_.accept("switch")) {
      inner(parts << word + " (" << condition() << ") ");
    } else if (tokens_.accept("do")) {
      inner(parts << "do ");
      tokens_.expect("while");
      parts << " while (" << condition() << ");";
      endStatement();
    } else if (tokens_.accept("case")) {
      parts << "case " << assignment() << ": ";
      tokens_.expect(":");
      inner(parts);
    } else if (tokens_.peek().kind == Token::Kind::Name && tokens_.at(":", 1)) {
      tokens_.take();
      tokens_.take();
      inner(parts << word + ": ");
    } else if (tokens_.accept("goto")) {
      parts << "goto " + name("a label") + ";";
      endStatement();
    } else if (tokens_.accept("break") || tokens_.accept("continue") || tokens_.accept("return")) {
      parts << word + ";";
      endStatement();
    } else {
      return {};
    }
    return parts.as(Kind::Control);
  }

  void forLoop(Pieces& parts) {
    tokens_.expect("(");
    scopes_.emplace_back();
    parts << "for (";
    if (!tokens_.at(";") && !declaration(parts))
      parts << expression();
    for (const std::string_view end : {";", ")"}) {
      tokens_.expect(";");
      parts << ";";
      if (!tokens_.at(end))
        parts << " " << expression();
    }
    tokens_.expect(")");
    inner(parts << ") ");
    scopes_.pop_back();
  }

  /// Appends a declaration without its semicolon, if one follows.
  bool declaration(Pieces& parts) {
    const Token& first = tokens_.peek();
    const bool twoNames = first.kind == Token::Kind::Name &&
                          tokens_.peek(1).kind == Token::Kind::Name && !tokens_.at("sizeof") &&
                          !tokens_.at("else");
    if (isVariable(first.text) || !(startsType(first.text) || twoNames))
      return false;
    std::string spelling;
    const Type base = specifiers(spelling);
    for (spelling += " ";; spelling = ", ") {
      declarator(pointers(base, spelling), spelling, parts);
      if (!tokens_.accept(","))
        return true;
    }
  }

  void declarator(Type type, const std::string& before, Pieces& parts) {
    const std::string variable = name("a name to declare");
    std::vector<std::optional<Expr>> extents;
    while (tokens_.accept("[")) {
      extents.push_back(tokens_.at("]") ? std::nullopt : std::optional(assignment()));
      tokens_.expect("]");
      type = Type::arrayOf(type, std::nullopt);
    }
    scopes_.back()[variable] = type;
    parts << before << Expr{.kind = Kind::Name, .type = type, .text = variable};
    for (const std::optional<Expr>& extent : extents)
      (extent ? parts << "[" << *extent : parts << "[") << "]";
    if (tokens_.accept("="))
      parts << " = " << build::conversion(type, initializer());
  }
};

} // namespace

Body parseBody(const std::string& code, const std::set<std::string>& integers) {
  Declarations declared;
  for (const std::string& name : integers)
    declared.variables[name] = intType();
  return StatementParser(Tokens(code), declared).parse();
}

Expr parseDeclared(const std::string& code, const Declarations& declared,
                   const std::vector<Span>& references) {
  return StatementParser(Tokens(code), declared, &references).parse().tree;
}

int flopsOf(const Expr& tree) {
  int flops = 0;
  forEachNode(tree, [&](const Expr& node) {
    if (node.op >= Operator::Add && node.op <= Operator::Divide && node[1].type.isFloating())
      ++flops;
  });
  return flops;
}

} // namespace espalier::isltext
