#pragma once

#include "core/load/isl/body.h"
#include "core/model/pieces.h"

namespace espalier::isltext {

/// Parses the expressions, types and initialisers of one body. It types them as C does, but leaves
/// it to the compiler to refuse operands of the wrong type.
class ExpressionParser {
public:
  /// Without `references`, each name that is not declared starts one.
  ExpressionParser(Tokens tokens, const Declarations& declared,
                   const std::vector<Span>* references = nullptr)
      : tokens_(std::move(tokens)), declared_(declared), references_(references) {}
  virtual ~ExpressionParser() = default;

protected:
  /// Counts a level of recursion for as long as it lives.
  class Level {
  public:
    explicit Level(ExpressionParser& parser);
    ~Level() { --depth_; }

  private:
    int& depth_;
  };

  /// The statements from '{' to '}', which GNU C allows in an expression.
  virtual Expr block() = 0;

  Expr expression();
  Expr assignment();
  /// An expression, or a list of them in braces.
  Expr initializer();
  /// Takes the words of a type, and appends them to `spelling`.
  Type specifiers(std::string& spelling);
  /// The same for the stars that follow them.
  Type pointers(Type type, std::string& spelling);
  /// Takes a name that is no keyword.
  std::string name(const std::string& wanted);
  bool isVariable(std::string_view name) const;
  bool startsType(std::string_view word) const;

  Tokens tokens_;
  Body body_;
  std::vector<Declarations::Types> scopes_{1}; ///< Of the body's own variables.

private:
  Expr conditional();
  Expr binary(std::size_t least);
  Expr unary();
  bool atTypeName() const;
  Expr castOrCompound();
  Expr sizeOf();
  Expr postfix(Expr value, int begin);
  Expr member(const Expr& object);
  /// Gives the node its reference number, if the text from `begin` on is one of `references_`.
  Expr numbered(Expr node, int begin) const;
  Expr primary();
  Expr named();
  Expr reference(const std::string& name, int begin);
  /// Notes that what the text names from `begin` on is stored to.
  void store(const Expr& target, int begin, bool reads);

  const Declarations& declared_;
  const std::vector<Span>* references_;
  int depth_ = 0;
};

} // namespace espalier::isltext
