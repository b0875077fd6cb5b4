#include "core/lower/helpers.h"
#include "core/lower/source_sharing.h"
#include "core/model/expr_text.h"
#include "core/model/isl_context.h"

namespace espalier {
namespace {

using code::Block;
using code::For;
using code::Node;
using code::TeamDirective;

const Type& wordType() {
  static const Type type = *Type::named("unsigned long long");
  return type;
}

Expr opaque(const std::string& text, const Type& type) {
  return {.kind = Expr::Kind::Opaque, .type = type, .pieces = {text}};
}

/// A word that is the same for two threads if the variable is. What is larger gets a digest.
Expr wordOf(const Expr& variable) {
  const Type& type = variable.type;
  if (type.isPointer())
    return {.kind = Expr::Kind::Opaque,
            .type = wordType(),
            .operands = {variable},
            .pieces = {"(__UINTPTR_TYPE__)", ""}};
  if (type.isNumber() && !type.isFloating() && type.bits <= wordType().bits)
    return build::cast(wordType(), variable);
  if (type.kind == Type::Kind::Floating && type.bits <= doubleType().bits)
    return build::call(helper::bits, {variable}, wordType());
  return build::call(helper::digest,
                     {type.isArray() ? variable : build::unary(Operator::AddressOf, variable),
                      opaque("sizeof(" + declarationOf(type) + ")", Type::integer(64, false))},
                     wordType());
}

/// A thread that skips a loop with no iterations must still wait where the loop would end.
void waitInSkippedLoops(Block& block) {
  for (Node& node : block) {
    const std::vector<For*> loops = code::collect<For>(node.body);
    if (!node.as<code::If>() || loops.empty() || !loops.front()->threads || loops.front()->nowait)
      continue;
    waitInSkippedLoops(node.body);
    if (!node.as<code::If>()->conditions.empty())
      node.otherwise = {{TeamDirective{}}};
  }
}

class Agreement {
public:
  Agreement(Lowering& lowering, Lowered& code)
      : lowering_(lowering), region_(*lowering.program.region), code_(code),
        rearranged_(code.team == Lowered::Team::Rearranged) {}

  void run() {
    std::vector<GuardStage>& stages = code_.guard.stages;
    if (!rearranged_)
      waitInSkippedLoops(code_.loops);
    GuardStage before{.conditions = takeConstantTests()};
    std::vector<Expr> inputs = differingInputs();
    if (stages.empty() && !inputs.empty())
      stages.emplace_back();
    for (GuardStage& stage : stages)
      vote(stage, std::exchange(inputs, {}));
    // The tests and the new loops may read what the source reads only after the threads have met.
    if (!stages.empty())
      stages.front().setup.insert(stages.front().setup.begin(), {TeamDirective{}});
    else if (rearranged_)
      code_.loops.insert(code_.loops.begin(), {TeamDirective{}});
    if (!region_.threading.alwaysShares)
      testThatTeamMeets(before.conditions);
    if (!before.conditions.empty())
      stages.insert(stages.begin(), std::move(before));
  }

private:
  bool isPerThread(const std::string& name) const {
    return std::ranges::count(region_.threading.perThread, name) > 0;
  }

  bool mayDiffer(const Expr& test) const {
    return std::ranges::any_of(variablesIn(test),
                               [&](const Expr& variable) { return isPerThread(variable.text); });
  }

  /// Those of the build's configuration, which the compiler decides.
  std::vector<Expr> takeConstantTests() {
    std::vector<GuardStage>& stages = code_.guard.stages;
    if (stages.empty() || !stages.front().setup.empty())
      return {};
    std::vector<Expr>& tests = stages.front().conditions;
    const auto end = std::ranges::find_if(
        tests, [&](const Expr& test) { return mayDiffer(test) || !variablesIn(test).empty(); });
    std::vector<Expr> constant(tests.begin(), end);
    tests.erase(tests.begin(), end);
    if (tests.empty())
      stages.erase(stages.begin());
    return constant;
  }

