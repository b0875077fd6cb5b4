#pragma once

// Loops whose ends only the data tells. Dependences are computed as if such a loop ran without end
// and each instance tested its bounds. Generated code must not do that: it reads a bound once,
// before the loop. So a tree must have a place for the read at which the bound's value is settled.

#include "core/legality/order.h"
#include "core/legality/violation.h"

namespace espalier {

/// The isl parameter that stands for the bound's value.
std::string parameterOf(const DataBound& bound);

/// The bound's value for the user to read.
std::string textOf(const DataBound& bound);

/// Those of a statement's instances that keep to the bound, in terms of its parameter.
isl::set withinBound(const isl::set& instances, const DataBound& bound);

/// For each of the statement's bounds, the number of levels that come before it is read: it is read
/// just before the first loop that needs it. The entry of an exit means nothing.
std::vector<std::size_t> levelsOfBounds(const Statement& statement, const Placement& placement);

/// The loop, or with member 0 the other node, that follows the first `count` levels.
LoopRef placeAfter(const Placement& placement, std::size_t count);

/// The iterators and bindings on which the bound's value depends, as functions of the instance.
std::vector<Binding> argumentsOf(const Statement& statement, const DataBound& bound);
/// The accesses that computing it makes.
std::vector<Access> readsOf(const Statement& statement, const DataBound& bound);

/// The statement's exit of that name, or null.
const DataBound* findExit(const Statement& statement, const std::string& name);

/// The part of the tree that holds one whole run of a loop that can be left early, and nothing
/// else, so that leaving the loop is leaving that part. None if there is no such part.
std::optional<LoopRef> placeOfExit(const Program& program, const Order& order,
                                   const std::string& name);

/// The name of an iterator whose loop ends on data and has begun by the first `count` levels.
std::optional<std::string> loopOnDataWithin(const Statement& statement, const Placement& placement,
                                            std::size_t count);

/// The first bound for which the tree has no place, if there is one.
std::optional<Violation> misplacedBound(const State& state, const Order& order);

} // namespace espalier
