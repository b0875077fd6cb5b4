// Overlapped tiles: each iteration of a loop computes the elements of an array that it reads, into
// a buffer of its own. Elements that several iterations read are computed by each of them.

#include "core/legality/flatten.h"
#include "core/steps/dataflow.h"
#include "core/steps/steps.h"
#include "core/steps/twins.h"

namespace espalier {
namespace {

/// Sums and local variables settle in a few rounds. A recurrence needs more in every round.
constexpr int mostRounds = 6;

/// `values` without its first `count` outputs.
isl::map without(const isl::map& values, unsigned count) {
  return isl::manage(isl_map_project_out(values.copy(), isl_dim_out, 0, count));
}

class Mover {
public:
  Mover(const State& state, const Array& array, const LoopRef& loop)
      : state_(state), array_(array), loop_(loop),
        aim_(fmt::format("compute {} at {}", array.label, nameOf(state, loop))), flow_(state, aim_),
        order_(flow_.order()), reads_(accessesBelow(state, order_, loop)) {}

  State run() {
    std::erase_if(reads_, [&](const LoopAccess& use) { return use.access->array != array_.name; });
    findFork();
    for (const LoopAccess& read : reads_)
      addWritersOf(referenceOf(read), read.iteration.reverse());
    for (int round = 0; grown_; ++round) {
      if (round == mostRounds)
        fail("its elements are computed from each other, so each iteration would need all before");
      grown_ = false;
      for (const auto& [producer, needed] : std::map(needs_))
        for (const Access& access : flow_.statement(producer).accesses)
          if (!access.writes() && isOwn({producer, &access}))
            addWritersOf({producer, &access}, needed);
    }
    for (const auto& [producer, needed] : needs_)
      requireMovable(producer, needed);
    return moved();
  }

private:
  [[noreturn]] void fail(const std::string& why) const {
    refuse(state_, loop_, fmt::format("cannot {}: {}", aim_, why));
  }

  static Reference referenceOf(const LoopAccess& use) {
    return {use.placement->statement, use.access};
  }
  const Placement& consumer() const { return *reads_.front().placement; }
  const Placement& placementOf(int statement) const {
    if (order_.of(statement).size() != 1)
      flow_.fail(statement, flow_.statement(statement).name +
                                " stands in several places. Take this step before cutting it");
    return order_.of(statement).front();
  }

  /// Finds the level at which the way to the producers leaves that to the loop.
  void findFork() {
    if (reads_.empty())
      fail("the loop does not read it");
    flow_.requireUnseen(array_);
    std::optional<std::size_t> deepest;
    for (const LoopAccess& read : reads_) {
      if (read.access->writes())
        fail("the loop writes it");
      if (read.access->inBound)
        fail("the bound of a loop reads it");
      requireRewritable(state_, order_, read, aim_);
      for (const Reference& write : flow_.writesOf(array_.name)) {
        const Placement& writer = placementOf(write.statement);
        const std::size_t shared = sharedLevels(*read.placement, writer);
        if (flow_.occurs(sameIteration(flow_.earlierWrites(referenceOf(read), write),
                                       *read.placement, writer, shared)))
          deepest = std::max(deepest.value_or(0), shared);
      }
    }
    if (!deepest)
      fail("no nest before the loop writes what it reads");
    fork_ = *deepest;
  }

  bool isAtFork(int statement) const {
    const Placement& placement = placementOf(statement);
    return sharedLevels(placement, consumer()) == fork_ &&
           placement.levels[fork_].place.member < consumer().levels[fork_].place.member;
  }

  /// Whether the read is of the array, or of a variable that only a producer's nest writes for it.
  bool isOwn(const Reference& read) const {
    if (read.access->array == array_.name)
      return true;
    return read.access->lifetime &&
           std::ranges::all_of(flow_.writesOf(read.access->array), [&](const Reference& write) {
             return !flow_.occurs(flow_.earlierWrites(read, write)) ||
                    sharedLevels(placementOf(write.statement), placementOf(read.statement)) > fork_;
           });
  }

  /// `readers` is { [iteration] -> Reader[] }.
  void addWritersOf(const Reference& read, const isl::map& readers) {
    const Placement& reader = placementOf(read.statement);
    isl::set unwritten = readers.range().intersect(read.access->relation.domain());
    for (const Reference& write : flow_.writesOf(read.access->array)) {
      const isl::map all = flow_.earlierWrites(read, write);
      if (!flow_.occurs(all) || !isAtFork(write.statement))
        continue;
      const isl::map pairs = sameIteration(all, reader, placementOf(write.statement), fork_);
      if (write.access->kind == AccessKind::Write && !write.access->conditional)
        unwritten = unwritten.subtract(pairs.domain());
      const isl::map needed = readers.apply_range(pairs).coalesce();
      if (!flow_.occurs(needed))
        continue;
      const auto [known, isNew] = needs_.try_emplace(write.statement, needed);
      if (isNew || !needed.is_subset(known->second)) {
        known->second = known->second.unite(needed).coalesce();
        grown_ = true;
      }
    }
    own_.insert(read.access->array);
    if (read.access->array == array_.name && flow_.occurs(unwritten.identity()))
      flow_.fail(read.statement,
                 fmt::format("{} may read an element of it that the nests before do not write",
                             flow_.statement(read.statement).name));
  }

