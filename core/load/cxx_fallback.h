#pragma once

#include "core/load/input.h"

namespace espalier {

/// C++ is read from its syntax tree. If that left out all loops, or all those of `function`, and
/// the IR has a region among them, this is the file loaded through IR. Otherwise it is `input`.
std::shared_ptr<const Input> throughIrIfNeeded(std::shared_ptr<const Input> input,
                                               LoadRequest request,
                                               const std::optional<std::string>& function,
                                               const Cancel& cancel = {});

/// Whether the user means this function by `wanted`: "heat::Plate::step" is also "Plate::step" and
/// "step". Names from IR have no namespaces or classes, so there only the last part counts.
bool namesFunction(const Input& input, const std::string& wanted, const std::string& function);

} // namespace espalier
