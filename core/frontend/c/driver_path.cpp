#include "core/frontend/c/driver_path.h"

#include "core/model/tools.h"

namespace espalier::c {

const char* driverPath() {
  static const std::string own = bundled("bin/" + llvmTool("clang"));
  return own.empty() ? ESPALIER_LLVM_PREFIX "/bin/clang" : own.c_str();
}

} // namespace espalier::c
