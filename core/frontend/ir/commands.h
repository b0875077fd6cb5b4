#pragma once

// The worker's commands for LLVM IR.

#include <nlohmann/json_fwd.hpp>

namespace espalier::ir {

/// Takes "path" and "text", a module as text or bitcode, and for compiled source "origin" with its
/// "text" and its "name" in the module. Gives "file", "module" and perhaps "origin", as in Input.
nlohmann::json readIr(const nlohmann::json& request);

/// Takes a "module" and gives it with each operation rounded as written: llvm.fmuladd becomes a
/// multiplication and an addition, and no instruction has fast-math flags or may assume that
/// integers do not wrap.
nlohmann::json makeStrict(const nlohmann::json& request);

/// Takes a region as LocatedRegion does, and "code": a module with two functions of the region's
/// variables. espalier_transformed does the region's work, unless it returns 0. espalier_spares
/// also takes an address, and tells whether the region leaves that byte alone. Gives "module".
nlohmann::json replaceRegion(const nlohmann::json& request);

/// Takes a region likewise, "times" with a map for each statement, and "forced". Gives the "jscop",
/// its file's "name", the "module" that it fits, whether that is "normalized", the symbol of the
/// "function", and Polly's "options".
nlohmann::json writeJscop(const nlohmann::json& request);

/// Takes a region likewise, the names of its "parameters", and whether Polly may first "simplify"
/// its statements and scalars. Gives the "tree" that its optimizer chooses, whether that "changed"
/// and "packs" arrays, for each of our statements its "instances" as { S0[iterators] ->
/// Stmt3[counts] }, and "parameters", the equations between ours and Polly's.
nlohmann::json scheduleWithPolly(const nlohmann::json& request);

} // namespace espalier::ir
