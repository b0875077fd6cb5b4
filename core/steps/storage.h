#pragma once

// For the steps that change the program. Each proves its own side condition on the order as it
// stands, which then becomes the reference from which dependences are computed again.

#include "core/legality/order.h"
#include "core/steps/edit.h"

namespace espalier {

/// The names that a new array, statement or variable must not have.
std::set<std::string> takenNames(const Program& program);

/// Refuses unless the state has accesses, no extension or expansion nodes, and would be legal on
/// one thread.
void requireSoundOrder(const State& state, const std::string& aim);

/// An access below a loop.
struct LoopAccess {
  const Placement* placement;
  int position; ///< Among its statement's accesses.
  const Access* access;
  isl::map outer;     ///< { Statement[] -> [values of the loops around the loop] }
  isl::map iteration; ///< The same, and the loop's own value.
  isl::map touched;   ///< { Statement[] -> Array[] } on the placement's instances.
};

std::vector<LoopAccess> accessesBelow(const State& state, const Order& order, const LoopRef& loop);

/// Refuses unless the access can be given other text and another element.
void requireRewritable(const State& state, const Statement& statement, const Access& access,
                       const std::string& aim);
/// Refuses if a statement with unknown effects could tell that a copy stands in for the element.
void requireUnseen(const State& state, const Order& order, const LoopAccess& use,
                   const std::string& aim);
/// Both, and that its statement has no instances outside the loop.
void requireRewritable(const State& state, const Order& order, const LoopAccess& use,
                       const std::string& aim);

/// A new array that holds a set of coordinates.
struct Buffer {
  Array array;
  isl::map place; ///< { [outer values, coordinates] -> Array[] }
};

/// The smallest box that is found for `needed`, { [outer values] -> [coordinates] }, when it moves
/// with the outer values. Coordinates that never vary get no dimension.
Buffer makeBuffer(const Program& program, const std::string& name, const Type& type,
                  const isl::map& needed);

/// Makes an access touch `element` instead.
void redirect(Access& access, const Buffer& buffer, const isl::map& element,
              const std::optional<isl::map>& lifetime);

/// A statement that copies between an array and a buffer that lives for one set of outer values.
struct Copy {
  std::string name;
  const Array* array;
  const Buffer* buffer;
  bool toBuffer;
  isl::map elements; ///< { [outer values] -> Array[] }
};

/// Whether a step made the array.
bool isBuffer(const Program& program, const Array& array);
void requireBuffer(const Program& program, const Array& array, const std::string& aim);

/// A new statement has no bounds from data, and so cannot stand in a loop that has.
void requireOutsideLoopsOnData(const Program& program, const Edited& at);

/// Adds the copy to the program, and its loops before or after the node at `path`, which the outer
/// loops must be just above. The result is the tree, and where that node is now.
Edited addCopy(Program& program, const Edited& at, const Copy& copy, bool before);

/// The state in which `tree` is the reference order of `program`. Temporaries that nothing accesses
/// are dropped.
State asReference(Program program, const Tree& tree);

} // namespace espalier
