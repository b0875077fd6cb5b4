#include "core/legality/reduction.h"

#include "core/model/c_tokens.h"

#include <algorithm>
#include <map>
#include <span>

namespace espalier {
namespace {

using Tokens = std::span<const Token>;

int nesting(const Token& token) {
  if (token.text == "(" || token.text == "[" || token.text == "{")
    return 1;
  return token.text == ")" || token.text == "]" || token.text == "}" ? -1 : 0;
}

/// The position of the bracket that closes the one at `open`.
std::size_t closing(Tokens tokens, std::size_t open) {
  int depth = 0;
  while (open < tokens.size() && (depth += nesting(tokens[open])) > 0)
    ++open;
  return open;
}

/// Without the brackets and semicolon around the whole.
Tokens bare(Tokens tokens) {
  while (!tokens.empty()) {
    if (tokens.back().text == ";")
      tokens = tokens.first(tokens.size() - 1);
    else if (nesting(tokens.front()) > 0 && closing(tokens, 0) == tokens.size() - 1)
      tokens = tokens.subspan(1, tokens.size() - 2);
    else
      break;
  }
  return tokens;
}

bool same(Tokens a, Tokens b) {
  return std::ranges::equal(bare(a), bare(b), {}, &Token::text, &Token::text);
}

bool mentions(Tokens tokens, Tokens target) {
  return !std::ranges::search(tokens, bare(target), {}, &Token::text, &Token::text).empty();
}

/// An expression taken apart at its loosest operators.
struct Operands {
  std::vector<Tokens> parts;
  std::vector<std::string_view> operators;
};

Operands takeApart(Tokens tokens) {
  static const std::map<std::string_view, int> binding = {
      {";", 0},  {",", 0},  {"=", 1},  {"+=", 1}, {"-=", 1},  {"*=", 1},  {"/=", 1},
      {"%=", 1}, {"&=", 1}, {"|=", 1}, {"^=", 1}, {"<<=", 1}, {">>=", 1}, {"?", 2},
      {":", 2},  {"||", 3}, {"&&", 4}, {"|", 5},  {"^", 6},   {"&", 7},   {"==", 8},
      {"!=", 8}, {"<", 9},  {">", 9},  {"<=", 9}, {">=", 9},  {"<<", 10}, {">>", 10},
      {"+", 11}, {"-", 11}, {"*", 12}, {"/", 12}, {"%", 12}};
  tokens = bare(tokens);
  std::map<int, std::vector<std::size_t>> found;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const bool afterOperand =
        at > 0 && (tokens[at - 1].kind != Token::Kind::Other || nesting(tokens[at - 1]) < 0);
    if (nesting(tokens[at]) > 0)
      at = closing(tokens, at);
    else if (const auto op = binding.find(tokens[at].text);
             op != binding.end() && (afterOperand || op->second < 11))
      found[op->second].push_back(at);
  }
  Operands operands;
  std::size_t begin = 0;
  for (const std::size_t at : found.empty() ? std::vector<std::size_t>{} : found.begin()->second) {
    operands.parts.push_back(tokens.subspan(begin, at - begin));
    operands.operators.push_back(tokens[at].text);
    begin = at + 1;
  }
  operands.parts.push_back(tokens.subspan(begin));
  return operands;
}

/// The operator by which `value` folds something into `target`, as in `a + target - b`.
std::string foldingOperator(Tokens target, Tokens value) {
  const auto [parts, operators] = takeApart(value);
  const auto holdsTarget = [&](Tokens part) { return mentions(part, target); };
  if (operators.empty() || std::ranges::count_if(parts, holdsTarget) != 1)
    return {};
  const std::string op(operators.front() == "-" ? "+" : operators.front());
  const std::size_t at = std::ranges::find_if(parts, holdsTarget) - parts.begin();
  const bool uniform = std::ranges::all_of(operators, [&](std::string_view other) {
    return other == op || (op == "+" && other == "-");
  });
  const bool associative = op == "+" || op == "*" || op == "&" || op == "|" || op == "^";
  const bool folds = same(parts[at], target) || foldingOperator(target, parts[at]) == op;
  return uniform && associative && folds && (at == 0 || operators[at - 1] == op) ? op : "";
}

/// "min" or "max", if choosing `then` when `test` holds, and else `otherwise`, is that of the
/// target.
std::string choosingOperator(Tokens target, Tokens test, Tokens then, Tokens otherwise) {
  const auto [sides, comparison] = takeApart(test);
  const bool folds = (same(then, target) && !mentions(otherwise, target)) ||
                     (same(otherwise, target) && !mentions(then, target));
  if (!folds || comparison.size() != 1)
    return {};
  const bool less = comparison[0] == "<" || comparison[0] == "<=";
  if (!less && comparison[0] != ">" && comparison[0] != ">=")
    return {};
  if (same(sides[0], then) && same(sides[1], otherwise))
    return less ? "min" : "max";
  if (same(sides[1], then) && same(sides[0], otherwise))
    return less ? "max" : "min";
  return {};
}

std::string assigningOperator(Tokens target, Tokens value) {
  value = bare(value);
  const auto [parts, operators] = takeApart(value);
  if (operators == std::vector<std::string_view>{"?", ":"})
    return choosingOperator(target, parts[0], parts[1], parts[2]);
  if (!operators.empty() || value.size() < 2)
    return foldingOperator(target, value);
  static const std::map<std::string_view, std::string> calls = {{"fmin", "min"},  {"fminf", "min"},
                                                                {"fminl", "min"}, {"fmax", "max"},
                                                                {"fmaxf", "max"}, {"fmaxl", "max"}};
  const auto call = calls.find(value.front().text);
  const std::vector<Tokens> arguments = takeApart(value.subspan(1)).parts;
  if (call == calls.end() || arguments.size() != 2)
    return {};
  const bool folds = (same(arguments[0], target) && !mentions(arguments[1], target)) ||
                     (same(arguments[1], target) && !mentions(arguments[0], target));
  return folds ? call->second : "";
}

/// The operator, and whether the statement is a compound assignment.
std::pair<std::string, bool> recognise(Tokens statement, Tokens target) {
  statement = bare(statement);
  if (statement.size() > 2 && statement.front().text == "if") {
    const std::size_t end = std::min(closing(statement, 1) + 1, statement.size());
    const auto [sides, operators] = takeApart(statement.subspan(end));
    if (operators != std::vector<std::string_view>{"="} || !same(sides[0], target))
      return {};
    return {choosingOperator(target, statement.subspan(1, end - 1), sides[1], target), false};
  }
  const auto counts = [](const Token& token) { return token.text == "++" || token.text == "--"; };
  if (statement.size() > 1 &&
      ((counts(statement.front()) && same(statement.subspan(1), target)) ||
       (counts(statement.back()) && same(statement.first(statement.size() - 1), target))))
    return {"+", true};
  const auto [sides, operators] = takeApart(statement);
  if (operators.size() != 1 || !same(sides[0], target))
    return {};
  if (operators[0] == "=")
    return {assigningOperator(target, sides[1]), false};
  static const std::map<std::string_view, std::string> compound = {
      {"+=", "+"}, {"-=", "+"}, {"*=", "*"}, {"&=", "&"}, {"|=", "|"}, {"^=", "^"}};
  const auto op = compound.find(operators[0]);
  return {op == compound.end() || mentions(sides[1], target) ? "" : op->second, true};
}

/// Whether floating-point numbers could enter the statement's value.
bool usesFloats(const Program& program, const Statement& statement, Tokens tokens) {
  const auto floating = [&](const Token& token) {
    if (token.kind == Token::Kind::Number)
      return token.text.find_first_of(token.text.starts_with("0x") || token.text.starts_with("0X")
                                          ? ".pP"
                                          : ".eE") != std::string_view::npos;
    const auto variable = std::ranges::find(program.region->variables, token.text, &Variable::name);
    const bool call = &token != &tokens.back() && (&token + 1)->text == "(" && token.text != "if" &&
                      token.text != "abs" && token.text != "labs";
    // The type of a struct's field, or of what a function returns, is not known here.
    return token.kind == Token::Kind::Name &&
           (call || isFloating(token.text) ||
            (variable != program.region->variables.end() &&
             (isFloating(variable->declarator) ||
              variable->declarator.find("struct") != std::string::npos) &&
             variable->kind == Variable::Kind::Value));
  };
  return statement.flops > 0 || std::ranges::any_of(tokens, floating) ||
         std::ranges::any_of(statement.accesses, [&](const Access& access) {
           return isFloating(program.array(access.array).type);
         });
}

/// Whether a comparison could see another value than the assignment then stores.
bool mixesTypes(const Program& program, const Statement& statement, const std::string& type) {
  return (type != "int" && type != "long") ||
         std::ranges::any_of(
             statement.accesses,
             [&](const Access& access) { return program.array(access.array).type != type; }) ||
         std::ranges::any_of(program.region->variables,
                             [&](const Variable& variable) {
                               return variable.kind == Variable::Kind::Value &&
                                      !variable.declarator.starts_with("int ") &&
                                      namesIn(statement.expanded).contains(variable.name);
                             }) ||
         std::ranges::any_of(statement.iterators,
                             [](const Iterator& iterator) { return iterator.type != "int"; });
}

} // namespace

