#include "core/steps/follow/restate.h"

#include "core/model/isl_tools.h"
#include "core/model/names.h"
#include "core/steps/arguments.h"
#include "core/steps/promise.h"

#include <fmt/format.h>

#include <ranges>

namespace espalier {
namespace {

/// Whether `find` gives just that for the text.
template <typename Place>
bool stillNames(Place (*find)(const State&, const std::string&), const State& state,
                const std::string& text, const Place& place) {
  try {
    return find(state, text) == place;
  } catch (const NotApplicable&) {
    return false;
  }
}

bool isParameter(const State& state, const std::string& name) {
  return std::ranges::count(parametersOf(state.program->context.space()), name) != 0;
}

/// The loops that a formula among the call's arguments may name.
std::vector<LoopRef> scopeOf(const State& state, const StepCall& call, ArgumentKind kind) {
  const auto given = [&](ArgumentKind wanted) -> const std::string& {
    const std::vector<ArgumentSpec>& declared = call.signature->arguments;
    return call.text(std::ranges::find(declared, wanted, &ArgumentSpec::kind) - declared.begin());
  };
  if (kind == ArgumentKind::LoopExpression)
    return loopsAround(state.tree, findLoop(state, given(ArgumentKind::Loop)));
  if (kind != ArgumentKind::LoopCondition)
    return {};
  const std::vector<Path> leaves =
      leavesOf(state.tree, findStatement(state, given(ArgumentKind::Statement)));
  return leaves.empty() ? std::vector<LoopRef>{} : loopsAbove(state.tree, leaves.front());
}

/// An inner loop hides an outer one of the same name.
std::optional<LoopRef> loopCalled(const State& state, const std::vector<LoopRef>& scope,
                                  const std::string& name) {
  for (const LoopRef& loop : scope | std::views::reverse)
    if (std::ranges::count(loopAt(state.tree, loop).names, name) != 0)
      return loop;
  return std::nullopt;
}

class Restater {
public:
  Restater(const Counterparts& states, const StepCall& call)
      : states_(states), before_(states.before), after_(states.after), old_(call), new_(call) {}

  StepCall run() {
    for (std::size_t position = 0; position < old_.arguments.size(); ++position) {
      Argument& argument = new_.arguments[position];
      if (auto* group = std::get_if<StatementGroup>(&argument))
        for (std::string& name : *group)
          name = states_.statement(name);
      else if (std::holds_alternative<std::string>(argument))
        argument = restated(old_.spec(position).kind, old_.text(position));
    }
    return new_;
  }

private:
  std::string restated(ArgumentKind kind, const std::string& text) const {
    switch (kind) {
    case ArgumentKind::Loop:
    case ArgumentKind::Statement:
    case ArgumentKind::LoopOrStatement:
    case ArgumentKind::Node:
    case ArgumentKind::StatementOrPath:
      return target(kind, text);
    case ArgumentKind::Array: {
      const std::string& name = states_.array(findArray(before_, text));
      const Array* same = after_.program->findArray(text);
      return same && same->name == name ? text : name;
    }
    case ArgumentKind::Condition:
      if (const auto arrays = promisedDistinct(text))
        return "distinct " + restated(ArgumentKind::Array, arrays->first) + " " +
               restated(ArgumentKind::Array, arrays->second);
      return formula(kind, text);
    case ArgumentKind::Expression:
    case ArgumentKind::LoopExpression:
    case ArgumentKind::LoopCondition:
      return formula(kind, text);
    case ArgumentKind::IslText:
      return islText(text);
    default:
      return text;
    }
  }

  std::string target(ArgumentKind kind, const std::string& text) const {
    if (namesStatement(before_, kind, text)) {
      const std::string& name = states_.statement(text);
      if (!namesStatement(after_, kind, name))
        throw NotApplicable(fmt::format("{} is now also the name of something else", name));
      return name;
    }
    if (kind == ArgumentKind::Loop || kind == ArgumentKind::LoopOrStatement) {
      const LoopRef loop = states_.loop(findLoop(before_, text));
      return stillNames(findLoop, after_, text, loop) ? text : loopTarget(after_, loop);
    }
    const Path node = states_.node(findNode(before_, text));
    return stillNames(findNode, after_, text, node) ? text : toString(node);
  }

  /// The arguments that give a formula its scope come before it, so they are restated already.
  std::string formula(ArgumentKind kind, const std::string& text) const {
    const std::vector<LoopRef> oldScope = scopeOf(before_, old_, kind);
    const std::vector<LoopRef> newScope = scopeOf(after_, new_, kind);
    return withNamesReplaced(text, [&](const std::string& name, std::string_view) {
      std::string now = name;
      std::optional<LoopRef> loop = loopCalled(before_, oldScope, name);
      if (loop) {
        loop = states_.loop(*loop);
        if (loopCalled(after_, newScope, name) != loop)
          now = loopAt(after_.tree, *loop).name();
      } else if (isParameter(before_, name)) {
        now = states_.parameter(name);
      }
      if (loopCalled(after_, newScope, now) != loop)
        throw NotApplicable(fmt::format("what {} stood for cannot be named there any more", name));
      return now;
    });
  }

  /// isl text gives iterators by position, under names of its own.
  std::string islText(const std::string& text) const {
    return withNamesReplaced(text, [&](const std::string& name, std::string_view after) {
      const std::size_t next = after.find_first_not_of(' ');
      const bool isTuple = next != std::string_view::npos && after[next] == '[';
      const bool isYamlKey = after.starts_with(':');
      if (isTuple && before_.program->findStatement(name)) {
        if (states_.matched.reshaped.contains(name))
          throw NotApplicable(fmt::format("the edit has changed the loops around {}", name));
        return states_.statement(name);
      }
      if (!isTuple && !isYamlKey && isParameter(before_, name))
        return states_.parameter(name);
      if (isTuple ? after_.program->findStatement(name) != nullptr
                  : !isYamlKey && isParameter(after_, name))
        throw NotApplicable(fmt::format("{} is now also the name of something else", name));
      return name;
    });
  }

  const Counterparts& states_;
  const State& before_;
  const State& after_;
  const StepCall& old_;
  StepCall new_;
};

} // namespace

StepCall restate(const Counterparts& states, const StepCall& call) {
  return Restater(states, call).run();
}

} // namespace espalier
