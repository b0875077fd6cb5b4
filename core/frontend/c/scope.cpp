#include "core/frontend/c/scope.h"

#include "core/frontend/c/bodies.h"
#include "core/frontend/c/control_flow.h"
#include "core/frontend/c/printing.h"
#include "core/frontend/c/value_code.h"
#include "core/frontend/c/walks.h"
#include "core/frontend/isl_keywords.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

/// The parts of the node that decide which instances run or which elements they touch.
std::vector<const Stmt*> controlsOf(const Stmt* node) {
  if (const auto* loop = dyn_cast<ForStmt>(node))
    return {loop->getCond(), loop->getInc()};
  if (isa<WhileStmt, DoStmt>(node))
    return {partsOf(node).test};
  if (const auto* branch = dyn_cast<IfStmt>(node))
    return {branch->getCond()};
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(node))
    return {element->getIdx()};
  if (isa<BinaryOperator, ConditionalOperator>(node) &&
      cast<Expr>(node)->getType()->isPointerType())
    return {node};
  if (const auto* call = dyn_cast<CallExpr>(node))
    if (llvm::any_of(call->arguments(),
                     [](const Expr* a) { return a->getType()->isPointerType(); }))
      return {call};
  return {};
}

} // namespace

Scope::Scope(const Unit& unit, const Facts& facts, const FunctionDecl* function, Items items,
             Setbacks& setbacks)
    : unit(unit), facts(facts), function(function), items(items), setbacks(setbacks),
      walks_(std::make_shared<Walks>()) {
  std::multimap<const VarDecl*, const Stmt*> definitions;
  std::vector<const Stmt*> pending;
  for (const Stmt* item : items) {
    for (const Stmt* node : descendants(item)) {
      if (const VarDecl* variable = variableOf(targetOf(node)))
        definitions.emplace(variable, node);
      for (const VarDecl* variable : declaredBy(node)) {
        definitions.emplace(variable, variable->hasInit() ? variable->getInit() : node);
        llvm::append_range(pending, sizesIn(variable->getType()));
      }
      llvm::append_range(pending, controlsOf(node));
    }
  }
  written.insert(definitions.begin(), definitions.end());
  walks_->fields = FieldPointers(*this);
  while (!pending.empty()) {
    const Stmt* control = pending.back();
    pending.pop_back();
    for (const VarDecl* variable : variablesIn(control))
      if (variable->getType()->isIntegerType() && controlling_.insert(variable).second)
        for (const auto& [_, definition] : llvm::make_range(definitions.equal_range(variable)))
          pending.push_back(definition);
  }
}

bool Scope::tracked(const VarDecl* variable) const {
  return controlling_.contains(variable) && written.contains(variable) &&
         !setbacks.stored.contains(variable) && !inlined.contains(variable) &&
         !isInternal(variable) && !variable->getType().isVolatileQualified();
}

void Scope::store(const VarDecl* variable, const std::optional<NotAffine>& cause) {
  setbacks.stored.emplace(variable, cause);
  throw ReadAgain();
}

isl::pw_aff Scope::valueOf(const VarDecl* variable, const isl::set& domain) {
  const auto found = values.find(variable);
  if (found == values.end() || !domain.is_subset(found->second.domain()))
    store(variable);
  return found->second.gist(domain).coalesce();
}

const Expr* Scope::definitionOf(const VarDecl* variable) const {
  if (const auto found = inlined.find(variable); found != inlined.end())
    return found->second;
  const bool follows = isInternal(variable) && facts.neverChanges(variable) &&
                       variable->getType()->isScalarType() && !isa<ParmVarDecl>(variable);
  const Expr* definition = follows ? initialiserOf(variable) : nullptr;
  return llvm::is_contained(variablesIn(definition), variable) ? nullptr : definition;
}

bool Scope::isInternal(const VarDecl* variable) const {
  return internal.contains(variable) ||
         (variable->hasLocalStorage() && variable->getParentFunctionOrMethod() != function);
}

bool Scope::isLocal(const VarDecl* variable) const {
  return declared.contains(variable) && llvm::none_of(items, [&](const Stmt* item) {
           return llvm::is_contained(declaredBy(item), variable);
         });
}

