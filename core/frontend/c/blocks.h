#pragma once

#include "core/frontend/c/effects.h"

namespace espalier::c {

/// Whether it calls memset, memcpy or memmove.
bool isBlockCall(const CallExpr* call);

/// The elements that such a call reads and writes. Throws Refusal unless they are whole ones, of
/// an affine number.
std::vector<Reference> blockReferences(const CallExpr* call, const Evaluator& evaluator);

} // namespace espalier::c
