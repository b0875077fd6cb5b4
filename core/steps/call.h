#pragma once

#include "core/model/error.h"
#include "core/steps/signature.h"

#include <string_view>
#include <variant>

namespace espalier {

using StatementGroup = std::vector<std::string>;

/// A number for an Integer, a bool for a Switch, names for a Group, and text for the other kinds.
using Argument = std::variant<long, bool, std::string, StatementGroup>;

/// A step with arguments that fit its signature. It is plain data, and names loops and the like as
/// a recipe does, so it can cross threads. It is made by parseStep or makeCall.
struct StepCall {
  const StepSignature* signature = nullptr; ///< An entry of the table of steps.
  std::vector<Argument> arguments;          ///< In order, without those that are left out.

  const std::string& verb() const { return signature->verb; }
  const StepTraits& traits() const { return signature->traits; }
  const ArgumentSpec& spec(std::size_t position) const { return *signature->argumentAt(position); }
  const std::string& text(std::size_t position) const {
    return std::get<std::string>(arguments.at(position));
  }

  bool operator==(const StepCall&) const = default;
};

using StepCalls = std::vector<StepCall>;

/// A call that code builds. An unknown verb, or arguments that the signature does not declare, are
/// a broken invariant. The verb is that of a plain step.
StepCall makeCall(std::string_view verb, std::vector<Argument> arguments = {});
StepCall makeCall(const StepSignature& signature, std::vector<Argument> arguments = {});

/// The one printer. parseStep gives the same call back.
std::string toString(const StepCall& call);
std::string toString(const Argument& argument);
std::vector<std::string> toStrings(const StepCalls& calls);

/// Throws NotApplicable if a number is outside its declared range.
void requireInRange(const ArgumentSpec& spec, long number);
std::string rangeMessage(const ArgumentSpec& spec, std::string_view given);

/// A step that is misspelt, or that names something which is not there.
class MalformedStep : public NotApplicable {
public:
  using NotApplicable::NotApplicable;
};

/// A step that does not fit the tree as it stands.
class Misfit : public NotApplicable {
public:
  Misfit(const std::string& message, int line, StepCalls remedy)
      : NotApplicable(message, line), remedy_(std::move(remedy)) {}
  /// Steps after which it may apply.
  const StepCalls& remedy() const { return remedy_; }

private:
  StepCalls remedy_;
};

} // namespace espalier
