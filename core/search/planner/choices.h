#pragma once

// The planner's open questions. `optimize` takes the default of each; the tuner tries others.

#include <map>
#include <string>
#include <vector>

namespace espalier::planner {

/// Answers that differ from the defaults, by question.
using Answers = std::map<std::string, long>;

/// A question that came up in one plan.
struct Decision {
  std::string question;
  std::vector<long> others; ///< The answers worth trying next, the likeliest first.
  double weight = 0;        ///< The share of the run time that it may change, from 0 to 1.
};

class Choices {
public:
  explicit Choices(Answers answers = {}) : answers_(std::move(answers)) {}

  /// One of `options`, by default the first.
  long pick(const std::string& question, const std::vector<long>& options, double weight);
  bool whether(const std::string& question, bool usually, double weight);
  /// A size. Its neighbours are twice and half as large.
  long size(const std::string& question, long usual, long least, long most, double weight);

  bool hasAnswers() const { return !answers_.empty(); }
  /// Takes over the questions that came up in a part of the plan.
  void adopt(const Choices& part);

  const std::vector<Decision>& decisions() const { return decisions_; }

private:
  void record(const std::string& question, const std::vector<long>& others, double weight);

  Answers answers_;
  std::vector<Decision> decisions_;
};

} // namespace espalier::planner
