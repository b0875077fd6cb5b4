#include "core/steps/arguments.h"

#include "core/model/c_tokens.h"
#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"
#include "core/model/names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <map>
#include <ranges>

namespace espalier {
namespace {

std::string_view withoutLeadingSpace(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

std::string listParameters(const Program& program) {
  const std::vector<std::string> names = parametersOf(program.context.space());
  return names.empty() ? "The region has no parameters"
                       : fmt::format("The parameters are: {}", fmt::join(names, ", "));
}

} // namespace

Arguments::Arguments(const State& state, std::string_view text, std::string usage)
    : state_(state), text_(withoutLeadingSpace(text)), usage_(std::move(usage)) {}

std::string Arguments::peek() const {
  return std::string(text_.substr(0, text_.find(' ')));
}

std::string Arguments::word() {
  if (!more())
    throw NotApplicable("an argument is missing. Write: " + usage_);
  std::string next = peek();
  text_ = withoutLeadingSpace(text_.substr(next.size()));
  return next;
}

std::string Arguments::rest() {
  const std::string_view all = text_;
  word();
  text_ = {};
  const bool quoted = all.size() > 1 && all.front() == '"' && all.back() == '"';
  return std::string(quoted ? all.substr(1, all.size() - 2) : all);
}

void Arguments::requireEnd() const {
  if (more())
    throw NotApplicable(fmt::format("\"{}\" is one argument too many. Write: {}", peek(), usage_));
}

LoopRef Arguments::loop() {
  return findLoop(state_, word());
}
Path Arguments::node() {
  return findNode(state_, word());
}
const Statement& Arguments::statement() {
  return findStatement(state_, word());
}
const Array& Arguments::array() {
  return findArray(state_, word());
}

long Arguments::integer(std::string_view what, long least, long most) {
  const std::string text = word();
  const char* end = text.data() + text.size();
  long value = 0;
  const auto [stop, error] =
      std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
  if (error != std::errc() || stop != end || value < least || value > most)
    throw NotApplicable(fmt::format("{} must be a whole number from {} to {}, not \"{}\"", what,
                                    least, most, text));
  return value;
}

bool Arguments::onOrOff() {
  const std::string text = more() ? word() : "on";
  if (text != "on" && text != "off")
    throw NotApplicable(fmt::format("write on or off, not \"{}\"", text));
  return text == "on";
}

isl::pw_aff Arguments::expression() {
  constexpr std::string_view what = "an affine expression of the parameters, such as 2 or n-1";
  const std::string text = word();
  requireArithmetic(text, "+-*/%()'", what);
  try {
    return isl::pw_aff(islContext(),
                       withParameters("{ [(" + text.substr(text.starts_with('+') ? 1 : 0) + ")] }"))
        .floor();
  } catch (const isl::exception&) {
    throw NotApplicable(unreadable(text, what));
  }
}

isl::set Arguments::condition() {
  constexpr std::string_view what = "an affine condition on the parameters, such as k >= n";
  const std::string text = rest();
  requireArithmetic(text, "+-*/%()<>=!&|,'", what);
  try {
    return isl::set(islContext(), withParameters("{ : " + text + " }"));
  } catch (const isl::exception&) {
    throw NotApplicable(unreadable(text, what));
  }
}

isl::pw_aff Arguments::expression(const std::vector<LoopRef>& loops) {
  constexpr std::string_view what =
      "an affine expression of the parameters and the loops around, such as j or n-1";
  const std::string text = word();
  const auto [tuple, value] = overLoops(text, loops, "+-*/%()'", what);
  try {
    return isl::pw_aff(islContext(),
                       fmt::format("{}{{ {} -> [({})] }}", withParameters(""), tuple, value))
        .floor();
  } catch (const isl::exception&) {
    throw NotApplicable(unreadable(text, what));
  }
}

isl::set Arguments::condition(const std::vector<LoopRef>& loops) {
  constexpr std::string_view what =
      "an affine condition on the parameters and the loops around, such as j > k";
  const std::string text = rest();
  const auto [tuple, values] = overLoops(text, loops, "+-*/%()<>=!&|,'", what);
  try {
    return isl::set(islContext(), withParameters(fmt::format("{{ {} : {} }}", tuple, values)));
  } catch (const isl::exception&) {
    throw NotApplicable(unreadable(text, what));
  }
}

/// An isl tuple with a dimension for each loop, and the text in terms of those dimensions.
std::pair<std::string, std::string> Arguments::overLoops(const std::string& text,
                                                         const std::vector<LoopRef>& loops,
                                                         std::string_view operators,
                                                         std::string_view what) const {
  std::vector<std::string> dimensions;
  std::map<std::string, std::string, std::less<>> byName;
  for (const LoopRef& loop : loops) {
    dimensions.push_back(fmt::format("_loop{}", dimensions.size()));
    for (const std::string& name : loopAt(state_.tree, loop).names)
      byName[name] = dimensions.back();
  }
  std::string renamed;
  std::string others;
  int end = 0;
  for (const Token& token : tokenize(text)) {
    const auto loop = byName.find(token.text);
    const char* gap = std::exchange(end, token.span.end) < token.span.begin ? " " : "";
    renamed += gap + (loop == byName.end() ? std::string(token.text) : loop->second);
    others += fmt::format(" {}", loop == byName.end() ? token.text : "0");
  }
  try {
    requireArithmetic(others, operators, what);
  } catch (const NotApplicable&) {
    throw NotApplicable(fmt::format(
        "{}. The loops around are: {}. {}", unreadable(text, what),
        byName.empty() ? "none" : fmt::format("{}", fmt::join(byName | std::views::keys, ", ")),
        listParameters(*state_.program)));
  }
  return {fmt::format("[{}]", fmt::join(dimensions, ", ")), renamed};
}

std::string Arguments::withParameters(const std::string& text) const {
  if (text.find("->") < text.find('{'))
    return text;
  return fmt::format("[{}] -> {}", fmt::join(parametersOf(state_.program->context.space()), ", "),
                     text);
}

void Arguments::requireKnownParameters(const isl::space& space) const {
  const std::vector<std::string> known = parametersOf(state_.program->context.space());
  for (const std::string& name : parametersOf(space))
    if (std::ranges::count(known, name) == 0)
      throw NotApplicable(
          fmt::format("{} is no parameter. {}", name, listParameters(*state_.program)));
}

void Arguments::requireArithmetic(const std::string& text, std::string_view operators,
                                  std::string_view what) const {
  const std::set<std::string_view> keywords = {"and", "or",    "not",  "mod",  "min",
                                               "max", "floor", "ceil", "true", "false"};
  const std::vector<std::string> known = parametersOf(state_.program->context.space());
  for (const Token& token : tokenize(text)) {
    const std::string name(
        token.text.substr(token.text.find_first_not_of("0123456789") == std::string_view::npos
                              ? token.text.size()
                              : token.text.find_first_not_of("0123456789")));
    if (token.kind == Token::Kind::Other) {
      if (token.text.find_first_not_of(operators) != std::string_view::npos)
        throw NotApplicable(unreadable(text, what));
    } else if (token.text.size() - name.size() > 12 || name.starts_with('.')) {
      throw NotApplicable(fmt::format("{} is no whole number of at most 12 digits", token.text));
    } else if (!name.empty() && !keywords.contains(name) && std::ranges::count(known, name) == 0) {
      throw NotApplicable(
          fmt::format("{} is no parameter. {}", name, listParameters(*state_.program)));
    }
  }
}

std::string Arguments::unreadable(const std::string& text, std::string_view what) {
  return fmt::format("\"{}\" is not {}", text, what);
}

} // namespace espalier
