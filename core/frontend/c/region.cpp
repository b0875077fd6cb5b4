#include "core/frontend/c/region.h"

#include "core/frontend/c/aliases.h"
#include "core/frontend/c/cxx/translation.h"
#include "core/frontend/c/expanded_calls.h"
#include "core/frontend/c/refusal.h"
#include "core/frontend/c/source.h"
#include "core/frontend/c/statement_code.h"
#include "core/frontend/c/threading.h"
#include "core/frontend/c/threads.h"
#include "core/frontend/c/value_code.h"
#include "core/model/expr_text.h"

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

bool setsField(const FinalValueDescription& last) {
  return last.code && last.code->kind == Code::Kind::Assign;
}

class Describer {
public:
  Describer(Scope& scope, bool marked)
      : scope_(scope), span_(regionSpan(scope)), nest_(readNest(scope, marked)),
        arrays_(findArrays(nest_, scope, !marked && scope.items.size() > 1)) {}

  Region describe() {
    checkAliases(arrays_, scope_);
    substitutes_ = substitutesIn(scope_);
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
    checkMovesOnThreads();
    noteOpenLoops();
    return {region_, nest_.loops, original_, nest_.irregular, scope_.setbacks.summarised};
  }

private:
  void use(const std::vector<isl::id>& symbols) {
    for (const isl::id& id : symbols)
      used_.insert(id.get());
  }

  bool isUsed(const ParameterSymbol& parameter) const {
    return parameter.needed || used_.contains(parameterId(parameter.name).get());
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
      for (const EnclosingLoop& loop : statement.loops)
        if (loop.stride)
          use(symbolsIn(Polynomial{{loop.stride->distance, {loop.stride->step}}}));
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
                  [&](const ParameterSymbol& parameter) { return isUsed(parameter); });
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

  /// The names in a substitute mean the parameters and the iterators. In the statement, an
  /// iterator's name may stand for a value that the body has stepped, and its own variables may
  /// hide any name.
  void keepSubstitutesApart(const Statement& statement, BodyContext& context,
                            StatementDescription& described) const {
    if (context.substitutes.empty())
      return;
    for (const EnclosingLoop& loop : statement.loops) {
      if (!llvm::is_contained(llvm::make_first_range(statement.bindings), loop.iterator))
        continue;
      const Code stepped = iteratorCode(loop.iterator, scope_);
      const Code unstepped =
          build::variable(unusedName(stepped.text + "_at", scope_.unit), stepped.type);
      described.bindings.push_back({{unstepped.text, unstepped.type},
                                    toText(over(statement.instance(), symbol(loop.symbol)))});
      for (auto& [_, code] : context.substitutes)
        code = rewritten(code, [&](const Code& node) {
          return node == stepped ? std::optional(unstepped) : std::nullopt;
        });
    }
    std::set<std::string> own;
    for (const Stmt* code : statement.declares ? Items() : Items(statement.code)) {
      for (const Stmt* node : descendants(code)) {
        for (const VarDecl* variable : declaredBy(node))
          own.insert(variable->getNameAsString());
        const auto found = context.substitutes.find(node);
        for (const std::string& name : own)
          if (found != context.substitutes.end() && mentions(found->second, name))
            throw Refusal{
                fmt::format(
                    "line {} hides the variable {}, by which the loops move a pointer or a counter",
                    scope_.unit.line(code), name),
                "Rename one of them.", "name-clash"};
      }
    }
  }

  /// Those that hide a subscript which the guard has to compute.
  std::set<const CallExpr*> callsToExpand(const Statement& statement) const {
    std::set<const CallExpr*> calls;
    for (const Reference& reference : statement.effects.references) {
      const auto found = positions_.find(&reference);
      const CallExpr* call = reference.inCallee.first;
      if (call && found != positions_.end() && found->second.first->pointer &&
          !found->second.first->isExact(found->second.second) && canExpand(call, statement, scope_))
        calls.insert(call);
    }
    return calls;
  }

  /// Of the iterator that was described last. No variable can have the names of its bindings.
  static void describeStride(const HeaderStride& stride, const Statement& statement,
                             StatementDescription& described) {
    const auto bind = [&](const std::string& part, const isl::pw_aff& value) {
      const std::string name = described.iterators.back().name + "." + part;
      described.bindings.push_back(
          {{name, longType()}, toText(over(statement.instance(), value.gist(statement.domain)))});
      return name;
    };
    described.strides.push_back({bind("distance", stride.distance), bind("step", stride.step)});
  }

