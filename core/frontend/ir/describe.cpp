#include "core/frontend/ir/describe.h"

#include "core/frontend/ir/debug_info.h"
#include "core/frontend/ir/fortran.h"
#include "core/frontend/ir/parameters.h"
#include "core/frontend/ir/parsing.h"
#include "core/frontend/ir/range_tests.h"
#include "core/frontend/ir/statements.h"

#include <isl/set.h>

namespace espalier::ir {
namespace {

class Describer {
public:
  Describer(Nest& nest, Analyses& source, const Places& places)
      : nest_(nest), source_(source), places_(places), spaces_(nest, names_),
        arrays_(findArrays(spaces_, names_)) {}

  /// `zeros` are the ports that were taken to be 0, each with what that means.
  RegionDescription describe(const std::vector<std::pair<const Port*, std::string>>& zeros) {
    Vocabulary vocabulary{.spaces = spaces_, .arrays = arrays_, .names = names_};
    for (const ArrayModel& array : arrays_.all)
      region_.arrays.push_back(array.description);
    describeStatements(vocabulary, places_, region_);
    describeDomains(findConditions(spaces_));
    append_range(region_.assumptions, arrays_.assumptions);
    for (const auto& [port, meaning] : zeros) {
      const std::string& name = spaces_.nameOf(port->copy);
      region_.assumptions.push_back({.text = fmt::format("{}: {} = 0", meaning, name),
                                     .condition = fmt::format("[{0}] -> {{ : {0} = 0 }}", name),
                                     .shapesCode = true});
    }
    describePorts();
    for (const std::string& header : vocabulary.headers)
      region_.source.prelude += fmt::format("#include <{}>\n", header);
    for (const std::string& definition : vocabulary.typedefs)
      region_.source.prelude += definition + "\n";
    region_.source.prelude += arrays_.records.definitions();
    return region_;
  }

private:
  void describeDomains(const Conditions& conditions) {
    region_.context = polly::stringFromIslObj(conditions.known);
    region_.assumptions = conditions.assumptions;
    isl::union_set all = isl::union_set::empty(nest_.scop().getIslCtx());
    for (auto [position, statement] : enumerate(region_.statements)) {
      isl::set domain = spaces_.domain(position);
      // Pieces that only hold where the model does not would slow every later analysis.
      if (const isl::set plain =
              domain.intersect_params(conditions.valid).coalesce().gist_params(conditions.valid);
          unsignedFromIslSize(plain.n_basic_set()) < unsignedFromIslSize(domain.n_basic_set()) &&
          isl_set_is_bounded(plain.get()))
        domain = plain;
      domain = isl::manage(isl_set_drop_unused_params(domain.remove_redundancies().release()));
      for (const auto [depth, iterator] : enumerate(statement.iterators))
        domain = isl::manage(
            isl_set_set_dim_name(domain.release(), isl_dim_set, depth, iterator.name.c_str()));
      statement.domain = polly::stringFromIslObj(domain);
      all = all.unite(domain);
    }
    region_.tree = {.type = NodeType::Domain,
                    .text = polly::stringFromIslObj(all),
                    .children = {subtree(0, region_.statements.size(), 0)}};
  }

  const Loop* loopAt(size_t statement, size_t depth) const {
    const std::vector<const Loop*>& loops = nest_.statements()[statement].loops;
    return depth < loops.size() ? loops[depth] : nullptr;
  }

  /// The end of the run of statements from `first` that share its loop at `depth`.
  size_t endOfLoop(size_t first, size_t end, size_t depth) const {
    size_t next = first + 1;
    while (next < end && loopAt(first, depth) && loopAt(next, depth) == loopAt(first, depth))
      ++next;
    return next;
  }

  std::string forEach(size_t first, size_t end, const std::string& suffix) const {
    std::vector<std::string> parts;
    for (size_t statement = first; statement < end; ++statement)
      parts.push_back(instanceOf(region_.statements[statement]) + suffix);
    return fmt::format("{{ {} }}", fmt::join(parts, "; "));
  }

  LoopDescription describeLoop(size_t first, size_t end, size_t depth) const {
    const Loop* loop = loopAt(first, depth);
    const std::string& name = spaces_.iteratorOf(loop).name;
    const auto* header = cast<BasicBlock>(nest_.outline().originals.lookup(loop->getHeader()));
    return {name,
            forEach(first, end,
                    fmt::format(" -> [({}{})]", nest_.facts().inductionOf(loop).step < 0 ? "-" : "",
                                name)),
            places_.of(*source_.loops.getLoopFor(header))};
  }

  /// The order of statements [first, end), which share `depth` loops.
  NodeDescription subtree(size_t first, size_t end, size_t depth) const {
    NodeDescription node;
    for (; loopAt(first, depth) && endOfLoop(first, end, depth) == end; ++depth)
      node.loops.push_back(describeLoop(first, end, depth));
    if (!node.loops.empty()) {
      node.type = NodeType::Band;
      node.children = {subtree(first, end, depth)};
    } else if (end - first > 1) {
      node.type = NodeType::Sequence;
      for (size_t from = first, to = 0; from < end; from = to) {
        to = endOfLoop(from, end, depth);
        node.children.push_back({.type = NodeType::Filter,
                                 .text = forEach(from, to, ""),
                                 .children = {subtree(from, to, depth)}});
      }
    }
    return node;
  }

