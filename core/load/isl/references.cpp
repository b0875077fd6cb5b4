#include "core/load/isl/references.h"

#include "core/model/c_tokens.h"

#include <algorithm>

namespace espalier::isltext {
namespace {

using Words = std::set<std::string_view>;

const Words typeWords = {"char",  "short",  "int",    "long",  "unsigned",
                         "float", "double", "signed", "const", "size_t"};
const Words branchWords = {"if",      "else",  "for",      "while", "do", "switch", "case",
                           "default", "break", "continue", "?",     "&&", "||"};
const Words updates = {"+=", "-=", "*=", "/=", "++", "--"};
const Words arithmetic = {"+", "-", "*", "/", "+=", "-=", "*=", "/="};

bool isConstant(std::string_view name) {
  return name.starts_with("M_") || name.starts_with("DBL_") || name == "INFINITY" ||
         name == "NAN" || name == "HUGE_VAL";
}

class Scanner {
public:
  explicit Scanner(const std::string& code) : code_(code), tokens_(tokenize(code)) {}

  Body scan(const std::set<std::string>& integers) const {
    Body body{.flops = countFlops()};
    Words locals;
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      const std::string_view word = text(at);
      if (typeWords.contains(word))
        locals.insert(text(at + 1));
      else if (branchWords.contains(word))
        body.branches = true;
      else if (tokens_[at].kind == Token::Kind::Name && text(at + 1) != "(" && !isConstant(word) &&
               !locals.contains(word))
        if (Reference found = referenceAt(at); found.writes || !integers.contains(found.name))
          body.references.push_back(std::move(found));
    }
    return body;
  }

private:
  /// Empty outside the text.
  std::string_view text(std::size_t at) const {
    return at < tokens_.size() ? tokens_[at].text : "";
  }

  /// The ']' for the '[' at `at`, or the last token.
  std::size_t closingBracket(std::size_t at) const {
    for (int depth = 0; at + 1 < tokens_.size(); ++at) {
      depth += text(at) == "[" ? 1 : text(at) == "]" ? -1 : 0;
      if (depth == 0)
        break;
    }
    return at;
  }

  Reference referenceAt(std::size_t first) const {
    Reference reference{std::string(text(first))};
    std::size_t last = first;
    while (text(last + 1) == "[") {
      const int begin = tokens_[last + 1].span.end;
      last = closingBracket(last + 1);
      reference.subscripts.push_back(
          code_.substr(begin, std::max(tokens_[last].span.begin - begin, 0)));
    }
    reference.span = {tokens_[first].span.begin, tokens_[last].span.end};
    while (text(first - 1) == "(" && text(last + 1) == ")") {
      --first;
      ++last;
    }
    reference.reads = text(last + 1) != "=";
    reference.writes = !reference.reads || updates.contains(text(last + 1)) ||
                       text(first - 1) == "++" || text(first - 1) == "--";
    return reference;
  }

  /// Arithmetic between two operands, outside subscripts.
  int countFlops() const {
    int flops = 0;
    for (std::size_t at = 1; at < tokens_.size(); ++at) {
      if (text(at) == "[")
        at = closingBracket(at);
      else if (arithmetic.contains(text(at)) && (tokens_[at - 1].kind != Token::Kind::Other ||
                                                 text(at - 1) == "]" || text(at - 1) == ")"))
        ++flops;
    }
    return flops;
  }

  const std::string& code_;
  std::vector<Token> tokens_;
};

} // namespace

Body scanBody(const std::string& code, const std::set<std::string>& integers) {
  return Scanner(code).scan(integers);
}

} // namespace espalier::isltext
