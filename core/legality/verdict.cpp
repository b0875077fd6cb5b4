#include "core/legality/verdict.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

namespace espalier {

std::string Instance::toString() const {
  std::vector<std::string> values;
  for (std::size_t i = 0; i < iteration.size(); ++i) {
    const bool named = i < iterators.size() && !iterators[i].empty();
    values.push_back((named ? iterators[i] + "=" : "") + std::to_string(iteration[i]));
  }
  return values.empty() ? statement : fmt::format("{}({})", statement, fmt::join(values, ", "));
}

std::vector<std::string> remarksOn(const Verdict& verdict) {
  std::vector<std::string> remarks;
  if (!verdict.reordered.empty())
    remarks.push_back(
        fmt::format("Only rounding is at stake: {} could safely combine the same "
                    "values in another order, if you allow it with the step reassociate.",
                    fmt::join(verdict.reordered, " and ")));
  if (!verdict.condition.empty())
    remarks.push_back(fmt::format("It is legal when {}.", verdict.condition));
  return remarks;
}

std::string toString(Verdict::Kind kind) {
  static constexpr std::array names = {"legal", "illegal", "unknown", "unchecked"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string toString(Witness::Cause cause) {
  static constexpr std::array names = {"reversed", "unordered",  "overlap",
                                       "lost",     "duplicated", "unbounded"};
  return names.at(static_cast<std::size_t>(cause));
}

std::string toString(DependenceKind kind) {
  static constexpr std::array names = {"flow", "anti", "output"};
  return names.at(static_cast<std::size_t>(kind));
}

} // namespace espalier
