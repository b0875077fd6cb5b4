#include "core/search/planner/cost.h"

#include "core/lower/lanes.h"
#include "core/lower/memory_use.h"
#include "core/search/log.h"
#include "core/search/planner/block_cost.h"
#include "core/search/planner/traffic.h"

#include <numeric>
#include <ranges>

namespace espalier::planner {
namespace {

constexpr double loopStartCycles = 6;
/// From a store to a load of the same element.
constexpr double reloadCycles = 10;
constexpr double forkCycles = 5000;
constexpr double allocationCycles = 250;
/// A large buffer comes fresh from the system, which clears each page when it is first touched.
constexpr double recycledBytes = 4e6;
constexpr double freshCyclesPerByte = 1;
/// A compiler's own vector loop first tests for overlaps, and is not always made.
constexpr double doubtOfCompiler = 1.15;
/// The part of the shorter of computing and loading that does not overlap with the longer.
constexpr double unhidden = 0.3;

using Shapes = std::vector<const StatementShape*>;

/// The statements that stand directly in one loop, as the processor runs them.
class Body {
public:
  Body(const Survey& survey, const Target& target, const Shapes& members)
      : survey_(survey), target_(target), members_(members),
        main_(**std::ranges::max_element(members, {}, &StatementShape::instances)),
        loops_(main_.loops) {}

  Estimate run() {
    for (const StatementShape* member : members_)
      work_ += workOf(*member->statement);
    if (loops_.empty())
      return {work_.operations, 0};
    findBlock();
    InnerLoop inner{.operations = std::max(work_.operations, 1.0), .calls = work_.calls};
    for (const StatementShape* member : members_)
      for (const AccessShape& access : member->accesses)
        describe(*member, access, inner);
    const bool carried = recurs();
    // All that a recurrence computes may wait for its last result.
    if (carried && inner.latency == 0)
      inner.latency = 2 * recurringOperations() + reloadCycles;
    // Masks take instructions of their own.
    constexpr double underMasks = 1.5;
    inner.operations *= lanes_ && work_.conditions ? underMasks : 1;
    const long width = std::max(target_.vectorBytes / widest_, 1L);
    const bool byCompiler = !lanes_ && !carried && compilerFindsVectors();
    if (byCompiler) {
      lanes_ = serial_;
      for (Operand& operand : inner.operands)
        operand.inLanes = true;
    }
    inner.width = lanes_ ? width : 1;
    inner.lanes.length = lanes_ ? std::lround(loops_[*lanes_].trips) : 1;
    inner.rows.length = rows_;
    const long vectors = std::max(held_ / inner.width, 1L);
    double cycles =
        main_.instances * cyclesEach(inner, rows_, vectors) * (byCompiler ? doubtOfCompiler : 1);
    cycles += diagonalCycles();
    for (const LoopShape& loop : loops_ | std::views::take(serial_ + 1))
      cycles +=
          loop.runs * loopStartCycles * (loop.loop->vector || loop.loop->tileSize > 0 ? 2 : 1);
    return {cycles, main_.instances * inner.operations / static_cast<double>(2 * width)};
  }

private:
  /// Whether the statement updates one element in all iterations of the loop.
  bool sumsAlong(const StatementShape& shape, const AccessShape& write, std::size_t level) const {
    return write.access->writes() && write.stride(shape.loops[level]) == Stride::Zero &&
           std::ranges::any_of(shape.accesses, [&](const AccessShape& read) {
             return !read.access->writes() && read.access->array == write.access->array;
           });
  }

  /// The same, unless each iteration has a variable of its own.
  bool addsUpAlong(const Placement& placement, const AccessShape& write,
                   const StatementShape& shape, std::size_t level) const {
    const LoopRef& loop = loops_[level].place;
    return sumsAlong(shape, write, level) && placement.levelOf(loop) >= 0 &&
           (!write.access->lifetime || survey_.accumulates(placement, *write.access, loop));
  }

  /// Whether it is an integer that the body only adds to, which compilers do in any order.
  bool onlyCounts(const std::string& name) const {
    const Array& array = survey_.state().program->array(name);
    long otherUses = array.rank() == 0 && array.type.isInteger() ? 0 : 1;
    for (const StatementShape* member : members_) {
      if (!member->statement->body)
        return false;
      forEachNode(*member->statement->body, [&](const Expr& node) {
        const bool adds = node.kind != Expr::Kind::Assign || node.op == Operator::Add ||
                          node.op == Operator::Subtract;
        otherUses += (node == array.element ? 1 : 0) -
                     (node.stores() && adds && node[0] == array.element ? 1 : 0);
      });
    }
    return otherUses == 0;
  }