const VarDecl* Scope::changesAfter(const Expr* size) const {
  const int end = unit.offset(function->getEndLoc());
  for (const VarDecl* variable : variablesIn(size))
    for (const Stmt* write : facts.writes(variable))
      if (const int at = unit.offset(write->getBeginLoc());
          at > unit.offset(size->getBeginLoc()) && at < end)
        return variable;
  return nullptr;
}

isl::pw_aff Scope::parameter(const ArrayKey& key, const std::string& name, const Code& code,
                             QualType type) {
  ParameterSymbol added{{.code = code}, key, type};
  added.code.type = valueTypeOf(type, unit);
  for (const ParameterSymbol& known : parameters)
    if (known.key == key && (known.code == code || known.code == added.code))
      return symbol(parameterId(known.name));
  added.name = islName(name, [&](const std::string& candidate) {
    return std::ranges::count(parameters, candidate, &Parameter::name) > 0;
  });
  constexpr double largest = 1e18;
  const bool isField = !key.way.empty() && key.way.back();
  if (const auto value = isField                       ? facts.knownValue(key.root, key.way.back())
                         : key.root && key.way.empty() ? facts.knownValue(key.root)
                                                       : std::nullopt;
      value && std::abs(*value) < largest)
    added.value = static_cast<long>(*value);
  parameters.push_back(added);
  const isl::pw_aff result = symbol(parameterId(added.name));
  typeRanges_ = typeRanges_.intersect(inRange(result, type));
  if (unit.context.getIntWidth(type) > unit.context.getIntWidth(unit.context.IntTy))
    typeRanges_ = typeRanges_.intersect(
        within(result.add(constant(largestModerate)), constant(2 * largestModerate + 1)));
  return result;
}

const ParameterSymbol& Scope::parameter(const isl::id& id) const {
  return *std::ranges::find(parameters, id.name(), &Parameter::name);
}

const ParameterSymbol& Scope::need(const isl::id& id) {
  ParameterSymbol& own = *std::ranges::find(parameters, id.name(), &Parameter::name);
  own.needed = true;
  return own;
}

void Scope::noteRead(const isl::pw_aff& value, const isl::set& points, bool surely) {
  surely &= !underBounds;
  if (walks_->inTrial)
    return;
  const auto own = std::ranges::find(parameters, symbolsIn(value).front().name(), &Parameter::name);
  const isl::set values = overParameters(points).coalesce();
  const bool earlier =
      llvm::all_of(symbolsIn(values), [&](const isl::id& id) { return &parameter(id) < &*own; });
  if (own->read.is_null())
    own->optional = !surely;
  if (own->read.is_null() || (own->optional && surely && earlier))
    own->read = values;
  else if (earlier && surely)
    own->read = own->read.unite(values).coalesce();
  own->optional = own->optional && !(surely && earlier);
}

Code Scope::operandCode(const isl::pw_aff& value) {
  if (!isLinear(value))
    return codeOf(value, always(), *this);
  const isl::aff affine = value.as_aff();
  std::optional<Code> sum;
  const auto add = [&](const isl::val& number, const std::optional<Code>& symbol) {
    const long factor = sum ? std::abs(number.num_si()) : number.num_si();
    if (factor == 0)
      return;
    const Code term = !symbol ? build::integer(factor)
                      : factor == 1
                          ? *symbol
                          : build::binary(build::integer(factor), Operator::Multiply, *symbol);
    sum = sum ? build::binary(*sum, number.num_si() < 0 ? Operator::Subtract : Operator::Add, term)
              : term;
  };
  for (const isl::id& id : symbolsIn(value)) {
    const int position = isl_space_find_dim_by_id(affine.space().get(), isl_dim_param, id.get());
    add(isl::manage(isl_aff_get_coefficient_val(affine.get(), isl_dim_param, position)),
        parameter(id).code);
  }
  add(affine.constant_val(), std::nullopt);
  return sum.value_or(build::integer(0));
}

