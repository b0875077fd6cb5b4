#include "core/legality/dependences.h"

#include "core/legality/data_bounds.h"
#include "core/legality/occurrence.h"
#include "core/legality/reduction.h"
#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"

#include <list>
#include <map>
#include <ranges>

namespace espalier {
namespace {

/// A statement's reads, or its writes, of one array.
struct Use {
  int statement;
  bool writes;
  std::string reduction; ///< The operator, if these are the updates of a reorderable reduction.
  isl::map touched;      ///< { Statement[] -> [subscripts, lifetime] }
};

std::map<std::string, std::vector<Use>> usesByArray(const Program& program) {
  std::map<std::string, std::vector<Use>> uses;
  for (int index = 0; const Statement& statement : program.statements) {
    const std::optional<Reduction> reduction = reorderableReduction(statement);
    for (int position = 0; const Access& access : statement.accesses) {
      const bool updates = reduction && std::ranges::count(reduction->accesses, position) != 0;
      const isl::map touched =
          access.lifetime ? joinRanges(access.relation, *access.lifetime) : access.relation;
      const Use use{index, access.writes(), updates ? toString(reduction->op) : "",
                    touched.intersect_params(program.context)};
      std::vector<Use>& known = uses[access.array];
      const auto twin = std::ranges::find_if(known, [&](const Use& other) {
        return other.statement == index && other.writes == use.writes &&
               other.reduction == use.reduction;
      });
      if (twin == known.end())
        known.push_back(use);
      else
        twin->touched = twin->touched.unite(use.touched);
      ++position;
    }
    ++index;
  }
  return uses;
}

/// Whether it keeps its order with statements that it shares no array with.
bool isTied(const Statement& statement) {
  return !statement.unknownCalls.empty() || statement.touchesAnything || !statement.exits.empty();
}

struct Remembered {
  std::weak_ptr<const Program> program;
  Order reference;
  std::optional<Dependences> dependences;
};

/// Steps copy what they leave alone, and copies of an isl object share it.
bool touchesTheSame(const Statement& own, const Statement& other) {
  const auto lifetimeOf = [](const Access& access) {
    return access.lifetime ? access.lifetime->get() : nullptr;
  };
  return own.domain.get() == other.domain.get() && own.body == other.body &&
         own.reassociated == other.reassociated &&
         std::ranges::equal(own.accesses, other.accesses, [&](const Access& a, const Access& b) {
           return a.relation.get() == b.relation.get() && lifetimeOf(a) == lifetimeOf(b) &&
                  a.array == b.array && a.kind == b.kind && a.reference == b.reference;
         });
}

/// What orders the instances of two statements, each of which stands in one place: the values of
/// their shared loops, and then which comes first.
using Relation = std::pair<std::vector<isl::pw_aff>, std::strong_ordering>;

Relation relationOf(const Placement& a, const Placement& b) {
  const std::size_t shared = sharedLevels(a, b);
  Relation relation{{},
                    shared < a.levels.size()
                        ? a.levels[shared].place.member <=> b.levels[shared].place.member
                        : std::strong_ordering::equal};
  for (std::size_t level = 0; level < shared; ++level)
    if (a.levels[level].value)
      relation.first.insert(relation.first.end(), {*a.levels[level].value, *b.levels[level].value});
  return relation;
}

/// An earlier program, whose dependences hold for the statements that no step has changed since.
class Precedent {
public:
  Precedent(const Remembered& earlier, const Program& program, const Order& reference)
      : earlier_(earlier), reference_(reference), same_(program.statements.size(), false) {
    const std::shared_ptr<const Program> other = earlier.program.lock();
    if (other->region != program.region || other->context.get() != program.context.get())
      return;
    const auto count = std::min(std::ssize(same_), std::ssize(other->statements));
    for (int position = 0; position < count; ++position)
      same_[position] = touchesTheSame(program.statements[position], other->statements[position]) &&
                        reference.of(position).size() == 1 &&
                        earlier.reference.of(position).size() == 1;
  }

  bool covers(int source, int sink) const {
    if (!same_[source] || !same_[sink])
      return false;
    const Relation now = relationOf(reference_.of(source)[0], reference_.of(sink)[0]);
    const Relation then =
        relationOf(earlier_.reference.of(source)[0], earlier_.reference.of(sink)[0]);
    return now.second == then.second &&
           std::ranges::equal(now.first, then.first, [](const auto& left, const auto& right) {
             return isl_pw_aff_plain_is_equal(left.get(), right.get()) == isl_bool_true;
           });
  }

