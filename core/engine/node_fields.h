#pragma once

// The parts of isl's nodes as text, and the steps that an edit of that text stands for.

#include "core/engine/views.h"

namespace espalier {

/// The steps that give a field of a row of TreeView::raw this value; none if it has it already.
/// Throws NotApplicable, which says what the field takes.
Steps stepsToSet(const TreeRow& node, const NodeField& field, const std::string& value);

} // namespace espalier
