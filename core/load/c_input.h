#pragma once

#include "core/load/input.h"

#include <nlohmann/json_fwd.hpp>

namespace espalier {

/// Fills in an input whose text is C. Throws InputError.
void readC(Input& input, const Input* stored, const Cancel& cancel);

/// Gives an input of IR the pragmas of its source, if it has one in C or C++.
void readOriginPragmas(Input& input, const Cancel& cancel);

/// A request to the worker about the C or C++ of `input`. The headers of `stored`, if there is one,
/// stand in for those on disk.
nlohmann::json sourceRequest(const std::string& command, const Input& input, const Input* stored);

/// Gives the input the headers that the worker found, under paths without "." and "..".
void setHeaders(Input& input, std::vector<StoredFile> found);

} // namespace espalier
