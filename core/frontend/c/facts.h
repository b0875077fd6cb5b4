#pragma once

#include "core/frontend/c/unit.h"

#include <llvm/ADT/DenseMap.h>

#include <map>

namespace espalier::c {

/// What the whole file does with its variables and functions.
class Facts {
public:
  /// Throws InputError if the code is nested past the limit. `path` is for that message.
  Facts(const Unit& unit, const std::string& path, std::vector<SourcePragma> pragmas);

  const std::vector<SourcePragma> pragmas; ///< Before loops, and all OpenMP constructs.

  /// Null for a function's body.
  const Stmt* parent(const Stmt* node) const { return parents_.lookup(node); }
  /// The assignments, ++ and -- of the variable itself. An initialiser is none of them.
  const std::vector<const Stmt*>& writes(const VarDecl* variable) const;
  /// Whether & is applied to it or a part of it, or an array in it is used as a pointer.
  bool addressTaken(const VarDecl* variable) const { return addressTaken_.contains(variable); }
  /// Whether it holds its first value for all its life.
  bool neverChanges(const VarDecl* variable) const;
  /// Whether the value that it has after the statement may be read.
  bool liveAfter(const Stmt* statement, const VarDecl* variable) const;
  /// The number that it holds when the file's first call of its function runs, if that is plain.
  std::optional<double> knownValue(const VarDecl* variable) const;
  /// The same for a field of the struct that it is, or points to. That is only a likely value.
  std::optional<double> knownValue(const VarDecl* object, const FieldDecl* field) const;
  /// The function itself, or one that leads to a call of it, that calls `callee`; or null.
  const FunctionDecl* callerUsing(const FunctionDecl* function, const std::string& callee) const;

private:
  void scan(const Stmt* root, const std::string& path);
  void note(const Stmt* node);
  std::optional<double> evaluate(const Expr* expr, int depth) const;
  std::optional<double> evaluate(const VarDecl* variable, int depth) const;
  std::optional<double> evaluate(const VarDecl* object, const FieldDecl* field, int depth) const;
  /// What the file's first call passes for a parameter, or what another variable starts with.
  const Expr* firstValue(const VarDecl* variable) const;

  const Unit& unit_;
  llvm::DenseMap<const Stmt*, const Stmt*> parents_;
  std::map<const VarDecl*, std::vector<const Stmt*>> writes_;
  std::map<const FieldDecl*, std::vector<const Stmt*>> fieldWrites_; ///< In any object.
  std::set<const VarDecl*> addressTaken_;
  std::set<const Stmt*> bodiesWithGoto_;
  std::map<const FunctionDecl*, const CallExpr*> firstCalls_;
  std::map<std::string, std::set<const FunctionDecl*>> callers_; ///< By the name that they use.
};

/// Whether the code may read the value that the variable has before it.
bool readsFirst(Items code, const VarDecl* variable);

} // namespace espalier::c
