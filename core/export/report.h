#pragma once

#include "core/figure/scene.h"
#include "core/legality/verdict.h"
#include "core/measure/measurement.h"

namespace espalier {

/// What a report tells of one region. All of it is plain text.
struct Report {
  struct State {
    std::string step; ///< Empty for the original.
    std::optional<Verdict> verdict;
    std::vector<Measurement> measurements;
    std::string plan;   ///< The automatic step that it is a part of, or empty.
    std::string stage;  ///< Its part of that plan; equal for the steps of one stage.
    std::string reason; ///< Why the plan has that stage.
  };
  struct Figure {
    std::string caption;
    Scene scene;
  };
  struct Code {
    std::string caption;
    std::string text;
  };

  std::string title;
  std::string warning;
  std::vector<State> states; ///< From the original to the last.
  std::vector<std::string> assumptions;
  std::vector<Code> code;
  /// Each under a heading; the figures of one stand side by side.
  std::vector<std::pair<std::string, std::vector<Figure>>> figures;
};

/// One page, with no script, that needs no other file.
std::string exportReport(const Report& report);

} // namespace espalier