  /// The names that some set or function of the region has as parameters.
  std::set<std::string> parameterNames() const {
    std::set<std::string> names;
    const auto collect = [&](StringRef text) {
      SmallVector<StringRef> listed;
      if (text.consume_front("["))
        SplitString(text.split(']').first, listed, ", ");
      for (const StringRef name : listed)
        names.insert(name.str());
    };
    collect(region_.context);
    for (const AssumptionDescription& assumption : region_.assumptions)
      collect(assumption.condition);
    for (const ArrayDescription& array : region_.arrays)
      for_each(array.extents, collect);
    for (const StatementDescription& statement : region_.statements) {
      collect(statement.domain);
      for (const AccessDescription& access : statement.accesses)
        collect(access.relation);
    }
    return names;
  }

  void describePorts() {
    const std::set<std::string> parameters = parameterNames();
    for (const Port& port : nest_.outline().ports) {
      if (port.kind == Port::Kind::Local)
        continue;
      const std::string& name = spaces_.nameOf(port.copy);
      const auto declared = arrays_.types.find(port.copy);
      const bool accessed = declared != arrays_.types.end();
      const Type type = accessed                          ? declared->second
                        : port.kind == Port::Kind::Number ? numberType(port.copy->getType())
                                                          : Type::pointerTo({});
      const std::optional<double> value = valuePassedFor(port.value);
      const Variable::Kind kind = port.kind == Port::Kind::Number ? Variable::Kind::Value
                                  : type.isPointer()              ? Variable::Kind::Memory
                                                                  : Variable::Kind::Result;
      region_.variables.push_back(
          {.name = name,
           .kind = kind,
           .type = type.kind == Type::Kind::Void ? Type::pointerTo({}) : type,
           .value = value});
      if (parameters.contains(name))
        region_.parameters.push_back({name, build::variable(name, type),
                                      value ? std::optional<long>(*value) : std::nullopt});
    }
  }

  Nest& nest_;
  Analyses& source_;
  const Places& places_;
  Names names_;
  Spaces spaces_;
  Arrays arrays_;
  RegionDescription region_;
};

void describeLoops(const Stretch& stretch, const LoopInfo& loops, const Places& places,
                   RegionDescription& region) {
  const Loop* around = loops.getLoopFor(stretch.entry());
  while (stretch.contains(around))
    around = around->getParentLoop();
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (!stretch.contains(loop))
      continue;
    ++region.loops;
    region.depth =
        std::max<int>(region.depth, loop->getLoopDepth() - (around ? around->getLoopDepth() : 0));
    include(region.lines, places.of(*loop).first);
    include(region.lines, places.of(*loop).last);
  }
  region.marked = places.source() && places.source()->marked(region.lines);
  if (around) {
    const int line = places.of(*around).first;
    region.note = fmt::format("It covers only part of a nest: the loop around it{} was left out.",
                              line ? fmt::format(", at line {},", line) : "");
  }
}

/// Bounds and pointers that the loops load again and again are taken from before them.
void assumeLoadsUnchanged(const Stretch& stretch, const Outline& outlined,
                          RegionDescription& region) {
  SetVector<std::string, std::vector<std::string>, std::set<std::string>> labels;
  for (const Port& port : outlined.ports) {
    const auto loadsMemory = [&](const Value* part) {
      return stretch.computes(part) && isa<LoadInst>(part) &&
             !isa<AllocaInst>(getUnderlyingObject(getLoadStorePointerOperand(part)));
    };
    if (port.kind != Port::Kind::Output && any_of(sliceOf({port.value}), loadsMemory)) {
      const std::string label = labelOf(port.value);
      labels.insert(label.empty()                     ? "a bound"
                    : port.kind == Port::Kind::Memory ? "the pointer " + label
                                                      : label);
    }
  }
  if (!labels.empty())
    region.assumptions.push_back(
        {fmt::format("no array that is written overlaps {}", fmt::join(labels, " or "))});
}

} // namespace

RegionDescription describeRegion(const Stretch& stretch, Analyses& analyses, const Places& places,
                                 ErrorPaths errorPaths) {
  const std::unique_ptr<Outline> outlined = outline(stretch, analyses);
  const auto gaps = assumeContiguous(*outlined);
  const std::string original = printModule(*outlined->module);
  const bool contracted = any_of(*outlined->module, [](const Function& function) {
    return function.getIntrinsicID() == Intrinsic::fmuladd;
  });
  spellOutRangeTests(*outlined->function);
  Nest nest(*outlined, places, errorPaths);
  if (all_of(nest.statements(),
             [](const NestStatement& statement) { return statement.loops.empty(); }))
    throw Unsupported("the loop never runs, or nothing uses what it computes", "store its result",
                      "no-effect");
  RegionDescription region = Describer(nest, analyses, places).describe(gaps);
  region.function = functionName(stretch.function());
  region.source.module = original;
  region.source.contracted = contracted;
  describeLoops(stretch, analyses.loops, places, region);
  assumeLoadsUnchanged(stretch, *outlined, region);
  return region;
}

} // namespace espalier::ir
