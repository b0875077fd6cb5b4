#pragma once

// Where the model holds more than the source does: every value of an iterator whose step is no
// constant, any value for a product of sizes, and any element for a subscript that it does not
// understand. That is safe for a verdict, but a witness must be something that happens.

#include "core/legality/violation.h"

namespace espalier {

/// The binding of this name, which a Stride names.
const isl::pw_aff& bindingOf(const Statement& statement, const std::string& name);

/// Whether the step of some loop depends on the parameter.
bool isStep(const Program& program, const std::string& parameter);

/// { Source[] -> Sink[] }: the pairs without those of which one cannot run, as the two are less
/// than a step apart.
isl::map withinStrides(isl::map pairs, const Statement& source, const Statement& sink);

/// Some of the instances that do run: those with the few smallest steps that the set allows.
isl::set onStrides(isl::set instances, const Statement& statement);

/// The violations, cut down to pairs and sizes that can occur. It may come to nothing.
std::vector<Violation> occurring(const Program& program, const std::vector<Violation>& violations);

/// The reason to give if no violation can be shown to occur.
std::string whyNotShown(const Program& program, const std::vector<Violation>& violations);

} // namespace espalier
