#include "core/steps/signature.h"

#include <QString>

namespace espalier {

ArgumentSpec ArgumentSpec::optional(std::optional<long> number) const {
  ArgumentSpec copy = *this;
  copy.arity = Arity::Optional;
  copy.fallback = number;
  return copy;
}

ArgumentSpec ArgumentSpec::oneOrMore() const {
  ArgumentSpec copy = *this;
  copy.arity = Arity::OneOrMore;
  return copy;
}

ArgumentSpec ArgumentSpec::anyNumber() const {
  ArgumentSpec copy = *this;
  copy.arity = Arity::AnyNumber;
  return copy;
}

ArgumentSpec ArgumentSpec::as(NumberRole measure) const {
  ArgumentSpec copy = *this;
  copy.role = measure;
  return copy;
}

std::string StepSignature::placeholders() const {
  std::string text;
  for (const ArgumentSpec& argument : arguments) {
    const std::string word = argument.placeholder + (argument.repeats() ? "..." : "");
    text += (text.empty() ? "" : " ") + (argument.required() ? word : "[" + word + "]");
  }
  return text;
}

std::string StepSignature::usage() const {
  return arguments.empty() ? verb : verb + " " + placeholders();
}

const ArgumentSpec* StepSignature::argumentAt(std::size_t position) const {
  if (position < arguments.size())
    return &arguments[position];
  return !arguments.empty() && arguments.back().repeats() ? &arguments.back() : nullptr;
}

namespace arg {

ArgumentSpec of(ArgumentKind kind, const std::string& name, const std::string& placeholder) {
  return {name,
          placeholder.empty() ? QString::fromStdString(name).toUpper().toStdString() : placeholder,
          kind};
}

ArgumentSpec loop(const std::string& name, const std::string& placeholder) {
  return of(ArgumentKind::Loop, name, placeholder);
}

ArgumentSpec statement() {
  return of(ArgumentKind::Statement, "statement", "STMT");
}

ArgumentSpec node() {
  return of(ArgumentKind::Node, "node");
}

ArgumentSpec array() {
  return of(ArgumentKind::Array, "array");
}

ArgumentSpec onOrOff() {
  return of(ArgumentKind::Switch, "on", "on|off").optional();
}

ArgumentSpec integer(const std::string& name, const std::string& placeholder,
                     const std::string& what, long least, long most) {
  return {name, placeholder, ArgumentKind::Integer, Arity::One, what, least, most};
}

ArgumentSpec choice(const std::string& name, const std::string& what,
                    const std::vector<std::string>& choices) {
  ArgumentSpec spec = of(ArgumentKind::Choice, name);
  spec.what = what;
  spec.choices = choices;
  return spec;
}

} // namespace arg
} // namespace espalier
