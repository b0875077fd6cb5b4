#include "core/frontend/c/pieces.h"

#include <clang/Lex/Lexer.h>

#include <map>

namespace espalier::c {
namespace {

using namespace clang;

struct RawToken {
  Span span;
  tok::TokenKind kind;
  bool startsLine;
  std::string name; ///< Of an identifier or a keyword.
};

std::vector<RawToken> rawTokens(const std::string& text, const LangOptions& language) {
  Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  std::vector<RawToken> tokens;
  for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    const auto end = static_cast<int>(lexer.getBufferLocation() - text.data());
    tokens.push_back({{end - static_cast<int>(token.getLength()), end},
                      token.getKind(),
                      token.isAtStartOfLine(),
                      token.is(tok::raw_identifier) ? token.getRawIdentifier().str() : ""});
  }
  return tokens;
}

/// Walks once through the tokens of a file.
class Splitter {
public:
  Splitter(int file, const FileOutline& outline, std::vector<Piece>& pieces)
      : file_(file), outline_(outline), declarations_(outline.declarations), pieces_(pieces) {
    std::ranges::sort(declarations_, {},
                      [](const Declared& declared) { return declared.tokens.begin; });
  }

  void split(ArrayRef<RawToken> tokens) {
    while (!tokens.empty()) {
      size_t count = 1;
      if (tokens[0].kind == tok::hash && tokens[0].startsLine) {
        count += tokens.drop_front().take_until(std::mem_fn(&RawToken::startsLine)).size();
        addDirective(tokens.take_front(count));
      } else {
        addCode(tokens[0]);
      }
      tokens = tokens.drop_front(count);
    }
    endCode();
    addMentions();
  }

private:
  /// An #if with its #else and #endif, which are kept together.
  struct Conditional {
    int first;                   ///< The piece of the #if.
    std::vector<int> skipped;    ///< Runs of code in the branches that were not taken.
    std::set<std::string> names; ///< Declared in the branch that was taken.
  };

  int addPiece(Span span) {
    pieces_.push_back({.file = file_, .span = span});
    if (!conditionals_.empty())
      pieces_.back().needs.push_back(conditionals_.back().first);
    return static_cast<int>(pieces_.size()) - 1;
  }

  void addToken(const RawToken& token, int position) {
    pieces_[position].span.end = token.span.end;
    if (!token.name.empty())
      pieces_[position].mentions.insert(token.name);
    owners_[token.span.begin] = position;
  }

  void addDirective(ArrayRef<RawToken> tokens) {
    if (!inDeclaration())
      endCode();
    const int position = addPiece(tokens[0].span);
    for (const RawToken& token : tokens)
      addToken(token, position);
    if (code_)
      pieces_[*code_].needs.push_back(position);

    const StringRef word = tokens.size() > 1 ? StringRef(tokens[1].name) : "";
    Piece& piece = pieces_[position];
    if (word == "define" || word == "undef") {
      if (tokens.size() > 2)
        piece.declares.insert(tokens[2].name);
    } else if (word.starts_with("if")) {
      conditionals_.push_back({position});
    } else if ((word.starts_with("el") || word == "endif") && !conditionals_.empty()) {
      pieces_[conditionals_.back().first].needs.push_back(position);
      if (word == "endif")
        endConditional();
    } else {
      piece.always = !code_ && word != "error" && word != "warning";
    }
  }

  /// Code in a branch that was not taken counts as another declaration of the names that it shares
  /// with the branch that was.
  void endConditional() {
    const Conditional ended = conditionals_.pop_back_val();
    for (const int position : ended.skipped) {
      for (const std::string& name : pieces_[position].mentions)
        if (ended.names.contains(name))
          pieces_[position].declares.insert(name);
      // It was never parsed, so its runs are kept all or none.
      pieces_[position].needs.push_back(ended.skipped.front());
      pieces_[ended.skipped.front()].needs.push_back(position);
    }
    if (conditionals_.empty())
      return;
    conditionals_.back().names.insert(ended.names.begin(), ended.names.end());
    if (isSkipped(pieces_[ended.first].span.begin - 1))
      llvm::append_range(conditionals_.back().skipped, ended.skipped);
  }

