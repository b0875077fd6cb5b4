#include "core/steps/transplant.h"

#include "core/model/expr_text.h"
#include "core/model/isl_tools.h"
#include "core/model/names.h"
#include "core/steps/storage.h"

namespace espalier {
namespace {

void renumber(Expr& node, int offset) {
  if (node.reference >= 0)
    node.reference += offset;
  for (Expr& operand : node.operands)
    renumber(operand, offset);
}

/// A part that was put in the place of another has parentheses, which a macro's text may need. A
/// whole subscript or assigned value does without.
Expr withoutIdleParentheses(Expr node) {
  for (Expr& operand : node.operands)
    operand = withoutIdleParentheses(std::move(operand));
  if (node.kind == Expr::Kind::Index || node.kind == Expr::Kind::Assign) {
    Expr* last = &node.operands.back();
    while (last->kind == Expr::Kind::Conversion)
      last = &last->operands.front();
    last->parenthesized = last->parenthesized && last->meaning().is(Operator::Comma);
  }
  return node;
}

/// The function on all of its space, since lowering computes a binding wherever its statement runs.
isl::pw_aff total(const isl::pw_aff& function) {
  const isl::set where = function.domain();
  for (const isl::aff& piece : piecesOf(function))
    if (where.is_subset(function.eq_set(piece)))
      return piece;
  return function.union_add(where.complement().pw_aff_on_domain(0));
}

/// The value as one of the statement's iterators plus a number, if it is that.
std::optional<Expr> asIterator(const Statement& statement, const isl::pw_aff& value,
                               const Type& type) {
  for (int position = 0; const Iterator& iterator : statement.iterators) {
    const isl::pw_aff own = dimension(statement.domain.space(), position++);
    const isl::set offsets = value.sub(own).as_map().range();
    const isl::val offset = leastOf(offsets, 0);
    if (statement.generated || iterator.type.name != type.name || !offset.is_int() ||
        !offset.eq(greatestOf(offsets, 0)) || iterator.name.empty() ||
        !valueNamed(statement, iterator.name)->as_map().is_equal(own.as_map()))
      continue;
    Expr variable = build::variable(iterator.name, type);
    if (offset.is_zero())
      return variable;
    Expr sum = build::binary(variable, offset.is_pos() ? Operator::Add : Operator::Subtract,
                             build::integer(toLong(offset.abs())));
    sum.parenthesized = true;
    if (sum.type.name == type.name)
      return sum;
  }
  return std::nullopt;
}

Expr variableFor(const Program& program, const Expr& variable, const isl::pw_aff& value,
                 Statement& to) {
  const Type type = variable.type.unqualified();
  if (const std::optional<Expr> plain = asIterator(to, value, type))
    return *plain;
  std::set<std::string> taken = takenNames(program);
  for (const Binding& binding : to.bindings) {
    if (binding.type == type && value.domain().is_subset(value.eq_set(binding.value)) &&
        std::ranges::count(to.bindings, binding.name, &Iterator::name) == 1)
      return build::variable(binding.name, type);
    taken.insert(binding.name);
  }
  to.bindings.push_back({{unusedName(taken, variable.text + "_at"), type}, total(value)});
  return build::variable(to.bindings.back().name, type);
}

/// The array that the statement means by a name, if any.
std::optional<std::string> arrayNamed(const Program& program, const Statement& statement,
                                      const std::string& name) {
  for (const Access& access : statement.accesses)
    if (const Array& array = program.array(access.array);
        array.temporary && rootOf(array.element)->text == name)
      return array.name;
  return std::nullopt;
}

} // namespace

std::optional<isl::pw_aff> valueNamed(const Statement& statement, const std::string& name) {
  for (const Binding& binding : statement.bindings | std::views::reverse)
    if (binding.name == name)
      return binding.value;
  for (auto position = std::ssize(statement.iterators) - 1; position >= 0; --position)
    if (!statement.generated && statement.iterators[position].name == name)
      return dimension(statement.domain.space(), static_cast<int>(position));
  return std::nullopt;
}

int freeReference(const Statement& statement) {
  int free = 0;
  for (const Access& access : statement.accesses)
    free = std::max(free, access.reference + 1);
  if (statement.body)
    forEachNode(*statement.body,
                [&](const Expr& node) { free = std::max(free, node.reference + 1); });
  return free;
}

Expr transplant(const Program& program, const Expr& part, const Statement& from, Statement& to,
                const isl::map& source) {
  const int offset = freeReference(to);
  bool calls = false;
  forEachNode(part, [&](const Expr& node) { calls = calls || node.kind == Expr::Kind::Call; });
  for (Access access : from.accesses) {
    if (access.writes() ||
        !(access.reference < 0 ? calls : !!findReference(part, access.reference)))
      continue;
    access.relation = source.apply_range(access.relation).coalesce();
    if (access.lifetime)
      access.lifetime = source.apply_range(*access.lifetime).coalesce();
    if (access.reference >= 0)
      access.reference += offset;
    to.accesses.push_back(access);
  }
  const isl::pw_multi_aff instance = source.as_pw_multi_aff().coalesce();
  std::map<std::string, Expr> variables;
  Expr result = rewritten(part, [&](const Expr& node) -> std::optional<Expr> {
    const auto value = node.kind == Expr::Kind::Variable && node.reference < 0
                           ? valueNamed(from, node.text)
                           : std::nullopt;
    if (!value)
      return std::nullopt;
    if (!variables.contains(node.text))
      variables[node.text] = variableFor(program, node, value->pullback(instance).coalesce(), to);
    return variables[node.text] == node ? std::nullopt : std::optional(variables[node.text]);
  });
  renumber(result, offset);
  return result;
}

std::optional<std::string> capturedName(const Program& program, const Expr& part,
                                        const Statement& from, const Statement& to) {
  std::set<std::string> own;
  forEachNode(*to.body, [&](const Expr& node) {
    if (node.kind == Expr::Kind::Name)
      own.insert(node.text);
  });
  for (const Expr& variable : variablesIn(part)) {
    const std::string& name = variable.text;
    const bool shared = mentions(*to.body, name);
    if (!valueNamed(from, name) &&
        (own.contains(name) || valueNamed(to, name) ||
         (shared && arrayNamed(program, from, name) != arrayNamed(program, to, name))))
      return name;
  }
  return std::nullopt;
}

void setBody(Statement& statement, const Expr& body) {
  std::erase_if(statement.accesses, [&](const Access& access) {
    return !access.inBound && access.reference >= 0 && !findReference(body, access.reference);
  });
  statement.body = std::make_shared<const Expr>(withoutIdleParentheses(body));
  if (!body.isStatement())
    statement.text = toCStatement(*statement.body, Spelling::User);
}

std::vector<const Expr*> certainOperands(const Expr& node) {
  using Kind = Expr::Kind;
  const bool chooses = node.kind == Kind::Select || node.kind == Kind::If ||
                       node.is(Operator::And) || node.is(Operator::Or);
  std::vector<const Expr*> certain;
  if (node.kind == Kind::Control || node.kind == Kind::Opaque)
    return certain;
  for (const Expr& operand : node.operands) {
    certain.push_back(&operand);
    bool mayLeave = false;
    forEachNode(operand,
                [&](const Expr& part) { mayLeave = mayLeave || part.kind == Kind::Control; });
    if (chooses || mayLeave)
      break;
  }
  return certain;
}

int flopsIn(const Expr& expr) {
  int flops = 0;
  forEachNode(expr, [&](const Expr& node) {
    const bool arithmetic = node.op >= Operator::Add && node.op <= Operator::Divide;
    flops += node.type.isFloating() && (arithmetic || node.kind == Expr::Kind::Call) ? 1 : 0;
  });
  return flops;
}

} // namespace espalier
