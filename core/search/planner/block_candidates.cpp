#include "core/search/planner/block_candidates.h"

#include "core/lower/lanes.h"

namespace espalier::planner {
namespace {

/// A copy must be read this often to pay for itself.
constexpr long leastReuse = 8;

/// Whether the data choose a row, as in `x[column[at]][v]`, and the loop walks along it.
bool followsChosenRow(const Statement& statement, const Access& access, const Tracked& loop) {
  const Expr* element = access.exact ? nullptr : findReference(*statement.body, access.reference);
  return element &&
         Lanes(build::variable(loop.name, intType()), 0, 1, 2, {}).walksInSequence(*element, false);
}

class Ranker {
public:
  Ranker(const Chain& chain, Candidate& candidate)
      : chain_(chain), candidate_(candidate), draft_(candidate.draft), survey_(draft_.survey()) {}

  void rank(const BlockSide& lanes, const BlockSide& rows) {
    for (const Tracked& serial : chain_.serial)
      length_ *= static_cast<double>(survey_.length(draft_.find(serial)));
    InnerLoop loop = innerLoop();
    // A copy takes about this long for each element.
    constexpr double copyCycles = 2;
    const double copying = copyCycles * copied_ / cyclesAlone(loop);
    loop.lanes = lanes;
    loop.rows = rows;
    candidate_.width = loop.width;
    candidate_.blocks = rankBlocks(loop, draft_.goal().target);
    std::erase_if(candidate_.blocks,
                  [&](const RegisterBlock& one) { return isTooLarge(one, loop); });
    for (RegisterBlock& block : candidate_.blocks)
      block.gain = 1 / (1 / block.gain + copying);
  }

private:
  static double cyclesAlone(InnerLoop loop) {
    loop.width = 1;
    return cyclesEach(loop, 1, 1);
  }

  InnerLoop innerLoop() {
    InnerLoop loop{.operations = 0};
    long widest = 1;
    bool writesFloats = false;
    const LoopRef innermost = draft_.find(chain_.serial.back());
    for (const Placement* one : survey_.inside(innermost)) {
      const Statement& statement = survey_.statementOf(*one);
      const Work work = workOf(statement);
      loop.operations += work.operations;
      loop.calls += work.calls;
      for (const Access& access : statement.accesses) {
        const Type& type = survey_.state().program->array(access.array).type;
        widest = std::max(widest, type.kind == Type::Kind::Record ? 1 : type.bytes());
        writesFloats = writesFloats || (access.writes() && type.isFloating());
        if (survey_.accumulates(*one, access, innermost))
          loop.operands.push_back({.inLanes = true, .inRows = true, .stays = true});
        else if (!access.lifetime && !isSum(*one, access, innermost) && isNew(*one, access))
          add(operandFor(*one, access, innermost), type, loop);
      }
    }
    loop.operations = std::max(loop.operations, 1.0);
    // Where a statement hands its result to another, the chain has several links.
    const double links = survey_.inside(innermost).size() > 1 ? 2 : 1;
    loop.latency = (writesFloats ? sumLatency * links : 1) * unhiddenWait(length_, loop.operations);
    loop.width = std::max(draft_.goal().target.vectorBytes / widest, 1L);
    // gcc is slow to fill more than four doubles one by one.
    if (gathersDoubles_ || mostlyGathers(loop))
      loop.width = std::min(loop.width, gathersDoubles_ ? 4L : 8L);
    return loop;
  }

  bool isTooLarge(const RegisterBlock& block, const InnerLoop& loop) const {
    // Around a short chain, a large block only adds code unless its rows share their loads.
    constexpr double shortChain = 32;
    const bool rowsShare = std::ranges::any_of(
        loop.operands, [](const Operand& one) { return one.inLanes && !one.inRows && !one.stays; });
    if (length_ < shortChain && (block.vectors > 4 || (block.rows > 1 && !rowsShare)))
      return true;
    if (gathersDoubles_ && block.vectors > 1)
      return true;
    const bool spills = chain_.unrolled > 1 && (block.rows * chain_.unrolled + 1) * block.vectors >=
                                                   draft_.goal().target.vectorRegisters;
    return block.rows * block.vectors > 1 && (spills || candidate_.ragged);
  }

