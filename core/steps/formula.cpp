#include "core/steps/formula.h"

#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"
#include "core/steps/call.h"
#include "core/steps/parameter_names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <ranges>
#include <set>

namespace espalier {
namespace {

constexpr std::string_view arithmetic = " +-*/%()'";
constexpr std::string_view comparisons = " +-*/%()'<>=!&|,";

bool isDigit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool isNamePart(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) != 0 || letter == '_' || letter == '$' || byte >= 0x80;
}

/// Takes a number, a name or any one other character off the text. `2n` is two of them.
std::string_view takeToken(std::string_view& text) {
  const auto inNumber = [](char letter) { return isDigit(letter) || letter == '.'; };
  const std::size_t length =
      isDigit(text[0])      ? std::ranges::find_if_not(text, inNumber) - text.begin()
      : isNamePart(text[0]) ? std::ranges::find_if_not(text, isNamePart) - text.begin()
                            : 1;
  const std::string_view token = text.substr(0, length);
  text.remove_prefix(length);
  return token;
}

std::vector<std::string> parameterNames(const State& state) {
  return parametersOf(state.program->context.space());
}

bool startsWithOperand(std::string_view text, std::string_view spelling) {
  if (!text.starts_with(spelling))
    return false;
  text.remove_prefix(spelling.size());
  const std::size_t next = text.find_first_not_of(' ');
  return next == std::string_view::npos ||
         (!isNamePart(text[0]) && text[next] != '(' && text[next] != '[');
}

/// The text with the model's name for each parameter that has the source's. `max` stays a function
/// before a parenthesis, and `mod` an operator after an operand.
std::string inModelNames(const State& state, std::string_view text,
                         const std::map<std::string, std::string>& loops = {}) {
  std::map<std::string, std::string> aliases = parameterAliases(*state.program->region);
  std::erase_if(aliases, [&](const auto& alias) { return loops.contains(alias.first); });
  const std::set<std::string_view> operators = {"and", "or", "not", "mod", "implies"};
  std::string result;
  for (bool afterOperand = false; !text.empty();) {
    std::string_view token;
    std::size_t length = 0;
    for (const auto& [spelling, name] : aliases)
      if (!afterOperand && startsWithOperand(text, spelling))
        std::tie(token, length) = std::pair<std::string_view, std::size_t>(name, spelling.size());
    text.remove_prefix(length);
    token = length > 0 ? token : takeToken(text);
    result += token;
    if (token != " ")
      afterOperand = token == ")" || (isNamePart(token[0]) && !operators.contains(token) &&
                                      !(isDigit(token[0]) && !text.starts_with(' ')));
  }
  return result;
}

std::string listParameters(const State& state) {
  const std::vector<std::string> names = parameterNames(state);
  return names.empty() ? "The region has no parameters"
                       : fmt::format("The parameters are: {}", fmt::join(names, ", "));
}

std::string unreadable(const std::string& text, std::string_view what) {
  return fmt::format("\"{}\" is not {}", text, what);
}

std::string withParameters(const State& state, const std::string& text) {
  if (text.find("->") < text.find('{'))
    return text;
  return fmt::format("[{}] -> {}", fmt::join(parameterNames(state), ", "), text);
}

void requireParameter(const State& state, std::string_view name) {
  if (std::ranges::count(parameterNames(state), name) == 0)
    throw MalformedStep(fmt::format("{} is no parameter. {}", name, listParameters(state)));
}

void requireArithmetic(const State& state, const std::string& text, std::string_view operators,
                       std::string_view what) {
  constexpr std::size_t mostDigits = 12;
  static const std::set<std::string_view> keywords = {"and", "or",    "not",  "mod",  "min",
                                                      "max", "floor", "ceil", "true", "false"};
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view token = takeToken(rest);
    if (isDigit(token[0])) {
      if (token.size() > mostDigits || !std::ranges::all_of(token, isDigit))
        throw NotApplicable(
            fmt::format("{} is no whole number of at most {} digits", token, mostDigits));
    } else if (isNamePart(token[0])) {
      if (!keywords.contains(token))
        requireParameter(state, token);
    } else if (operators.find(token) == std::string_view::npos) {
      throw MalformedStep(unreadable(text, what));
    }
  }
}

