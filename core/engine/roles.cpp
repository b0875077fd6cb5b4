#include "core/engine/roles.h"

#include "core/legality/properties.h"
#include "core/legality/reduction.h"
#include "core/model/isl_tools.h"
#include "core/trace/window.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <set>

namespace espalier {
namespace {

/// The positions of the iterators on which a function of a statement's instances depends.
std::vector<int> iteratorsIn(const isl::pw_aff& value) {
  std::set<int> found;
  for (const isl::aff& piece : piecesOf(value))
    for (int position = 0; position < isl_aff_dim(piece.get(), isl_dim_in); ++position)
      if (isl_aff_involves_dims(piece.get(), isl_dim_in, position, 1) == isl_bool_true)
        found.insert(position);
  return {found.begin(), found.end()};
}

long coefficientOf(const isl::aff& function, isl_dim_type type, int position) {
  const isl::val factor = isl::manage(isl_aff_get_coefficient_val(function.get(), type, position));
  return factor.is_int() ? toLong(factor) : 0;
}

/// How many quotients the value adds up: one for a loop over tiles, and more for a wavefront.
int quotientsIn(const isl::pw_aff& value) {
  int most = 0;
  for (const isl::aff& piece : piecesOf(value)) {
    int count = 0;
    for (int position = 0; position < isl_aff_dim(piece.get(), isl_dim_div); ++position)
      count += coefficientOf(piece, isl_dim_div, position) != 0 ? 1 : 0;
    most = std::max(most, count);
  }
  return most;
}

/// The last subscript of the access that moves with the iterator.
std::optional<int> subscriptOf(const Statement& statement, const Access& access, int iterator) {
  const isl::map relation = access.relation.gist_domain(statement.domain);
  for (int position = static_cast<int>(relation.range_tuple_dim()); position-- > 0;)
    if (isl_map_involves_dims(outputDimension(relation, position).get(), isl_dim_in, iterator, 1) ==
        isl_bool_true)
      return position;
  return std::nullopt;
}

/// What one iteration of a loop of the source works on.
struct Unit {
  std::string plural; ///< "rows"
  std::string lead;   ///< "rows of"; empty if the loop's bounds say more.
  std::set<std::string> arrays;

  std::string whole() const {
    constexpr std::size_t mostNamed = 3;
    return arrays.size() > mostNamed ? fmt::format("{} {} and others", lead, *arrays.begin())
                                     : fmt::format("{} {}", lead, fmt::join(arrays, ", "));
  }
};

/// More would add nothing to a few words, and a loop can hold hundreds.
constexpr std::size_t mostStatementsRead = 8;

class LoopReader {
public:
  LoopReader(const State& state, const Order& order, const LoopRef& loop)
      : state_(state), program_(*state.program), loop_(loop) {
    for (const Placement* placement : order.below(loop.band))
      (statementOf(*placement).generated ? copies_ : placements_).push_back(placement);
    // The deepest statements do the work, and of those the last has the result.
    std::ranges::sort(placements_, std::greater(), [&](const Placement* placement) {
      return std::tuple(!iteratorsIn(valueFor(*placement)).empty(),
                        statementOf(*placement).iterators.size(), placement->statement);
    });
  }

  std::string role(const LoopText& text) const {
    if (placements_.empty())
      return copies_.empty() ? "never runs" : copying();
    if (text.once)
      return "once, at " + text.range;
    const Placement& main = *placements_.front();
    const isl::pw_aff& value = valueFor(main);
    const std::vector<int> iterators = iteratorsIn(value);
    const Loop& loop = loopAt(state_.tree, loop_);
    if (const long size = tileSize(loop); size > 0)
      return quotientsIn(value) > 1 ? "wavefronts of tiles"
             : iterators.size() > 1 ? fmt::format("slanted tiles of {}", size)
                                    : fmt::format("tiles of {} {}", size, unit().plural);
    if (iterators.size() != 1 || !value.isa_aff() || value.involves_locals())
      return text.definition.empty()
                 ? text.range
                 : (holdsThreads() ? "wavefronts " : "skewed: ") + text.definition;
    const Unit own = unit();
    const bool tiled = inTile(main, iterators);
    if (!tiled && own.lead.empty())
      return text.range;
    return (tiled ? own.plural + " of one tile" : own.whole()) +
           (coefficientOf(value.as_aff(), isl_dim_in, iterators.front()) < 0 ? ", backwards" : "");
  }

private:
  const Statement& statementOf(const Placement& placement) const {
    return program_.statements[placement.statement];
  }

  const isl::pw_aff& valueFor(const Placement& placement) const {
    return *placement.levels[placement.levelOf(loop_)].value;
  }

  std::string copying() const {
    std::string from, to;
    for (const Access& access : statementOf(*copies_.front()).accesses)
      (access.writes() ? to : from) = program_.array(access.array).label;
    return from.empty() ? "fills " + to : fmt::format("copies {} to {}", from, to);
  }

  bool holdsThreads() const {
    const std::vector<LoopRef> nest = perfectNest(state_.tree, loop_);
    return nest.size() > 1 && loopAt(state_.tree, nest[1]).parallel;
  }

