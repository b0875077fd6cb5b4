#include "core/emit/openmp.h"

#include "core/emit/statement_text.h"
#include "core/legality/dependences.h"
#include "core/legality/reduction.h"
#include "core/model/c_tokens.h"
#include "core/model/isl_tools.h"
#include "core/model/names.h"

#include <fmt/format.h>

namespace espalier {
namespace {

struct Update {
  AstCall* call;
  Reduction reduction;
};

/// The conditions under which `wanted` runs at least once in the block, if they are just that each
/// loop on the way has an iteration, whatever the `varying` variables are.
std::optional<std::vector<Expr>> reachedIf(const AstNode& node, const AstCall* wanted,
                                           const std::set<std::string>& varying) {
  if (const auto* call = std::get_if<AstCall>(&node.head))
    return call == wanted ? std::optional(std::vector<Expr>{}) : std::nullopt;
  const auto* loop = std::get_if<AstLoop>(&node.head);
  if (!loop || !loop->last || loop->first.mentions(varying) || loop->last->mentions(varying))
    return std::nullopt;
  for (const AstNode& child : node.body.nodes) {
    if (auto conditions = reachedIf(child, wanted, varying)) {
      const Expr runs = loop->step > 0 ? lessOrEqual(loop->first, *loop->last)
                                       : lessOrEqual(*loop->last, loop->first);
      if (!runs.operands.front().isNumber())
        conditions->push_back(runs);
      return conditions;
    }
  }
  return std::nullopt;
}

class Annotator {
public:
  Annotator(const State& state, const Order& order, AstBlock& ast, ExprPrinter& printer)
      : state_(state), order_(order), printer_(printer), taken_(namesUsedBy(*state.program)) {
    for (const AstLoop* loop : collect<AstLoop>(ast))
      taken_.insert(loop->variable);
  }

  void annotate(AstBlock& block, bool threaded) {
    for (AstNode& node : block.nodes) {
      bool threads = threaded;
      if (auto* loop = std::get_if<AstLoop>(&node.head);
          loop && loop->origin && loop->last && !loop->sharesLocals) {
        const Loop& marks = loopAt(state_.tree, *loop->origin);
        const bool parallel = marks.parallel && !threaded;
        const bool vector = marks.vector && std::ranges::none_of(collect<AstLoop>(node.body),
                                                                 [&](const AstLoop* inner) {
                                                                   return isMarked(*inner);
                                                                 });
        if (parallel || vector)
          addPragma(node, parallel, vector);
        threads = threaded || parallel;
      }
      annotate(node.body, threads);
      annotate(node.otherwise, threads);
    }
  }

private:
  bool isMarked(const AstLoop& loop) const {
    return loop.origin &&
           (loopAt(state_.tree, *loop.origin).parallel || loopAt(state_.tree, *loop.origin).vector);
  }

  /// Whether each iteration is a tile with several loops in it. Such tiles differ in size at the
  /// borders, and are large enough to be handed out one by one.
  bool hasLargeIterations(AstNode& node) const {
    const auto deep = [](const auto& self, const AstBlock& block, int levels) -> bool {
      return levels == 0 || std::ranges::any_of(block.nodes, [&](const AstNode& inner) {
               const int left = levels - (std::holds_alternative<AstLoop>(inner.head) ? 1 : 0);
               return self(self, inner.body, left) || self(self, inner.otherwise, levels);
             });
    };
    return loopAt(state_.tree, *std::get<AstLoop>(node.head).origin).tileSize > 1 &&
           deep(deep, node.body, 3);
  }

