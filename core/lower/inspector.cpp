#include "core/lower/inspector.h"

#include "core/legality/order.h"
#include "core/lower/elements.h"
#include "core/lower/inspect_bounds.h"
#include "core/lower/isl_ast.h"
#include "core/model/control_forms.h"
#include "core/model/isl_tools.h"

#include <numeric>

namespace espalier {
namespace {

using Kind = Expr::Kind;

bool isTruth(const Expr& test, bool value) {
  return test.kind == Kind::Integer && (test.value != 0) == value;
}

Expr both(const Expr& first, const Expr& second) {
  return isTruth(first, true) || isTruth(second, false) ? second
         : isTruth(second, true) || isTruth(first, false)
             ? first
             : build::binary(first, Operator::And, second);
}

/// The condition under which no `continue` or `goto` leaves the statement. None if it may jump in
/// other ways, or has a label.
std::optional<Expr> runsToItsEnd(const Expr& statement) {
  const Expr& node = statement.meaning();
  if (form::is(node, form::skip) || form::is(node, form::jump))
    return build::integer(0);
  if (form::is(node, form::labels))
    return build::integer(1);
  if (node.kind == Kind::Control && !form::is(node, form::exclusive) &&
      !form::is(node, form::initialiser))
    return std::nullopt;
  std::vector<Expr> parts;
  for (const Expr& operand : node.operands) {
    const std::optional<Expr> part = runsToItsEnd(operand);
    if (!part)
      return std::nullopt;
    parts.push_back(*part);
  }
  if (std::ranges::all_of(parts, [](const Expr& part) { return isTruth(part, true); }))
    return build::integer(1);
  if (node.kind == Kind::Block)
    return std::accumulate(parts.begin(), parts.end(), build::integer(1), both);
  if (node.kind != Kind::If || !isTruth(parts[0], true))
    return std::nullopt;
  parts.resize(3, build::integer(1));
  if (isTruth(parts[1], false))
    return both(build::unary(Operator::Not, node[0]), parts[2]);
  return build::select(node[0], parts[1], parts[2]);
}

/// Finds the conditions under which a reference is evaluated, the outermost first. False if it is
/// not in the node, or if more than conditions decide.
bool findConditions(const Expr& root, int reference, std::vector<Expr>& conditions) {
  const Expr& node = root.meaning();
  if (node.reference == reference)
    return true;
  for (std::size_t at = 0; at < node.operands.size(); ++at) {
    if (!findReference(node[at], reference)) {
      if (node.kind != Kind::Block)
        continue;
      const std::optional<Expr> passed = runsToItsEnd(node[at]);
      if (!passed)
        return false;
      if (!isTruth(*passed, true))
        conditions.push_back(*passed);
      continue;
    }
    const bool branches = node.kind == Kind::If || node.kind == Kind::Select ||
                          node.is(Operator::And) || node.is(Operator::Or);
    if (branches && at > 0)
      conditions.push_back(at == 2 || node.is(Operator::Or) ? build::unary(Operator::Not, node[0])
                                                            : node[0]);
    const bool entered = node.kind != Kind::Control || form::is(node, form::skippable) ||
                         form::is(node, form::exclusive) || form::is(node, form::initialiser);
    return entered && node.kind != Kind::Opaque && findConditions(node[at], reference, conditions);
  }
  return false;
}

/// Decides which expressions of a statement can be computed before the region runs.
class Forecaster {
public:
  Forecaster(const Program& program, const Statement& statement)
      : program_(program), statement_(statement) {}

  /// The expression with each local scalar replaced by the value that it is given.
  std::optional<Expr> forecast(const Expr& expr) const {
    bool possible = true;
    Expr result = rewritten(expr, [&](const Expr& node) -> std::optional<Expr> {
      if (node.kind == Kind::Macro)
        return forecastInto(node[0], possible);
      if (const Access* access = changingAccess(node)) {
        const std::optional<Expr> value = onlyValue(program_.array(access->array));
        possible = possible && value;
        return value;
      }
      possible = possible && isPure(node);
      return std::nullopt;
    });
    return possible ? std::optional(result) : std::nullopt;
  }

