#include "core/measure/guard_trace.h"

#include "core/lower/helpers.h"
#include "core/model/expr_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {
namespace {

const char* const outcome = "espalier_outcome";

Expr record(long value) {
  return build::assign(build::literal(outcome, intType()), build::integer(value));
}

std::string failureOf(const Expr& test) {
  const std::set<std::string> names = namesIn(test);
  if (names.contains(helper::sameMacro))
    return fmt::format("the macro {} is not what it was when the file was loaded", toC(test[0]));
  std::vector<std::string> pairs;
  forEachNode(test, [&](const Expr& node) {
    constexpr int secondArray = 3;
    if (node.kind == Expr::Kind::Call && node.text == helper::apart)
      pairs.push_back(fmt::format("{} and {}", toC(node[0]), toC(node[secondArray])));
  });
  if (!pairs.empty())
    return fmt::format("{} overlap", fmt::join(pairs, " or "));
  if (names.contains(helper::disjoint))
    return "the memory that the loops use overlaps";
  if (names.contains(helper::roundsToNearest))
    return "the caller does not round to nearest";
  return fmt::format("its test {} failed", toC(test));
}

} // namespace

std::string outcomeDefinition() {
  return fmt::format("__attribute__((visibility(\"default\"))) int {};\n", outcome);
}

code::Block markNewLoops() {
  return {{code::Evaluate{record(-1)}}};
}

std::vector<std::string> traceTests(RunTimeGuard& guard) {
  std::vector<std::string> failures = {
      fmt::format("#if {} does not hold in this build", fmt::join(guard.configuration, " && "))};
  for (GuardStage& stage : guard.stages)
    for (Expr& test : stage.conditions) {
      const Expr failed = build::unary(Operator::Not, record(std::ssize(failures)));
      failures.push_back(failureOf(test));
      test = build::binary(test, Operator::Or, failed);
    }
  return failures;
}

} // namespace espalier
