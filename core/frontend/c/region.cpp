#include "core/frontend/c/region.h"

#include "core/frontend/c/aliases.h"
#include "core/frontend/c/cxx/translation.h"
#include "core/frontend/c/refusal.h"
#include "core/frontend/c/source.h"
#include "core/frontend/c/statement_code.h"
#include "core/frontend/c/threading.h"
#include "core/frontend/c/threads.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

/// The value, or what a long holds when it is given the value; C converts that back.
isl::pw_aff asLong(const isl::pw_aff& value, const Scope& scope) {
  const isl::set large = value.ge_set(powerOfTwo(63)).intersect(scope.typeRanges());
  if (large.is_empty() || varies(value))
    return value;
  return choose(large, value.sub(powerOfTwo(64)), value).gist(scope.typeRanges());
}

class Describer {
public:
  Describer(Scope& scope, bool marked)
      : scope_(scope), span_(regionSpan(scope)), nest_(readNest(scope, marked)),
        arrays_(findArrays(nest_, scope, !marked && scope.items.size() > 1)) {}

  Region describe() {
    checkAliases(arrays_, scope_);
    describeFinalValues();
    noteParameters();
    for (const Array& array : arrays_)
      if (isModelled(array))
        describeArray(array);
    for (const Statement& statement : nest_.statements)
      region_.statements.push_back(describeStatement(statement));
    describeTree();
    describeParameters();
    describeSource();
    describeThreading(region_, nest_, scope_);
    noteOpenLoops();
    return {region_, nest_.loops, original_, nest_.irregular, scope_.setbacks.summarised};
  }

private:
  void use(const std::vector<isl::id>& symbols) {
    for (const isl::id& id : symbols)
      used_.insert(id.get());
  }

  bool isUsed(const Parameter& parameter) const {
    return used_.contains(parameterId(parameter.name).get());
  }

  /// An attempt that failed may have left parameters that nothing needs.
  void noteParameters() {
    for (const Premise& premise : scope_.premises)
      if (!premise.holds.is_null())
        use(symbolsIn(premise.holds));
    for (const Statement& statement : nest_.statements) {
      use(symbolsIn(statement.domain));
      for (const auto& [_, value] : statement.bindings)
        use(symbolsIn(value));
    }
    const auto useAll = [&](const std::vector<std::optional<isl::pw_aff>>& values) {
      for (const std::optional<isl::pw_aff>& value : values)
        if (value)
          use(symbolsIn(*value));
    };
    for (const Array& array : arrays_) {
      useAll(array.extents);
      llvm::for_each(array.subscripts, useAll);
      for (const Reference* reference : array.references)
        use(symbolsIn(reference->where));
    }
    for (const ParameterSymbol& parameter : llvm::reverse(scope_.parameters)) {
      if (!isUsed(parameter))
        continue;
      for (const isl::pw_aff& operand : parameter.operands)
        use(symbolsIn(operand));
      if (!parameter.read.is_null())
        use(symbolsIn(parameter.read));
    }
    llvm::copy_if(scope_.parameters, std::back_inserter(parameters_),
                  [&](const Parameter& parameter) { return isUsed(parameter); });
  }

  /// Scalars that are only read are just variables, and parameters are no arrays.
  bool isModelled(const Array& array) const {
    if (array.written || array.variable.empty())
      return true;
    return !array.key.way.empty() &&
           !llvm::all_of(array.references, [&](const Reference* reference) {
             const std::optional<Code> code = reference->place.fixedCode(scope_.unit);
             return code && std::ranges::count(parameters_, *code, &Parameter::code) > 0;
           });
  }

  void describeArray(const Array& array) {
    ArrayDescription described{static_cast<const ArrayInfo&>(array)};
    for (const std::optional<isl::pw_aff>& extent : array.extents)
      described.extents.push_back(extent ? toText(*extent) : "");
    region_.arrays.push_back(described);
    for (size_t position = 0; position < array.references.size(); ++position)
      positions_[array.references[position]] = {&array, position};
  }

  Iterator iteratorOf(const VarDecl* variable) const {
    return {variable->getNameAsString(), valueTypeOf(variable->getType(), scope_.unit)};
  }

  StatementDescription describeStatement(const Statement& statement) const {
    BodyContext context{.inlined = scope_.inlined};
    StatementDescription described{{.name = statement.name,
                                    .lines = {scope_.unit.line(statement.code.front()),
                                              scope_.unit.lines(statement.code.back()).last},
                                    .text = displayText(statement, scope_.unit),
                                    .flops = statement.effects.flops,
                                    .threadBound = whyThreadBound(statement, parameters_, scope_)}};
    for (const EnclosingLoop& loop : statement.loops)
      described.iterators.push_back(iteratorOf(loop.iterator));
    described.domain = toText(statement.domain.unbind_params(statement.instance()));
    for (const auto& [variable, value] : statement.bindings)
      described.bindings.push_back(
          {iteratorOf(variable), toText(over(statement.instance(), asLong(value, scope_)))});
    for (const Reference& reference : statement.effects.references) {
      const auto found = positions_.find(&reference);
      if (found == positions_.end())
        continue;
      const auto [array, position] = found->second;
      const bool exact = array->isExact(position);
      const bool sure = reference.kind == AccessKind::Read || (exact && !reference.conditional);
      const int number =
          reference.node ? context.references.try_emplace(reference.node, context.references.size())
                               .first->second
                         : -1;
      described.accesses.push_back(
          {{sure ? reference.kind : AccessKind::MayWrite, array->name, exact, reference.conditional,
            number, reference.inBound,
            reference.certainIfRun && exact && reference.kind != AccessKind::MayWrite},
           toText(array->relation(position, statement))});
    }
    described.bounds = boundsOf(statement, context, scope_.unit);
    if (!statement.exit.empty())
      described.exits = {statement.exit};
    described.unknownCalls = statement.effects.unknownCalls;
    described.touchesAnything = statement.effects.touchesAnything;
    described.body = std::make_shared<const Code>(bodyOf(statement, context, scope_.unit));
    return described;
  }

