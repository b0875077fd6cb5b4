#include "core/frontend/c/preprocessing.h"

#include <clang/Lex/Preprocessor.h>

namespace espalier::c {

using namespace clang;

class Preprocessing::Listener : public PPCallbacks {
public:
  explicit Listener(Preprocessing& record)
      : record_(record), sources_(record.preprocessor.getSourceManager()),
        language_(record.preprocessor.getLangOpts()) {}

  void MacroExpands(const Token& name, const MacroDefinition& macro, SourceRange range,
                    const MacroArgs*) override {
    const SourceLocation place = sources_.getExpansionLoc(range.getBegin());
    if (sources_.isInSystemHeader(place))
      return;
    record_.expansions[place][name.getIdentifierInfo()->getName().str()] = macro.getMacroInfo();
    const IdentifierInfo& macroName = *name.getIdentifierInfo();
    if ((macroName.isStr("__LINE__") || macroName.isStr("__COUNTER__")) &&
        !isInAssert(name.getLocation()))
      record_.placeBound.insert(place);
    if (range.getBegin().isFileID() && range.getEnd().isFileID() &&
        sources_.isWrittenInMainFile(place))
      record_.uses_.emplace(sources_.getFileOffset(place),
                            sources_.getFileOffset(range.getEnd()) +
                                Lexer::MeasureTokenLength(range.getEnd(), sources_, language_));
  }

  void MacroDefined(const Token& name, const MacroDirective*) override {
    const SourceLocation place = name.getLocation();
    if (place.isValid() && !sources_.isInSystemHeader(place) &&
        !sources_.isWrittenInBuiltinFile(place))
      record_.userMacros.insert(name.getIdentifierInfo()->getName().str());
  }

  void MacroUndefined(const Token& name, const MacroDefinition&, const MacroDirective*) override {
    record_.undefined.insert(name.getIdentifierInfo()->getName().str());
  }

  void PragmaDirective(SourceLocation place, PragmaIntroducerKind) override {
    const std::vector<std::string> words = wordsOf(place);
    if (const auto found = llvm::find(words, "threadprivate"); found != words.end())
      record_.threadPrivate.insert(found + 1, words.end());
  }

  void If(SourceLocation place, SourceRange, ConditionValueKind value) override {
    open(place);
    branch(place, "", value == CVK_True);
  }
  void Ifdef(SourceLocation place, const Token&, const MacroDefinition& macro) override {
    open(place);
    branch(place, "defined", static_cast<bool>(macro));
  }
  void Ifndef(SourceLocation place, const Token&, const MacroDefinition& macro) override {
    open(place);
    branch(place, "!defined", !macro);
  }
  void Elif(SourceLocation place, SourceRange, ConditionValueKind value, SourceLocation) override {
    branch(place, "", value == CVK_True);
  }
  void Elifdef(SourceLocation place, const Token&, const MacroDefinition& macro) override {
    branch(place, "defined", static_cast<bool>(macro));
  }
  void Elifndef(SourceLocation place, const Token&, const MacroDefinition& macro) override {
    branch(place, "!defined", !macro);
  }
  void Endif(SourceLocation place, SourceLocation) override {
    if (open_.empty())
      return;
    open_.back().end = place;
    if (!sources_.isInSystemHeader(place))
      record_.conditionals.push_back(std::move(open_.back()));
    open_.pop_back();
  }

private:
  bool isInAssert(SourceLocation token) const {
    return token.isMacroID() && sources_.isInSystemHeader(sources_.getSpellingLoc(token)) &&
           Lexer::getImmediateMacroName(token, sources_, language_) == "assert";
  }

  /// The tokens of a directive after the one at `place`, each with any space before it.
  std::vector<std::string> wordsOf(SourceLocation place, bool spaced = false) const {
    std::vector<std::string> words;
    if (!place.isFileID() || sources_.isInSystemHeader(place))
      return words;
    while (const auto token = Lexer::findNextToken(place, sources_, language_)) {
      if (token->isAtStartOfLine() &&
          sources_.getSpellingLineNumber(token->getLocation()) >
              sources_.getSpellingLineNumber(place) &&
          !isContinued(place, token->getLocation()))
        break;
      if (token->is(tok::eof))
        break;
      const bool apart =
          Lexer::getLocForEndOfToken(place, 0, sources_, language_) != token->getLocation();
      words.push_back((spaced && apart && !words.empty() ? " " : "") +
                      Lexer::getSpelling(*token, sources_, language_));
      place = token->getLocation();
    }
    return words;
  }

  bool isContinued(SourceLocation from, SourceLocation to) const {
    const char* start = sources_.getCharacterData(from);
    return StringRef(start, sources_.getCharacterData(to) - start)
        .split('\n')
        .first.rtrim()
        .ends_with("\\");
  }

  void open(SourceLocation place) { open_.push_back({.begin = place}); }

  void branch(SourceLocation place, const std::string& test, bool taken) {
    if (open_.empty() || open_.back().decided)
      return;
    Conditional& conditional = open_.back();
    const std::vector<std::string> words = wordsOf(place, true);
    for (const std::string& word : words)
      if (const StringRef name = StringRef(word).ltrim(); isAsciiIdentifierStart(name.front()))
        conditional.names.insert(name.str());
    const std::string text = "(" + llvm::join(words, "") + ")";
    conditional.outcome.push_back(test.empty()                   ? (taken ? "" : "!") + text
                                  : taken == (test == "defined") ? "defined" + text
                                                                 : "!defined" + text);
    conditional.decided = taken;
  }

  Preprocessing& record_;
  const SourceManager& sources_;
  const LangOptions& language_;
  std::vector<Conditional> open_;
};

Preprocessing::Preprocessing(Preprocessor& preprocessor) : preprocessor(preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<Listener>(*this));
}

std::optional<Span> Preprocessing::useAround(int offset) const {
  for (const auto& [begin, end] : uses_)
    if (begin <= offset && offset < end)
      return Span{begin, end};
  return std::nullopt;
}

const MacroInfo* Preprocessing::macroAt(const std::string& name, SourceLocation place) const {
  return preprocessor.getMacroDefinitionAtLoc(preprocessor.getIdentifierInfo(name), place)
      .getMacroInfo();
}

} // namespace espalier::c
