#pragma once

#include <string>

namespace espalier {

/// Throws InputError, also for a file of more than `mostMegabytes`.
std::string readFile(const std::string& path, long mostMegabytes = 64);

/// The path's last extension in lower case, without its dot.
std::string extensionOf(const std::string& path);
bool isCPath(const std::string& path);
bool isIrPath(const std::string& path);

/// `text`, with LF for its line ends if those are lone CRs.
std::string withLineFeeds(std::string text);

/// Replaces the file in one step, so that a failure leaves the old one. Throws Error.
void writeAtomically(const std::string& path, const std::string& text);

} // namespace espalier
