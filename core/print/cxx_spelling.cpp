#include "core/print/cxx_spelling.h"

#include "core/model/error.h"
#include "core/model/expr_text.h"
#include "core/model/names.h"

#include <fmt/format.h>

#include <ranges>
#include <utility>

namespace espalier {
namespace {

using Kind = Expr::Kind;

const CxxForm* find(const std::vector<CxxForm>& forms, const std::string& name,
                    const std::string& owner = {}) {
  const auto found = std::ranges::find_if(
      forms, [&](const CxxForm& form) { return form.name == name && form.owner == owner; });
  return found == forms.end() ? nullptr : &*found;
}

Expr address(const Expr& object) {
  return {.kind = Kind::Unary,
          .type = Type::pointerTo(object.type),
          .op = Operator::AddressOf,
          .operands = {object}};
}

Expr pointee(const Expr& pointer) {
  if (pointer.bare().is(Operator::AddressOf) && pointer.kind != Kind::Macro)
    return pointer.bare()[0];
  return {.kind = Kind::Unary,
          .type = pointer.type.inner.empty() ? Type() : pointer.type.target(),
          .op = Operator::Dereference,
          .operands = {pointer}};
}

/// In parentheses, unless a `.` or a `(` can follow it as it is.
Expr tight(Expr operand) {
  const Kind kind = operand.bare().kind;
  operand.parenthesized = kind >= Kind::Unary && kind <= Kind::Select;
  return operand;
}

/// `object.name`, or `pointer->name`.
Expr memberOf(const Expr& object, const std::string& name, const Type& type) {
  return {.kind = Kind::Member, .type = type, .operands = {object}, .text = name};
}

/// A call of a function that only C++ can name: a member, or one with template arguments.
Expr callOf(const Expr& callee, std::vector<Expr> arguments, const Type& type) {
  std::vector<std::string> pieces(arguments.size() + 2, ", ");
  pieces[0] = "";
  pieces[1] = "(";
  pieces.back() = arguments.empty() ? "()" : ")";
  arguments.insert(arguments.begin(), callee);
  return {.kind = Kind::Opaque,
          .type = type,
          .operands = std::move(arguments),
          .pieces = std::move(pieces)};
}

Expr castTo(const std::string& type, const Expr& operand) {
  return {.kind = Kind::Cast, .type = operand.type, .operands = {operand}, .text = type};
}

/// Whether it is the user's text of an overloaded operator that stands between or before its
/// operands. That gets parentheses, as nothing tells how tightly it binds.
bool isOperatorText(const Expr& node) {
  return node.kind == Kind::Macro && node.text == "operator";
}

Expr withCast(const CxxForm& form, const Expr& value, bool asObject) {
  const std::optional<Type> type = asObject ? std::nullopt : Type::named(form.cast);
  return type ? build::cast(*type, value) : value;
}

bool hasVariableSize(const Type& type) {
  return !variablesIn(type).empty();
}

} // namespace

CxxSpelling::CxxSpelling(const RegionSource& source) : forms_(*source.cxx), configurable_(false) {}

CxxSpelling::CxxSpelling(const RegionSource& source, std::set<std::string> taken)
    : forms_(*source.cxx),
      configurable_(!source.configuration.types.empty() || !source.configuration.macros.empty() ||
                    !source.configuration.constants.empty()),
      compiles_(true), taken_(std::move(taken)) {
  taken_.insert(source.reserved.begin(), source.reserved.end());
}

void CxxSpelling::cannotName(const std::string& name) const {
  if (compiles_)
    throw NotExportable(
        fmt::format("cannot export as source: the new code needs {}, which is private or "
                    "not yet declared where the loops are. Make it public, or try: --format c",
                    name));
}

Expr CxxSpelling::spelt(const Expr& expr) {
  return asCondition(expr);
}

/// The guard tests pointers for null. Compilers warn of that for a reference, and for `this`.
Expr CxxSpelling::asCondition(const Expr& node) {
  const Expr own = spelt(node, false);
  const Expr& tested = node.bare();
  const bool neverNull = tested.kind == Kind::Variable && tested.type.isPointer() &&
                         (own.bare().is(Operator::AddressOf) || tested.text == "this");
  return neverNull ? build::literal("true", intType()) : own;
}

code::For CxxSpelling::spelt(code::For loop) {
  for (code::ReductionClause& clause : loop.reductions)
    clause.variable =
        build::variable(toC(spelt(clause.variable, true)), spelt(clause.variable.type));
  return loop;
}

Expr CxxSpelling::spelt(const Expr& node, bool asObject) {
  switch (node.kind) {
  case Kind::Variable:
  case Kind::Name:
    return variable(node, asObject);
  case Kind::Member:
    return member(node, asObject);
  case Kind::Call:
    return call(node);
  case Kind::Macro:
    return keptText(node, asObject);
  default:
    break;
  }
  if (node.is(Operator::Dereference))
    return pointee(asPointer(node[0]));
  if (node.is(Operator::AddressOf)) {
    const Expr object = spelt(node[0], true);
    return object.is(Operator::Dereference) ? object[0] : address(object);
  }
  Expr copy = node;
  if (node.is(Operator::And) || node.is(Operator::Or) || node.is(Operator::Not)) {
    for (Expr& operand : copy.operands)
      operand = asCondition(operand);
    return copy;
  }
  for (std::size_t at = 0; at < node.operands.size(); ++at)
    copy.operands[at] = at == 0 && (node.stores() || node.kind == Kind::Index)
                            ? spelt(node[0], node.stores())
                            : asPointer(node[at]);
  if (node.kind == Kind::Assign && isOperatorText(node[1]))
    copy.operands[1].parenthesized = false;
  if (node.kind == Kind::Index) {
    const Expr& base = copy[0];
    if (base.is(Operator::AddressOf) && node[1].bare().kind == Kind::Integer &&
        node[1].bare().value == 0)
      return base[0];
    // A container has a subscript of its own.
    if (const CxxForm* form = formOf(node[0]); form && form->kind == CxxForm::Kind::Elements)
      copy.operands[0] = spelt(node[0][0], false);
  }
  if (node.kind == Kind::Cast)
    copy.type = spelt(node.type);
  // C++ has `T{...}` for the compound literal `(T){...}`, whose operands are the type and the list.
  if (node.kind == Kind::Opaque && node.type.kind == Type::Kind::Record &&
      node.operands.size() == 2 && node[0].kind == Kind::Name && node[0].text == node.type.name) {
    // Braces would not compile in a build where the constructor takes narrower numbers.
    if (const CxxForm* form = find(forms_.types, node.type.name);
        form && form->kind == CxxForm::Kind::Method)
      return callOf(copy[0], copy[1].operands, node.type);
    copy.pieces = {"", "", ""};
  }
  return copy;
}

/// A std::array does not turn into a pointer by itself.
Expr CxxSpelling::asPointer(const Expr& operand) {
  const Expr own = spelt(operand, false);
  return operand.type.isArray() && rootOf(operand) && forms_.hasStdArrays
             ? address({.kind = Kind::Index,
                        .type = operand.type.target(),
                        .operands = {own, build::integer(0)}})
             : own;
}

Expr CxxSpelling::variable(const Expr& node, bool asObject) {
  const bool isType = node.kind == Kind::Name && node.type.kind == Type::Kind::Void;
  const CxxForm* form = find(isType ? forms_.types : forms_.variables, node.text);
  if (!form || (node.kind == Kind::Name ? !form->objects.empty() : parameters_.contains(node.text)))
    return node;
  if (form->spelling.empty()) {
    cannotName(node.text);
    return node;
  }
  const bool refers = !form->objects.empty();
  const Expr named = build::literal(form->spelling, refers ? node.type.target() : node.type);
  return refers ? address(named) : withCast(*form, named, asObject);
}

const CxxForm* CxxSpelling::formOf(const Expr& member) const {
  return member.kind == Kind::Member ? find(forms_.fields, member.text, member[0].type.name)
                                     : nullptr;
}

Expr CxxSpelling::member(const Expr& node, bool asObject) {
  const CxxForm* form = formOf(node);
  Expr object = spelt(node[0], false);
  Expr plain = memberOf(object, node.text, node.type);
  if (!form)
    return plain;
  if (form->kind == CxxForm::Kind::Whole)
    return object;
  if (!form->closedClass.empty() && (form->spelling.empty() || asObject))
    return withCast(*form, compiles_ ? opened(*form, object) : plain, asObject);
  if (form->spelling.empty()) {
    cannotName(node.text);
    return plain;
  }
  if (form->kind == CxxForm::Kind::Base)
    return castTo(form->spelling + " &", object);
  const bool computed = form->kind != CxxForm::Kind::Named;
  // The guard wants to know where a container's size or pointer is: somewhere in the container.
  if (computed && asObject)
    return object;
  const bool refers = !form->objects.empty();
  Expr field = memberOf(object, form->spelling, refers ? node.type.target() : node.type);
  if (computed)
    field = callOf(field, {}, field.type);
  return refers ? address(field) : withCast(*form, field, asObject);
}

/// In another build the object may have another class. The code is then never reached, but it must
/// compile.
Expr CxxSpelling::opened(const CxxForm& form, const Expr& object) {
  const std::string pointer = fmt::format("&{}::{}", form.closedClass, form.name);
  auto known =
      std::ranges::find_if(openers_, [&](const auto& one) { return one.second == pointer; });
  if (known == openers_.end()) {
    const std::string name = unusedName(taken_, "espalier_" + form.name);
    taken_.insert(name);
    known = openers_.emplace(name, pointer).first;
  }
  return {.kind = Kind::Opaque,
          .operands = {tight(configurable_ ? castTo(form.closedClass + " &", object) : object)},
          .pieces = {"", ".*" + known->first + "()"},
          .parenthesized = true};
}

Expr CxxSpelling::call(const Expr& node) {
  const CxxForm* form = find(forms_.functions, node.text, node.type.name);
  const auto isObject = [&](int at) { return form && std::ranges::count(form->objects, at) > 0; };
  Expr copy = node;
  for (int at = 0; Expr& operand : copy.operands) {
    // An outlined function gets `void *` in C, so that its call compiles whatever the types are.
    if (!form && operand.kind == Kind::Cast && operand.type == Type::pointerTo({}) &&
        node.text.starts_with("espalier_") && !hasVariableSize(operand[0].type))
      operand.type = operand[0].type.decayed().unqualified();
    operand = isObject(at++) ? pointee(asPointer(operand)) : asPointer(operand);
  }
  if (node.text == "__builtin_types_compatible_p")
    copy.text = "__is_same";
  if (form && form->spelling.empty())
    cannotName(node.text);
  if (!form || form->spelling.empty())
    return copy;
  for (std::size_t at = 0; at < form->operandCasts.size(); ++at)
    if (!form->operandCasts[at].empty())
      copy.operands[at] = castTo(form->operandCasts[at], copy[at]);
  const bool isMethod = form->kind == CxxForm::Kind::Method;
  Expr result =
      callOf(isMethod ? memberOf(copy[0], form->spelling, {}) : build::literal(form->spelling, {}),
             {copy.operands.begin() + (isMethod ? 1 : 0), copy.operands.end()},
             isObject(-1) ? node.type.target() : node.type);
  // At the start of a statement, `std::complex<double>(a, b)` could be taken for a declaration.
  result.parenthesized = node.text == "__builtin_complex";
  return isObject(-1) ? address(result) : result;
}

Expr CxxSpelling::keptText(const Expr& node, bool asObject) {
  if (node.text == "deduced" && configurable_)
    return spelt(node[0], asObject);
  Expr copy = node;
  for (Expr& operand : copy.operands | std::views::drop(1))
    operand = spelt(operand, false);
  if (node.text.empty())
    return copy;
  Expr kept{.kind = Kind::Opaque,
            .type = node.type,
            .pieces = node.pieces,
            .parenthesized = isOperatorText(node)};
  for (std::size_t at = 1; at < copy.operands.size(); ++at) {
    kept.operands.push_back(std::cmp_less_equal(at, node.value) ? tight(copy[at]) : copy[at]);
    // The pieces hold the user's own parentheses around it.
    if (isOperatorText(node[at]) && node[at].type.kind == Type::Kind::Record)
      kept.operands.back().parenthesized = false;
  }
  return kept;
}

Type CxxSpelling::spelt(Type type) {
  for (Type& inner : type.inner)
    inner = spelt(inner);
  if (type.extent)
    type.extent = std::make_shared<const Expr>(spelt(*type.extent));
  type.isRestrict = false;
  if (const CxxForm* form = find(forms_.types, type.name); form && form->spelling.empty())
    cannotName(type.name);
  else if (form)
    type.name = form->spelling;
  return type;
}

std::string CxxSpelling::declaration(const Type& type, const std::string& name) {
  return declarationOf(spelt(type), (type.isRestrict ? "__restrict " : "") + name);
}

Expr CxxSpelling::initialiser(const code::Declare& declaration) {
  const Expr& variable = declaration.variable;
  Expr value = asPointer(*declaration.value);
  const Type untyped = Type::pointerTo({});
  if (declaration.value->type.unqualified() != untyped || variable.type.unqualified() == untyped)
    return value;
  // To clang, no two types of variable size are the same.
  Expr cast = build::cast(spelt(variable.type), value);
  cast.text = hasVariableSize(variable.type) ? "__typeof__(&*" + variable.text + ")" : "";
  return cast;
}

code::Function CxxSpelling::enter(code::Function function) {
  code::Block body;
  for (Expr& parameter : function.parameters) {
    parameters_.insert(parameter.text);
    if (!hasVariableSize(parameter.type))
      continue;
    Expr untyped = build::variable("espalier_" + parameter.text, Type::pointerTo({}));
    untyped.type.isRestrict = parameter.type.isRestrict;
    body.push_back({code::Declare{std::exchange(parameter, untyped), untyped}});
  }
  function.body.insert(function.body.begin(), body.begin(), body.end());
  return function;
}

} // namespace espalier
