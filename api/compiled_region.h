#pragma once

#include "api/array_checks.h"
#include "core/publish/exporting.h"

namespace espalier {

/// The `c` export of a state, built and loaded into this process.
struct api::Kernel::Implementation {
  /// Belongs on the engine's thread. Throws Error.
  Implementation(Engine& engine, const Steps& steps, const ExportRequest& request,
                 const Cancel& cancel);

  CallContract contract;
  ArrayChecks checks{contract};
  std::vector<KernelParameter> parameters;
  int threads = 1;
  /// Takes the address of each variable. Its library stays loaded, as OpenMP's threads may be in
  /// it.
  void (*entry)(void** variables, int threads) = nullptr;
};

} // namespace espalier