  /// The same for the address of an element, which is not read itself.
  std::optional<Expr> forecastAddress(Expr element) const {
    bool possible = true;
    for (Expr& operand : element.operands)
      operand = forecastInto(operand, possible);
    return possible ? std::optional(element) : std::nullopt;
  }

private:
  Expr forecastInto(const Expr& expr, bool& possible) const {
    const std::optional<Expr> value = forecast(expr);
    possible = possible && value;
    return value.value_or(expr);
  }

  /// Null unless the node can name an element of an array that the region writes.
  const Access* changingAccess(const Expr& node) const {
    const auto access = std::ranges::find_if(statement_.accesses, [&](const Access& own) {
      return (own.reference == node.reference || own.whole == node.reference) &&
             program_.writes(program_.array(own.array));
    });
    return node.reference < 0 || access == statement_.accesses.end() ? nullptr : &*access;
  }

  bool isPure(const Expr& node) const {
    if (node.kind == Kind::Call)
      return std::ranges::all_of(node.operands,
                                 [](const Expr& argument) { return argument.type.isNumber(); });
    // Beside a declaration, a name may be the statement's own variable.
    bool declares = false;
    if (node.kind == Kind::Name)
      forEachNode(*statement_.body, [&](const Expr& part) {
        declares =
            declares || (part.kind == Kind::Control && !form::is(part, form::skip) &&
                         !form::is(part, form::skippable) && !form::is(part, form::exclusive));
      });
    return !declares && !node.stores() && !node.isStatement();
  }

  /// The statement that gives the scalar its value in each iteration, before this one reads it.
  const Statement* writerOf(const Array& scalar) const {
    const Order order(program_, program_.reference);
    const Placement& own = order.of(program_.indexOf(statement_.domain.space())).front();
    const auto sharedLoops = [&](int index) {
      return own.values(sharedLevels(own, order.of(index).front())).range_tuple_dim();
    };
    std::vector<int> writers;
    for (int index = 0; index < std::ssize(program_.statements); ++index)
      if (!order.of(index).empty() && program_.statements[index].writes(scalar.name))
        writers.push_back(index);
    const auto later = std::ranges::lower_bound(writers, own.statement);
    if (scalar.rank() > 0 || later == writers.begin())
      return nullptr;
    // Unless it is a plain assignment, this statement may change the scalar before it reads it.
    if (const Expr& body = statement_.body->meaning();
        later != writers.end() && *later == own.statement &&
        (body.kind != Kind::Assign || body[0].meaning().kind != Kind::Variable))
      return nullptr;
    const Statement& writer = program_.statements[later[-1]];
    const unsigned depth = writer.domain.tuple_dim();
    const auto outer = [&](const Statement& statement) {
      return leading(isl::manage(isl_set_reset_tuple_id(statement.domain.copy())),
                     static_cast<int>(depth));
    };
    const bool holds =
        sharedLoops(later[-1]) == depth && outer(statement_).is_subset(outer(writer)) &&
        std::all_of(later, writers.end(), [&](int other) { return sharedLoops(other) <= depth; });
    return holds ? &writer : nullptr;
  }

  /// For `c = column[j];` in a loop around the statement: `(int)column[j]`.
  std::optional<Expr> onlyValue(const Array& scalar) const {
    const Statement* writer = writerOf(scalar);
    if (!writer)
      return std::nullopt;
    const Expr& body = writer->body->meaning();
    if (body.kind != Kind::Assign || body.op != Operator::None ||
        body[0].meaning().kind != Kind::Variable)
      return std::nullopt;
    const std::optional<Expr> value = Forecaster(program_, *writer).forecast(body[1]);
    if (body[0].meaning().text != rootOf(scalar.element)->text ||
        (value && std::ranges::any_of(writer->bindings, [&](const Binding& binding) {
           return mentions(*value, binding.name);
         })))
      return std::nullopt;
    return value ? std::optional(withoutReferences(value->kind == Kind::Conversion
                                                       ? build::cast(scalar.type, (*value)[0])
                                                       : *value))
                 : std::nullopt;
  }

  /// Their numbers are another statement's.
  static Expr withoutReferences(Expr expr) {
    expr.reference = -1;
    for (Expr& operand : expr.operands)
      operand = withoutReferences(operand);
    return expr;
  }

