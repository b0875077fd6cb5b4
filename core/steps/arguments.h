#pragma once

#include "core/steps/call.h"
#include "core/steps/formula.h"

namespace espalier {

/// Hands a step the arguments of a call in order, as the things that they name in a state. A name
/// that is not there throws MalformedStep. Asking for another kind than the step declares is a
/// broken invariant.
class Arguments {
public:
  Arguments(const State& state, const StepCall& call) : state_(state), call_(call) {}

  bool more() const { return next_ < call_.arguments.size(); }
  /// The next argument as it is written, for messages.
  std::string peek() const { return toString(call_.arguments.at(next_)); }

  LoopRef loop();
  const Statement& statement();
  std::variant<LoopRef, const Statement*> loopOrStatement();
  Path node();
  std::variant<Path, const Statement*> pathOrStatement();
  const Array& array();
  std::vector<const Statement*> group();
  /// The declared fallback if it is left out.
  long integer();
  /// On if it is left out.
  bool onOrOff();
  /// An argument of one of the kinds that name nothing: Choice, Word, IslText or Text.
  const std::string& text();

  isl::pw_aff expression() { return readExpression(state_, take(ArgumentKind::Expression)); }
  isl::set condition() { return readCondition(state_, take(ArgumentKind::Condition)); }
  isl::pw_aff expression(const std::vector<LoopRef>& loops) {
    return readExpression(state_, take(ArgumentKind::LoopExpression), loops);
  }
  isl::set condition(const std::vector<LoopRef>& loops) {
    return readCondition(state_, take(ArgumentKind::LoopCondition), loops);
  }
  template <typename Object>
  Object object(std::string_view what) {
    return readObject<Object>(state_, take(ArgumentKind::IslText), what);
  }

private:
  const Argument& next(ArgumentKind kind);
  const std::string& take(ArgumentKind kind) { return std::get<std::string>(next(kind)); }

  const State& state_;
  const StepCall& call_;
  std::size_t next_ = 0;
};

/// Whether an argument of a kind that may name a statement does so.
bool namesStatement(const State& state, ArgumentKind kind, const std::string& text);

/// The perfectly nested loops that the call reorders among each other, by its Reach. Empty if
/// there are none, or if the nest is not perfect.
std::vector<LoopRef> reorderedLoops(const State& state, const StepCall& call);

} // namespace espalier
