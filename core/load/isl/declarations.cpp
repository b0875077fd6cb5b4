#include "core/load/isl/declarations.h"

#include "core/load/isl/expression_parser.h"

#include <ranges>

namespace espalier::isltext {
namespace {

class DeclarationParser : public ExpressionParser {
public:
  DeclarationParser(const std::string& code, Declarations& declared)
      : ExpressionParser(Tokens(code, code.size()), declared), found_(declared) {}

  void readAll() {
    while (tokens_.peek().kind != Token::Kind::End)
      try {
        declaration(tokens_.accept("typedef") ? found_.typedefs : found_.names);
      } catch (const SyntaxError&) {
        skipRest();
      }
  }

  Expr variable() { return declarator(baseType()); }

private:
  Expr block() override { tokens_.unexpected("an expression"); }

  /// Takes a token, or all up to the bracket that matches it.
  void skipGroup() {
    int depth = 0;
    do {
      const std::string_view text = tokens_.take().text;
      depth += text == "(" || text == "{" ? 1 : text == ")" || text == "}" ? -1 : 0;
    } while (depth > 0 && tokens_.peek().kind != Token::Kind::End);
  }

  /// Up to the semicolon, or through a function's body.
  void skipRest() {
    while (tokens_.peek().kind != Token::Kind::End && !tokens_.accept(";")) {
      const bool body = tokens_.at("{");
      skipGroup();
      if (body && !tokens_.at(";"))
        return;
    }
  }

  void declaration(Declarations::Types& into) {
    const Expr declared = variable();
    if (!declared.text.empty())
      into[declared.text] = declared.type;
    skipRest();
  }

  Type baseType() {
    while (tokens_.accept("static") || tokens_.accept("inline") || tokens_.accept("extern")) {
    }
    const bool tagged = tokens_.at("struct") || tokens_.at("union") || tokens_.at("enum");
    if (!tagged || !(tokens_.at("{", 1) || tokens_.at("{", 2) || tokens_.at("__attribute__", 1))) {
      std::string spelling;
      return specifiers(spelling);
    }
    const std::string keyword(tokens_.take().text);
    skipAttributes();
    const std::string tag = tokens_.at("{") ? "" : name("a tag");
    const Declarations::Types members = keyword == "enum" ? enumerators() : fields();
    skipAttributes();
    if (keyword == "enum") {
      found_.names.insert(members.begin(), members.end());
      return intType();
    }
    // A struct without a tag goes by the name that is declared with it.
    Type record{Type::Kind::Record, 0,
                tag.empty() ? std::string(tokens_.peek().text) : keyword + " " + tag};
    found_.fields[record.name] = members;
    return record;
  }

  void skipAttributes() {
    while (tokens_.accept("__attribute__"))
      skipGroup();
  }

  Declarations::Types fields() {
    const Level level(*this);
    Declarations::Types members;
    for (tokens_.expect("{"); !tokens_.accept("}");)
      declaration(members);
    return members;
  }

  Declarations::Types enumerators() {
    Declarations::Types members;
    for (tokens_.expect("{"); !tokens_.accept("}"); tokens_.accept(",")) {
      members[name("an enumerator")] = intType();
      if (tokens_.accept("="))
        assignment();
    }
    return members;
  }

  /// The parameters of a function are left to the caller.
  Expr declarator(const Type& base) {
    const Level level(*this);
    std::string spelling;
    Type type = pointers(base, spelling);
    Expr declared = build::variable("", {});
    if (tokens_.at("(") && tokens_.at("*", 1)) {
      tokens_.take();
      declared = declarator({});
      tokens_.expect(")");
    } else if (tokens_.peek().kind == Token::Kind::Name) {
      declared.text = tokens_.take().text;
    }
    std::vector<std::optional<Expr>> extents;
    while (tokens_.accept("[")) {
      extents.push_back(tokens_.at("]") ? std::nullopt : std::optional(assignment()));
      tokens_.expect("]");
    }
    for (const std::optional<Expr>& extent : extents | std::views::reverse)
      type = Type::arrayOf(type, extent);
    // What stands in parentheses applies last, so it was read around a hole.
    Type* hole = &declared.type;
    while (!hole->inner.empty())
      hole = &hole->inner.front();
    *hole = type;
    return declared;
  }

  Declarations& found_;
};

} // namespace

void Declarations::read(const std::string& code) {
  DeclarationParser(code, *this).readAll();
}

Expr Declarations::variableOf(const std::string& declaration) const {
  Declarations scratch = *this;
  return DeclarationParser(declaration, scratch).variable();
}

} // namespace espalier::isltext
