#include "core/emit/statement_text.h"

#include "core/model/c_tokens.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {
namespace {

struct Value {
  Expr expr;
  std::string type; ///< The one that the statement expects.
};

/// The iterators and bindings by name; an inner one hides an outer.
std::map<std::string, Value> valuesOf(const AstCall& call) {
  std::map<std::string, Value> values;
  const Statement& statement = *call.statement;
  for (std::size_t i = 0; !statement.generated && i < statement.iterators.size(); ++i)
    values[statement.iterators[i].name] = {call.iterators.at(i), statement.iterators[i].type};
  for (std::size_t i = 0; i < statement.bindings.size(); ++i)
    values[statement.bindings[i].name] = {call.bindings.at(i), statement.bindings[i].type};
  return values;
}

bool hasType(const Value& value) {
  return value.type == (value.expr.isLong() ? "long" : "int");
}

class Rewriter {
public:
  Rewriter(const Program& program, const AstCall& call, bool typed, ExprPrinter& printer)
      : program_(program), call_(call),
        text_(typed ? call.statement->typed : call.statement->expanded),
        span_(typed ? &Access::typed : &Access::expanded), printer_(printer),
        values_(valuesOf(call)), macros_(namesIn(text_) != namesIn(call.statement->expanded)) {}

  /// Declares the values that the text uses, rather than substituting them.
  std::vector<std::string> declareValues() {
    std::vector<std::string> constants;
    const std::set<std::string> used = namesIn(call_.statement->expanded);
    for (const auto& [name, value] : std::exchange(values_, {}))
      if (used.contains(name) && value.expr.name != name)
        constants.push_back(
            fmt::format("const {} {} = {};", value.type, name, printer_.print(value.expr)));
    return constants;
  }

  std::string rewrite(const Span& part) {
    const std::vector<Token> tokens = tokenize(text_);
    std::string result;
    int done = part.begin;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const Token& token = tokens[at];
      if (token.span.begin < done || token.span.end > part.end)
        continue;
      if (const auto replacement = replace(tokens, at)) {
        result += text_.substr(done, token.span.begin - done) + replacement->first;
        done = replacement->second;
      }
    }
    return result + text_.substr(done, part.end - done);
  }

  std::string whole() { return rewrite({0, static_cast<int>(text_.size())}); }

private:
  /// The text for what starts at a token, and where that ends.
  std::optional<std::pair<std::string, int>> replace(const std::vector<Token>& tokens,
                                                     std::size_t at) {
    const Token& token = tokens[at];
    bool subscript = false;
    for (int position = 0; const Access& access : call_.statement->accesses) {
      const std::optional<Span>& span = access.*span_;
      if (span && span->begin == token.span.begin &&
          (access.rewritten || call_.replaced.contains(position)))
        return std::pair(element(position), span->end);
      subscript = subscript || (span && access.exact && contains(*span, token.span));
      ++position;
    }
    if (token.kind != Token::Kind::Name)
      return std::nullopt;
    const std::string name(token.text);
    if (const auto renamed = call_.renamed.find(name); renamed != call_.renamed.end())
      return std::pair(renamed->second, token.span.end);
    const auto found = values_.find(name);
    if (found == values_.end())
      return std::nullopt;
    const Value& value = found->second;
    // An affine subscript has the same value in any signed type; other arithmetic may not.
    const bool signedType = value.type == "int" || value.type == "long";
    const std::string_view before = at == 0 ? "" : tokens[at - 1].text;
    const std::string_view after = at + 1 == tokens.size() ? "" : tokens[at + 1].text;
    const bool alone = before == "[" && after == "]";
    if (!hasType(value) && !(subscript && (signedType || alone)))
      return std::pair(fmt::format("(({}){})", value.type, printer_.operand(value.expr)),
                       token.span.end);
    const std::string text = printer_.print(value.expr);
    const bool term = subscript && value.expr.op == Expr::Op::Sum &&
                      (after == "]" || after == "+" || after == "-") &&
                      (before == "[" || (before == "+" && !macros_ && !text.starts_with('-')));
    return std::pair(alone || term ? text : printer_.operand(value.expr), token.span.end);
  }

  std::string element(int position) {
    if (const auto replaced = call_.replaced.find(position); replaced != call_.replaced.end())
      return replaced->second;
    std::vector<std::string> subscripts;
    for (const Expr& subscript : call_.subscripts.at(position))
      subscripts.push_back(printer_.print(subscript));
    std::string code =
        program_.array(call_.statement->accesses[position].array).elementCode(subscripts);
    const auto renamed = call_.renamed.find(code.substr(0, code.find('[')));
    return renamed == call_.renamed.end() ? code
                                          : code.replace(0, renamed->first.size(), renamed->second);
  }

  const Program& program_;
  const AstCall& call_;
  const std::string& text_;
  std::optional<Span> AccessInfo::* span_;
  ExprPrinter& printer_;
  std::map<std::string, Value> values_;
  bool macros_;
};

/// Whether everything that must change can be seen in the statement as it was typed.
bool typedSuffices(const AstCall& call) {
  const Statement& statement = *call.statement;
  for (int position = 0; const Access& access : statement.accesses) {
    if ((access.rewritten || call.replaced.contains(position)) &&
        (!access.typed || statement.hidesNames))
      return false;
    ++position;
  }
  return !statement.typed.empty() && (call.renamed.empty() || !statement.hidesNames);
}

} // namespace

StatementText statementText(const Program& program, const AstCall& call, bool keepMacros,
                            ExprPrinter& printer) {
  if (!call.statement || call.statement->expanded.empty()) {
    std::vector<std::string> arguments;
    for (const Expr& iterator : call.iterators)
      arguments.push_back(printer.print(iterator));
    return {.code = fmt::format("{}({});", call.name, fmt::join(arguments, ", "))};
  }
  const bool typed = keepMacros && typedSuffices(call);
  Rewriter rewriter(program, call, typed, printer);
  StatementText text;
  if (typed && call.statement->hidesNames)
    text.constants = rewriter.declareValues();
  text.code = rewriter.whole();
  return text;
}

std::string accessText(const Program& program, const AstCall& call, int access,
                       ExprPrinter& printer) {
  return Rewriter(program, call, false, printer)
      .rewrite(call.statement->accesses[access].expanded.value());
}

} // namespace espalier
