#pragma once

// What flang's IR needs before it reads like C's.

#include "core/frontend/ir/outline.h"
#include "core/model/description.h"

namespace espalier::ir {

/// Gives counters, sums and complex numbers the form that they have from C. This comes before the
/// variables are promoted.
void prepareFortran(Function& function);

/// Makes DO loops test their variables, and subscripts sums of products of plain extents. This
/// comes after the variables are promoted.
void simplifyFortran(Function& function);

/// Takes the arrays of assumed shape to be contiguous in the outlined function. Returns the ports
/// that must be 0 for that, each with the assumption in words.
std::vector<std::pair<const Port*, std::string>> assumeContiguous(Outline& outline);

} // namespace espalier::ir