  void requireMovable(int producer, const isl::map& needed) const {
    const Statement& statement = flow_.statement(producer);
    flow_.requireRepeatable(producer);
    for (const Access& access : statement.accesses) {
      if (own_.contains(access.array) && (access.writes() || isOwn({producer, &access})))
        requireRewritable(state_, statement, access, aim_);
      else if (access.writes() || own_.contains(access.array))
        flow_.fail(producer, fmt::format("{} also writes {}", statement.name,
                                         state_.program->array(access.array).label));
      else
        for (const LoopAccess& read : reads_)
          flow_.requireUnchanged({producer, &access}, read.placement->statement,
                                 read.iteration.apply_range(needed));
    }
  }

  /// A producer as it runs in the loop. Its first iterators count the loops that it has entered.
  struct Moved {
    Statement statement;
    isl::map projection; ///< { Moved[] -> Producer[] }
    isl::map iteration;  ///< { Moved[] -> [values of the loops down to this one] }
  };

  Moved movedCopy(int producer, const std::string& name, const Program& program) const {
    const Statement& old = flow_.statement(producer);
    const isl::map shared = placementOf(producer).values(fork_);
    const isl::map entered = without(needs_.at(producer).reverse(), shared.range_tuple_dim());
    const isl::set values = entered.range();
    std::vector<LoopRef> loops = loopsAround(state_.tree, loop_);
    loops.push_back(loop_);
    loops.erase(loops.begin(), loops.begin() + shared.range_tuple_dim());

    // A loop over tiles is counted in tiles, so that the domain has no holes.
    isl::multi_aff scaled = values.space().identity_multi_aff_on_domain();
    std::vector<Iterator> counters;
    std::set<std::string> taken = takenNames(program);
    for (int position = 0; const LoopRef& loop : loops) {
      const long size = std::max(loopAt(state_.tree, loop).tileSize, 1L);
      const isl::pw_aff remainder = dimension(values.space(), position).mod(size);
      if (values.is_subset(remainder.eq_set(values.space().zero_aff_on_domain())))
        scaled = scaled.set_at(position, scaled.at(position).scale(size));
      ++position;
      counters.push_back(
          {*taken.insert(unusedName(taken, nameOf(state_, loop) + "_number")).first, longType()});
    }
    const auto extra = static_cast<int>(loops.size());
    const isl::set instances = isl::manage(isl_set_set_tuple_name(
        entered.preimage_range(scaled).reverse().wrap().flatten().release(), name.c_str()));
    const isl::map projection = projectionOnto(old, name, extra);
    isl::map counted = toNothing(instances);
    for (int position = 0; position < extra; ++position)
      counted = joinRanges(counted, dimension(instances.space(), position).as_map());
    Moved moved{twinOf(old, projection, instances.coalesce()), projection,
                joinRanges(projection.apply_range(shared), counted.apply_range(scaled.as_map()))};
    moved.statement.share = -1;
    moved.statement.iterators.insert(moved.statement.iterators.begin(), counters.begin(),
                                     counters.end());
    return moved;
  }

  /// Gives the array, or a local variable, a buffer for each iteration.
  void redirectAll(Program& program, std::vector<Moved>& producers, const Array& array) const {
    std::vector<std::pair<Access*, isl::map>> uses; // Each with its iteration.
    for (Moved& moved : producers)
      for (Access& access : moved.statement.accesses)
        if (access.array == array.name)
          uses.emplace_back(&access, moved.iteration);
    for (const LoopAccess& read : reads_)
      if (array.name == array_.name)
        uses.emplace_back(&program.statements[read.placement->statement].accesses[read.position],
                          read.iteration);
    std::optional<isl::map> needed;
    for (const auto& [access, iteration] : uses) {
      const isl::map own = access->relation.apply_domain(iteration);
      needed = needed ? needed->unite(own) : own;
    }
    const Buffer buffer = makeBuffer(program, array.name + "_tile", array.type, needed.value());
    program.arrays.push_back(buffer.array);
    for (const auto& [access, iteration] : uses)
      redirect(*access, buffer, joinRanges(iteration, access->relation),
               array.name == array_.name ? iteration : joinRanges(iteration, *access->lifetime));
  }

