#include "core/trace/window.h"

#include "core/legality/dependences.h"
#include "core/legality/occurrence.h"
#include "core/model/isl_tools.h"
#include "core/trace/evaluator.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace espalier {
namespace {

constexpr long plainSide = 8;

isl::set bounded(const isl::set& set, int position, long low, long high) {
  isl_set* result =
      isl_set_lower_bound_val(set.copy(), isl_dim_set, position, toVal(low).release());
  return isl::manage(isl_set_upper_bound_val(result, isl_dim_set, position, toVal(high).release()));
}

isl::set fixedAt(isl::set set, const std::vector<long>& coordinates) {
  for (int position = 0; position < std::ssize(coordinates); ++position)
    set = bounded(set, position, coordinates[position], coordinates[position]);
  return set;
}

/// The parameter values at which the witness's instances depend on each other.
isl::set witnessValues(const std::shared_ptr<const Program>& program, const Witness& witness) {
  std::vector<long> pair = witness.source.iteration;
  pair.insert(pair.end(), witness.sink.iteration.begin(), witness.sink.iteration.end());
  for (const StatementDependences& between : dependencesOf(program))
    if (program->statements[between.source].name == witness.source.statement &&
        program->statements[between.sink].name == witness.sink.statement)
      return fixedAt(between.ordered.wrap(), pair).params();
  return parameterPoint({witness.params.begin(), witness.params.end()});
}

/// Narrows `values` to `wanted`, unless nothing would be left.
void prefer(isl::set& values, const isl::set& wanted) {
  if (const isl::set both = values.intersect(wanted); !both.is_empty())
    values = both.coalesce();
}

/// The least allowed value of the parameter from `wanted` up, or else the greatest.
long nearest(const isl::set& allowed, const std::string& name, long wanted) {
  const int position = isl_set_find_dim_by_name(allowed.get(), isl_dim_param, name.c_str());
  if (position < 0)
    return wanted;
  const isl::set values = isl::manage(isl_set_move_dims(
      isl_set_from_params(allowed.copy()), isl_dim_set, 0, isl_dim_param, position, 1));
  const isl::set above =
      isl::manage(isl_set_lower_bound_val(values.copy(), isl_dim_set, 0, toVal(wanted).release()));
  return toLong(above.is_empty() ? greatestOf(values, 0) : leastOf(above, 0));
}

constexpr long usualStep = 3;

class Chooser {
public:
  Chooser(const State& state, const std::optional<Witness>& witness, const TraceRequest& request)
      : state_(state), program_(*state.program), witness_(witness), request_(request),
        allowed_(program_.context) {
    if (allowed_.is_empty())
      allowed_ = anyParameters();
    // The user's sizes come before the witness.
    for (const auto& [name, value] : request.sizes)
      if (value <= widestSide())
        prefer(allowed_, parameterPoint({{name, value}}));
    if (witness)
      prefer(allowed_, witnessValues(state.program, *witness));
    for (const Statement& statement : program_.statements)
      prefer(allowed_, statement.domain.params());
  }

  Window choose() const {
    Window window = windowAt(sizesWithin(std::nullopt));
    const Sizes asked = window.sizes;
    for (long side = widestSide(); !fits(window) && side >= 2 && !asked.empty();
         side = side * 3 / 4) {
      const Window smaller = windowAt(sizesWithin(side));
      if (smaller.sizes == window.sizes && side < usualSide())
        break;
      window = smaller;
    }
    const bool whole = fits(window);
    if (!whole)
      window = windowAt(sizesWithin(usualSide()));
    const Window full = window;
    for (long side = usualSide(); !fits(window) && side >= 1; side = side * 3 / 4)
      window = corner(full, side);
    explain(window, whole);
    return window;
  }

private:
  /// The side of the largest cubes that fit, one for each statement.
  long widestSide() const {
    const auto points = [&](long side) {
      double sum = 0;
      for (const Statement& statement : program_.statements)
        sum += std::pow(side, statement.domain.tuple_dim());
      return sum;
    };
    long side = 1;
    while (side < request_.mostPoints &&
           points(side + 1) <= static_cast<double>(request_.mostPoints))
      ++side;
    return side;
  }

  /// Enough for two tiles, if that fits.
  long usualSide() const {
    long side = request_.largest ? widestSide() : plainSide;
    for (const LoopRef& loop : allLoops(state_.tree))
      side = std::max(side, 2 * tileSize(loopAt(state_.tree, loop)));
    return std::min(side, widestSide());
  }

