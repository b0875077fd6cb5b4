#pragma once

#include "core/frontend/c/unit.h"

#include <map>

namespace espalier::c {

/// Without typedefs and qualifiers; an enum as its integer type.
std::string typeName(QualType type, const Unit& unit);

/// A declaration of `name`, without typedefs.
std::string declaration(QualType type, const std::string& name, const Unit& unit);

/// The expression as typed, shortened for a message.
std::string excerpt(const Expr* expr, const Unit& unit);

/// Code on one line, and where some of its nodes stand in it.
struct Printed {
  std::string text;
  std::map<const Stmt*, Span> spans;
  /// A macro hides the name of some variable.
  bool hidesNames = false;
};

/// Prints code in which each inlined variable gives way to its initialiser. `sizeof` of an array
/// is taken of its type, since the code also runs where the array is passed as a pointer.
class CodePrinter {
public:
  CodePrinter(const Unit& unit, std::set<const VarDecl*> inlined = {})
      : unit_(unit), inlined_(std::move(inlined)) {}

  /// With macros and typedefs expanded. An expression has no semicolon.
  Printed expanded(const Stmt* node) const;
  /// With the user's own tokens, or expanded where no text holds just this node.
  Printed typed(const Stmt* node) const;
  /// The text that stands for the node, if that is not its own.
  std::optional<std::string> replacement(const Stmt* node, bool expand) const;

private:
  std::optional<Span> typedSpan(const Stmt* node) const;

  const Unit& unit_;
  std::set<const VarDecl*> inlined_;
};

} // namespace espalier::c
