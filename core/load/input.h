#pragma once

#include "core/load/front_end.h"
#include "core/model/cancel.h"
#include "core/model/description.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace espalier {

struct LoadRequest {
  std::string path;                ///< Its extension, in any case, tells the language.
  std::optional<std::string> text; ///< Contents to use in place of the file's.
  std::vector<std::string> flags;  ///< For the C compiler.
  bool viaIr = false;              ///< Compile C or C++ to IR, and load that.
  /// An input from a workspace that is being read again, perhaps with another text. Its headers
  /// stand in for those on disk, and no compile_commands.json is consulted.
  std::shared_ptr<const Input> stored;
  /// If not 0, only the loop nest that holds this line is read.
  int line = 0;
  /// An earlier version of the file. Its line takes the place of `line`, and follows the edit.
  std::shared_ptr<const Input> before;
};

/// What a workspace left out of the user's files, so that they can be recognised on disk.
struct Omissions {
  std::vector<Span> cuts;    ///< The parts of the source file that are missing; perhaps none.
  std::string sourceDigest;  ///< Of the whole source file.
  std::string headersDigest; ///< Of the whole headers.
};

/// A loaded file. Plain data that any thread may read.
struct Input {
  InputKind kind = InputKind::C; ///< The reader that was used.
  std::string path;
  std::string text;               ///< The file's contents; for bitcode, its disassembly.
  std::vector<std::string> flags; ///< Those in force, with absolute paths.
  bool viaIr = false;
  int line = 0;       ///< If not 0, `file` speaks only of the loop nest that holds this line.
  std::string module; ///< For IR: the module that the regions refer to, as text.
  /// The text that Lines refer to, where that is not `text`: the C source of IR with debug
  /// information.
  std::optional<StoredFile> origin;
  FileDescription file;

  /// The other files that were read for it: headers, compile_commands.json, response files.
  std::vector<std::string> sources;
  /// What the user should be told once it is loaded, such as the flags that were dropped.
  std::vector<std::string> notes;
  /// Set if `text` and the headers are only what a workspace kept of them.
  std::optional<Omissions> omissions;

  const FrontEnd& frontEnd() const { return frontEndOf(kind); }
  /// Whether parts of the user's source file are missing from `text`.
  bool isExcerpt() const { return omissions && !omissions->cuts.empty(); }
};

/// Reads a file, and runs none of its code. A file may have no regions. Throws InputError.
std::shared_ptr<const Input> load(const LoadRequest& request, const Cancel& cancel = {});

/// Reads `text` in place of that of an input from a workspace; see LoadRequest::stored.
std::shared_ptr<const Input> loadAgain(const Input& stored, std::string text,
                                       const Cancel& cancel = {});

/// The message of a failure, and after it the input's notes, which may tell its cause.
std::string withNotes(std::string message, const Input& input);

/// The position in `input.file.regions` that --function and --region select; by default the first
/// marked region, else the deepest nest. Throws RegionError, which lists what there is, or says why
/// each loop was left out.
int chooseRegion(const Input& input, const std::optional<std::string>& function = {},
                 std::optional<int> number = {});

} // namespace espalier
