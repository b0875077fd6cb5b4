#pragma once

// A region as a C function of its variables.

#include "core/emit/listing.h"

#include <string>

namespace espalier {

/// "double (*A)[n]": the variable as the region sees it, under any name.
std::string declaration(const Variable& variable, const std::string& name);

/// "void name(int n, double (*A)[n], double *sum_result)"; a Result is passed by address.
std::string signature(const RegionDescription& region, const std::string& name, bool restricted);

/// A call of such a function from another with the same parameters.
std::string forwardingCall(const RegionDescription& region, const std::string& name);

/// The function's definition. `body` is statements that can stand where the region stood.
std::string regionFunction(const RegionDescription& region, const std::string& name,
                           const std::string& body, bool restricted);

/// A listing whose loop bodies are functions with `restrict` parameters.
///
/// Compilers trust `restrict` on parameters only, and forget it inside a parallel loop. They then
/// test for overlaps in each inner loop, or do not vectorise it.
struct Outlined {
  std::string functions; ///< For file scope.
  std::string code;      ///< In place of Listing::text.
};

/// Names the functions `stem`, with a number that `taken`, some C text, does not use.
Outlined outline(const Listing& listing, const std::string& stem, const std::string& taken = {},
                 const std::string& indent = "  ");

/// Leaves the bodies of sequential loops in place, for code that knows its arrays to be apart.
Listing withThreadedBodiesOnly(Listing listing);

} // namespace espalier
