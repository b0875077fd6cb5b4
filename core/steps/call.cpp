#include "core/steps/call.h"

#include "core/model/check.h"
#include "core/steps/catalog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace espalier {
namespace {

bool isWord(const std::string& text) {
  return !text.empty() && text.find(' ') == std::string::npos;
}

bool fits(const ArgumentSpec& spec, const Argument& argument) {
  if (spec.kind == ArgumentKind::Integer)
    return std::holds_alternative<long>(argument);
  if (spec.kind == ArgumentKind::Switch)
    return std::holds_alternative<bool>(argument);
  if (spec.kind == ArgumentKind::Group) {
    const auto* group = std::get_if<StatementGroup>(&argument);
    return group && !group->empty() && std::ranges::all_of(*group, isWord);
  }
  const auto* text = std::get_if<std::string>(&argument);
  if (text && spec.kind == ArgumentKind::Choice)
    return std::ranges::count(spec.choices, *text) != 0;
  return text && (spec.takesRest() || isWord(*text));
}

} // namespace

StepCall makeCall(std::string_view verb, std::vector<Argument> arguments) {
  const auto step = std::ranges::find(catalog(), verb, &Step::verb);
  ensure(step != catalog().end(), fmt::format("there is a step \"{}\"", verb));
  return makeCall(*step, std::move(arguments));
}

StepCall makeCall(const StepSignature& signature, std::vector<Argument> arguments) {
  bool fitting =
      std::ssize(arguments) >= std::ranges::count_if(signature.arguments, &ArgumentSpec::required);
  for (std::size_t position = 0; const Argument& argument : arguments) {
    const ArgumentSpec* spec = signature.argumentAt(position++);
    fitting = fitting && spec && fits(*spec, argument);
  }
  ensure(fitting, "the arguments of a call fit " + signature.usage());
  return {&signature, std::move(arguments)};
}

std::string toString(const Argument& argument) {
  if (const auto* number = std::get_if<long>(&argument))
    return std::to_string(*number);
  if (const auto* on = std::get_if<bool>(&argument))
    return *on ? "on" : "off";
  if (const auto* group = std::get_if<StatementGroup>(&argument))
    return fmt::format("{}", fmt::join(*group, ","));
  return std::get<std::string>(argument);
}

std::string toString(const StepCall& call) {
  std::string text = call.verb();
  for (std::size_t position = 0; const Argument& argument : call.arguments) {
    const std::string own = toString(argument);
    // The parser takes one pair of quotes off the rest of a step.
    const bool quoted = call.spec(position++).takesRest() &&
                        (own.empty() || own.starts_with(' ') || own.ends_with(' ') ||
                         (own.size() > 1 && own.starts_with('"') && own.ends_with('"')));
    text += quoted ? " \"" + own + '"' : " " + own;
  }
  return text;
}

std::vector<std::string> toStrings(const StepCalls& calls) {
  std::vector<std::string> texts;
  for (const StepCall& call : calls)
    texts.push_back(toString(call));
  return texts;
}

void requireInRange(const ArgumentSpec& spec, long number) {
  if (number < spec.least || number > spec.most)
    throw NotApplicable(rangeMessage(spec, std::to_string(number)));
}

std::string rangeMessage(const ArgumentSpec& spec, std::string_view given) {
  return fmt::format("{} must be a whole number from {} to {}, not \"{}\"", spec.what, spec.least,
                     spec.most, given);
}

} // namespace espalier