  void describeTree() {
    isl::union_set instances = isl::union_set::empty(always().ctx());
    for (const Statement& statement : nest_.statements)
      instances = instances.unite(pruned(statement.domain.unbind_params(statement.instance())));
    region_.tree = {.type = NodeType::Domain, .text = toText(instances), .children = {nest_.tree}};
    region_.function = scope_.unit.nameOf(scope_.function);
    region_.lines = {scope_.unit.line(unwrapped(scope_.items.front())),
                     scope_.unit.lines(scope_.items.back()).last};
    region_.loops = static_cast<int>(nest_.loops.size());
    region_.depth = nest_.depth;
  }

  void noteOpenLoops() {
    for (const Stmt* loop : nest_.loops)
      if (const auto open = scope_.setbacks.open.find(loop); open != scope_.setbacks.open.end())
        region_.note +=
            fmt::format("{}The iterations of the loop at line {} keep their order: {}. {}",
                        region_.note.empty() ? "" : " ", scope_.unit.line(loop),
                        open->second.reason, open->second.advice);
  }

  void describeFinalValues() {
    for (const auto& [variable, value] : scope_.values) {
      if (scope_.isLocal(variable) || !scope_.facts.liveAfter(scope_.items.back(), variable) ||
          value.domain().is_empty())
        continue;
      use(symbolsIn(value));
      region_.finalValues.push_back({variable->getNameAsString(), toText(asLong(value, scope_))});
    }
    std::ranges::sort(region_.finalValues, {}, &FinalValueDescription::variable);
  }

  void describeParameters() {
    const ASTContext& context = scope_.unit.context;
    isl::set known = always();
    for (const ParameterSymbol& parameter : parameters_) {
      region_.parameters.push_back(parameter);
      for (const isl::pw_aff& operand : parameter.operands)
        region_.parameters.back().factors.push_back(toText(operand));
      const isl::pw_aff value = symbol(parameterId(parameter.name));
      if (context.getIntWidth(parameter.declared) < context.getIntWidth(context.IntTy))
        known = known.intersect(scope_.inRange(value, parameter.declared));
      else if (!parameter.declared->isSignedIntegerOrEnumerationType())
        known = known.intersect(value.ge_set(constant(0)));
      if (!parameter.read.is_null() && !always().is_subset(parameter.read))
        region_.parameters.back().readable = toText(parameter.read);
    }
    region_.context = symbolsIn(known).empty() ? "" : toText(known);
    for (const auto& [text, holds, tested] : scope_.premises)
      region_.assumptions.push_back(
          holds.is_null()
              ? AssumptionDescription{.text = text, .tested = tested}
              : AssumptionDescription{text + ": " + constraintsOf(holds), toText(holds)});
  }

  void describeSource() {
    const std::vector<const VarDecl*> variables = outerVariables(scope_, parameters_);
    for (const VarDecl* variable : variables)
      region_.variables.push_back(describeVariable(variable, arrays_, scope_));
    RegionSource& source = region_.source;
    source.span = span_;
    source.function = {scope_.unit.offset(scope_.function->getBeginLoc()),
                       scope_.unit.extent(scope_.function->getBody()).end};
    original_ = separateDeclarations(source, scope_);
    source.prelude = preludeFor(variables, scope_);
    source.configuration = configurationOf(scope_, span_);
    describeSurroundings(source, scope_);
    if (scope_.unit.cxx)
      describeCxx(region_, scope_);
  }

  Scope& scope_;
  Span span_;
  Nest nest_;
  std::vector<Array> arrays_;
  std::set<isl_id*> used_;
  std::vector<ParameterSymbol> parameters_;
  std::map<const Reference*, std::pair<const Array*, size_t>> positions_;
  RegionDescription region_;
  std::string original_;
};

Region readWhole(const Unit& unit, const Facts& facts, const FunctionDecl* function, Items items,
                 bool marked) {
  for (Setbacks setbacks;;) {
    try {
      Scope scope(unit, facts, function, items, setbacks);
      return Describer(scope, marked).describe();
    } catch (const ReadAgain&) {
      continue;
    }
  }
}

} // namespace

Region readRegion(const Unit& unit, const Facts& facts, const FunctionDecl* function, Items items,
                  bool marked) {
  Region region = readWhole(unit, facts, function, items, marked);
  if (marked || items.size() == 1)
    return region;
  // What is data beside the other items may be a parameter of a region that has only the one.
  for (const int item : std::set(region.irregular.begin(), region.irregular.end())) {
    std::optional<Region> alone;
    try {
      alone = readWhole(unit, facts, function, items[item], false);
    } catch (const Refusal&) {
      continue;
    }
    if (std::ssize(alone->irregular) < std::ranges::count(region.irregular, item))
      throw Refusal{.reason = "a bound depends on what the other statements compute",
                    .advice = "Mark each nest alone.",
                    .cause = "bound",
                    .item = item};
  }
  return region;
}

} // namespace espalier::c
