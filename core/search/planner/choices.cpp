#include "core/search/planner/choices.h"

#include <algorithm>

namespace espalier::planner {

long Choices::pick(const std::string& question, const std::vector<long>& options, double weight) {
  const auto answer = answers_.find(question);
  const long chosen = answer != answers_.end() && std::ranges::count(options, answer->second) != 0
                          ? answer->second
                          : options.front();
  std::vector<long> others = options;
  std::erase(others, chosen);
  record(question, others, weight);
  return chosen;
}

bool Choices::whether(const std::string& question, bool usually, double weight) {
  return pick(question, {usually ? 1 : 0, usually ? 0 : 1}, weight) != 0;
}

long Choices::size(const std::string& question, long usual, long least, long most, double weight) {
  const auto answer = answers_.find(question);
  const long chosen = std::clamp(answer == answers_.end() ? usual : answer->second, least, most);
  std::vector<long> others = {2 * chosen, chosen / 2};
  std::erase_if(others, [&](long other) { return other < least || other > most; });
  record(question, others, weight);
  return chosen;
}

void Choices::adopt(const Choices& part) {
  for (const auto& [question, others, weight] : part.decisions_)
    record(question, others, weight);
}

void Choices::record(const std::string& question, const std::vector<long>& others, double weight) {
  const auto known = std::ranges::find(decisions_, question, &Decision::question);
  if (known == decisions_.end())
    decisions_.push_back({question, others, weight});
  else
    known->weight = std::min(known->weight + weight, 1.0);
}

} // namespace espalier::planner
