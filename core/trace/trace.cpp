#include "core/trace/trace.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace espalier {

long TracedArray::cells() const {
  return std::accumulate(shape.begin(), shape.end(), 1L, std::multiplies<>());
}

std::vector<long> TracedArray::subscripts(long cell) const {
  std::vector<long> result(shape.size());
  for (std::size_t dimension = shape.size(); dimension-- > 0; cell /= shape[dimension])
    result[dimension] = first[dimension] + cell % shape[dimension];
  return result;
}

std::string TracedArray::element(long cell) const {
  if (shape.empty())
    return label;
  return cell < 0 ? label + "[?]" : fmt::format("{}[{}]", label, fmt::join(subscripts(cell), "]["));
}

std::string Trace::name(int point) const {
  const TracedStatement& statement = statements[points[point].statement];
  return Instance{statement.name, statement.iterators, points[point].iteration}.toString();
}

std::string Trace::describe(int point) const {
  std::string text = name(point);
  for (const bool writes : {false, true}) {
    std::vector<std::string> elements;
    for (const TracedAccess& access : points[point].accesses)
      if (const std::string element = arrays[access.array].element(access.cell);
          access.writes == writes && std::ranges::count(elements, element) == 0)
        elements.push_back(element);
    if (!elements.empty())
      text += fmt::format("\n{} {}", writes ? "writes" : "reads", fmt::join(elements, ", "));
  }
  if (const auto wrong = wrongValues.find(point); wrong != wrongValues.end())
    text += "\non sample data, " + wrong->second;
  return text;
}

} // namespace espalier
