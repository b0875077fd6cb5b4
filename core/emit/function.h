#pragma once

// A region as a C function of its variables.

#include "core/model/description.h"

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

} // namespace espalier