  void addPragma(AstNode& node, bool parallel, bool vector) {
    auto& loop = std::get<AstLoop>(node.head);
    const auto [carried, entangled] = reductionsIn(*loop.origin);
    std::string clauses;
    for (const std::string& array : carried) {
      const std::vector<Update> updates = updatesOf(array, node.body);
      if (updates.empty())
        continue;
      const bool atomic = !updates.front().call->pragma.empty();
      if (const auto variable =
              entangled.contains(array) || atomic ? std::nullopt : accumulator(node, updates)) {
        clauses += fmt::format(" reduction({} : {})", updates.front().reduction.op, *variable);
        continue;
      }
      vector = false;
      const bool compound = std::ranges::all_of(
          updates, [](const Update& update) { return update.reduction.compound; });
      for (const Update& update : updates)
        if (parallel)
          update.call->pragma = compound ? "#pragma omp atomic" : "#pragma omp critical";
    }
    vector = vector && std::ranges::all_of(collect<AstCall>(node.body), [](const AstCall* call) {
               return call->pragma.empty();
             });
    if (parallel && hasLargeIterations(node))
      clauses += " schedule(dynamic)";
    if (parallel || vector)
      loop.pragma = fmt::format("#pragma omp{}{}{}", parallel ? " parallel for" : "",
                                vector ? " simd" : "", clauses);
  }

  /// The arrays whose updates the loop carries, and those on which it has other dependences too.
  std::pair<std::set<std::string>, std::set<std::string>> reductionsIn(const LoopRef& loop) const {
    std::set<std::string> carried;
    std::set<std::string> entangled;
    const auto reorderable = [&](const Statement& statement) {
      return reorderableReduction(*state_.program, statement).has_value();
    };
    if (std::ranges::none_of(state_.program->statements, reorderable))
      return {};
    forEachDependence(
        dependencesOf(state_.program), order_, loop.band,
        [&](const StatementDependences& between, const Placement& source, const Placement& sink,
            const isl::map&) {
          const int level = source.levelOf(loop);
          for (const Dependence& part : between.parts) {
            const isl::map pairs = sameIteration(
                part.pairs.intersect_domain(source.instances).intersect_range(sink.instances),
                source, sink, level);
            if (!part.reorderable && !pairs.is_empty())
              entangled.insert(part.array);
            if (part.reorderable &&
                !pairs.is_subset(equalMap(*source.levels[level].value, *sink.levels[level].value)))
              carried.insert(part.array);
          }
        });
    return {carried, entangled};
  }

  std::vector<Update> updatesOf(const std::string& array, AstBlock& body) const {
    std::vector<Update> updates;
    for (AstCall* call : collect<AstCall>(body))
      if (call->statement)
        if (const auto reduction = reorderableReduction(*state_.program, *call->statement);
            reduction && reduction->array == array)
          updates.push_back({call, *reduction});
    return updates;
  }

  /// The variable for a reduction clause, if all the updates go to one element.
  std::optional<std::string> accumulator(AstNode& node, const std::vector<Update>& updates) {
    auto& loop = std::get<AstLoop>(node.head);
    const auto target = [&](const Update& update) {
      return accessText(*state_.program, *update.call, update.reduction.accesses.front(), printer_);
    };
    const Update& first = updates.front();
    std::string element = target(first);
    if (!std::ranges::all_of(updates, [&](const Update& update) {
          return target(update) == element && update.reduction.op == first.reduction.op;
        }))
      return std::nullopt;
    if (tokenize(element).size() == 1)
      return element;

    std::set<std::string> varying = {loop.variable};
    for (const AstLoop* inner : collect<AstLoop>(node.body))
      varying.insert(inner->variable);
    const Access& write = first.call->statement->accesses[first.reduction.accesses.front()];
    const auto conditions = reachedIf(node, first.call, varying);
    const bool moves = std::ranges::any_of(
        namesIn(element), [&](const std::string& name) { return varying.contains(name); });
    if (moves || !write.exact || write.conditional || !conditions ||
        (!loop.accumulators.empty() && *conditions != loop.runsIf))
      return std::nullopt;
    const Array& array = state_.program->array(write.array);
    std::string name = unusedName(taken_, array.name + "_total");
    taken_.insert(name);
    loop.accumulators.push_back({array.type, name, element});
    loop.runsIf = *conditions;
    for (const Update& update : updates)
      for (const int access : update.reduction.accesses)
        update.call->replaced[access] = name;
    return name;
  }

  const State& state_;
  const Order& order_;
  ExprPrinter& printer_;
  std::set<std::string> taken_;
};

} // namespace

void addPragmas(const State& state, const Order& order, AstBlock& ast, ExprPrinter& printer) {
  Annotator(state, order, ast, printer).annotate(ast, false);
}

} // namespace espalier
