#pragma once

// Code for a C++ region is lowered as C. This turns it back into C++, just before it is printed.

#include "core/lower/code.h"

namespace espalier {

class CxxSpelling {
public:
  /// For code that is only read: it names private fields as if it could, and never fails.
  explicit CxxSpelling(const RegionSource& source);
  /// For code that replaces the region. New names keep clear of `taken`.
  CxxSpelling(const RegionSource& source, std::set<std::string> taken);

  /// Throws NotExportable if it mentions something that the region's function cannot name.
  Expr spelt(const Expr& expr);
  /// With the variables and types of its clauses spelt.
  code::For spelt(code::For loop);
  std::string declaration(const Type& type, const std::string& name);
  /// The initialiser of a variable, with the cast that C++ needs from `void *`.
  Expr initialiser(const code::Declare& declaration);
  /// The function without parameters of variably modified types, which C++ does not have. Until
  /// `leave`, its parameters hide the region's variables.
  code::Function enter(code::Function function);
  void leave() { parameters_.clear(); }

  /// The functions through which the code so far reaches private fields, by name, each with the
  /// pointer to a member that it returns.
  const std::map<std::string, std::string>& openers() const { return openers_; }

private:
  /// `asObject` tells that the node is assigned or that its address is taken.
  Expr spelt(const Expr& node, bool asObject);
  Expr variable(const Expr& node, bool asObject);
  Expr member(const Expr& node, bool asObject);
  Expr call(const Expr& node);
  Expr keptText(const Expr& node, bool asObject);
  Expr opened(const CxxForm& form, const Expr& object);
  Expr asCondition(const Expr& node);
  Expr asPointer(const Expr& operand);
  Type spelt(Type type);
  const CxxForm* formOf(const Expr& member) const;
  void cannotName(const std::string& name) const;

  const CxxSource& forms_;
  bool configurable_; ///< Another build may give the region's variables other types.
  bool compiles_ = false;
  std::set<std::string> taken_;
  std::set<std::string> parameters_;
  std::map<std::string, std::string> openers_;
};

} // namespace espalier