  /// Whether the iterations of the serial loop wait for each other. Compilers see through a scalar
  /// that each iteration writes before it reads it.
  bool recurs() const {
    if (loops_[serial_].loop->vector || !survey_.carriesBackward(loops_[serial_].place))
      return false;
    std::set<std::string> written;
    std::set<std::string> exposed;
    for (const StatementShape* member : members_) {
      for (const AccessShape& one : member->accesses)
        if (!one.access->writes() &&
            (!one.subscripts.empty() || !written.contains(one.access->array)))
          exposed.insert(one.access->array);
      for (const Access& access : member->statement->accesses)
        if (access.writes() && !onlyCounts(access.array))
          written.insert(access.array);
    }
    return std::ranges::any_of(written,
                               [&](const std::string& name) { return exposed.contains(name); });
  }

  /// Statements that stand beside a recurrence, and share no array with it, do not lengthen it.
  double recurringOperations() const {
    if (members_.size() == 1)
      return work_.operations;
    double most = 0;
    for (const std::vector<const Placement*>& group : survey_.groups(loops_[serial_].place)) {
      double operations = 0;
      for (const Placement* one : group)
        operations += workOf(survey_.statementOf(*one)).operations;
      most = std::max(most, operations);
    }
    return std::min(most, work_.operations);
  }

  /// The loop around the short loops that holdRegisterTiles would turn into a block.
  std::optional<std::size_t> aroundRegisterTile() const {
    constexpr double mostElements = 512;
    const auto write = std::ranges::find_if(
        main_.accesses, [](const AccessShape& one) { return one.access->writes(); });
    const bool tiled = std::ranges::any_of(loops_, [&](const LoopShape& loop) {
      return survey_.state().tree.at(loop.place.band).as<Band>()->isolated.has_value();
    });
    if (members_.size() > 1 || write == main_.accesses.end() || !tiled)
      return std::nullopt;
    double elements = 1;
    for (std::size_t level = loops_.size(); level-- > 0 && elements <= mostElements;) {
      if (loops_[level].loop->vector || loops_[level].loop->tileSize > 0)
        break;
      if (loops_[level].trips > 1 && sumsAlong(main_, *write, level))
        return elements > 1 ? std::optional(level) : std::nullopt;
      elements *= loops_[level].trips;
    }
    return std::nullopt;
  }

  /// Finds the innermost loop that stays one, and the loops whose iterations run together in it.
  void findBlock() {
    constexpr double longestStrip = 16;
    const std::optional<std::size_t> tile = aroundRegisterTile();
    tiled_ = tile.has_value();
    serial_ = tile.value_or(loops_.size() - 1);
    const auto disappears = [&](const LoopShape& loop) {
      const bool isStrip =
          loop.trips <= longestStrip && std::ranges::any_of(loops_, [&](const LoopShape& outer) {
            return static_cast<double>(outer.loop->tileSize) == loop.trips;
          });
      return loop.trips == 1 || (!loop.loop->vector &&
                                 (loop.constant || isStrip || loop.loop->type == LoopType::Unroll));
    };
    while (!tile && serial_ > 0 && disappears(loops_[serial_]))
      --serial_;
    for (std::size_t level = loops_.size(); level-- > 0;) {
      const LoopShape& loop = loops_[level];
      const long trips = std::lround(loop.trips);
      const bool inTile = tile && level + 1 == loops_.size() && walksInSequence(level);
      if (!lanes_ && (inTile || loop.loop->vector)) {
        lanes_ = level;
        held_ = inTile ? trips : loop.loop->held;
      } else if (level > serial_ || (loop.loop->vector && loop.loop->held > 1)) {
        rowLoops_.push_back(level);
        rows_ *= level > serial_ ? trips : std::min(trips, loop.loop->held);
      }
    }
  }

