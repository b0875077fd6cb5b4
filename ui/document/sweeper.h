#pragma once

#include "core/sweep/sweep.h"
#include "ui/document/search.h"

namespace espalier::ui {

/// Times steps over ranges of their numbers.
class Sweeper : public Search {
public:
  Sweeper(Lanes& lanes, Document& document, Stepper& stepper, Runner& runner)
      : Search("the sweep", lanes, document, stepper, runner) {}

  /// `pattern` holds the ranges, and is taken from the state `from`.
  void start(int from, const Steps& pattern);
  /// Takes the point's steps. One that is refused is explained as any refused step is.
  void adopt(std::size_t point);

  const SweepResult& result() const { return result_; }

private:
  void forget() override { result_ = {}; }

  SweepResult result_;
};

} // namespace espalier::ui
