#pragma once

#include "core/workspace/workspace.h"

namespace espalier::ui {

struct CarriedOver {
  Workspace workspace;
  /// Of the steps to the chosen region's current state, those from the first that no longer passes.
  Steps left;
};

/// The work of `old` on a newer reading of its file. Regions are matched by function and order, and
/// every branch is judged again up to its first step that no longer applies or is newly refused.
/// Timings are kept only if nothing changed. `more` are steps to try after the current ones.
CarriedOver carryOver(const Workspace& old, const Steps& more,
                      const std::shared_ptr<const Input>& input, double timeLimit,
                      const Cancel& cancel);

} // namespace espalier::ui
