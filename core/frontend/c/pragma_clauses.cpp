#include "core/frontend/c/pragma_clauses.h"

#include <algorithm>
#include <map>
#include <set>

namespace espalier::c {
namespace {

namespace tok = clang::tok;
using Tokens = std::span<const PragmaToken>;
/// What steps take where a pragma leaves the factor to the compiler.
constexpr long usualFactor = 4;

struct Unreadable {
  std::string why;
};

/// A word with what it has in parentheses: `sizes(32, 8)`, `reduction(+ : s)`, `for`.
struct Clause {
  std::string name;
  Tokens arguments;
};

int nesting(const PragmaToken& token) {
  return (token.kind == tok::l_paren || token.kind == tok::l_square ? 1 : 0) -
         (token.kind == tok::r_paren || token.kind == tok::r_square ? 1 : 0);
}

/// The parts between the separators that are in no brackets.
std::vector<Tokens> split(Tokens tokens, tok::TokenKind separator) {
  std::vector<Tokens> parts;
  std::size_t begin = 0;
  int depth = 0;
  for (std::size_t at = 0; at <= tokens.size(); ++at) {
    if (at == tokens.size() || (depth == 0 && tokens[at].kind == separator)) {
      parts.push_back(tokens.subspan(begin, at - begin));
      begin = at + 1;
    } else {
      depth += nesting(tokens[at]);
    }
  }
  return parts;
}

std::vector<Clause> clausesOf(Tokens tokens) {
  std::vector<Clause> clauses;
  for (std::size_t at = 0; at < tokens.size();) {
    Clause& clause = clauses.emplace_back(Clause{tokens[at++].spelling});
    if (at == tokens.size() || tokens[at].kind != tok::l_paren)
      continue;
    const std::size_t begin = ++at;
    for (int depth = 1; depth > 0; depth += nesting(tokens[at++]))
      if (at == tokens.size())
        throw Unreadable{"a parenthesis is not closed"};
    clause.arguments = tokens.subspan(begin, at - 1 - begin);
  }
  return clauses;
}

/// Sums, products and quotients of literals.
long valueOf(Tokens tokens) {
  constexpr long largest = 1'000'000'000;
  constexpr std::size_t mostTokens = 64;
  if (tokens.size() == 1 && tokens[0].value && *tokens[0].value <= largest)
    return *tokens[0].value;
  // The last operator of the lowest precedence is applied last.
  for (const auto& [one, other] :
       {std::pair(tok::plus, tok::minus), std::pair(tok::star, tok::slash)}) {
    int depth = 0;
    for (std::size_t at = tokens.size() <= mostTokens ? tokens.size() : 0; at-- > 1;) {
      depth += nesting(tokens[at]);
      const tok::TokenKind op = tokens[at].kind;
      if (depth != 0 || (op != one && op != other))
        continue;
      const long left = valueOf(tokens.first(at));
      const long right = valueOf(tokens.subspan(at + 1));
      if (op == tok::slash && right == 0)
        throw Unreadable{"it divides by zero"};
      const long value = op == tok::plus    ? left + right
                         : op == tok::minus ? left - right
                         : op == tok::star  ? left * right
                                            : left / right;
      if (std::abs(value) > largest)
        throw Unreadable{"a number in it is too large"};
      return value;
    }
  }
  if (tokens.size() > 2 && tokens.size() <= mostTokens && tokens.front().kind == tok::l_paren &&
      tokens.back().kind == tok::r_paren)
    return valueOf(tokens.subspan(1, tokens.size() - 2));
  std::string text;
  for (const PragmaToken& token : tokens)
    text += token.spelling;
  throw Unreadable{text.empty() ? "a number is missing" : text + " is not a plain number"};
}

std::vector<long> valuesOf(Tokens tokens) {
  std::vector<long> values;
  for (const Tokens part : split(tokens, tok::comma))
    values.push_back(valueOf(part));
  return values;
}

long countOf(const Clause& clause) {
  const long count = valueOf(clause.arguments);
  if (count < 1)
    throw Unreadable{clause.name + " needs a positive number"};
  return count;
}

/// The tokens with a space between two words, and after a comma.
std::string textOf(Tokens tokens) {
  std::string text;
  for (const PragmaToken& token : tokens) {
    const auto isWord = [](char c) {
      return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
    };
    const bool apart =
        !text.empty() &&
        (text.back() == ',' ||
         (isWord(text.back()) ? isWord(token.spelling.front())
                              : text.back() == token.spelling.front() && nesting(token) == 0));
    text += (apart ? " " : "") + token.spelling;
  }
  return text;
}

/// Adds the variables of a data clause; any other clause has none. The list comes after any
/// modifiers and a colon; only `linear` has it before its step.
void readVariables(const Clause& clause, std::vector<DataClause>& all) {
  static const std::map<std::string, DataClause::Kind> kinds = {
      {"private", DataClause::Kind::Private},
      {"firstprivate", DataClause::Kind::FirstPrivate},
      {"lastprivate", DataClause::Kind::LastPrivate},
      {"linear", DataClause::Kind::Linear},
      {"reduction", DataClause::Kind::Reduction}};
  if (!kinds.contains(clause.name))
    return;
  const DataClause::Kind kind = kinds.at(clause.name);
  const std::vector<Tokens> halves = split(clause.arguments, tok::colon);
  std::string op;
  if (kind == DataClause::Kind::Reduction) {
    const Tokens last = split(halves.front(), tok::comma).back();
    if (halves.size() < 2 || last.empty())
      throw Unreadable{"a reduction needs an operator and a colon"};
    op = last.front().spelling;
  }
  for (const Tokens item :
       split(kind == DataClause::Kind::Linear ? halves.front() : halves.back(), tok::comma))
    if (!item.empty())
      all.push_back({kind, item.front().spelling, op, textOf(item)});
}

Construct::Kind kindOf(const std::vector<Clause>& words) {
  using enum Construct::Kind;
  static const std::map<std::string, Construct::Kind> kinds = {
      {"parallel", Parallel}, {"for", For},         {"single", Single},     {"master", Master},
      {"masked", Master},     {"barrier", Barrier}, {"atomic", Exclusion},  {"critical", Exclusion},
      {"simd", None},         {"unroll", None},     {"tile", None},         {"interchange", None},
      {"reverse", None},      {"declare", None},    {"threadprivate", None}};
  // These make a directive another, or tie its threads to each other in ways that have no model.
  static const std::set<std::string> foreign = {"sections",    "loop",   "taskloop",
                                                "master",      "masked", "ordered",
                                                "copyprivate", "filter", "in_reduction"};
  const auto kind = kinds.find(words.front().name);
  if (kind == kinds.end() || std::any_of(words.begin() + 1, words.end(), [](const Clause& word) {
        return foreign.contains(word.name);
      }))
    return Other;
  return kind->second == Parallel && words.size() > 1 && words[1].name == "for" ? ParallelFor
                                                                                : kind->second;
}

/// `tokens` follow the word `omp`.
void readConstruct(Tokens tokens, SourcePragma& pragma) {
  static const std::set<std::string> alone = {"barrier", "flush", "taskwait",     "taskyield",
                                              "cancel",  "scan",  "cancellation", "update",
                                              "enter",   "exit"};
  Construct& construct = pragma.construct;
  construct.kind = Construct::Kind::Other;
  const std::vector<Clause> clauses = clausesOf(tokens);
  for (const Clause& clause : clauses) {
    readVariables(clause, construct.variables);
    const std::string text = clause.name + '(' + textOf(clause.arguments) + ')';
    const bool forTeam =
        clause.name == "if" || clause.name == "num_threads" || clause.name == "proc_bind";
    if (forTeam)
      construct.teamClauses.push_back({clause.name == "if"            ? TeamClause::Kind::If
                                       : clause.name == "num_threads" ? TeamClause::Kind::NumThreads
                                                                      : TeamClause::Kind::ProcBind,
                                       text});
    if (clause.name == "schedule") {
      construct.schedule = text;
      // Commas also part the modifiers, which end in a colon.
      const auto colon = std::ranges::find(clause.arguments, tok::colon, &PragmaToken::kind);
      const bool modified = std::ranges::count(clause.arguments.begin(), colon, tok::question,
                                               &PragmaToken::kind) == 0 &&
                            colon != clause.arguments.end();
      const auto comma = std::ranges::find(modified ? colon : clause.arguments.begin(),
                                           clause.arguments.end(), tok::comma, &PragmaToken::kind);
      construct.unchunked = "schedule(" + textOf({clause.arguments.begin(), comma}) + ')';
      construct.isStatic =
          std::ranges::count(clause.arguments, "static", &PragmaToken::spelling) > 0;
    }
    construct.nowait |= clause.name == "nowait";
    construct.privateByDefault |= clause.name == "default" && text.ends_with("private)");
    // A schedule's kind and a binding's policy are no variables.
    const std::vector<Tokens> parts = split(clause.arguments, tok::comma);
    const bool worded = clause.name == "proc_bind" || clause.name == "schedule";
    for (const PragmaToken& token : clause.arguments.subspan(worded ? parts.front().size() : 0))
      if (token.kind == tok::identifier)
        (forTeam || worded ? construct.names : construct.listed).push_back(token.spelling);
  }
  construct.kind = kindOf(clauses);
  if (alone.contains(clauses.front().name) ||
      (clauses.front().name == "target" && clauses.size() > 1 && alone.contains(clauses[1].name)))
    pragma.nextOffset = -1;
}

class DirectiveReader {
public:
  DirectiveReader(Tokens tokens, std::vector<LoopDirective>& found)
      : tokens_(tokens), found_(found) {}