  bool inTile(const Placement& placement, const std::vector<int>& iterators) const {
    return std::ranges::any_of(std::span(placement.levels).first(placement.levelOf(loop_)),
                               [&](const Level& level) {
                                 return level.value && iteratorsIn(*level.value) == iterators &&
                                        tileSize(*level.loop()) > 0;
                               });
  }

  /// By the statements that write an array at a subscript that moves with the loop; else by
  /// what the loop does to the elements that it writes again and again.
  Unit unit() const {
    std::vector<Unit> moving, repeating;
    for (const Placement* placement : placements_) {
      const std::vector<int> own = iteratorsIn(valueFor(*placement));
      if (own.size() != 1 || moving.size() + repeating.size() > mostStatementsRead)
        continue;
      const Statement& statement = statementOf(*placement);
      if (const std::optional<Unit> moves = movingUnit(statement, own.front()))
        moving.push_back(*moves);
      else if (const std::optional<Unit> again = repeatingUnit(statement, own.front()))
        repeating.push_back(*again);
    }
    const std::vector<Unit>& units = moving.empty() ? repeating : moving;
    if (units.empty())
      return {"iterations"};
    Unit all = units.front();
    for (const Unit& other : units)
      if (other.lead == all.lead)
        all.arrays.insert(other.arrays.begin(), other.arrays.end());
    return all;
  }

  std::optional<Unit> movingUnit(const Statement& statement, int iterator) const {
    static constexpr std::array fromLast = {"columns", "rows", "planes"};
    for (const Access& access : statement.accesses) {
      const Array& array = program_.array(access.array);
      const std::optional<int> subscript =
          access.writes() && access.exact ? subscriptOf(statement, access, iterator) : std::nullopt;
      if (!subscript)
        continue;
      const auto back = static_cast<std::size_t>(array.rank() - 1 - *subscript);
      const std::string plural = array.rank() == 1        ? "elements"
                                 : back < fromLast.size() ? fromLast.at(back)
                                                          : "blocks";
      return Unit{plural, plural + " of", {array.label}};
    }
    return std::nullopt;
  }

  std::optional<Unit> repeatingUnit(const Statement& statement, int iterator) const {
    const auto written = std::ranges::find_if(statement.accesses, &Access::writes);
    if (written == statement.accesses.end())
      return std::nullopt;
    const std::optional<Reduction> reduction = findReduction(statement);
    const Array& array = program_.array(reduction ? reduction->array : written->array);
    if (array.localDepth > iterator)
      return std::nullopt;
    if (reduction)
      return Unit{"terms",
                  reduction->op == Reduction::Op::Sum ? "sums into" : "reduces into",
                  {array.label}};
    const bool sweeps =
        written->exact && array.rank() > 0 && iterator + 1 < std::ssize(statement.iterators);
    return sweeps ? std::optional(Unit{"steps", "sweeps over", {array.label}}) : std::nullopt;
  }

  const State& state_;
  const Program& program_;
  LoopRef loop_;
  std::vector<const Placement*> placements_; ///< Of the user's statements, the telling one first.
  std::vector<const Placement*> copies_;     ///< Of those that steps made.
};

} // namespace

std::string roleOfLoop(const State& state, const Order& order, const LoopRef& loop,
                       const LoopText& text) {
  return LoopReader(state, order, loop).role(text);
}

std::string roleOfStatement(const Program& program, const Statement& statement) {
  if (statement.generated)
    return {};
  std::set<std::string> read, written;
  for (const Access& access : statement.accesses)
    if (const Array& array = program.array(access.array); access.rewritten && array.temporary)
      (access.writes() ? written : read).insert(array.label);
  std::erase_if(read, [&](const std::string& array) { return written.contains(array); });
  std::vector<std::string> parts;
  if (!read.empty())
    parts.push_back(fmt::format("reads {}", fmt::join(read, ", ")));
  if (!written.empty())
    parts.push_back(fmt::format("writes {}", fmt::join(written, ", ")));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::map<std::string, std::string> lagsIn(const Program& program, const Order& order,
                                          const LoopRef& loop) {
  // What the loop's value adds to each statement's iterators.
  std::map<std::string, Affine> offsets;
  for (const Placement* placement : order.below(loop.band)) {
    const Statement& statement = program.statements[placement->statement];
    const isl::pw_aff& value = *placement->levels[placement->levelOf(loop)].value;
    if (statement.generated || !value.isa_aff() || value.involves_locals() ||
        iteratorsIn(value).empty() || !value.as_aff().constant_val().is_int())
      continue;
    Affine offset = Affine::number(toLong(value.as_aff().constant_val()));
    for (int position = 0; const std::string& name : parametersOf(value.space()))
      offset = offset + coefficientOf(value.as_aff(), isl_dim_param, position++) *
                            Affine::of(build::variable(name, intType()));
    offsets.emplace(statement.name, offset);
  }
  std::map<std::string, std::string> lags;
  if (offsets.empty())
    return lags;
  const Affine first = std::ranges::min_element(offsets, {}, [](const auto& entry) {
                         return std::pair(!entry.second.isNumber(), entry.second.constant);
                       })->second;
  for (const auto& [name, offset] : offsets)
    if (const Affine lag = offset - first; lag != Affine::number(0))
      lags[name] = mathText(lag);
  return lags;
}

} // namespace espalier