  Sizes sizesWithin(std::optional<long> limit) const {
    Sizes sizes;
    isl::set values = allowed_;
    for (const Parameter& parameter : program_.region->parameters) {
      const auto asked = request_.sizes.find(parameter.name);
      const long usual = isStep(program_, parameter.name) ? usualStep : usualSide();
      const long wanted = asked == request_.sizes.end() ? usual : asked->second;
      sizes[parameter.name] =
          nearest(values, parameter.name, std::min(wanted, limit.value_or(wanted)));
      values = values.intersect(parameterPoint(sizes));
    }
    return sizes;
  }

  Window windowAt(const Sizes& sizes) const {
    Window window{sizes};
    for (const Statement& statement : program_.statements)
      window.instances.push_back(
          onStrides(statement.typicalDomain().intersect_params(parameterPoint(sizes)), statement));
    return window;
  }

  /// By the boxes around the statements' instances.
  bool fits(const Window& window) const {
    double points = 0;
    for (const isl::set& instances : window.instances) {
      double box = instances.is_empty() ? 0 : 1;
      for (int position = 0; box > 0 && position < static_cast<int>(instances.tuple_dim());
           ++position) {
        const isl::val range = greatestOf(instances, position).sub(leastOf(instances, position));
        if (!range.is_int())
          return false;
        box *= isl_val_get_d(range.get()) + 1;
      }
      points += box;
    }
    return points <= static_cast<double>(request_.mostPoints);
  }

  /// The middle of the witness's ends that belong to the statement, if any do.
  std::optional<long> witnessAt(const std::string& statement, int position) const {
    std::vector<long> ends;
    if (witness_)
      for (const Instance* end : {&witness_->source, &witness_->sink})
        if (end->statement == statement && position < std::ssize(end->iteration))
          ends.push_back(end->iteration[position]);
    return ends.empty() ? std::nullopt : std::optional((ends.front() + ends.back()) / 2);
  }

  /// The first `side` values of each iterator, or those around the witness.
  Window corner(Window window, long side) const {
    for (std::size_t statement = 0; statement < window.instances.size(); ++statement) {
      isl::set& instances = window.instances[statement];
      for (int position = 0;
           position < static_cast<int>(instances.tuple_dim()) && !instances.is_empty();
           ++position) {
        const isl::val least = leastOf(instances, position);
        const isl::val most = greatestOf(instances, position);
        long low = least.is_int() ? toLong(least) : most.is_int() ? toLong(most) - side + 1 : 0;
        if (const auto middle = witnessAt(program_.statements[statement].name, position);
            middle && *middle + 1 >= low + side)
          low = *middle - (side - 1) / 2;
        instances = bounded(instances, position, low, low + side - 1);
      }
    }
    return window;
  }

  void explain(Window& window, bool whole) const {
    std::vector<std::string> used;
    std::vector<std::string> changed;
    for (const auto& [name, value] : window.sizes) {
      used.push_back(fmt::format("{} = {}", name, value));
      if (const auto asked = request_.sizes.find(name);
          asked != request_.sizes.end() && asked->second != value)
        changed.push_back(fmt::format("{} = {}", name, asked->second));
    }
    window.note = fmt::format("{}", fmt::join(used, ", "));
    if (!changed.empty())
      window.note = fmt::format("Reduced to {}, from {}", window.note, fmt::join(changed, ", "));
    if (!whole)
      window.note +=
          window.note.empty() ? "Reduced to a corner of the space" : "; only a corner of the space";
    window.reduced = !whole || !changed.empty();
  }

  const State& state_;
  const Program& program_;
  const std::optional<Witness>& witness_;
  const TraceRequest& request_;
  isl::set allowed_;
};

} // namespace

Window chooseWindow(const State& state, const std::optional<Witness>& witness,
                    const TraceRequest& request) {
  return Chooser(state, witness, request).choose();
}

long tileSize(const Loop& loop) {
  long size = 0;
  for (const isl::set& space : setsOf(loop.value.domain().universe()))
    for (const isl::aff& piece : piecesOf(partOn(loop.value, space.space())))
      for (int position = 0; position < isl_aff_dim(piece.get(), isl_dim_div); ++position) {
        const auto coefficient = [&](isl_dim_type type, int at) {
          return isl::manage(isl_aff_get_coefficient_val(piece.get(), type, at));
        };
        // With an iterator beside the floor, it is a remainder, unless isl moved that out of the
        // floor: it writes floor((2i + j) / 3) as i + floor((j - i) / 3).
        const isl::val factor = coefficient(isl_dim_div, position);
        bool tile = !factor.is_zero();
        for (int iterator = 0; iterator < isl_aff_dim(piece.get(), isl_dim_in); ++iterator)
          tile = tile && coefficient(isl_dim_in, iterator).div(factor).is_int();
        const isl::aff quotient = isl::manage(isl_aff_get_div(piece.get(), position));
        if (tile)
          size = std::max(size, toLong(isl::manage(isl_aff_get_denominator_val(quotient.get()))));
      }
  return size;
}

} // namespace espalier
