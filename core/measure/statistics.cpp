#include "core/measure/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace espalier {
namespace {

/// Where code and data happen to lie moves a time by this much, and no repetition averages it out.
constexpr double leastError = 0.02;

double quantile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  const double position = fraction * static_cast<double>(values.size() - 1);
  const auto below = static_cast<size_t>(position);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   position - static_cast<double>(below));
}

/// The 97.5% point of Student's distribution.
double student(size_t degrees) {
  constexpr std::array table = {12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26};
  return degrees <= table.size() ? table.at(degrees - 1)
                                 : 1.96 + 2.6 / static_cast<double>(degrees);
}

/// The standard deviation. With enough values it is taken from the quartiles, so that a few runs
/// that were interrupted do not count.
double deviation(const std::vector<double>& values) {
  constexpr size_t enough = 8;
  constexpr double quartilesApart = 1.349;
  if (values.size() >= enough)
    return (quantile(values, 0.75) - quantile(values, 0.25)) / quartilesApart;
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values)
    squares += (value - mean) * (value - mean);
  return std::sqrt(squares / (count - 1));
}

} // namespace

Timing summarise(const std::vector<double>& seconds) {
  return {quantile(seconds, 0.5), quantile(seconds, 0.25), quantile(seconds, 0.75),
          static_cast<int>(seconds.size())};
}

Speedup compareTimes(const std::vector<double>& original, const std::vector<double>& transformed) {
  // A median's standard error is this much larger than a mean's.
  constexpr double medianPenalty = 1.2533;
  std::vector<double> ratios;
  for (size_t pair = 0; pair < original.size(); ++pair)
    ratios.push_back(std::log(original[pair] / transformed[pair]));
  const double value = quantile(original, 0.5) / quantile(transformed, 0.5);
  const double error = student(ratios.size() - 1) * medianPenalty * deviation(ratios) /
                       std::sqrt(static_cast<double>(ratios.size()));
  const double factor = std::exp(std::max(error, leastError));
  // Under a changing load the typical pair can disagree with the two medians.
  const double paired = std::exp(quantile(ratios, 0.5));
  return {value, std::min(value, paired) / factor, std::max(value, paired) * factor,
          error <= leastError};
}

} // namespace espalier
