#include "core/model/tools.h"

#include <filesystem>

namespace espalier {
namespace {

std::filesystem::path& folderOfPrograms() {
  // QCoreApplication would know the folder too, but need not exist.
  static std::filesystem::path folder = [] {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  }();
  return folder;
}

} // namespace

std::string llvmVersion() {
  return ESPALIER_LLVM_VERSION;
}

std::string llvmTool(const std::string& name) {
  return name + '-' + llvmVersion();
}

std::string programFolder() {
  return folderOfPrograms();
}

void setProgramFolder(const std::string& folder) {
  folderOfPrograms() = folder;
}

std::string bundled(const std::string& path) {
  const std::filesystem::path place =
      (folderOfPrograms() / "../libexec/espalier" / path).lexically_normal();
  std::error_code ignored;
  return std::filesystem::exists(place, ignored) ? place.string() : "";
}

} // namespace espalier
