#pragma once

#include "api/array_checks.h"
#include "api/index_check.h"
#include "core/publish/exporting.h"

namespace espalier {

/// The `c` export of a state, built and loaded into this process.
struct api::Kernel::Implementation {
  /// Belongs on the engine's thread. Throws Error.
  Implementation(Engine& engine, const Steps& steps, const ExportRequest& request,
                 bool checkIndices, const Cancel& cancel);

  CallContract contract;
  ArrayChecks checks{contract};
  std::vector<KernelParameter> parameters;
  int threads = 1;
  /// Takes the address of each variable.
  void (*entry)(void** variables, int threads) = nullptr;
  RehearsalEntry rehearsalEntry = nullptr; ///< Null if there is no rehearsal.
  bool acceptsDoubt = false; ///< The rehearsal tests every access, or the user wants no test.
  bool dataDecide = false;   ///< The sizes do not bound some subscript, so each call is rehearsed.
};

} // namespace espalier