  void add(const Operand& operand, const Type& type, InnerLoop& loop) {
    loop.operands.push_back(operand);
    gathersDoubles_ = gathersDoubles_ || (operand.gathered && !operand.stays && type.isNumber() &&
                                          type.bits >= doubleType().bits);
  }

  /// Compilers load an element once, however often it is named.
  bool isNew(const Placement& one, const Access& access) {
    const isl::map elements = access.relation.apply_domain(one.values(one.levels.size()));
    const auto isSame = [&](const std::pair<const Access*, isl::map>& other) {
      return access.exact && other.first->array == access.array &&
             other.first->kind == access.kind &&
             isl_map_plain_is_equal(elements.get(), other.second.get()) == isl_bool_true;
    };
    const bool known = std::ranges::any_of(seen_, isSame);
    seen_.emplace_back(&access, elements);
    return !known;
  }

  bool isSum(const Placement& one, const Access& read, const LoopRef& loop) const {
    return std::ranges::any_of(survey_.statementOf(one).accesses, [&](const Access& write) {
      return write.array == read.array && survey_.accumulates(one, write, loop);
    });
  }

  Operand operandFor(const Placement& one, const Access& access, const LoopRef& innermost) {
    const auto stride = [&](const Tracked& loop) {
      return survey_.stride(one, access, draft_.find(loop));
    };
    Operand operand{.inLanes = stride(candidate_.lanes) > Stride::Zero,
                    .inRows = candidate_.rows && stride(*candidate_.rows) > Stride::Zero,
                    .stays = survey_.stride(one, access, innermost) <= Stride::Zero,
                    .gathered =
                        stride(candidate_.lanes) == Stride::Large &&
                        !followsChosenRow(survey_.statementOf(one), access, candidate_.lanes)};
    const Array& array = survey_.state().program->array(access.array);
    const bool canBePacked = array.type.kind != Type::Kind::Record && access.whole < 0;
    operand.gathered = operand.gathered || (operand.inLanes && isInterleaved(array));
    operand.jumps = operand.inLanes && !operand.gathered &&
                    survey_.stride(one, access, innermost) == Stride::Large &&
                    survey_.bytesOf(survey_.state().program->array(access.array)) >
                        static_cast<double>(draft_.goal().target.secondCache) &&
                    std::ranges::none_of(chain_.outer, [&](const Tracked& loop) {
                      return stride(loop) == Stride::Zero;
                    });
    if (!operand.gathered || operand.stays || access.writes() || !access.exact ||
        access.conditional)
      return operand;
    double reuse = 1;
    for (const auto* side : {&chain_.outer, &chain_.serial})
      for (const Tracked& loop : *side)
        if (stride(loop) == Stride::Zero)
          reuse *= static_cast<double>(survey_.length(draft_.find(loop)));
    if (reuse >= leastReuse && !operand.inRows && canBePacked && !candidate_.ragged) {
      copied_ += candidate_.packed.insert(access.array).second ? 1 / reuse : 0;
      operand.gathered = false;
    }
    return operand;
  }

  const Chain& chain_;
  Candidate& candidate_;
  const Draft& draft_;
  const Survey& survey_;
  std::vector<std::pair<const Access*, isl::map>> seen_;
  double length_ = 1; ///< Of the chain.
  bool gathersDoubles_ = false;
  double copied_ = 0; ///< The elements that are packed, for each iteration.
};

} // namespace

void findBlocks(Candidate& candidate, const Chain& chain, const BlockSide& lanes,
                const BlockSide& rows) {
  Ranker(chain, candidate).rank(lanes, rows);
}

} // namespace espalier::planner
