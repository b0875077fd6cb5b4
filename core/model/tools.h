#pragma once

// The names and places of the programs that Espalier runs.

#include <string>

namespace espalier {

/// The major version of the LLVM that Espalier was built for.
std::string llvmVersion();
/// The command of one of its programs: the name, a hyphen and that version.
std::string llvmTool(const std::string& name);

/// Where espalier and espalier-worker stand. By default that is the folder of the running program.
std::string programFolder();
/// For the library, whose program may be anywhere. Call it before any other work.
void setProgramFolder(const std::string& folder);

/// The path of something in the bundle's libexec/espalier; empty if this copy does not have it.
std::string bundled(const std::string& path);

} // namespace espalier