  void read() {
    const std::string& first = tokens_.front().spelling;
    const std::string second = tokens_.size() > 1 ? tokens_[1].spelling : "";
    if (first == "omp")
      readOpenMp(second);
    else if (first == "clang" && second == "loop")
      readClangLoop();
    else if (first == "ivdep" || second == "ivdep")
      found_.push_back({.kind = LoopDirective::Kind::Vectorize});
    else if (first == "unroll" || (first == "GCC" && second == "unroll"))
      addUnrolling(LoopDirective::Kind::Unroll, tokens_.subspan(first == "GCC" ? 2 : 1),
                   std::nullopt);
    else if (first == "unroll_and_jam")
      addUnrolling(LoopDirective::Kind::UnrollAndJam, tokens_.subspan(1), usualFactor);
  }

private:
  const Clause* find(const std::string& name) const {
    const auto found = std::ranges::find(clauses_, name, &Clause::name);
    return found == clauses_.end() ? nullptr : &*found;
  }

  /// The first argument of a clause; empty if it has none, or is not there.
  std::string wordOf(const std::string& name) const {
    const Clause* clause = find(name);
    return clause && !clause->arguments.empty() ? clause->arguments.front().spelling : "";
  }

  void addUnrolling(LoopDirective::Kind kind, Tokens given, std::optional<long> fallback) {
    const std::optional<long> factor = given.empty() ? fallback : valueOf(given);
    if (!factor)
      found_.push_back({kind});
    else if (*factor > 1)
      found_.push_back({kind, {*factor}});
  }