  /// Null if there are none.
  const StatementDependences* find(const std::pair<int, int>& statements) const {
    const auto key = [](const StatementDependences& one) {
      return std::pair(one.source, one.sink);
    };
    const auto found = std::ranges::lower_bound(*earlier_.dependences, statements, {}, key);
    return found != earlier_.dependences->end() && key(*found) == statements ? &*found : nullptr;
  }

private:
  const Remembered& earlier_;
  const Order& reference_;
  std::vector<bool> same_;
};

class Analysis {
public:
  Analysis(const Program& program, const Order& reference, std::vector<Precedent> precedents)
      : program_(program), reference_(reference), precedents_(std::move(precedents)) {}

  Dependences run() {
    for (const auto& [array, uses] : usesByArray(program_))
      for (const Use& source : uses)
        for (const Use& sink : uses)
          if ((source.writes || sink.writes) && !isKnown(source.statement, sink.statement))
            addConflicts(array, source, sink);
    addControl();
    if (program_.region->dependences)
      addStated(isl::union_map(islContext(), *program_.region->dependences));
    Dependences all;
    for (auto& [statements, dependences] : found_) {
      StatementDependences& entry = all.emplace_back(std::move(dependences));
      if (known_[statements])
        continue;
      entry.ordered = entry.ordered.coalesce();
      entry.ordered.foreach_basic_map(
          [&](isl::basic_map piece) { entry.pieces.emplace_back(piece, iteratorGaps(piece)); });
    }
    return all;
  }

private:
  /// Takes the pair's dependences over from an earlier program, if one has them.
  bool isKnown(int source, int sink) {
    const auto [entry, isNew] = known_.try_emplace({source, sink}, false);
    const auto covers = [&](const Precedent& one) { return one.covers(source, sink); };
    if (const auto found = isNew ? std::ranges::find_if(precedents_, covers) : precedents_.end();
        found != precedents_.end()) {
      entry->second = true;
      if (const StatementDependences* dependences = found->find(entry->first))
        found_.emplace(entry->first, *dependences);
    }
    return entry->second;
  }

  const isl::map& earlier(int source, int sink) {
    const auto known = earlier_.find({source, sink});
    return known != earlier_.end()
               ? known->second
               : earlier_.emplace(std::pair(source, sink), reference_.inOrder(source, sink))
                     .first->second;
  }

  void addConflicts(const std::string& array, const Use& source, const Use& sink) {
    const isl::map& order = earlier(source.statement, sink.statement);
    if (isl_map_plain_is_empty(order.get()) == isl_bool_true)
      return;
    const isl::map pairs = source.touched.apply_range(sink.touched.reverse()).intersect(order);
    const DependenceKind kind = !source.writes ? DependenceKind::Anti
                                : sink.writes  ? DependenceKind::Output
                                               : DependenceKind::Flow;
    add(source.statement, sink.statement,
        {kind, array, pairs, !source.reduction.empty() && source.reduction == sink.reduction});
  }

  /// Adds the order that unknown effects and early exits call for.
  void addControl() {
    const auto count = static_cast<int>(program_.statements.size());
    for (int one = 0; one < count; ++one) {
      const Statement& own = program_.statements[one];
      if (!isTied(own))
        continue;
      for (int other = 0; other < count; ++other) {
        const std::optional<int> shared = tiedWithin(own, program_.statements[other]);
        if (shared)
          keepOrder(one, other, *shared);
        if (shared && one != other)
          keepOrder(other, one, *shared);
      }
    }
  }

  /// If instances of the two must keep their order: how many outer iterators they then have equal.
  std::optional<int> tiedWithin(const Statement& own, const Statement& other) const {
    const auto escapes = [&](const Access& access) {
      return program_.escapes(program_.array(access.array));
    };
    const bool opaque = other.touchesAnything || !other.unknownCalls.empty();
    if ((opaque && (own.touchesAnything || !own.unknownCalls.empty())) ||
        (own.touchesAnything && std::ranges::any_of(other.accesses, escapes)))
      return 0;
    for (const std::string& name : own.exits)
      if (const DataBound* exit = findExit(other, name))
        return exit->iterator;
    return std::nullopt;
  }

