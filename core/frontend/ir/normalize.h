#pragma once

// Brings a function into a form that Polly can analyse. Its results stay the same.

#include "core/frontend/ir/llvm.h"

namespace espalier::ir {

/// Does all of the below, and leaves one statement of Polly's for each assignment of the source.
void normalize(Function& function);

/// Inlines the calls of small functions without loops, and takes libm not to set errno.
void simplifyCalls(Function& function);

/// Puts the variables that steer loops and subscripts into registers. Those that carry data stay in
/// memory, where each assignment to them is a store.
void promoteVariables(Function& function);

/// Makes loops that compare pointers count instead, and lets outer loops see what inner ones
/// advance.
void countPointerLoops(Function& function);

/// Where the optimiser keeps an array element in a register across a loop, and still stores it in
/// each iteration, loads it again. Returns whether there was one.
bool reloadElements(Function& function);

/// Whether the callee is a function of libm on numbers alone, as sqrt is and frexp is not.
bool isMathFunction(const Function* callee);
bool isMathName(StringRef name);

} // namespace espalier::ir
