// Finds what a file and its headers can do without. Each is split into pieces: top-level
// declarations, directives, and runs of other tokens. A piece is kept if it is a starting point, or
// declares a name that a kept piece mentions, or is a condition around a kept piece. Going by names
// and not by clang's references also keeps the branches of #if that another compiler would take.
//
//     #define N 100             kept, since kernel mentions N
//     #define KEY "secret"      cut
//     void check(void) {...}    cut
//     void kernel(void) {...}   kept, since it holds a region

#include "core/frontend/c/compilation.h"
#include "core/frontend/c/pieces.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Preprocessor.h>

#include <filesystem>

namespace espalier::c {
namespace {

using namespace clang;

/// What the preprocessor and the parser tell of the source file, which is outline 0, and of its
/// headers.
class Observer : public PPCallbacks {
public:
  explicit Observer(const Compilation& compilation)
      : compilation_(compilation), sources_(compilation.context().getSourceManager()) {}

  std::map<int, FileOutline> outlines;
  /// The macros that the system's headers look at, such as NDEBUG, and the headers of -include.
  std::set<std::string> namedOutside;

  /// This also sees the names that ## has made.
  void noteToken(const Token& token) {
    if (token.is(tok::identifier))
      mention(token.getLocation(), token.getIdentifierInfo()->getName());
  }

  void noteDeclaration(const Decl& declaration) {
    const CharSourceRange range = sources_.getExpansionRange(declaration.getSourceRange());
    const std::optional<int> file = fileOf(range.getBegin());
    if (declaration.isImplicit() || !file || file != fileOf(range.getEnd()))
      return;
    const FunctionDecl* function = declaration.getAsFunction();
    Declared declared{.tokens = {offsetOf(range.getBegin()), offsetOf(range.getEnd()) + 1},
                      .lines = {static_cast<int>(sources_.getSpellingLineNumber(range.getBegin())),
                                static_cast<int>(sources_.getSpellingLineNumber(range.getEnd()))},
                      .hasBody = (function && function->doesThisDeclarationHaveABody()) ||
                                 isa<NamespaceDecl, LinkageSpecDecl>(declaration),
                      .isVariable = isa<VarDecl>(declaration)};
    addNames(declaration, declared);
    outlines[*file].declarations.push_back(std::move(declared));
  }

  void MacroExpands(const Token& name, const MacroDefinition&, SourceRange,
                    const MacroArgs*) override {
    noteMacro(name);
  }
  void Defined(const Token& name, const MacroDefinition&, SourceRange) override { noteMacro(name); }
  void Ifdef(SourceLocation, const Token& name, const MacroDefinition&) override {
    noteMacro(name);
  }
  void Ifndef(SourceLocation, const Token& name, const MacroDefinition&) override {
    noteMacro(name);
  }
  void SourceRangeSkipped(SourceRange range, SourceLocation) override {
    if (const std::optional<int> file = fileOf(range.getBegin()))
      outlines[*file].skipped.push_back({offsetOf(range.getBegin()), offsetOf(range.getEnd())});
  }
  void InclusionDirective(SourceLocation hash, const Token&, StringRef, bool, CharSourceRange,
                          OptionalFileEntryRef header, StringRef, StringRef, const Module*, bool,
                          SrcMgr::CharacteristicKind) override {
    if (header)
      noteName(hash, std::filesystem::absolute(header->getName().str()).string());
  }

private:
  std::optional<int> fileOf(SourceLocation place) const {
    if (place.isInvalid())
      return std::nullopt;
    const FileID file = sources_.getFileID(sources_.getExpansionLoc(place));
    if (const std::optional<int> header = compilation_.headerOf(file))
      return *header + 1;
    return file == sources_.getMainFileID() ? std::optional(0) : std::nullopt;
  }

  int offsetOf(SourceLocation place) const {
    return static_cast<int>(sources_.getFileOffset(sources_.getExpansionLoc(place)));
  }

  void mention(SourceLocation place, StringRef name) {
    if (const std::optional<int> file = fileOf(place))
      outlines[*file].mentions.emplace(offsetOf(place), name);
  }

  void noteName(SourceLocation place, StringRef name) {
    if (fileOf(place))
      mention(place, name);
    else
      namedOutside.emplace(name);
  }

  void noteMacro(const Token& name) {
    noteName(name.getLocation(), name.getIdentifierInfo()->getName());
  }

  /// A struct also declares the enumerators and tags inside it, and a namespace all that it holds.
  static void addNames(const Decl& declaration, Declared& declared) {
    if (const auto* named = dyn_cast<NamedDecl>(&declaration)) {
      if (named->getIdentifier())
        declared.names.insert(named->getName().str());
      // Operators, constructors and `using namespace` take effect without being named.
      declared.usedUnnamed |= !named->getIdentifier() && !named->getDeclName().isEmpty();
    }
    if (!isa<TagDecl, NamespaceDecl, LinkageSpecDecl>(declaration))
      return;
    for (const Decl* inner : cast<DeclContext>(declaration).decls())
      if (!isa<RecordDecl>(declaration) || isa<TagDecl>(inner))
        addNames(*inner, declared);
  }

