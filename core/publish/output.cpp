#include "core/publish/output.h"

#include "core/load/files.h"
#include "core/model/error.h"
#include "core/workspace/workspace.h"

#include <fmt/format.h>

namespace espalier {

void requireSafeOutput(const std::string& path, Output output, const Input& input,
                       const std::vector<std::string>& alsoRead) {
  if (isSameFile(path, input.path)) {
    if (output == Output::WholeSource && readIfPresent(path) == input.text)
      return;
    if (output == Output::WholeSource)
      throw Error(fmt::format("{}: this would replace {}, which has other text now than the source "
                              "that is exported; name another file",
                              path, input.path));
    throw Error(fmt::format("{}: this would replace the input {}{}; name another file", path,
                            input.path,
                            input.isExcerpt() ? ", of which the workspace holds only a part" : ""));
  }
  std::vector<std::string> read = input.sources;
  for (const StoredFile& header : input.file.headers)
    read.push_back(header.path);
  if (input.origin)
    read.push_back(input.origin->path);
  for (const std::string& file : alsoRead)
    if (output != Output::Workspace || !isWorkspacePath(file))
      read.push_back(file);
  for (const std::string& file : read)
    if (isSameFile(path, file))
      throw Error(fmt::format(
          "{}: this would replace {}, which is part of the input; name another file", path, file));
}

void saveSource(const std::string& text, const Input& input, const std::string& path,
                const std::vector<std::string>& alsoRead) {
  // The input holds what was typed, so its text is meant to differ from the file's.
  if (input.isExcerpt() || !isSameFile(path, input.path))
    requireSafeOutput(path, Output::Other, input, alsoRead);
  writeAtomically(path, text);
}

} // namespace espalier