std::optional<Reduction> findReduction(const Program& program, const Statement& statement) {
  const auto write = std::ranges::find_if(statement.accesses, &Access::writes);
  if (std::ranges::count_if(statement.accesses, &Access::writes) != 1 || !write->expanded ||
      statement.generated)
    return std::nullopt;
  const auto tokensOf = [&](const Access& access) {
    return tokenize(
        std::string_view(statement.expanded)
            .substr(access.expanded->begin, access.expanded->end - access.expanded->begin));
  };
  const std::vector<Token> tokens = tokenize(statement.expanded);
  const std::vector<Token> target = tokensOf(*write);
  const auto [op, compound] = recognise(tokens, target);
  const std::string& type = program.array(write->array).type;
  const bool exact = !isFloating(type);
  if (op.empty() || type.find("ool") != std::string::npos)
    return std::nullopt;
  if (exact && (usesFloats(program, statement, tokens) ||
                (op.size() > 1 && mixesTypes(program, statement, type))))
    return std::nullopt;

  Reduction reduction{
      op, write->array, {static_cast<int>(write - statement.accesses.begin())}, exact, compound};
  for (int position = 0; const Access& access : statement.accesses) {
    if (!access.writes() && access.array == write->array && access.expanded &&
        same(tokensOf(access), target))
      reduction.accesses.push_back(position);
    ++position;
  }
  return reduction;
}

std::optional<Reduction> reorderableReduction(const Program& program, const Statement& statement) {
  std::optional<Reduction> reduction = findReduction(program, statement);
  return reduction && (reduction->exact || statement.reassociated) ? reduction : std::nullopt;
}

} // namespace espalier