  const Compilation& compilation_;
  const SourceManager& sources_;
};

/// Marks the pieces that are needed.
class Closure {
public:
  explicit Closure(std::vector<Piece>& pieces) : pieces_(pieces) {
    for (const auto [index, piece] : llvm::enumerate(pieces))
      for (const std::string& name : piece.declares)
        declaring_[name].push_back(static_cast<int>(index));
  }

  void keepName(const std::string& name) {
    mention(name);
    spread();
  }

  void keepIf(const std::function<bool(const Piece&)>& wanted) {
    for (const auto [index, piece] : llvm::enumerate(pieces_))
      if (wanted(piece))
        pending_.push_back(static_cast<int>(index));
    spread();
  }

private:
  void mention(const std::string& name) {
    if (mentioned_.insert(name).second)
      llvm::append_range(pending_, declaring_[name]);
  }

  void spread() {
    while (!pending_.empty()) {
      Piece& piece = pieces_[pending_.pop_back_val()];
      if (std::exchange(piece.kept, true))
        continue;
      llvm::append_range(pending_, piece.needs);
      for (const std::string& name : piece.mentions)
        mention(name);
    }
  }

  std::vector<Piece>& pieces_;
  std::map<std::string, std::vector<int>> declaring_;
  std::set<std::string> mentioned_;
  llvm::SmallVector<int> pending_;
};

bool mentionsAny(const Piece& piece, const std::set<std::string>& names) {
  return llvm::any_of(piece.mentions,
                      [&](const std::string& name) { return names.contains(name); });
}

/// The names of the functions that hold the lines, and of those that call them. A call tells the
/// sizes that the program uses.
std::set<std::string> callersOf(const std::vector<int>& lines, const std::vector<Piece>& pieces) {
  std::set<std::string> names;
  for (size_t before = -1; std::exchange(before, names.size()) != names.size();)
    for (const Piece& piece : pieces)
      if (piece.holdsAny(lines) || (piece.hasBody && mentionsAny(piece, names)))
        names.insert(piece.declares.begin(), piece.declares.end());
  return names;
}

/// Whether a global variable counts as constant depends on every function that mentions it.
void keepUsersOfVariables(const std::vector<Piece>& pieces, Closure& closure) {
  std::set<std::string> variables;
  for (size_t before = -1; std::exchange(before, variables.size()) != variables.size();) {
    for (const Piece& piece : pieces)
      if (piece.kept && piece.isVariable)
        variables.insert(piece.declares.begin(), piece.declares.end());
    closure.keepIf([&](const Piece& piece) { return mentionsAny(piece, variables); });
  }
}

/// What lies between the kept pieces of one file, without the white space at its ends.
std::vector<Span> gapsIn(int file, StringRef text, const std::vector<Piece>& pieces) {
  std::vector<Span> kept = {{static_cast<int>(text.size()), static_cast<int>(text.size())}};
  for (const Piece& piece : pieces)
    if (piece.kept && piece.file == file)
      kept.push_back(piece.span);
  std::ranges::sort(kept, {}, &Span::begin);
  std::vector<Span> gaps;
  for (int done = 0; const Span& next : kept) {
    if (const StringRef gap = text.slice(done, next.begin).trim(); !gap.empty())
      gaps.push_back({static_cast<int>(gap.begin() - text.begin()),
                      static_cast<int>(gap.end() - text.begin())});
    done = std::max(done, next.end);
  }
  return gaps;
}

} // namespace

Unneeded findUnneeded(const SourceFile& source, const std::vector<int>& lines, Keep keep) {
  Compilation compilation = Compilation::forSyntax(source);
  Observer& observer = *new Observer(compilation);
  compilation.preprocessor().addPPCallbacks(std::unique_ptr<PPCallbacks>(&observer));
  compilation.preprocessor().setTokenWatcher(
      [&](const Token& token) { observer.noteToken(token); });
  compilation.run();
  for (const Decl* declaration : compilation.context().getTranslationUnitDecl()->decls())
    observer.noteDeclaration(*declaration);

  Unneeded result{.headers = compilation.headers()};
  const LangOptions& language = compilation.context().getLangOpts();
  std::vector<Piece> pieces;
  addPieces(0, source.text, observer.outlines[0], language, pieces);
  for (int file = 1; const StoredFile& header : result.headers) {
    observer.outlines[file].name = header.path;
    addPieces(file, header.text, observer.outlines[file], language, pieces);
    ++file;
  }
  addDefinitions(source.flags, language, pieces);

  Closure closure(pieces);
  for (const std::string& name : observer.namedOutside)
    closure.keepName(name);
  for (const std::string& name : callersOf(lines, pieces))
    closure.keepName(name);
  closure.keepIf([&](const Piece& piece) {
    return piece.always || piece.holdsAny(lines) || (keep == Keep::WholeFile && piece.file == 0);
  });
  if (keep != Keep::Callers)
    keepUsersOfVariables(pieces, closure);

  if (keep != Keep::WholeFile)
    result.source = gapsIn(0, source.text, pieces);
  for (int file = 1; const StoredFile& header : result.headers)
    result.inHeaders.push_back(gapsIn(file++, header.text, pieces));
  for (const Piece& piece : pieces)
    if (!piece.kept && !piece.flag.empty())
      result.flags.push_back(piece.flag);
  return result;
}

} // namespace espalier::c
