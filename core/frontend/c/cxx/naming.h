#pragma once

#include "core/frontend/c/syntax.h"

#include <clang/AST/DeclCXX.h>

namespace espalier::c {

/// What C++ can name at one place in a function, and how.
class Naming {
public:
  Naming(const FunctionDecl* function, SourceLocation place)
      : function_(function), context_(function->getASTContext()), place_(place) {}

  /// Whether it is declared before the place, is in scope there, and is not private to others.
  bool canName(const NamedDecl* declared) const;
  /// Whether code just before the function, and outside its class, can name the type too.
  bool canName(QualType type, bool outside = false) const;

  /// With its namespaces and classes.
  std::string nameOf(const NamedDecl* declared) const;
  /// Without typedefs, unless it is `asWritten`.
  std::string nameOf(QualType type, bool asWritten = false) const;

  /// The constant conditions that tell the function's instantiation from all others; none if it is
  /// in no template. Throws Refusal.
  std::vector<std::string> instantiation() const;

private:
  bool isAccessible(const NamedDecl* member) const;
  bool isDeclaredBefore(const Decl* declared, SourceLocation place) const;
  bool canName(const TemplateArgument& argument, bool outside) const;
  std::string sameType(const std::string& written, QualType type) const;
  void addConditions(const FunctionDecl* function, std::vector<std::string>& conditions) const;

  const FunctionDecl* function_;
  const ASTContext& context_;
  SourceLocation place_;
};

} // namespace espalier::c