  void keepOrder(int source, int sink, int shared) {
    const isl::set& from = program_.statements[source].domain;
    const isl::set& to = program_.statements[sink].domain;
    isl::map pairs =
        allPairs(from, to).intersect(earlier(source, sink)).intersect_params(program_.context);
    for (int position = 0; position < shared; ++position)
      pairs = pairs.intersect(
          equalMap(dimension(from.space(), position), dimension(to.space(), position)));
    add(source, sink, {DependenceKind::Flow, "", pairs});
  }

  void addStated(const isl::union_map& stated) {
    for (const isl::map& map : mapsOf(stated.intersect_params(program_.context))) {
      const int source = program_.indexOf(map.space().domain());
      const int sink = program_.indexOf(map.space().range());
      if (source < 0 || sink < 0)
        continue;
      isl::map pairs = map.intersect_domain(program_.statements[source].domain)
                           .intersect_range(program_.statements[sink].domain);
      if (source == sink)
        pairs = pairs.subtract(pairs.domain().identity());
      add(source, sink, {DependenceKind::Flow, "", pairs});
    }
  }

  void add(int source, int sink, Dependence dependence) {
    dependence.pairs =
        withinStrides(dependence.pairs, program_.statements[source], program_.statements[sink])
            .coalesce();
    if (dependence.pairs.is_empty())
      return;
    StatementDependences& entry =
        found_
            .try_emplace(
                {source, sink},
                StatementDependences{source, sink, {}, isl::map::empty(dependence.pairs.space())})
            .first->second;
    if (!dependence.reorderable)
      entry.ordered = entry.ordered.unite(dependence.pairs);
    entry.parts.push_back(std::move(dependence));
  }

  const Program& program_;
  const Order& reference_;
  std::vector<Precedent> precedents_;
  std::map<std::pair<int, int>, bool> known_;
  std::map<std::pair<int, int>, isl::map> earlier_;
  std::map<std::pair<int, int>, StatementDependences> found_;
};

std::list<Remembered>& allRemembered() {
  islContext(); // Made first, it outlives the list.
  thread_local std::list<Remembered> all;
  return all;
}

Remembered& remembered(const std::shared_ptr<const Program>& program) {
  std::list<Remembered>& all = allRemembered();
  all.remove_if([](const Remembered& entry) { return entry.program.expired(); });
  const auto found =
      std::ranges::find(all, program, [](const Remembered& entry) { return entry.program.lock(); });
  return found != all.end()
             ? *found
             : all.emplace_back(Remembered{program, Order(*program, program->reference)});
}

/// The latest programs whose dependences all come from accesses.
std::vector<Precedent> precedentsFor(const Program& program, const Order& reference) {
  constexpr std::size_t most = 6;
  std::vector<Precedent> precedents;
  if (program.region->dependences || std::ranges::any_of(program.statements, isTied))
    return precedents;
  for (const Remembered& earlier : allRemembered() | std::views::reverse)
    if (earlier.dependences && !earlier.program.expired() && precedents.size() < most)
      precedents.emplace_back(earlier, program, reference);
  return precedents;
}

} // namespace

const Order& referenceOrder(const std::shared_ptr<const Program>& program) {
  return remembered(program).reference;
}

const Dependences& dependencesOf(const std::shared_ptr<const Program>& program) {
  Remembered& entry = remembered(program);
  if (!entry.dependences)
    entry.dependences =
        Analysis(*program, entry.reference, precedentsFor(*program, entry.reference)).run();
  return *entry.dependences;
}

void forEachDependence(const Dependences& dependences, const Order& order, const Path& node,
                       const std::function<void(const StatementDependences&, const Placement&,
                                                const Placement&, const isl::map&)>& visit) {
  for (const StatementDependences& between : dependences) {
    const auto sources = order.of(between.source);
    const auto sinks = order.of(between.sink);
    for (const Placement& source : sources) {
      for (const Placement& sink : sinks) {
        if (!isPrefix(node, source.leaf) || !isPrefix(node, sink.leaf))
          continue;
        isl::map pairs = between.ordered;
        if (sources.size() > 1)
          pairs = pairs.intersect_domain(source.instances);
        if (sinks.size() > 1)
          pairs = pairs.intersect_range(sink.instances);
        visit(between, source, sink, pairs);
      }
    }
  }
}

} // namespace espalier
