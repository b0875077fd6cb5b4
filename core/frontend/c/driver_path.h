#pragma once

namespace espalier::c {

/// The path that clang's driver is told it has, from which it finds its headers and its
/// configuration: that of the bundle's compiler, or else of the system's. Nothing runs it.
const char* driverPath();

} // namespace espalier::c
