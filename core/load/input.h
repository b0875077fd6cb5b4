#pragma once

#include "core/model/cancel.h"
#include "core/model/description.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace espalier {

enum class InputKind { C, Ir, Isl };

struct LoadRequest {
  std::string path;                ///< Its extension, in any case, tells the language.
  std::optional<std::string> text; ///< Contents to use in place of the file's.
  std::vector<std::string> flags;  ///< For the C compiler.
  bool viaIr = false;              ///< Compile C or C++ to IR, and load that.
};

/// A loaded file. Plain data that any thread may read.
struct Input {
  InputKind kind = InputKind::C; ///< The reader that was used.
  std::string path;
  std::string text;               ///< The file's contents; for bitcode, its disassembly.
  std::vector<std::string> flags; ///< Those in force, with absolute paths.
  bool viaIr = false;
  std::string module; ///< For IR: the module that the regions refer to, as text.
  /// The text that Lines refer to, where that is not `text`: the C source of IR with debug
  /// information.
  std::optional<StoredFile> origin;
  FileDescription file;
};

/// Reads a file, and runs none of its code. A file may have no regions. Throws InputError.
std::shared_ptr<const Input> load(const LoadRequest& request, const Cancel& cancel = {});

/// The position in `input.file.regions` that --function and --region select; by default the first
/// marked region, else the deepest nest. Throws InputError, which lists what there is, or says why
/// each loop was left out.
int chooseRegion(const Input& input, const std::optional<std::string>& function = {},
                 std::optional<int> number = {});

} // namespace espalier
