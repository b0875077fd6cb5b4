#include "core/frontend/c/line_numbers.h"

#include <clang/Lex/Preprocessor.h>

namespace espalier::c {
namespace {

/// Those of Preprocessing::placeBound that are in the span.
auto placeBoundIn(Span span, const Unit& unit) {
  const std::set<SourceLocation>& all = unit.preprocessing->placeBound;
  return llvm::make_range(all.lower_bound(unit.location(span.begin)),
                          all.lower_bound(unit.location(span.end)));
}

/// An identifier of a file, in code that is compiled or not.
struct Mention {
  StringRef name;
  int offset = 0;
  StringRef macro; ///< The one in whose definition it stands, if any.
};

std::vector<Mention> mentionsIn(FileID file, const Unit& unit) {
  Lexer lexer(file, unit.sources().getBufferOrFake(file), unit.sources(),
              unit.context.getLangOpts());
  std::vector<Mention> mentions;
  std::vector<StringRef> line; // Its first three tokens.
  Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    if (token.isAtStartOfLine())
      line.clear();
    const StringRef name = token.is(tok::raw_identifier) ? token.getRawIdentifier() : "";
    if (line.size() < 3)
      line.push_back(token.is(tok::hash) ? "#" : name);
    const bool directive = line[0] == "#";
    const bool defines = directive && line.size() == 3 && line[1] == "define";
    if (!name.empty() && (defines || !directive))
      mentions.push_back({name, static_cast<int>(unit.sources().getFileOffset(token.getLocation())),
                          defines ? line[2] : ""});
  }
  return mentions;
}

/// The user's headers, and the definitions from the command line.
std::vector<FileID> otherFiles(const Unit& unit) {
  const SourceManager& sources = unit.sources();
  std::vector<FileID> files = {unit.preprocessing->preprocessor.getPredefinesFileID()};
  for (const auto& [entry, _] : llvm::make_range(sources.fileinfo_begin(), sources.fileinfo_end()))
    if (const FileID file = sources.translateFile(entry);
        file.isValid() && file != sources.getMainFileID() &&
        !sources.isInSystemHeader(sources.getLocForStartOfFile(file)))
      files.push_back(file);
  return files;
}

} // namespace

bool dependsOnPlace(Span span, const Unit& unit) {
  return !placeBoundIn(span, unit).empty();
}

bool dependsOnCompiler(Span span, const Unit& unit) {
  return llvm::any_of(placeBoundIn(span, unit), [&](SourceLocation place) {
    const std::optional<Span> use = unit.preprocessing->useAround(unit.offset(place));
    return use && unit.lineAt(use->begin) != unit.lineAt(use->end - 1);
  });
}

std::optional<std::string> withFileMacro(const StringLiteral* literal, const Unit& unit) {
  const SourceManager& sources = unit.sources();
  std::vector<std::string> parts;
  bool found = false;
  for (SourceLocation token : llvm::make_range(literal->tokloc_begin(), literal->tokloc_end())) {
    while (sources.isMacroArgExpansion(token))
      token = sources.getImmediateSpellingLoc(token);
    const bool isFile =
        token.isMacroID() &&
        unit.spelling(sources.getImmediateExpansionRange(token).getBegin()) == "__FILE__";
    parts.push_back(isFile ? "__FILE__" : unit.spelling(token));
    found |= isFile;
  }
  return found ? std::optional(llvm::join(parts, " ")) : std::nullopt;
}

LineUses::LineUses(const Unit& unit) {
  const std::vector<Mention> own = mentionsIn(unit.sources().getMainFileID(), unit);
  std::vector<Mention> all = own;
  for (const FileID file : otherFiles(unit))
    llvm::append_range(all, mentionsIn(file, unit));
  std::multimap<StringRef, StringRef> users;
  for (const Mention& mention : all) {
    anywhere_ |= mention.name == "__builtin_LINE" || mention.name == "source_location";
    if (!mention.macro.empty())
      users.emplace(mention.name, mention.macro);
  }
  std::set<StringRef> macros = {"__LINE__"};
  for (std::vector<StringRef> pending = {"__LINE__"}; !pending.empty();) {
    const auto found = users.equal_range(pending.back());
    pending.pop_back();
    for (const auto& [_, user] : llvm::make_range(found))
      if (macros.insert(user).second)
        pending.push_back(user);
  }
  for (const Mention& mention : own)
    if (mention.macro.empty() && macros.contains(mention.name))
      offsets_.insert(mention.offset);
  // These cover the macros of the system's headers.
  for (const SourceLocation place : unit.preprocessing->placeBound)
    if (unit.inMainFile(place) && unit.preprocessing->expansions.at(place).contains("__LINE__"))
      offsets_.insert(unit.offset(place));
}

bool LineUses::within(Span span) const {
  return anywhere_ || offsets_.lower_bound(span.begin) != offsets_.lower_bound(span.end);
}

} // namespace espalier::c