std::optional<isl::pw_aff> Scope::product(const isl::pw_aff& left, const isl::pw_aff& right,
                                          QualType type) {
  if (varies(left) || varies(right) || !always().is_subset(left.domain()) ||
      !always().is_subset(right.domain()))
    return std::nullopt;
  std::vector<std::string> names;
  const espalier::Type wanted = valueTypeOf(type, unit);
  bool widens = false;
  for (const isl::pw_aff& factor : {left, right}) {
    for (const isl::id& id : symbolsIn(factor)) {
      // C must compute each factor as the model does.
      const espalier::Type& own = parameter(id).code.type;
      const bool converts = equal(factor, symbol(id)) && wanted.holds(own);
      if (own != wanted && own != intType() && !converts)
        return std::nullopt;
      widens |= own != wanted;
      names.push_back(id.name());
    }
  }
  const Code code =
      build::binary(widens ? build::cast(wanted, operandCode(left)) : operandCode(left),
                    Operator::Multiply, operandCode(right));
  isl::pw_aff result = parameter({}, llvm::join(names, "_"), code, type);
  std::ranges::find(parameters, symbolsIn(result).front().name(), &Parameter::name)->operands = {
      left, right};
  return result;
}

std::optional<isl::pw_aff> Scope::product(const std::vector<isl::pw_aff>& factors) {
  if (factors.size() < 2)
    return factors.empty() ? constant(1) : factors.front();
  const std::function<std::vector<isl::pw_aff>(const isl::pw_aff&)> primes =
      [&](const isl::pw_aff& value) -> std::vector<isl::pw_aff> {
    const auto own = llvm::find_if(parameters, [&](const ParameterSymbol& known) {
      return !known.operands.empty() && equal(value, symbol(parameterId(known.name)));
    });
    if (own == parameters.end())
      return {value};
    std::vector<isl::pw_aff> all = primes(own->operands[0]);
    llvm::append_range(all, primes(own->operands[1]));
    return all;
  };
  if (llvm::any_of(factors, varies))
    return std::nullopt;
  for (const ParameterSymbol& known : parameters)
    if (isl::pw_aff value = symbol(parameterId(known.name));
        !known.operands.empty() && std::ranges::is_permutation(primes(value), factors, equal))
      return value;
  const bool unsignedLong = llvm::any_of(factors, [&](const isl::pw_aff& factor) {
    return llvm::any_of(symbolsIn(factor), [&](const isl::id& id) {
      return !longType().holds(parameter(id).code.type);
    });
  });
  const std::optional<isl::pw_aff> first = product({factors.begin(), factors.end() - 1});
  return first ? product(*first, factors.back(),
                         unsignedLong ? unit.context.UnsignedLongTy : unit.context.LongTy)
               : std::nullopt;
}

isl::set Scope::assumed() const {
  isl::set known = always();
  for (const Premise& premise : premises)
    if (!premise.holds.is_null())
      known = known.intersect(premise.holds);
  return known;
}

isl::set Scope::inRange(const isl::pw_aff& value, QualType type) const {
  const unsigned width = unit.context.getIntWidth(type);
  const bool isSigned = type->isSignedIntegerOrEnumerationType();
  return within(isSigned ? value.add(powerOfTwo(width - 1)) : value, powerOfTwo(width));
}

bool Scope::avoid(const isl::set& violation, const isl::set& domain, const std::string& text) {
  if (walks_->inTrial)
    return true;
  const isl::set known = typeRanges_.intersect(assumed());
  const isl::set bad = overParameters(violation).intersect(known);
  if (bad.is_empty())
    return true;
  const isl::set runs = overParameters(domain).intersect(known);
  if (runs.is_subset(bad))
    return false;
  // Leaving out that the code may not run at all gives a shorter test, if it is still enough.
  const isl::set exact = known.subtract(bad).coalesce().gist(known);
  const isl::set simpler = exact.gist(runs).coalesce();
  assume(text, simpler.is_disjoint(bad) && isl_set_n_basic_set(exact.get()) > 1 ? simpler : exact);
  return true;
}

void Scope::assume(const std::string& text, const isl::set& holds, bool tested) {
  if (!holds.is_null() || std::ranges::count(premises, text, &Premise::text) == 0)
    premises.push_back({text, holds, tested});
}

std::string Scope::cite(const Expr* expr) const {
  return fmt::format("`{}` at line {}", excerpt(expr, unit), unit.line(expr));
}

std::string islName(std::string name, const std::function<bool(const std::string&)>& taken) {
  std::ranges::replace_if(name, [](char letter) { return !llvm::isAlnum(letter); }, '_');
  if (isIslKeyword(name))
    name += '_';
  std::string result = name;
  for (int number = 2; taken && taken(result); ++number)
    result = fmt::format("{}_{}", name, number);
  return result;
}

} // namespace espalier::c