/// An isl tuple with a dimension for each loop, and the text in terms of those dimensions.
std::pair<std::string, std::string> overLoops(const State& state, const std::string& text,
                                              const std::vector<LoopRef>& loops,
                                              std::string_view operators, std::string_view what) {
  std::vector<std::string> dimensions;
  std::map<std::string, std::string> byName;
  for (const LoopRef& loop : loops) {
    dimensions.push_back(fmt::format("_loop{}", dimensions.size()));
    for (const std::string& name : loopAt(state.tree, loop).names)
      byName[name] = dimensions.back();
  }
  const std::string formula = inModelNames(state, text, byName);
  try {
    const auto withoutLoops = [&](const std::string& name, std::string_view) {
      return byName.contains(name) ? " " : name;
    };
    requireArithmetic(state, withNamesReplaced(formula, withoutLoops), operators, what);
  } catch (const MalformedStep&) {
    throw MalformedStep(fmt::format(
        "{}. The loops around are: {}. {}", unreadable(text, what),
        byName.empty() ? "none" : fmt::format("{}", fmt::join(byName | std::views::keys, ", ")),
        listParameters(state)));
  }
  return {fmt::format("[{}]", fmt::join(dimensions, ", ")),
          withNamesReplaced(formula, [&](const std::string& name, std::string_view) {
            return byName.contains(name) ? byName.at(name) : name;
          })};
}

/// isl's object for `islText`, which was made of the user's `text`.
template <typename Object>
Object parsed(const std::string& islText, const std::string& text, std::string_view what) {
  try {
    return Object(islContext(), islText);
  } catch (const isl::exception&) {
    // An analysis that is cut short is no fault of the text.
    if (isl_ctx_aborted(islContext().get()) != 0)
      throw;
    throw MalformedStep(unreadable(text, what));
  }
}

} // namespace

std::string
withNamesReplaced(std::string_view text,
                  const std::function<std::string(const std::string&, std::string_view)>& replace) {
  std::string result;
  while (!text.empty()) {
    const std::string token(takeToken(text));
    result += isNamePart(token[0]) && !isDigit(token[0]) ? replace(token, text) : token;
  }
  return result;
}

isl::pw_aff readExpression(const State& state, const std::string& text) {
  constexpr std::string_view what = "an affine expression of the parameters, such as 2 or n-1";
  const std::string value = inModelNames(state, text.substr(text.starts_with('+') ? 1 : 0));
  requireArithmetic(state, value, arithmetic, what);
  return parsed<isl::pw_aff>(withParameters(state, "{ [(" + value + ")] }"), text, what).floor();
}

isl::set readCondition(const State& state, const std::string& text) {
  constexpr std::string_view what = "an affine condition on the parameters, such as k >= n";
  const std::string condition = inModelNames(state, text);
  requireArithmetic(state, condition, comparisons, what);
  return parsed<isl::set>(withParameters(state, "{ : " + condition + " }"), text, what);
}

isl::pw_aff readExpression(const State& state, const std::string& text,
                           const std::vector<LoopRef>& loops) {
  constexpr std::string_view what =
      "an affine expression of the parameters and the loops around, such as j or n-1";
  const auto [tuple, value] = overLoops(state, text, loops, arithmetic, what);
  return parsed<isl::pw_aff>(withParameters(state, fmt::format("{{ {} -> [({})] }}", tuple, value)),
                             text, what)
      .floor();
}

isl::set readCondition(const State& state, const std::string& text,
                       const std::vector<LoopRef>& loops) {
  constexpr std::string_view what =
      "an affine condition on the parameters and the loops around, such as j > k";
  const auto [tuple, values] = overLoops(state, text, loops, comparisons, what);
  return parsed<isl::set>(withParameters(state, fmt::format("{{ {} : {} }}", tuple, values)), text,
                          what);
}

template <typename Object>
Object readObject(const State& state, const std::string& text, std::string_view what) {
  Object result = parsed<Object>(withParameters(state, inModelNames(state, text)), text, what);
  for (const std::string& name : parametersOf(result.space()))
    requireParameter(state, name);
  return result;
}

template isl::set readObject(const State&, const std::string&, std::string_view);
template isl::union_set readObject(const State&, const std::string&, std::string_view);
template isl::union_map readObject(const State&, const std::string&, std::string_view);
template isl::multi_union_pw_aff readObject(const State&, const std::string&, std::string_view);

} // namespace espalier