  StatementDescription describeStatement(const Statement& statement) const {
    BodyContext context{.inlined = scope_.inlined, .substitutes = substitutes_};
    StatementDescription described{{.name = statement.name,
                                    .lines = {scope_.unit.line(statement.code.front()),
                                              scope_.unit.lines(statement.code.back()).last},
                                    .text = displayText(statement, scope_.unit),
                                    .flops = statement.effects.flops,
                                    .threadBound = whyThreadBound(statement, parameters_, scope_)}};
    for (const EnclosingLoop& loop : statement.loops) {
      const Code iterator = iteratorCode(loop.iterator, scope_);
      described.iterators.push_back({iterator.text, iterator.type});
      if (loop.stride)
        describeStride(*loop.stride, statement, described);
    }
    described.domain = toText(statement.domain.unbind_params(statement.instance()));
    for (const auto& [variable, value] : statement.bindings)
      described.bindings.push_back(
          {iteratorOf(variable), toText(over(statement.instance(), asLong(value, scope_)))});
    keepSubstitutesApart(statement, context, described);
    const std::set<const CallExpr*> expanded = callsToExpand(statement);
    const auto numberOf = [&](const Stmt* node) {
      return node ? context.references.try_emplace(node, context.references.size()).first->second
                  : -1;
    };
    for (const Reference& reference : statement.effects.references) {
      const auto found = positions_.find(&reference);
      if (found == positions_.end())
        continue;
      const auto [array, position] = found->second;
      const bool exact = array->isExact(position);
      const bool sure = reference.kind == AccessKind::Read || (exact && !reference.conditional);
      const Stmt* node =
          expanded.contains(reference.inCallee.first) ? reference.inCallee.second : reference.node;
      described.accesses.push_back(
          {{sure ? reference.kind : AccessKind::MayWrite, array->name, exact, reference.conditional,
            numberOf(node), reference.inBound,
            reference.certainIfRun && exact && reference.kind != AccessKind::MayWrite,
            array->obscure[position], numberOf(reference.whole)},
           toText(array->relation(position, statement))});
    }
    // Passes take memory that no numbered reference names to stay the same.
    constexpr int levelsOfCalls = 3;
    if (!scope_.unit.cxx && !statement.effects.touchesAnything &&
        statement.effects.unknownCalls.empty() &&
        llvm::all_of(described.accesses, [](const AccessInfo& one) { return one.reference >= 0; }))
      context.callsToOpen = levelsOfCalls;
    for (const CallExpr* call : expanded)
      context.substitutes[call] = expansionOf(call, context, scope_.unit);
    described.bounds = boundsOf(statement, context, scope_.unit);
    if (!statement.exit.empty())
      described.exits = {statement.exit};
    described.unknownCalls = statement.effects.unknownCalls;
    if (lastErrorCounts_)
      llvm::append_range(described.unknownCalls, settersOfErrno(statement, scope_));
    described.touchesAnything = statement.effects.touchesAnything;
    const Code body = bodyOf(statement, context, scope_.unit);
    described.body =
        std::make_shared<const Code>(substitutes_.empty() ? body : withPlainSubscripts(body));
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

  /// Each thread that runs the region gives a pointer its last value, whatever the directives say.
  void checkMovesOnThreads() const {
    const Threading& threading = region_.threading;
    for (const FinalValueDescription& last : region_.finalValues) {
      const auto names = [&](const SourcePragma& pragma) {
        return pragma.line >= region_.lines.first - 1 && pragma.line <= region_.lines.last &&
               llvm::any_of(pragma.directives, [&](const LoopDirective& directive) {
                 return llvm::any_of(directive.variables, [&](const DataClause& clause) {
                   return clause.variable == last.variable &&
                          (clause.kind == DataClause::Kind::Private ||
                           clause.kind == DataClause::Kind::FirstPrivate);
                 });
               });
      };
      if (last.code &&
          ((threading.team &&
            (setsField(last) || !llvm::is_contained(threading.perThread, last.variable))) ||
           llvm::any_of(scope_.facts.pragmas, names)))
        throw Refusal{fmt::format("what the loops leave in {} depends on which thread changes it",
                                  last.variable),
                      "Give the loops a variable of their own for it.", "directive"};
    }
  }

  void describeFinalValues() {
    region_.finalValues = finalPositions(scope_);
    for (const auto& [variable, value] : scope_.values) {
      if (scope_.isLocal(variable) || !scope_.facts.liveAfter(scope_.items.back(), variable) ||
          value.domain().is_empty())
        continue;
      use(symbolsIn(value));
      region_.finalValues.push_back({variable->getNameAsString(), toText(asLong(value, scope_))});
    }
    std::ranges::sort(region_.finalValues, {}, [](const FinalValueDescription& last) {
      return setsField(last) ? toC((*last.code)[0]) : last.variable;
    });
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
    for (Variable& variable : region_.variables)
      variable.moved =
          variable.type.isPointer() && llvm::any_of(region_.finalValues, [&](const auto& last) {
            return last.variable == variable.name && !setsField(last);
          });
    RegionSource& source = region_.source;
    source.span = span_;
    source.function = {scope_.unit.offset(scope_.function->getBeginLoc()),
                       scope_.unit.extent(scope_.function->getBody()).end};
    original_ = separateDeclarations(source, scope_);
    source.prelude = preludeFor(variables, scope_);
    source.configuration = configurationOf(scope_, span_);
    describeSurroundings(source, scope_);
    if (scope_.unit.cxx)
      describeCxx(region_, variables, scope_);
  }

  Scope& scope_;
  Span span_;
  Nest nest_;
  bool lastErrorCounts_ = lastErrorCounts(nest_, scope_);
  std::vector<Array> arrays_;
  std::map<const Stmt*, Code> substitutes_;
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
