// The tests of the build's configuration and of the parameters. overlap_tests.cpp has the rest.

#include "core/lower/helpers.h"
#include "core/lower/memory_use.h"
#include "core/lower/overlap_tests.h"
#include "core/lower/passes.h"
#include "core/model/expr_text.h"
#include "core/model/isl_context.h"

#include <fmt/format.h>

namespace espalier {
namespace {

using code::Block;

Expr verbatim(const std::string& text) {
  return {.kind = Expr::Kind::Opaque, .pieces = {text}};
}

/// Compilers fold each of these, so they cost nothing when the program runs.
void testConfiguration(const RegionSource& source, std::vector<Expr>& tests) {
  const Configuration& configuration = source.configuration;
  // Where both sides may hold __LINE__, they are one piece, so that no line break comes between.
  for (const auto& [use, definition] : configuration.macros)
    tests.push_back(build::call(helper::sameMacro,
                                source.layout.lineMarks.empty()
                                    ? std::vector{verbatim(use), verbatim(definition)}
                                    : std::vector{verbatim(fmt::format("{}, {}", use, definition))},
                                intType()));
  for (const TypeDefinition& alias : configuration.types)
    tests.push_back(build::call("__builtin_types_compatible_p",
                                {verbatim(alias.name), verbatim(declarationOf(alias.type))},
                                intType()));
  for (const ConstantValue& constant : configuration.constants)
    tests.push_back(build::binary(build::literal(constant.name, intType()), Operator::Equal,
                                  build::integer(constant.value)));
}

/// A product of sizes in double, where it cannot overflow.
Expr inDouble(const Expr& product) {
  const Expr& node = product.bare();
  if (node.is(Operator::Multiply))
    return build::binary(inDouble(node[0]), Operator::Multiply, node[1].bare());
  return build::cast(doubleType(), node.kind == Expr::Kind::Cast ? node[0] : node);
}

/// That the parameter can be read or computed, and leaves room for arithmetic on it.
void testParameter(const Program& program, const Parameter& parameter, isl::set& known,
                   std::vector<Expr>& tests) {
  if (!parameter.readable.empty()) {
    const isl::set readable = isl::set(islContext(), parameter.readable).params();
    std::ranges::copy(ParameterValues(program, known).conditions(readable),
                      std::back_inserter(tests));
    known = known.intersect(readable);
  }
  for (const Expr& pointer : parameter.optional ? pointersOn(parameter.code) : std::vector<Expr>())
    tests.push_back(pointer);
  const Type& type = parameter.code.type;
  const bool wide = type.bits > intType().bits;
  if (parameter.code.bare().is(Operator::Multiply) && type.kind == Type::Kind::Signed && !wide)
    for (const auto& [op, limit] : {std::pair(Operator::LessEqual, long{INT_MAX}),
                                    std::pair(Operator::GreaterEqual, -long{INT_MAX})})
      tests.push_back(build::binary(inDouble(parameter.code), op, build::integer(limit)));
  else if (wide)
    tests.push_back(build::call(
        helper::moderate,
        {parameter.code.bare().is(Operator::Multiply) ? inDouble(parameter.code) : parameter.code},
        intType()));
}

void testParameters(const Program& program, std::vector<Expr>& tests) {
  isl::set known = program.known;
  for (const Parameter& parameter : program.region->parameters)
    testParameter(program, parameter, known, tests);
  for (const Assumption& assumption : program.assumptions) {
    if (!assumption.condition || !assumption.tested)
      continue;
    std::ranges::copy(ParameterValues(program, known).conditions(*assumption.condition),
                      std::back_inserter(tests));
    known = known.intersect(*assumption.condition);
  }
}

/// The model takes a flattened subscript for its mathematical value.
void testNarrowSubscripts(Lowering& lowering, std::vector<Expr>& tests) {
  for (const Array& array : lowering.original()->arrays)
    if (const auto range =
            array.narrowSubscript ? memoryUseOf(lowering, array).range : std::nullopt)
      for (const Expr& position : {range->first, range->last})
        if (position.kind != Expr::Kind::Integer)
          tests.push_back(build::binary(position.type.kind == Type::Kind::Unsigned
                                            ? position
                                            : build::cast(Type::integer(64, false), position),
                                        Operator::LessEqual, build::integer(INT_MAX)));
}

/// Other threads do not follow the caller's rounding mode.
bool roundsOnOtherThreads(const Program& program, const Lowered& code) {
  return code.startsThreads() && !program.region->threading.team &&
         std::ranges::any_of(program.statements, [](const Statement& statement) {
           if (statement.share >= 0)
             return false; // The source's own threads do not either.
           bool rounds = statement.flops > 0;
           if (statement.body)
             forEachNode(*statement.body, [&](const Expr& node) {
               const bool converts =
                   node.kind == Expr::Kind::Cast || node.kind == Expr::Kind::Conversion;
               rounds = rounds || (converts && node.type.isFloating() &&
                                   node[0].bare().kind != Expr::Kind::Integer &&
                                   !node.type.holds(node[0].type));
             });
           return rounds;
         });
}

std::vector<Expr> withoutRepeats(const std::vector<Expr>& tests) {
  std::vector<Expr> distinct;
  std::ranges::copy_if(tests, std::back_inserter(distinct),
                       [&](const Expr& test) { return std::ranges::count(distinct, test) == 0; });
  return distinct;
}

/// Puts `tests` and the tests of overlaps before the stages that the guard has.
void addStages(RunTimeGuard& guard, std::vector<Expr> tests, OverlapTests overlaps) {
  guard.untestable = overlaps.untestable;
  guard.whyUntestable = overlaps.whyUntestable;
  if (overlaps.scan)
    guard.stages.insert(guard.stages.begin(), std::move(*overlaps.scan));
  std::ranges::move(overlaps.conditions, std::back_inserter(tests));
  if (!tests.empty())
    guard.stages.insert(guard.stages.begin(), {.conditions = withoutRepeats(tests)});
}

} // namespace

void addGuard(Lowering& lowering, Lowered& code) {
  if (lowering.options.unguarded)
    return;
  std::vector<Expr> tests;
  if (lowering.options.inSource) {
    const Configuration& configuration = lowering.program.region->source.configuration;
    std::vector<std::string>& conditions = code.guard.configuration;
    std::erase_if(conditions, [&](const std::string& own) {
      return std::ranges::count(configuration.conditions, own) > 0;
    });
    conditions.insert(conditions.begin(), configuration.conditions.begin(),
                      configuration.conditions.end());
    testConfiguration(lowering.program.region->source, tests);
  }
  testParameters(lowering.program, tests);
  testNarrowSubscripts(lowering, tests);
  if (roundsOnOtherThreads(lowering.program, code))
    tests.push_back(build::call(helper::roundsToNearest, {}, intType()));
  addStages(code.guard, tests, testOverlaps(lowering));
}

bool guardScansSubscripts(const State& state) {
  const auto isInexact = [](const Statement& statement) {
    return !std::ranges::all_of(statement.accesses, &Access::exact);
  };
  if (std::ranges::none_of(state.program->statements, isInexact) &&
      std::ranges::none_of(state.program->arrays, hasRowPointers))
    return false;
  const Target target;
  const LowerOptions options;
  Lowering lowering(state, target, options);
  return testOverlaps(lowering).scan.has_value();
}

RunTimeGuard guardOfByte(const State& state, const Expr& address) {
  const Target target;
  const LowerOptions options;
  Lowering lowering(state, target, options);
  std::vector<Expr> tests;
  testParameters(lowering.program, tests);
  RunTimeGuard guard;
  addStages(guard, tests, testOverlaps(lowering, build::unary(Operator::Dereference, address)));
  return guard;
}

Block guarded(const RunTimeGuard& guard, Block passed, Block failed) {
  if (guard.empty())
    return passed;
  if (guard.configuration.empty() && guard.stages.size() == 1 && guard.stages.front().setup.empty())
    return {{code::If{guard.stages.front().conditions}, std::move(passed), std::move(failed)}};

  const Expr done = build::variable("espalier_done", intType());
  Block block = std::move(passed);
  if (guard.stages.empty())
    block = {{code::If{}, std::move(block)}};
  if (!failed.empty())
    block.push_back({code::Evaluate{build::assign(done, build::integer(1))}});
  for (auto stage = guard.stages.rbegin(); stage != guard.stages.rend(); ++stage) {
    Block outer;
    if (!stage->comment.empty())
      outer.push_back({code::Comment{stage->comment}});
    code::append(outer, stage->setup);
    code::append(outer, code::when(stage->conditions, std::move(block)));
    code::append(outer, stage->cleanup);
    block = std::move(outer);
  }
  if (!guard.configuration.empty())
    block = {{code::Configured{guard.configuration}, std::move(block)}};
  if (failed.empty())
    return block;
  block.insert(block.begin(), {code::Declare{done, build::integer(0)}});
  code::append(block, code::when({build::unary(Operator::Not, done)}, std::move(failed)));
  return block;
}

} // namespace espalier
