#pragma once

#include "core/frontend/ir/source_text.h"

namespace llvm {
class AsmParserContext;
}

namespace espalier::ir {

/// The source file that a module was compiled from.
struct Origin {
  StoredFile file;
  std::string nameInModule; ///< As the debug information spells it.
};

/// Looks for the source beside `path` and where it was compiled. A file that has changed since then
/// does not count.
std::optional<Origin> findOrigin(const Module& module, const std::string& path);

/// Where instructions stand in the text that the user sees: the source if it is at hand, else the
/// IR.
class Places {
public:
  /// Knows no places.
  Places() = default;
  explicit Places(const Origin& origin);
  /// Notes each instruction's line on it, so that its copies have it too.
  Places(Module& module, const AsmParserContext& parsed);

  Place of(const Instruction& instruction) const;
  Lines of(const Loop& loop) const;
  /// ", at line 16", or nothing.
  std::string mention(const Instruction& instruction) const;
  /// Null if places are in the IR.
  const SourceText* source() const { return source_ ? &*source_ : nullptr; }

private:
  Place of(const DILocation* location) const;

  std::optional<SourceText> source_;
  std::string nameInModule_;
};

/// Removes the notes that Places made on instructions.
void forgetLines(Module& module);

/// Extends the lines to hold `line`, if that is known.
void include(Lines& lines, int line);

} // namespace espalier::ir
