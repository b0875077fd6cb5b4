#pragma once

// What the source's OpenMP directives promise. A directive says that the iterations of its loop may
// run at once, so a `parallel` mark may leave two instances unordered if the directive does, and
// if generated code can do for their dependence what the directive does: give each thread a copy
// of the variable, or keep its `atomic`. A dependence that only might exist, as through `a[at[i]]`,
// is taken at the directive's word. A build without OpenMP runs a loop in order, so no promise
// lets a step reverse a dependence.

#include "core/legality/violation.h"
#include "core/model/state.h"

namespace espalier {

/// The construct that holds the statement in the source, or null.
const WorkShare* shareOf(const Program& program, const Statement& statement);

/// The clauses by which that construct gives each thread a copy of the array.
std::vector<DataClause> clausesOn(const Program& program, const Statement& statement,
                                  const Array& array);

/// Whether each thread of the team that runs the region has its own, before any clause.
bool isPerThread(const Program& program, const Array& array);

enum class Promise {
  None,
  Copies,    ///< Each thread has its own copy.
  Exclusion, ///< The statements are atomic or critical.
  Word,      ///< The dependence may not exist, and the directive says that it does not.
};

/// Why the source's threads need not order the dependence across iterations.
Promise promiseFor(const Program& program, const StatementDependences& between,
                   const Dependence& part);

/// Those of `pairs` that threads must still order, of one part or of all that are not reorderable.
isl::map unpromised(const isl::map& pairs, const Program& program,
                    const StatementDependences& between, const Dependence& part);
isl::map unpromised(const isl::map& pairs, const Program& program,
                    const StatementDependences& between);

/// A dependence across the iterations of a parallel loop that only the word of the source's
/// directive rules out, if there is one. Data that breaks the word makes such a loop race. With
/// `loop`, only that one counts.
std::optional<Violation> takesDirectivesWord(const State& state,
                                             const std::optional<LoopRef>& loop = std::nullopt);

/// Where a value that one iteration of the source leaves in a thread's own variable would be read
/// on another thread.
std::vector<Violation> findStrandedValues(const State& state, const Order& order);

} // namespace espalier
