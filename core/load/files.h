#pragma once

#include <string>

namespace espalier {

/// Throws InputError, also for a file of more than `mostMegabytes`.
std::string readFile(const std::string& path, long mostMegabytes = 64);

/// Replaces the file in one step, so that a failure leaves the old one. Throws Error.
void writeAtomically(const std::string& path, const std::string& text);

} // namespace espalier