  /// Where the source would meet no directive, one thread alone may be running it, and must not
  /// wait for the others.
  void testThatTeamMeets(std::vector<Expr>& tests) {
    const auto isLoop = [](const WorkShare& share) {
      return share.construct.kind == Construct::Kind::For;
    };
    const auto share = std::ranges::find_if(region_.threading.shares, isLoop);
    const LoopDescription* loop =
        share == region_.threading.shares.end() ? nullptr : sharedLoopOf(region_, *share);
    if (!loop || loop->iterations.empty())
      return requireSerialBuild(code_.guard);
    const isl::set meets = isl::set(islContext(), loop->iterations).params();
    for (const Expr& test :
         ParameterValues(lowering_.program, lowering_.program.known).conditions(meets)) {
      for (const Parameter& parameter : region_.parameters)
        if ((parameter.optional || !parameter.readable.empty()) &&
            std::ranges::any_of(variablesIn(parameter.code), [&](const Expr& variable) {
              return mentions(test, variable.text);
            }))
          requireSerialBuild(code_.guard);
      tests.push_back(test);
    }
  }

  /// The variables of which each thread has its own, and that must be equal for an instance to do
  /// the same on any thread. In the source's own loops, only new conditions around them count.
  std::vector<Expr> differingInputs() const {
    std::vector<Expr> used = code::freeVariables(code_.loops);
    if (!rearranged_) {
      used.clear();
      for (const Node& node : code_.loops)
        addNewConditions(node, used);
    }
    std::vector<Expr> inputs;
    for (const Expr& variable : used) {
      const auto own = std::ranges::find(region_.variables, variable.text, &Variable::name);
      const auto isWritten = [&](const Array& array) {
        return array.variable == variable.text && pointersOn(array.element).empty() &&
               lowering_.original()->writes(array);
      };
      if (own != region_.variables.end() && own->kind != Variable::Kind::Result &&
          isPerThread(variable.text) && std::ranges::count(inputs, variable) == 0 &&
          std::ranges::none_of(lowering_.original()->arrays, isWritten))
        inputs.push_back(variable);
    }
    return inputs;
  }

  /// OpenMP requires the bounds of a shared loop to be the same for all threads.
  static void addNewConditions(const Node& node, std::vector<Expr>& used) {
    const std::vector<const For*> loops = code::collect<For>(node.body);
    if (!node.as<code::If>() || loops.empty())
      return;
    for (const Expr& condition : node.as<code::If>()->conditions)
      for (const Expr& variable : variablesIn(condition))
        if (!mentions(loops.front()->start, variable.text) &&
            !mentions(loops.front()->condition, variable.text))
          used.push_back(variable);
    addNewConditions(node.body.front(), used);
  }

  void vote(GuardStage& stage, const std::vector<Expr>& inputs) {
    const auto first = std::ranges::find_if(stage.conditions, [&](const Expr& test) {
      return !stage.setup.empty() || !inputs.empty() || mayDiffer(test);
    });
    if (first == stage.conditions.end() && inputs.empty())
      return;
    Expr passed = build::integer(1);
    for (auto test = first; test != stage.conditions.end(); ++test)
      passed = test == first ? *test : build::binary(passed, Operator::And, *test);
    if (passed.type.isPointer())
      passed = build::binary(passed, Operator::NotEqual, build::integer(0));
    stage.conditions.erase(first, stage.conditions.end());
    Expr list = build::integer(0);
    if (!inputs.empty()) {
      Expr words = opaque("{", wordType());
      for (const Expr& variable : inputs) {
        words.operands.push_back(wordOf(variable));
        words.pieces.emplace_back(&variable == &inputs.back() ? "}" : ", ");
      }
      list = build::variable(lowering_.freshName("espalier_inputs"),
                             Type::arrayOf(wordType(), build::integer(std::ssize(inputs))));
      stage.setup.push_back({code::Declare{list, words}});
    }
    stage.conditions.push_back(build::call(
        helper::teamAgrees, {passed, build::integer(std::ssize(inputs)), list}, intType()));
    if (stage.comment.empty())
      stage.comment = "All threads of the team take the same way.";
  }

  Lowering& lowering_;
  const RegionDescription& region_;
  Lowered& code_;
  bool rearranged_;
};

} // namespace

void agreeOnGuard(Lowering& lowering, Lowered& code) {
  if (lowering.program.region->threading.team && !lowering.options.unguarded)
    Agreement(lowering, code).run();
}

} // namespace espalier
