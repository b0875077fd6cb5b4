#pragma once

// Moving an expression from the body of one statement into that of another.

#include "core/model/program.h"

namespace espalier {

/// `part` of the body of `from`, as `to` must write it to compute what the instance `source` does.
/// That is the function { To[] -> From[] }. `to` gets the reads and bindings that the result needs;
/// its new reads come last.
Expr transplant(const Program& program, const Expr& part, const Statement& from, Statement& to,
                const isl::map& source);

/// A name that `part` uses, and that would mean something else in `to`.
std::optional<std::string> capturedName(const Program& program, const Expr& part,
                                        const Statement& from, const Statement& to);

/// The value of an iterator or binding of the statement, if it has one of that name.
std::optional<isl::pw_aff> valueNamed(const Statement& statement, const std::string& name);

/// Gives the statement another body, drops the accesses that it no longer has, and shows it.
void setBody(Statement& statement, const Expr& body);

/// The operands that are evaluated whenever the node is.
std::vector<const Expr*> certainOperands(const Expr& node);

/// The floating-point operations in the expression.
int flopsIn(const Expr& expr);

/// A reference number that the statement does not use, nor any above it.
int freeReference(const Statement& statement);

} // namespace espalier
