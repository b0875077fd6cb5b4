#include "core/trace/accesses.h"

#include "core/model/isl_tools.h"
#include "core/trace/evaluator.h"

#include <algorithm>

namespace espalier {
namespace {

/// A box larger than this is taken for unknown elements.
constexpr double mostCells = 1e15;

/// One access in a window. It has no subscripts if they depend on data.
struct Compiled {
  int array = 0;
  bool writes = false;
  int reference = -1;
  std::optional<Evaluator> happens; ///< Not 0 where it does; none if everywhere.
  std::optional<std::vector<Evaluator>> subscripts;
};

class AccessCompiler {
public:
  AccessCompiler(const Program& program, const Window& window)
      : program_(program), window_(window), touched_(program.arrays.size()) {}

  Compiled compile(const Access& access, const isl::set& instances) {
    Compiled result{static_cast<int>(&program_.array(access.array) - program_.arrays.data()),
                    access.writes(), access.reference};
    const isl::map relation = access.relation.intersect_domain(instances);
    if (!instances.is_subset(relation.domain()))
      result.happens.emplace(relation.domain().indicator_function(), instances, window_.sizes);
    if (relation.is_empty() || !relation.is_single_valued())
      return result;
    const isl::multi_pw_aff element = relation.as_pw_multi_aff();
    result.subscripts.emplace();
    for (int position = 0; position < static_cast<int>(element.size()); ++position)
      result.subscripts->emplace_back(element.at(position), relation.domain(), window_.sizes);
    std::optional<isl::set>& touched = touched_[result.array];
    touched = touched ? touched->unite(relation.range()) : relation.range();
    return result;
  }

  /// After all accesses are compiled.
  TracedArray boxOf(std::size_t position) const {
    const Array& array = program_.arrays[position];
    const std::vector<long> zeros(array.rank());
    TracedArray box{array.label, zeros, zeros, static_cast<int>(array.type.bytes())};
    double cells = 1;
    for (int dimension = 0; touched_[position] && dimension < array.rank(); ++dimension) {
      box.first[dimension] = toLong(leastOf(*touched_[position], dimension));
      box.shape[dimension] =
          toLong(greatestOf(*touched_[position], dimension)) - box.first[dimension] + 1;
      cells *= static_cast<double>(box.shape[dimension]);
    }
    if (cells > mostCells)
      box.shape = zeros;
    return box;
  }

private:
  const Program& program_;
  const Window& window_;
  std::vector<std::optional<isl::set>> touched_;
};

long cellOf(const Compiled& access, const TracedArray& array, const std::vector<long>& iteration) {
  if (!access.subscripts || array.cells() == 0)
    return -1;
  long cell = 0;
  for (std::size_t dimension = 0; dimension < array.shape.size(); ++dimension)
    cell = cell * array.shape[dimension] + (*access.subscripts)[dimension](iteration) -
           array.first[dimension];
  return cell;
}

} // namespace

void addAccesses(Trace& trace, const Program& program, const Window& window) {
  AccessCompiler compiler(program, window);
  std::vector<std::vector<Compiled>> compiled(program.statements.size());
  for (std::size_t statement = 0; statement < compiled.size(); ++statement) {
    for (const bool writes : {false, true})
      for (const Access& access : program.statements[statement].accesses)
        if (access.writes() == writes)
          compiled[statement].push_back(compiler.compile(access, window.instances[statement]));
  }
  for (std::size_t array = 0; array < program.arrays.size(); ++array)
    trace.arrays.push_back(compiler.boxOf(array));
  for (TracePoint& point : trace.points) {
    point.accesses.reserve(compiled[point.statement].size());
    for (const Compiled& access : compiled[point.statement])
      if (!access.happens || (*access.happens)(point.iteration) != 0)
        point.accesses.push_back({access.array, access.writes,
                                  cellOf(access, trace.arrays[access.array], point.iteration),
                                  access.reference});
  }
}

} // namespace espalier
