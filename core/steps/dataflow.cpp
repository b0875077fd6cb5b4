#include "core/steps/dataflow.h"

#include "core/legality/source_promises.h"
#include "core/model/library_calls.h"
#include "core/steps/twins.h"

namespace espalier {
namespace {

bool maySetErrno(const Statement& statement) {
  bool may = false;
  if (statement.body)
    forEachNode(*statement.body, [&](const Expr& node) {
      const auto is = [&](const char* stem) { return libraryFunctionOf(node).starts_with(stem); };
      may = may || (node.kind == Expr::Kind::Call && node.type.isFloating() &&
                    std::ranges::none_of(std::array{"fabs", "fmin", "fmax", "floor", "ceil"}, is));
    });
  return may;
}

} // namespace

Dataflow::Dataflow(const State& state, std::string aim)
    : program_(*state.program), aim_(std::move(aim)), order_(*state.program, state.tree) {
  requireSoundOrder(state, aim_);
  if (program_.region->threading.team)
    throw NotApplicable(fmt::format("cannot {}: each thread of a team runs the region", aim_));
}

void Dataflow::fail(int statement, const std::string& why) const {
  throw NotApplicable(fmt::format("cannot {}: {}", aim_, why),
                      program_.statements[statement].lines.first);
}

std::vector<Reference> Dataflow::accessesOf(const std::string& array, bool writes) const {
  std::vector<Reference> found;
  for (int index = 0; index < std::ssize(program_.statements); ++index)
    for (const Access& access : statement(index).accesses)
      if (access.array == array && access.writes() == writes && occurs(access.relation))
        found.push_back({index, &access});
  return found;
}

std::vector<Reference> Dataflow::readsOf(const std::string& array) const {
  return accessesOf(array, false);
}

std::vector<Reference> Dataflow::writesOf(const std::string& array) const {
  return accessesOf(array, true);
}

bool Dataflow::occurs(const isl::map& pairs) const {
  return !pairs.intersect_params(program_.context).is_empty();
}

isl::map Dataflow::earlierWrites(const Reference& read, const Reference& write) const {
  const auto touched = [](const Access& access) {
    return access.lifetime ? joinRanges(access.relation, *access.lifetime) : access.relation;
  };
  return touched(*read.access)
      .apply_range(touched(*write.access).reverse())
      .intersect(order_.inOrder(write.statement, read.statement).reverse())
      .coalesce();
}

void Dataflow::requireRepeatable(int producer) const {
  const Statement& own = statement(producer);
  if (!own.unknownCalls.empty() || own.touchesAnything)
    fail(producer, fmt::format("the effects of {} are not known", own.name));
  if (!own.bounds.empty() || !own.exits.empty() || !own.strides.empty())
    fail(producer,
         fmt::format("a loop around {} has an end or a step that is not affine", own.name));
  if (!own.threadBound.empty())
    fail(producer, fmt::format("{} must stay where it is, as {}", own.name, own.threadBound));
  if (own.exclusive)
    fail(producer, fmt::format("{} is atomic or critical", own.name));
}

void Dataflow::requireUnseen(const Array& array) const {
  for (int index = 0; index < std::ssize(program_.statements); ++index) {
    const Statement& other = statement(index);
    if (other.touchesAnything && program_.escapes(array))
      fail(index,
           fmt::format("{} may touch {} in a way that is not known", other.name, array.label));
    if (!clausesOn(program_, other, array).empty() || isPerThread(program_, array))
      fail(index, fmt::format("the source's threads have their own copies of {}", array.label));
  }
}

void Dataflow::requireUnchanged(const Reference& input, int consumer, const isl::map& needs) const {
  const Array& array = program_.array(input.access->array);
  const Statement& reader = statement(consumer);
  requireUnseen(array);
  for (const Reference& write : writesOf(array.name)) {
    const Statement& writer = statement(write.statement);
    isl::map before = order_.inOrder(write.statement, consumer);
    // With one write, a statement reads all that it needs before it writes.
    if (write.statement == consumer && std::ranges::count_if(reader.accesses, &Access::writes) > 1)
      before = before.unite(reader.domain.identity());
    const isl::map overwritten =
        input.access->relation.apply_range(write.access->relation.reverse())
            .intersect(order_.inOrder(input.statement, write.statement));
    // The source's directive vouches for the accesses that its loop had, and not for this one.
    const bool vouched = reader.share >= 0 && reader.share == writer.share &&
                         reader.share != statement(input.statement).share;
    if (vouched || occurs(needs.apply_range(overwritten).intersect(before.reverse())))
      fail(input.statement,
           fmt::format("{} reads {}, which {} changes before {} needs the result",
                       statement(input.statement).name, array.label, writer.name, reader.name));
  }
}

std::set<int> Dataflow::unneeded(std::set<int> producers, const std::set<const Access*>& replaced,
                                 const isl::union_set& repeated) const {
  const auto isNeeded = [&](int producer) {
    return std::ranges::any_of(statement(producer).accesses, [&](const Access& write) {
      const Array& array = program_.array(write.array);
      return write.writes() &&
             ((array.liveOut && !array.temporary) ||
              std::ranges::any_of(readsOf(array.name), [&](const Reference& read) {
                return !replaced.contains(read.access) && !producers.contains(read.statement) &&
                       occurs(earlierWrites(read, {producer, &write}));
              }));
    });
  };
  for (auto needed = producers.end();
       (needed = std::ranges::find_if(producers, isNeeded)) != producers.end();)
    producers.erase(needed);
  for (const int producer : producers)
    if (const Statement& own = statement(producer);
        maySetErrno(own) && !own.domain.intersect_params(program_.context)
                                 .is_subset(repeated.extract_set(own.domain.space())))
      fail(producer, fmt::format("a call in {} may set errno, and would no longer be made for the "
                                 "elements that nothing reads",
                                 own.name));
  return producers;
}

State withoutStatements(Program program, const Tree& tree, const isl::union_set& instances) {
  const isl::union_set dropped = instances.universe();
  std::set<std::string> written;
  std::erase_if(program.statements, [&](const Statement& statement) {
    if (dropped.extract_set(statement.domain.space()).is_empty())
      return false;
    for (const Access& access : statement.accesses)
      if (access.writes())
        written.insert(access.array);
    return true;
  });
  std::erase_if(program.arrays, [&](const Array& array) {
    return written.contains(array.name) &&
           std::ranges::none_of(program.statements, [&](const Statement& statement) {
             return std::ranges::count(statement.accesses, array.name, &Access::array) != 0;
           });
  });
  const isl::union_set kept = tree.as<Domain>()->instances.subtract(dropped);
  const Tree below =
      withTwinsInstead(pruned(tree.child(), kept), isl::union_map::empty(kept.ctx()), dropped);
  return asReference(std::move(program), Tree(Domain{kept}, below));
}

} // namespace espalier
