#pragma once

#include "core/figure/scene.h"
#include "core/legality/verdict.h"
#include "core/measure/measurement.h"
#include "core/print/listing.h"
#include "core/trace/trace.h"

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
  /// A line of a state's tree.
  struct Node {
    int depth = 0;
    std::string text;
    std::vector<std::string> marks; ///< Set by steps.
    std::vector<std::string> facts; ///< Computed from the dependences.
    std::string statement;          ///< If it is one.
  };
  /// What the page shows while a state is chosen.
  struct View {
    std::vector<Node> tree;
    Listing code;
    std::string whyNoCode;
    std::optional<Trace> trace;
    std::string whyNoFigure;
  };
  /// The region as the user wrote it.
  struct Source {
    std::string text;
    long firstLine = 1;
  };

  std::string title;
  std::string warning;
  std::vector<State> states; ///< From the original to the last.
  std::vector<std::string> assumptions;
  std::vector<Code> code;
  /// Each under a heading; the figures of one stand side by side.
  std::vector<std::pair<std::string, std::vector<Figure>>> figures;
  std::vector<View> views; ///< One for each of `states`.
  std::optional<Source> source;

  /// "optimize: tiles" where that state is the first of a plan's stage; else empty.
  std::string headingAt(std::size_t state) const;
};

/// One page that needs no other file. Its script steps through the states and plays their order;
/// below that, and without the script, it holds the report. resources/page has the template.
std::string exportReport(const Report& report);

} // namespace espalier
