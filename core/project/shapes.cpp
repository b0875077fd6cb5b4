#include "core/project/shapes.h"

#include <cmath>
#include <filesystem>
#include <fstream>

namespace espalier {
namespace {

double totalWork(const CallShape& shape) {
  return static_cast<double>(shape.calls) * shape.work;
}

/// Sizes are compared by their ratios, since 8 differs more from 16 than 1008 does from 1016.
double distance(const CallShape& first, const CallShape& second) {
  double sum = std::abs(std::log(first.work / second.work));
  for (std::size_t at = 0; at < first.values.size(); ++at)
    sum += std::abs(std::asinh(first.values[at]) - std::asinh(second.values[at]));
  return sum;
}

} // namespace

std::map<int, ShapeCounts> readShapes(const std::string& folder) {
  std::map<int, ShapeCounts> nests;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() != ".shapes")
      continue;
    std::ifstream file(entry.path());
    CallShape line;
    for (int nest = 0, count = 0; file >> nest >> line.calls >> line.threads >> count;) {
      nests[nest].total += line.calls;
      if (count < 0)
        continue;
      line.values.resize(count);
      for (long& value : line.values)
        file >> value;
      std::vector<CallShape>& shapes = nests[nest].shapes;
      auto shape = std::ranges::find(shapes, line.values, &CallShape::values);
      if (shape == shapes.end())
        shape = shapes.insert(shape, {.values = line.values, .threads = line.threads});
      shape->calls += line.calls;
      shape->inOneProcess = std::max(shape->inOneProcess, line.calls);
    }
  }
  return nests;
}

std::vector<CallShape> representatives(std::vector<CallShape> shapes, std::size_t most) {
  std::erase_if(shapes, [](const CallShape& shape) { return shape.work <= 0; });
  std::vector<CallShape> chosen;
  const auto nearest = [&](const CallShape& shape) -> CallShape& {
    return *std::ranges::min_element(chosen, {},
                                     [&](const CallShape& one) { return distance(one, shape); });
  };
  while (chosen.size() < std::min(most, shapes.size()))
    chosen.push_back(*std::ranges::max_element(shapes, {}, [&](const CallShape& shape) {
      return totalWork(shape) * (chosen.empty() ? 1 : distance(nearest(shape), shape));
    }));
  for (const CallShape& shape : shapes)
    nearest(shape).weight += totalWork(shape) / nearest(shape).work;

  // A shape with next to none of the work would only cost time in every run.
  constexpr double leastShare = 0.01;
  const auto load = [](const CallShape& shape) { return shape.weight * shape.work; };
  std::ranges::sort(chosen, std::greater(), load);
  const double heaviest = chosen.empty() ? 0 : load(chosen.front());
  std::erase_if(chosen,
                [&](const CallShape& shape) { return load(shape) < leastShare * heaviest; });
  return chosen;
}

} // namespace espalier
