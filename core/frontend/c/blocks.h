#pragma once

#include "core/frontend/c/effects.h"

namespace espalier::c {

/// Whether it calls memset, memcpy or memmove.
bool isBlockCall(const CallExpr* call);

/// The elements that such a call reads and writes. Throws Refusal unless they are whole ones, of
/// an affine number.
std::vector<Reference> blockReferences(const CallExpr* call, const Evaluator& evaluator);

/// A reference to all the elements of a variable that the loops declare.
Reference wholeOf(const VarDecl* variable, AccessKind kind, const Evaluator& evaluator);

/// The references to the numbers in a whole struct of this type, each field being an array of the
/// model. `what` names the struct. Throws Refusal.
std::vector<Reference> fieldsOf(Reference whole, QualType type, const std::string& what);

/// A struct that the loops declare is one element, as generated code declares it in one piece. This
/// gives the reference to the element of which the given one may be a part.
Reference withoutFields(Reference reference);

} // namespace espalier::c
