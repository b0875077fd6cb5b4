#pragma once

// The passes of `lower`. The table in lower.cpp has their order.

#include "core/legality/order.h"
#include "core/lower/lower.h"

namespace espalier {

/// What all passes may ask.
class Lowering {
public:
  Lowering(const State& state, const Target& target, const LowerOptions& options);

  const State& state;
  const Program& program;
  const Target& target;
  const LowerOptions& options;
  const Order order;
  /// Under the program's assumptions, as they hold behind the guard.
  const ParameterValues parameters;

  /// The program as it was read, before steps redirected any access.
  const std::shared_ptr<const Program>& original();
  /// `wanted`, or a variant of it, that means nothing yet in the region or the file.
  std::string freshName(const std::string& wanted);
  void reserve(const std::string& name) { taken_.insert(name); }

private:
  std::shared_ptr<const Program> original_;
  std::set<std::string> taken_;
};

/// The loops that isl generates for the tree, around the statements' bodies.
code::Block generateLoops(Lowering& lowering);

/// Where the source steps by a parameter, the model has every value of the iterator. A loop that
/// runs through those values takes the steps again; elsewhere the statements get a condition.
void followStrides(Lowering& lowering, Lowered& code);

/// Declares each temporary in the innermost loops that hold whole lifetimes of it, so that each
/// thread has its own, and renames it where its name would hide another.
void declareTemporaries(Lowering& lowering, Lowered& code);

/// Where a signed sum or product is taken in another order than the source's, a partial result may
/// overflow though the source's did not. Such an update is done without a sign, where it wraps and
/// comes to the same end.
void wrapReorderedSums(Lowering& lowering, Lowered& code);

/// Marks the loops that get threads or vectors, and keeps the reductions that they carry from
/// racing: by a reduction clause where the element is one, else by atomic updates.
void shareOutLoops(Lowering& lowering, Lowered& code);

/// Where a loop updates the same small block of elements in every iteration, it moves inside the
/// block's loops, which are to run in lockstep, and a variable stands in for each element. So it
/// does for the sums in a loop that runs in lanes. A compiler cannot keep such elements in
/// registers while rows of an array might overlap.
void holdRegisterTiles(Lowering& lowering, Lowered& code);

/// Puts the statements' iterators in terms of the loops around them. One that takes some arithmetic
/// is computed once, under its own name: `const long z = z_new - 2 * t;`.
void recoverIterators(Lowering& lowering, Lowered& code);

/// Writes the loops that run in lanes in explicit vectors, a block of iterations at a time, so that
/// their speed does not depend on the compiler. A block of a loop around such a loop has a copy of
/// each statement for each iteration. What fits no vector is left to `omp simd`.
void runInLockstep(Lowering& lowering, Lowered& code);

/// Where pointers take turns, picks each one's buffer once before an innermost loop:
/// `double *u_now = t % 2 == 0 ? u : next;`. That is within any body that becomes a function, whose
/// `restrict` parameters must not lead to one buffer.
void namePointers(Lowering& lowering, Lowered& code);

/// Moves each large temporary to the heap. Its memory is allocated once, with a part for each
/// thread, as the guard's last test: the original runs if there is none to be had.
void allocateBuffers(Lowering& lowering, Lowered& code);

/// Joins a scalar's declaration with the statement that first assigns it, and gives the source's
/// iterators the values that they have after the region.
void finishVariables(Lowering& lowering, Lowered& code);

/// Gives each loop on threads the source's own `collapse`, `schedule`, `if` and `num_threads`.
/// Where the source relies on which thread gets which iteration, and that has changed, builds with
/// OpenMP keep to the original.
void keepSourceClauses(Lowering& lowering, Lowered& code);

/// Where every thread of a team runs the region, leaves to the master thread what must run once,
/// lets all threads use the same temporaries, and puts barriers between the parts.
void shareInTeam(Lowering& lowering, Lowered& code);

/// Leaves out each test that follows from those around it and from the loops' bounds.
void dropSettledTests(Lowering& lowering, Lowered& code);

/// Says above the loops of each copy that a step added, as `pack` does, what they copy.
void commentCopies(Lowering& lowering, Lowered& code);

/// Says above the loops that `isolate` has parted from the full tiles what they are.
void commentPartialTiles(Lowering& lowering, Lowered& code);

/// Moves loops into functions with `restrict` parameters. Compilers trust `restrict` on parameters
/// only, and forget it inside a parallel loop; they then test for overlaps in each inner loop, or
/// do not vectorise it. So the body of each parallel nest becomes a function, and so does the whole
/// region if it is the guard that shows its arrays to be apart.
void outlineLoops(Lowering& lowering, Lowered& code);

/// Puts a test around the loops that might take long to find that they have nothing to do.
void skipEmptyLoops(Lowering& lowering, Lowered& code);

/// Does as dropSettledTests with the tests that have been added since, and marks the loops that
/// cannot have a second iteration.
void dropSettledLoops(Lowering& lowering, Lowered& code);

/// Gives the pointers that the source moves the values that they have after the region. It comes
/// after outlining, since a function has only copies of them.
void movePointers(Lowering& lowering, Lowered& code);

/// Adds the tests of all that the model takes for granted.
void addGuard(Lowering& lowering, Lowered& code);

/// Where every thread of a team runs the region, they vote on each test that may differ among them,
/// and on whether they have the same arguments, so that all run the new loops or all the original.
void agreeOnGuard(Lowering& lowering, Lowered& code);

/// errno and the floating-point exception flags belong to a thread. The threads of a loop that the
/// source ran on one hand what they raised back to that one.
void handBackStatus(Lowering& lowering, Lowered& code);

} // namespace espalier
