#include "core/frontend/c/compilation.h"
#include "core/frontend/c/cxx/translation.h"
#include "core/frontend/c/size_limits.h"
#include "core/frontend/c/unit.h"
#include "core/model/error.h"

#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>

namespace espalier::c {
namespace {

/// Notes the directives of the main file.
class Recorder : public PPCallbacks {
public:
  explicit Recorder(Unit& unit) : unit_(unit) {}

  void PragmaDirective(SourceLocation place, PragmaIntroducerKind introducer) override {
    if (!unit_.inMainFile(place))
      return;
    const char* start = unit_.sources().getCharacterData(place);
    StringRef text(start, std::strcspn(start, "\r\n"));
    text = (introducer == PIK_HashPragma ? text.split("pragma") : text.split('"')).second.trim();
    const StringRef word = text.take_while(llvm::isAlnum);
    const Kind kind = word == "scop"      ? Kind::Scop
                      : word == "endscop" ? Kind::EndScop
                                          : Kind::Pragma;
    unit_.directives.push_back({kind, unit_.offset(place), text.str()});
  }
  void If(SourceLocation place, SourceRange, ConditionValueKind) override { add(Kind::If, place); }
  void Ifdef(SourceLocation place, const Token&, const MacroDefinition&) override {
    add(Kind::If, place);
  }
  void Ifndef(SourceLocation place, const Token&, const MacroDefinition&) override {
    add(Kind::If, place);
  }
  void Endif(SourceLocation place, SourceLocation) override { add(Kind::EndIf, place); }
  void MacroDefined(const Token& name, const MacroDirective*) override {
    add(Kind::Definition, name.getLocation());
  }
  void MacroUndefined(const Token& name, const MacroDefinition&, const MacroDirective*) override {
    add(Kind::Definition, name.getLocation());
  }
  void LexedFileChanged(FileID, LexedFileChangeReason reason, SrcMgr::CharacteristicKind, FileID,
                        SourceLocation from) override {
    if (reason == LexedFileChangeReason::EnterFile)
      add(Kind::Definition, from);
  }

private:
  using Kind = Directive::Kind;

  void add(Kind kind, SourceLocation place) {
    if (place.isValid() && unit_.inMainFile(place))
      unit_.directives.push_back(
          {kind, static_cast<int>(unit_.text.rfind('#', unit_.offset(place)))});
  }

  Unit& unit_;
};

/// Stops the parser before its recursion or a runaway macro exhausts the machine. The exception
/// passes through clang, which is not used again.
class TokenCounter {
public:
  TokenCounter(std::string path, const SourceManager& sources)
      : path_(std::move(path)), sources_(sources), stackTop_(stackPosition()) {}

  void operator()(const Token& token) {
    run_ = token.isOneOf(tok::semi, tok::l_brace, tok::r_brace) ? 0 : run_ + !token.is(tok::comma);
    // A table of numbers is long, but flat.
    if (token.is(tok::comma) && std::exchange(afterComma_, 0) <= 2)
      run_ = 0;
    afterComma_ += !token.is(tok::comma);
    if (++total_ > limits::tokens)
      refuse(token, fmt::format("the file expands to more than {} tokens", limits::tokens));
    if (run_ > limits::expressionTokens)
      refuse(token, fmt::format("an expression has more than {} tokens", limits::expressionTokens));
    if (stackTop_ - stackPosition() > limits::parserStack)
      refuse(token, fmt::format("the code is nested more than {} deep", limits::syntaxDepth));
  }

private:
  static long stackPosition() { return reinterpret_cast<long>(__builtin_frame_address(0)); }

  [[noreturn]] void refuse(const Token& token, const std::string& cause) const {
    throw InputError(fmt::format("{}:{}: {}, which is the limit", path_,
                                 sources_.getExpansionLineNumber(token.getLocation()), cause));
  }

  std::string path_;
  const SourceManager& sources_;
  long stackTop_;
  long total_ = 0;
  long run_ = 0;
  long afterComma_ = 0;
};

} // namespace

FileDescription parse(const SourceFile& source, const std::function<void(const Unit&)>& use) {
  Compilation compilation = Compilation::forSyntax(source);
  Preprocessing preprocessing(compilation.preprocessor());
  Unit unit{.context = compilation.context(), .text = source.text, .preprocessing = &preprocessing};
  compilation.preprocessor().addPPCallbacks(std::make_unique<Recorder>(unit));
  compilation.preprocessor().setTokenWatcher(TokenCounter(source.path, unit.sources()));
  compilation.run();
  for (const Decl* declared : unit.context.getTranslationUnitDecl()->decls()) {
    unit.declarations.push_back(declared);
    if (const auto* function = dyn_cast<FunctionDecl>(declared);
        function && function->doesThisDeclarationHaveABody() &&
        unit.inMainFile(function->getBody()->getBeginLoc()))
      unit.functions.push_back(function);
  }
  Translation translation;
  if (source.cxx)
    translate(unit, translation);
  use(unit);
  return {.diagnostics = compilation.diagnostics(), .headers = compilation.headers()};
}

} // namespace espalier::c