  /// The register tiles that a diagonal cuts run as plain loops.
  double diagonalCycles() const {
    constexpr double cyclesInPlainLoop = 0.7;
    if (!tiled_ || serial_ + 3 != loops_.size() ||
        !survey_.isRagged(loops_.back().place, {loops_[serial_ + 1].place}))
      return 0;
    const double span =
        std::inner_product(loops_.back().direction.begin(), loops_.back().direction.end(),
                           loops_.front().extents.begin(), 0.0);
    return main_.instances * cyclesInPlainLoop *
           std::min(static_cast<double>(held_) / std::max(std::abs(span), 1.0), 1.0);
  }

  bool walksInSequence(std::size_t level) const {
    return std::ranges::all_of(members_, [&](const StatementShape* member) {
      return std::ranges::all_of(member->accesses, [&](const AccessShape& access) {
        return access.stride(member->loops[level]) != Stride::Large;
      });
    });
  }

  bool compilerFindsVectors() const {
    return work_.calls == 0 && !work_.roots &&
           std::ranges::none_of(loops_ | std::views::drop(serial_ + 1), &LoopShape::ragged) &&
           walksInSequence(serial_) &&
           std::ranges::all_of(members_, [](const StatementShape* member) {
             return member->statement->exits.empty() && member->statement->strides.empty();
           });
  }

  void describe(const StatementShape& shape, const AccessShape& access, InnerLoop& inner) {
    const auto stride = [&](std::size_t level) { return access.stride(shape.loops[level]); };
    const auto moves = [&](std::size_t level) { return stride(level) != Stride::Zero; };
    const Array& array = survey_.state().program->array(access.access->array);
    const Type& type = array.type;
    widest_ = std::max(widest_, fitsLanes(type) ? type.bytes() : target_.vectorBytes);
    const Placement& placement =
        survey_.order()
            .of(survey_.state().program->indexOf(shape.statement->domain.space()))
            .front();
    if (type.isFloating() && addsUpAlong(placement, access, shape, serial_)) {
      double inTurn = 1; // Unrolled loops that add to the same sum lengthen its chain.
      for (const std::size_t level : rowLoops_)
        inTurn *= level > serial_ && !moves(level) ? loops_[level].trips : 1;
      double length = inTurn;
      for (std::size_t end = serial_ + 1; end > 0 && addsUpAlong(placement, access, shape, end - 1);
           --end)
        length *= shape.loops[end - 1].trips;
      const double together = static_cast<double>(rows_) / inTurn;
      inner.latency = std::max(
          inner.latency, sumLatency * inTurn * unhiddenWait(length * together, work_.operations));
    }
    // A pointer that takes turns among buffers has an access for each.
    const auto isTwin = [&](const AccessShape& other) {
      return &other < &access && other.access->reference >= 0 &&
             other.access->reference == access.access->reference &&
             other.access->writes() == access.access->writes();
    };
    if (access.subscripts.empty() || std::ranges::any_of(shape.accesses, isTwin))
      return;
    inner.operands.push_back({.inLanes = lanes_ && moves(*lanes_),
                              .inRows = std::ranges::any_of(rowLoops_, moves),
                              .stays = !moves(serial_),
                              .gathered = lanes_ && (stride(*lanes_) == Stride::Large ||
                                                     (moves(*lanes_) && isInterleaved(array))),
                              .stores = access.access->writes()});
  }