  const Program& program_;
  const Statement& statement_;
};

/// The pointer that is loaded last on the way to an element.
const Expr* rowPointerOf(const Expr& element) {
  for (const Expr& operand : element.meaning().operands) {
    const Expr& node = operand.meaning();
    if (node.type.isNumber())
      continue;
    const bool loaded =
        node.kind == Kind::Index || node.kind == Kind::Member || node.is(Operator::Dereference);
    return node.type.isPointer() && loaded ? &node : rowPointerOf(node);
  }
  return nullptr;
}

} // namespace

std::optional<Inspector> inspectorFor(const Program& program, const Statement& statement,
                                      const Access& access) {
  // A whole struct covers its field.
  const int reference = access.reference < 0 ? access.whole : access.reference;
  std::vector<Expr> conditions;
  const auto holder = std::ranges::find_if(statement.bounds, [&](const DataBound& bound) {
    return findReference(bound.value, reference) != nullptr;
  });
  const Expr* code = holder == statement.bounds.end() ? statement.body.get() : &holder->value;
  // What is evaluated whatever the data may stand anywhere, as in an initialiser.
  if (!code || !findReference(*code, reference) ||
      (access.conditional && !findConditions(*code, reference, conditions)) ||
      std::ranges::any_of(program.statements, &Statement::touchesAnything))
    return std::nullopt;
  const Forecaster forecaster(program, statement);
  const std::optional<Expr> element = forecaster.forecastAddress(*findReference(*code, reference));
  if (!element || std::ranges::count(statement.bounds, DataBound::Kind::Exit, &DataBound::kind) > 0)
    return std::nullopt;
  Inspector inspector{.statement = &statement,
                      .element = *element,
                      .program = &program,
                      .instances = access.relation.domain()};
  for (auto bound = statement.bounds.begin(); bound != holder; ++bound) {
    const std::optional<Expr> known = forecaster.forecast(bound->value);
    if (!known)
      return std::nullopt;
    inspector.bounds.push_back(*known);
  }
  for (const Stride& stride : statement.strides)
    inspector.conditions.push_back(
        build::binary(build::binary(build::variable(stride.distance, longType()),
                                    Operator::Remainder, build::variable(stride.step, longType())),
                      Operator::Equal, build::integer(0)));
  for (const Expr& condition : conditions) {
    const std::optional<Expr> known = forecaster.forecast(condition);
    if (!known)
      return std::nullopt;
    inspector.conditions.push_back(*known);
  }
  return inspector;
}

code::Block inspectionLoops(
    const Inspector& inspector, bool byRow, const ParameterValues& parameters,
    const std::function<code::Block(const Expr& element, const std::optional<Expr>& row)>& note) {
  const Statement& statement = *inspector.statement;
  const Expr* row = byRow ? rowPointerOf(inspector.element) : nullptr;
  const auto noteInstance = [&](const code::Instance& instance) {
    std::vector<Expr> conditions;
    for (const Expr& condition : inspector.conditions)
      conditions.push_back(withIterators(condition, instance));
    return code::when(conditions,
                      note(withIterators(inspector.element, instance),
                           row ? std::optional(withIterators(*row, instance)) : std::nullopt));
  };
  if (!statement.bounds.empty())
    return loopsWithinBounds(inspector, noteInstance);
  std::vector<std::pair<std::string, isl::pw_aff>> integers;
  for (int position = 0; const Iterator& iterator : statement.iterators)
    integers.emplace_back(iterator.name, dimension(statement.domain.space(), position++));
  for (const Binding& binding : statement.bindings)
    integers.emplace_back(binding.name, binding.value);
  std::erase_if(integers, [&](const auto& integer) {
    return !mentions(inspector.element, integer.first) &&
           std::ranges::none_of(inspector.conditions,
                                [&](const Expr& test) { return mentions(test, integer.first); });
  });
  std::vector<std::pair<std::string, isl::pw_aff>> ordered;
  for (const bool ofRow : {true, false})
    std::ranges::copy_if(integers, std::back_inserter(ordered), [&](const auto& integer) {
      return (row && mentions(*row, integer.first)) == ofRow;
    });

  isl::map values = toNothing(inspector.instances);
  std::vector<std::string> names;
  for (const auto& [name, value] : ordered) {
    values = joinRanges(values, value.as_map());
    names.push_back(name);
  }
  return loopsOver(values.range().coalesce(), names, parameters,
                   [&](const std::vector<Affine>& point) {
                     code::Instance instance{&statement};
                     for (std::size_t at = 0; at < names.size(); ++at)
                       instance.values[names[at]] = point[at];
                     return noteInstance(instance);
                   });
}

} // namespace espalier
