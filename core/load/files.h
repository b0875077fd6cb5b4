#pragma once

// Reading and writing files. A path is any bytes, and means what it means to the system.

#include <optional>
#include <string>

namespace espalier {

/// Throws InputError, also for a file of more than `mostMegabytes`.
std::string readFile(const std::string& path, long mostMegabytes = 64);

/// The contents of a regular file that can be read, and else nothing.
std::optional<std::string> readIfPresent(const std::string& path);

/// The path's last extension in lower case, without its dot.
std::string extensionOf(const std::string& path);

/// Whether both paths lead to one regular file, through any symbolic or hard links.
bool isSameFile(const std::string& first, const std::string& second);

/// `text`, with LF for its line ends if those are lone CRs.
std::string withLineFeeds(std::string text);

/// SHA-256, in hexadecimal.
std::string digestOf(const std::string& bytes);

/// Replaces a regular file in one step, so that a failure leaves the old one. Symbolic links are
/// followed, and stay. Whatever is not a regular file, such as a pipe, is written into. Throws
/// Error.
void writeAtomically(const std::string& path, const std::string& text);

} // namespace espalier
