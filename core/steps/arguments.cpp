#include "core/steps/arguments.h"

#include "core/legality/properties.h"
#include "core/model/check.h"
#include "core/model/names.h"

namespace espalier {
namespace {

template <typename Found>
Found lookUp(Found (*find)(const State&, const std::string&), const State& state,
             const std::string& name) {
  try {
    return find(state, name);
  } catch (const NotApplicable& missing) {
    throw MalformedStep(missing.what());
  }
}

} // namespace

const Argument& Arguments::next(ArgumentKind kind) {
  ensure(more() && call_.spec(next_).kind == kind, "a step reads the arguments that it declares");
  return call_.arguments[next_++];
}

LoopRef Arguments::loop() {
  return lookUp(findLoop, state_, take(ArgumentKind::Loop));
}

const Statement& Arguments::statement() {
  return lookUp(findStatement, state_, take(ArgumentKind::Statement));
}

std::variant<LoopRef, const Statement*> Arguments::loopOrStatement() {
  const std::string& name = take(ArgumentKind::LoopOrStatement);
  if (namesStatement(state_, ArgumentKind::LoopOrStatement, name))
    return &lookUp(findStatement, state_, name);
  return lookUp(findLoop, state_, name);
}

Path Arguments::node() {
  return lookUp(findNode, state_, take(ArgumentKind::Node));
}

std::variant<Path, const Statement*> Arguments::pathOrStatement() {
  const std::string& name = take(ArgumentKind::StatementOrPath);
  if (namesStatement(state_, ArgumentKind::StatementOrPath, name))
    return &lookUp(findStatement, state_, name);
  return lookUp(findNode, state_, name);
}

const Array& Arguments::array() {
  return lookUp(findArray, state_, take(ArgumentKind::Array));
}

std::vector<const Statement*> Arguments::group() {
  std::vector<const Statement*> statements;
  for (const std::string& name : std::get<StatementGroup>(next(ArgumentKind::Group)))
    statements.push_back(&lookUp(findStatement, state_, name));
  return statements;
}

long Arguments::integer() {
  if (!more()) {
    const ArgumentSpec* spec = call_.signature->argumentAt(next_++);
    ensure(spec && spec->fallback, "a number that is left out has a fallback");
    return *spec->fallback;
  }
  const long number = std::get<long>(next(ArgumentKind::Integer));
  requireInRange(call_.spec(next_ - 1), number);
  return number;
}

bool Arguments::onOrOff() {
  return !more() || std::get<bool>(next(ArgumentKind::Switch));
}

const std::string& Arguments::text() {
  ensure(more(), "a step reads the arguments that it declares");
  return take(call_.spec(next_).kind);
}

bool namesStatement(const State& state, ArgumentKind kind, const std::string& text) {
  if (kind == ArgumentKind::StatementOrPath)
    return !text.starts_with('/');
  const Statement* statement = state.program->findStatement(text);
  if (kind == ArgumentKind::LoopOrStatement)
    return statement && !loopNames(state.tree).contains(text);
  if (kind == ArgumentKind::Node)
    return statement && leavesOf(state.tree, *statement).size() == 1;
  return kind == ArgumentKind::Statement;
}

std::vector<LoopRef> reorderedLoops(const State& state, const StepCall& call) {
  const Reach reach = call.traits().reach;
  if (reach == Reach::None || namesStatement(state, call.spec(0).kind, call.text(0)))
    return {};
  std::vector<LoopRef> named = {call.spec(0).kind == ArgumentKind::Node
                                    ? LoopRef{findNode(state, call.text(0))}
                                    : findLoop(state, call.text(0))};
  if (!state.tree.at(named[0].band).as<Band>())
    return {};
  for (std::size_t position = 1; reach == Reach::Named && position < call.arguments.size();
       ++position)
    named.push_back(findLoop(state, call.text(position)));
  if (const auto around = loopsAround(state.tree, named[0]);
      reach == Reach::Outward && !around.empty())
    named.push_back(around.back());
  std::vector<LoopRef> nest = perfectNest(state.tree, std::ranges::min(named));
  const std::size_t size =
      reach == Reach::WholeNest ? nest.size()
      : reach == Reach::Pair    ? 2
      : reach == Reach::OnePerSize
          ? call.arguments.size() - 1
          : std::ranges::find(nest, std::ranges::max(named)) - nest.begin() + 1;
  nest.resize(size <= nest.size() ? size : 0);
  return nest;
}

} // namespace espalier