  /// The producers' loops, under names that those around them do not have, and on one thread.
  Tree nestOf(const std::vector<Moved>& producers) const {
    const isl::ctx context = state_.program->context.ctx();
    isl::union_map projections = isl::union_map::empty(context);
    for (const Moved& moved : producers)
      projections = projections.unite(moved.projection);
    const Path& sequence = consumer().levels[fork_].place.band;
    const isl::union_set instances =
        instancesAt(state_.tree, sequence).intersect(projections.range());
    Tree nest = withTwinsInstead(pruned(state_.tree.at(sequence), instances), projections,
                                 state_.tree.as<Domain>()->instances.universe());
    nest.walk([&](const Tree& node, const Path&) {
      const auto* band = node.as<Band>();
      if (node.as<Guard>() || node.as<Context>() || (band && band->isolated))
        fail("the nest that computes it has isolated tiles, a guard or a context. Take this step "
             "first");
    });
    std::set<std::string> around;
    for (const LoopRef& loop : loopsAbove(state_.tree, loop_.band + 0))
      if (loop <= loop_)
        std::ranges::copy(loopAt(state_.tree, loop).names, std::inserter(around, around.end()));
    std::set<std::string> taken = loopNames(state_.tree);
    for (const LoopRef& loop : allLoops(nest))
      nest = withLoop(nest, loop, [&](Loop& own) {
        own.parallel = false;
        for (std::string& name : own.names)
          if (around.contains(name))
            name = *taken.insert(unusedName(taken, name + "_2")).first;
      });
    return nest;
  }

  State moved() const {
    std::set<int> candidates;
    std::set<const Access*> replaced;
    isl::union_set repeated = isl::union_set::empty(state_.program->context.ctx());
    for (const auto& [producer, needed] : needs_) {
      candidates.insert(producer);
      repeated = repeated.unite(needed.range());
    }
    for (const LoopAccess& read : reads_)
      replaced.insert(read.access);
    const std::set<int> gone = flow_.unneeded(candidates, replaced, repeated);

    Program program = *state_.program;
    std::vector<Moved> producers;
    isl::union_set dropped = isl::union_set::empty(repeated.ctx());
    for (const int producer : candidates) {
      const Statement& old = flow_.statement(producer);
      producers.push_back(movedCopy(
          producer, gone.contains(producer) ? old.name : twinName(program, old.name), program));
      if (gone.contains(producer))
        dropped = dropped.unite(old.domain);
    }
    for (const std::string& name : own_)
      redirectAll(program, producers, state_.program->array(name));

    auto [tree, band] = ownBand(state_.tree, loop_);
    const Path body = band + 0;
    requireOutsideLoopsOnData(*state_.program, {tree, body});
    const Branch rest(instancesAt(tree, body).universe(), tree.at(body));
    isl::union_map iterations = isl::union_map::empty(repeated.ctx());
    for (const Moved& moved : producers) {
      iterations = iterations.unite(moved.iteration);
      program.statements.push_back(moved.statement);
    }
    tree = admit(tree, body, iterations)
               .replaced(body,
                         sequenceOf({{iterations.domain().universe(), nestOf(producers)}, rest}));
    return withoutStatements(std::move(program), tree, dropped);
  }

  const State& state_;
  const Array& array_;
  LoopRef loop_;
  std::string aim_;
  Dataflow flow_;
  const Order& order_;
  std::vector<LoopAccess> reads_;
  std::size_t fork_ = 0;
  std::map<int, isl::map> needs_; ///< By statement: { [iteration] -> Producer[] }.
  std::set<std::string> own_;     ///< The array, and the local variables that move with it.
  bool grown_ = false;
};

Proposal proposeComputeAt(const State& state, const Selection& selection) {
  const LoopRef loop = selectedLoop(selection);
  for (const Statement* statement : state.program->statementsIn(instancesAt(state.tree, loop.band)))
    for (const Access& access : statement->accesses)
      if (const Array& array = state.program->array(access.array);
          !access.writes() && array.rank() > 0 && !array.liveOut && state.program->writes(array))
        return {.editable = array.name + " " + loopTarget(state, loop)};
  refuse(state, loop, nameOf(state, loop) + " reads no array that the region computes for it");
}

} // namespace

StepList computeAtSteps() {
  return {{{"compute-at",
            {arg::array(), arg::loop()},
            "Storage",
            "Makes each iteration of LOOP compute the elements of ARRAY that it reads, into a "
            "buffer of that size. Where tiles overlap, each computes its own."},
           [](const State& state, Arguments& arguments) {
             const Array& array = arguments.array();
             return Mover(state, array, arguments.loop()).run();
           },
           proposeComputeAt}};
}

} // namespace espalier
