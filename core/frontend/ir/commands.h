#pragma once

// The worker's commands for LLVM IR.

#include <nlohmann/json_fwd.hpp>

namespace espalier::ir {

/// Takes "path" and "text", a module as text or bitcode, and for compiled source "origin" with its
/// "text" and its "name" in the module. Gives "file", "module" and perhaps "origin", as in Input.
nlohmann::json readIr(const nlohmann::json& request);

} // namespace espalier::ir
