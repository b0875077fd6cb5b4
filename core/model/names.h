#pragma once

// How steps and messages name loops, statements and nodes.

#include "core/model/state.h"

#include <set>
#include <string>

namespace espalier {

/// Names each loop that has no name: after the iterators that it counts, else "c" and its depth.
Tree withLoopNames(const Program& program, const Tree& root);

std::set<std::string> loopNames(const Tree& root);

/// `wanted`, or if that is taken, it with the next number from 2.
std::string unusedName(const std::set<std::string>& taken, const std::string& wanted);

/// Finds "j", "S1:j", "S1:0" or "/0/1:0". Throws NotApplicable, which lists the loops there are.
LoopRef findLoop(const State& state, const std::string& text);
/// The loops that "j" or "S1:j" could mean.
std::vector<LoopRef> matchingLoops(const State& state, const std::string& text);
/// Finds "/0/1", or the band of a loop.
Path findNode(const State& state, const std::string& text);
const Statement& findStatement(const State& state, const std::string& name);
const Array& findArray(const State& state, const std::string& name);

/// The shortest text by which findLoop finds the loop.
std::string loopTarget(const State& state, const LoopRef& loop);

/// The leaves that instances of the statement reach.
std::vector<Path> leavesOf(const Tree& root, const Statement& statement);

/// The loop with this id around the statement, at the first of its leaves that has one.
std::optional<LoopRef> loopWithId(const Tree& root, const Statement& statement, LoopId id);

/// The loops that are around every instance of the statements, innermost first.
std::vector<LoopRef> loopsAroundAll(const Tree& root,
                                    const std::vector<const Statement*>& statements);

} // namespace espalier
