#include "core/steps/arguments.h"

#include "core/model/c_tokens.h"
#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"
#include "core/model/names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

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
