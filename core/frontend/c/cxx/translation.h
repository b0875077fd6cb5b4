#pragma once

// The reader knows C alone. A C++ file is first translated into a C syntax tree, whose nodes keep
// the places of what they stand for:
//
//     void k(Matrix &m) {                void k(struct Matrix *m) {
//       for (auto &x : m.row)              for (size_t x = 0; x < m->row.size; ++x)
//         x += m(0, 1);                      m->row.items[x] += m->cells.items[0 * m->width + 1];
//     }                                  }
//
// Code with no translation becomes a node that the reader refuses. CxxSource leads back to C++.

#include "core/frontend/c/unit.h"

#include <llvm/ADT/DenseMap.h>

#include <map>

namespace espalier::c {

class Scope;

/// The user's text of a node, with the translations of its operands between the pieces.
struct KeptText {
  std::vector<std::string> pieces;
  std::vector<const Expr*> operands;
  bool deduces = false;    ///< It compiles only if its operands have one type, as std::max does.
  bool isOperator = false; ///< It is an overloaded operator between or before its operands.
  int bound = 0;           ///< So many of the first operands belong to an operator, and to no list.
};

struct Translation {
  /// The C++ that a node or a declaration stands for, where it stands for any as a whole.
  llvm::DenseMap<const Stmt*, const Stmt*> nodes;
  std::map<const Decl*, const NamedDecl*> declarations;
  /// For parentheses around an inlined call or another construct that C writes differently.
  std::map<const Stmt*, KeptText> texts;
  /// For a searched function that instantiates a template: the file's other instantiations.
  std::map<const FunctionDecl*, std::vector<const FunctionDecl*>> otherInstances;
  /// Loops in functions that were not translated.
  std::vector<RejectedLoop> rejected;
  /// Lines that, at the end of the file, would instantiate its unused templates with double.
  std::set<std::string> instantiations;

  const NamedDecl* original(const Decl* translated) const;
  /// Whether the node, apart from its operands, is written in C as it is in C++.
  bool isVerbatim(const Stmt* node) const;
  /// Whether the variable's declaration can be parted from its initialiser, in every build and
  /// instantiation.
  bool canHoist(const VarDecl* variable) const;
};

/// Puts the translations of the unit's functions in their place, and sets `unit.cxx`.
void translate(Unit& unit, Translation& translation);

/// Whether the translation of a variable holds the address of what C++ names.
bool holdsAddress(const VarDecl* translated, const NamedDecl* original);

/// "heat::Plate::step". A lambda has the name of the function around it.
std::string qualifiedName(const FunctionDecl* original);

/// Fills `source.cxx`, and gives the arrays the labels that they have in C++. `variables` are the
/// region's. Throws Refusal.
void describeCxx(RegionDescription& region, const std::vector<const VarDecl*>& variables,
                 const Scope& scope);

} // namespace espalier::c
