#include "api/call_contract.h"

#include "core/export/c_function.h"
#include "core/lower/reach.h"
#include "core/lower/region_function.h"
#include "core/model/error.h"
#include "core/model/expr_text.h"
#include "core/model/isl_tools.h"
#include "core/model/lower.h"

#include <fmt/format.h>
#include <isl/set.h>

namespace espalier {
namespace {

using Slot = CallContract::Slot;

[[noreturn]] void refuseVariable(const Variable& variable) {
  throw Error(fmt::format("cannot compile for calls with numbers and arrays of numbers: the region "
                          "uses `{}`. Export it as c or source, and call it from there",
                          declarationOf(variable.type, variable.name)));
}

/// As api::typeName; empty if there is none.
std::string numpyName(const Type& type) {
  constexpr long widestInteger = 64;
  if (type.kind == Type::Kind::Bool)
    return "bool";
  if (!Type::named(type.name) || (type.isInteger() && type.bits > widestInteger))
    return "";
  return fmt::format("{}{}",
                     type.kind == Type::Kind::Signed     ? "int"
                     : type.kind == Type::Kind::Unsigned ? "uint"
                     : type.kind == Type::Kind::Floating ? "float"
                                                         : "complex",
                     type.bits);
}

Slot slotFor(const Variable& variable) {
  Slot slot{.variable = variable,
            .shown = {variable.name, declarationOf(variable.type, variable.name)}};
  int pointers = 0;
  const Type* type = &variable.type;
  for (; type->isPointer() || type->isArray(); type = &type->target()) {
    pointers += type->isPointer() ? 1 : 0;
    ++slot.shown.rank;
  }
  slot.number = *type;
  slot.shown.type = numpyName(*type);
  slot.rows = pointers > 1;
  slot.flat = slot.shown.rank == 1;
  if (slot.shown.type.empty() || (slot.rows && pointers != slot.shown.rank) ||
      (slot.shown.rank == 0 && slot.shown.type == "float16"))
    refuseVariable(variable);
  return slot;
}

/// The subscripts on the path to an element as the source has them, the outermost first.
std::vector<Expr> positionsOn(const Expr& path, const Variable& variable) {
  if (path.kind == Expr::Kind::Variable)
    return {};
  if (path.kind != Expr::Kind::Index && !path.is(Operator::Dereference))
    refuseVariable(variable);
  std::vector<Expr> positions = positionsOn(path[0], variable);
  positions.push_back(path.kind == Expr::Kind::Index ? path[1] : build::integer(0));
  return positions;
}

/// Whether the value that a scalar has before the region can be read in it, or can outlast a write
/// under a condition.
bool needsFirstValue(const State& original, const Array& scalar) {
  isl::union_map reads = isl::union_map::empty(original.program->context.ctx());
  isl::union_map writes = reads;
  bool conditional = false;
  for (const Statement& statement : original.program->statements)
    for (const Access& access : statement.accesses) {
      if (access.array != scalar.name)
        continue;
      if (!access.writes())
        reads = reads.unite(access.relation);
      else if (access.kind == AccessKind::Write)
        writes = writes.unite(access.relation);
      else
        conditional = true;
    }
  return (conditional && scalar.liveOut) || !isl::union_access_info(reads)
                                                 .set_must_source(writes)
                                                 .set_schedule(lower(original.tree))
                                                 .compute_flow()
                                                 .may_no_source()
                                                 .is_empty();
}

void describeResult(const State& original, Slot& slot) {
  const Program& program = *original.program;
  const std::string& name = slot.variable.name;
  const auto scalar = std::ranges::find(program.arrays, name, &Array::variable);
  const bool modelled = scalar != program.arrays.end();
  slot.shown.written = true;
  slot.returned = modelled
                      ? scalar->liveOut
                      : std::ranges::count(program.finalValues, name, &FinalValue::variable) > 0;
  slot.given = (modelled && needsFirstValue(original, *scalar)) ||
               std::ranges::any_of(program.region->parameters,
                                   [&](const Parameter& one) { return mentions(one.code, name); });
}

/// { Array[] }: what the access may touch. A subscript that data decide can be anything.
isl::set elementsAsSizesTell(const Access& access) {
  isl::set elements = access.relation.range();
  for (int dimension = 0; !access.exact && dimension < static_cast<int>(elements.tuple_dim());
       ++dimension)
    if (!outputDimension(access.relation, dimension).is_single_valued())
      elements = isl::manage(isl_set_eliminate(elements.release(), isl_dim_set, dimension, 1));
  return elements;
}

bool isCertain(const Statement& statement, const Access& access) {
  return access.exact && !access.conditional && statement.bounds.empty() &&
         statement.strides.empty();
}

void describeArray(const Program& program, const Array& array, int at, CallContract& contract) {
  Slot& slot = contract.slots[at];
  const std::vector<Expr> positions = positionsOn(array.element, slot.variable);
  if (std::ssize(positions) != slot.shown.rank)
    refuseVariable(slot.variable);
  slot.accessed = true;
  slot.shown.written |= program.writes(array);

  std::map<bool, std::set<std::string>> elements; // By whether they are certain to be used.
  for (const Statement& statement : program.statements) {
    if (statement.touchesAnything && program.escapes(array)) {
      slot.shown.written |= !slot.number.isConst;
      slot.shown.checked = false;
    }
    for (const Access& access : statement.accesses) {
      if (access.array != array.name)
        continue;
      const isl::set touched = elementsAsSizesTell(access);
      elements[isCertain(statement, access)].insert(toText(touched));
      for (int dimension = 0; dimension < array.rank(); ++dimension)
        slot.shown.checked &= boundedIn(touched, dimension);
    }
  }
  // Such a global array is copied whole, to where the called function sees it.
  if (slot.variable.usedByCallee)
    elements[true].insert(
        toText(declaredElements(array, program.footprint(array).space(), 0, array.rank() - 1)));

  if (slot.flat && !elements.empty() && array.layout == Layout::Flattened)
    slot.flattened = static_cast<int>(contract.reaches.size());
  else if (array.rank() > 0 && array.extents.front())
    slot.flat = false;
  for (const auto& [certain, sets] : elements)
    for (int dimension = 0; const Expr& position : positions)
      contract.reaches.push_back(
          {at, dimension++, position, array.rank(), {sets.begin(), sets.end()}, certain});
}

} // namespace

CallContract contractOf(const State& original, const State& state) {
  const Program& program = *original.program;
  CallContract contract{exportedFunctionName(*program.region), program.region};
  std::map<std::string, int> positions;
  for (const Variable& variable : program.region->variables) {
    const int at = positions[variable.name] = static_cast<int>(contract.slots.size());
    Slot& slot = contract.slots.emplace_back(slotFor(variable));
    if (slot.shown.rank == 0 && variable.kind == Variable::Kind::Result)
      describeResult(original, slot);
    for (const Array& array : program.arrays)
      if (slot.shown.rank > 0 && array.variable == variable.name &&
          array.element.kind != Expr::Kind::Variable)
        describeArray(program, array, at, contract);
  }
  const auto& promised = state.program->distinct;
  for (const auto& [first, second] : program.possibleOverlaps())
    if (positions.contains(first->variable) && positions.contains(second->variable) &&
        !promised.contains({first->name, second->name}) &&
        !promised.contains({second->name, first->name}))
      contract.mayOverlap.insert(
          std::minmax(positions.at(first->variable), positions.at(second->variable)));
  return contract;
}

std::vector<std::string> argumentsFromAddresses(const CallContract& contract) {
  std::vector<std::string> arguments;
  for (int at = 0; const CallContract::Slot& slot : contract.slots) {
    const Type& type = slot.variable.type;
    const std::string cast =
        isPassedByAddress(slot.variable)
            ? ""
            : fmt::format("*({} *)", type.isPointer() ? "void *" : declarationOf(type));
    arguments.push_back(fmt::format("{}espalier_variables[{}]", cast, at++));
  }
  return arguments;
}

} // namespace espalier