  const Survey& survey_;
  const Target& target_;
  const Shapes& members_;
  const StatementShape& main_;
  const std::vector<LoopShape>& loops_;
  Work work_;
  bool tiled_ = false; ///< The loops inside the serial one are a register tile.
  std::size_t serial_ = 0;
  std::optional<std::size_t> lanes_;
  std::vector<std::size_t> rowLoops_;
  long held_ = 0;
  long rows_ = 1;
  long widest_ = 1;
};

const LoopShape* onThreads(const StatementShape& shape) {
  const auto found =
      std::ranges::find_if(shape.loops, [](const LoopShape& loop) { return loop.loop->parallel; });
  return found == shape.loops.end() ? nullptr : &*found;
}

/// A block of iterations that are held together goes to one thread.
double blocksOf(const LoopShape& shared) {
  return std::ceil(shared.trips / static_cast<double>(std::max(shared.loop->held, 1L)));
}

/// What it takes to start the threads, and to get the buffers.
double cyclesToStart(const Program& program, const Shapes& shapes) {
  std::map<LoopRef, double> forks;
  std::map<std::string, double> buffers;
  for (const StatementShape* shape : shapes) {
    if (const LoopShape* loop = onThreads(*shape))
      forks[loop->place] = std::max(forks[loop->place], loop->runs);
    for (const AccessShape& access : shape->accesses) {
      const Array& array = program.array(access.access->array);
      if (!array.temporary || array.localDepth > 0 || array.rank() == 0 || shape->loops.empty())
        continue;
      double& bytes = buffers[array.name];
      if (!shape->statement->generated)
        bytes = std::max(bytes, lineBytes * access.reach(shape->loops.front().extents).lines());
    }
  }
  double cycles = 0;
  for (const auto& [name, bytes] : buffers)
    cycles += allocationCycles + freshCyclesPerByte * std::max(bytes - recycledBytes, 0.0);
  for (const auto& [loop, runs] : forks)
    cycles += forkCycles * runs;
  return cycles;
}

} // namespace

Estimate estimate(const Survey& survey, const Target& target,
                  const std::function<bool(const Statement&)>& counts) {
  Shapes shapes;
  for (const Placement* placement : survey.order().below({}))
    if (counts(survey.statementOf(*placement)) && survey.shape(*placement).instances > 0)
      shapes.push_back(&survey.shape(*placement));
  // The third cache is shared, and a virtual machine does not tell how much of it is to be had.
  constexpr double thirdPerSecond = 16;
  const auto second = static_cast<double>(target.secondCache);
  std::vector<double> filling(shapes.size(), 0);
  for (const CacheLevel& cache :
       {CacheLevel{static_cast<double>(target.firstCache), 1.5, 1},
        CacheLevel{second, 3, jumpCycles / 3}, CacheLevel{thirdPerSecond * second, 8, jumpCycles}})
    std::ranges::transform(filling, fillingCycles(shapes, cache), filling.begin(), std::plus());

  std::map<std::optional<LoopRef>, std::pair<Shapes, double>> bodies;
  for (std::size_t position = 0; position < shapes.size(); ++position) {
    const std::vector<LoopShape>& loops = shapes[position]->loops;
    auto& [members, loading] =
        bodies[loops.empty() ? std::nullopt : std::optional(loops.back().place)];
    members.push_back(shapes[position]);
    loading += filling[position];
  }
  Estimate total{cyclesToStart(*survey.state().program, shapes)};
  for (const auto& [loop, body] : bodies) {
    const auto& [members, loading] = body;
    const Estimate computing = Body(survey, target, members).run();
    logTo(plannerLog(), "  {} computes for {:.3g} cycles, and loads for {:.3g}",
          members.front()->statement->name, computing.cycles, loading);
    const LoopShape* shared = onThreads(*members.front());
    const auto threads = static_cast<double>(target.threads);
    total.cycles +=
        (std::max(computing.cycles, loading) + unhidden * std::min(computing.cycles, loading)) /
        (shared ? std::min(threads, blocksOf(*shared)) : 1);
    total.least += computing.least / threads;
  }
  return total;
}

double scanCycles(const Survey& survey) {
  constexpr double cyclesPerNote = 3;
  constexpr double cyclesPerRow = 150; // Rows with pointers of their own are listed and sorted.
  double cycles = 0;
  std::map<std::string, double> rows;
  for (const Placement* placement : survey.order().below({})) {
    const StatementShape& shape = survey.shape(*placement);
    for (const AccessShape& access : shape.accesses) {
      if (const Array& array = survey.state().program->array(access.access->array);
          hasRowPointers(array) && !shape.loops.empty())
        rows[array.name] =
            std::max(rows[array.name], access.reach(shape.loops.front().extents).pieces);
      double notes = access.access->exact ? 0 : shape.instances;
      // The ends of a row stand for all of it, unless a condition decides about each element.
      const bool certain = !access.access->conditional || access.access->certainIfRun;
      for (const LoopShape& loop : shape.loops)
        if (const Stride stride = access.stride(loop);
            stride < (certain ? Stride::Large : Stride::Unit))
          notes *= std::min((stride == Stride::Unit ? 2 : 1) / loop.trips, 1.0);
      cycles += cyclesPerNote * notes;
    }
  }
  for (const auto& [array, count] : rows)
    cycles += cyclesPerRow * count;
  return cycles;
}

Estimate estimate(const Survey& survey, const Target& target) {
  return estimate(survey, target, [](const Statement&) { return true; });
}

} // namespace espalier::planner