  void readClangLoop() {
    clauses_ = clausesOf(tokens_);
    const std::string vectorize = wordOf("vectorize");
    const std::string width = wordOf("vectorize_width");
    if (vectorize != "disable" && width != "1" && !(vectorize + width).empty())
      found_.push_back({.kind = LoopDirective::Kind::Vectorize, .reassociates = true});
    if (const Clause* count = find("unroll_count"))
      addUnrolling(LoopDirective::Kind::Unroll, count->arguments, usualFactor);
    else if (wordOf("unroll") == "full")
      found_.push_back({LoopDirective::Kind::Unroll});
    else if (wordOf("unroll") == "enable")
      found_.push_back({LoopDirective::Kind::Unroll, {usualFactor}});
    if (wordOf("distribute") == "enable")
      found_.push_back({LoopDirective::Kind::Distribute});
  }

  void readOpenMp(const std::string& directive) {
    clauses_ = clausesOf(tokens_);
    if (directive == "tile") {
      found_.push_back({LoopDirective::Kind::Tile,
                        valuesOf(find("sizes") ? find("sizes")->arguments : Tokens())});
    } else if (directive == "unroll") {
      addUnrolling(LoopDirective::Kind::Unroll,
                   find("partial") ? find("partial")->arguments : Tokens(),
                   find("full") ? std::nullopt : std::optional(usualFactor));
    } else if (directive == "interchange") {
      const Clause* order = find("permutation");
      found_.push_back(
          {LoopDirective::Kind::Permute, order ? valuesOf(order->arguments) : std::vector{2L, 1L}});
    } else if (directive == "reverse") {
      found_.push_back({LoopDirective::Kind::Reverse});
    } else if (find("for") || find("simd")) {
      readConcurrent();
    }
  }

  void readConcurrent() {
    LoopDirective directive{.threads = find("for") != nullptr, .lanes = find("simd") != nullptr};
    for (const Clause& clause : clauses_) {
      if (clause.name == "collapse")
        directive.collapse = countOf(clause);
      else if (clause.name == "safelen")
        directive.safeLength = countOf(clause);
      else
        readVariables(clause, directive.variables);
    }
    if (wordOf("default").ends_with("private"))
      throw Unreadable{"no step follows a default for private variables; list them"};
    found_.push_back(directive);
  }

  Tokens tokens_;
  std::vector<Clause> clauses_;
  std::vector<LoopDirective>& found_;
};

} // namespace

void readDirectives(Tokens tokens, SourcePragma& pragma) {
  try {
    if (tokens.size() > 1 && tokens.front().spelling == "omp")
      readConstruct(tokens.subspan(1), pragma);
    DirectiveReader(tokens, pragma.directives).read();
  } catch (const Unreadable& fault) {
    pragma.directives.clear();
    pragma.fault = fault.why;
  }
}

} // namespace espalier::c
