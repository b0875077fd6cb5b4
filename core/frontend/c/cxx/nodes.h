#pragma once

#include "core/frontend/c/syntax.h"

namespace clang {
class Preprocessor;
}

namespace espalier::c {

/// Makes the nodes of a C syntax tree, with the types and conversions that clang gives them in C.
/// All claim to stand at `range`.
struct Nodes {
  ASTContext& context;
  Preprocessor& preprocessor;
  SourceRange range;

  Expr* name(ValueDecl* declared) const;
  Expr* integer(const llvm::APSInt& value, QualType type) const;
  Expr* integer(long value, QualType type) const;
  /// Null unless the value is a number, or an array of numbers.
  Expr* constant(const APValue& value, QualType type) const;
  /// A copy of a literal of the source, spelt as it is there.
  Expr* literal(const Expr* original) const;
  Expr* list(ArrayRef<Expr*> elements, QualType type) const;
  /// A list as the value of a struct, which C takes only as a compound literal.
  Expr* record(Expr* list) const;
  Expr* parentheses(Expr* inner) const;

  /// What an object holds, or an array's first element's address. A value is returned as it is.
  Expr* value(Expr* object) const;
  Expr* conversion(Expr* value, QualType type) const;
  /// `close` is the parenthesis after the type, where the user wrote one.
  Expr* cast(Expr* value, QualType type, SourceLocation close = {}) const;
  /// The value with a cast in place of an implicit conversion, for a place where C would make none.
  Expr* explicitly(Expr* value) const;

  Expr* address(Expr* object) const;
  Expr* pointee(Expr* pointer) const;
  Expr* element(Expr* base, Expr* position) const;
  Expr* member(Expr* object, FieldDecl* field) const;

  Expr* unary(UnaryOperatorKind kind, Expr* operand, QualType type) const;
  Expr* binary(Expr* left, BinaryOperatorKind kind, Expr* right, QualType type) const;
  /// `computed` is the type in which a compound assignment is done.
  Expr* update(Expr* target, BinaryOperatorKind kind, Expr* amount, QualType computed) const;
  Expr* choice(Expr* condition, Expr* yes, Expr* no) const;
  Expr* call(FunctionDecl* function, ArrayRef<Expr*> arguments) const;
  /// Of a function that gcc and clang know by this name, and that computes a value from numbers.
  Expr* builtin(const std::string& function, ArrayRef<Expr*> arguments, QualType result) const;

  /// Code that has no translation, and that the reader refuses. It uses the given operands.
  Expr* unknown(ArrayRef<Expr*> operands, QualType type) const;

private:
  Expr* real(const llvm::APFloat& value, QualType type) const;
  SourceLocation token(const std::string& text) const;
};

/// The list of a value that Nodes::record made, for an initialiser. Any other is returned as it is.
Expr* asInitialiser(Expr* value);

bool isUnknown(const Stmt* node);

/// Whether it may be evaluated any number of times: it changes nothing, and calls only libm.
bool isPure(const Expr* expr);

} // namespace espalier::c