  bool isSkipped(int offset) const {
    return llvm::any_of(outline_.skipped,
                        [&](Span span) { return span.begin <= offset && offset < span.end; });
  }

  bool inDeclaration() const { return declaredEnd_.has_value(); }

  /// Tokens before a declaration, such as a macro that expands to nothing, go with it.
  void addCode(const RawToken& token) {
    if (!code_) {
      code_ = addPiece(token.span);
      codeIsSkipped_ = isSkipped(token.span.begin) && !conditionals_.empty();
      if (codeIsSkipped_)
        conditionals_.back().skipped.push_back(*code_);
    }
    addToken(token, *code_);
    while (next_ < declarations_.size() && declarations_[next_].tokens.begin <= token.span.begin)
      addDeclaration(declarations_[next_++]);
    if (!inDeclaration() || token.span.end < *declaredEnd_)
      return;
    if (pieces_[*code_].hasBody || token.kind == tok::semi)
      endCode();
  }

  void addDeclaration(const Declared& declared) {
    Piece& piece = pieces_[*code_];
    piece.lines = {inDeclaration() ? piece.lines.first : declared.lines.first,
                   std::max(piece.lines.last, declared.lines.last)};
    declaredEnd_ = std::max(declaredEnd_.value_or(0), declared.tokens.end);
    piece.hasBody |= declared.hasBody;
    piece.isVariable |= declared.isVariable;
    piece.always |= declared.usedUnnamed;
    piece.declares.insert(declared.names.begin(), declared.names.end());
    if (!conditionals_.empty())
      conditionals_.back().names.insert(declared.names.begin(), declared.names.end());
  }

  /// Code that is no declaration, such as the rows of a table, is kept with the #include of its
  /// file.
  void endCode() {
    if (code_ && !inDeclaration() && !codeIsSkipped_) {
      pieces_[*code_].declares.insert(outline_.name);
      pieces_[*code_].always = outline_.name.empty();
    }
    code_.reset();
    declaredEnd_.reset();
  }

  void addMentions() {
    for (const auto& [offset, name] : outline_.mentions)
      if (const auto after = owners_.upper_bound(offset); after != owners_.begin())
        pieces_[std::prev(after)->second].mentions.insert(name);
  }

  int file_;
  const FileOutline& outline_;
  std::vector<Declared> declarations_;
  std::vector<Piece>& pieces_;
  size_t next_ = 0;         ///< The first declaration that has not begun.
  std::optional<int> code_; ///< The piece to which the next token of code belongs.
  bool codeIsSkipped_ = false;
  std::optional<int> declaredEnd_; ///< Where its declarations end, if it has any.
  llvm::SmallVector<Conditional, 4> conditionals_;
  std::map<int, int> owners_; ///< The piece of each token, by its offset.
};

} // namespace

bool Piece::holdsAny(const std::vector<int>& wanted) const {
  return file == 0 && hasBody &&
         llvm::any_of(wanted, [&](int line) { return lines.first <= line && line <= lines.last; });
}

void addPieces(int file, const std::string& text, const FileOutline& outline,
               const LangOptions& language, std::vector<Piece>& pieces) {
  Splitter(file, outline, pieces).split(rawTokens(text, language));
}

void addDefinitions(const std::vector<std::string>& flags, const LangOptions& language,
                    std::vector<Piece>& pieces) {
  for (const std::string& flag : flags) {
    if (!flag.starts_with("-D") && !flag.starts_with("-U"))
      continue;
    const std::vector<RawToken> tokens = rawTokens(flag.substr(2), language);
    if (tokens.empty())
      continue;
    pieces.push_back({.flag = flag, .declares = {tokens.front().name}});
    for (const RawToken& token : tokens)
      if (!token.name.empty())
        pieces.back().mentions.insert(token.name);
  }
}

} // namespace espalier::c
