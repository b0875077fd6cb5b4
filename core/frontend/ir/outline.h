#pragma once

#include "core/frontend/ir/storage.h"

namespace espalier::ir {

/// Something that an outlined stretch gets from its function, or hands back.
struct Port {
  enum class Kind {
    Number, ///< Passed by value. A truth value is passed as an int.
    Memory, ///< A pointer.
    Scalar, ///< A variable of the function that the stretch writes; passed by address.
    Output, ///< A value that is used after the stretch; stored through a pointer.
    Local,  ///< A variable that no value enters or leaves; not passed.
  };
  Kind kind = Kind::Number;
  /// In the function. The stretch itself may compute it, as it does `grid->n`. An output may be a
  /// phi of the block after the stretch.
  Value* value = nullptr;
  Storage storage;
  Value* copy = nullptr; ///< The argument, or for a local the alloca, in the outlined function.
};

/// A stretch as `void espalier_original(ports)`, in a module of its own. Whatever a bound or
/// subscript needs, does not change and is not affine has become a port. The stretch's function is
/// untouched.
struct Outline {
  const Function* source = nullptr; ///< Where it came from.
  std::unique_ptr<Module> module;
  Function* function = nullptr;
  BasicBlock* start = nullptr; ///< The first block after the allocas.
  BasicBlock* end = nullptr;   ///< Holds only the return.
  std::vector<Port> ports;     ///< The arguments in order, then the locals.
  /// Invariant values of the stretch that are used after it, and have no port.
  std::vector<Instruction*> repeatable;
  bool hasPromises = false; ///< Some llvm.assume of the user's holds in it.
  struct Fixed : ValueMapConfig<const Value*> {
    enum { FollowRAUW = false };
  };
  ValueMap<const Value*, Value*, Fixed> originals; ///< Of copied instructions and blocks.

  const Port* portOf(const Value* copy) const;
  Instruction* originalOf(const Instruction* copy) const {
    return cast_or_null<Instruction>(originals.lookup(copy));
  }
};

/// Throws Unsupported.
std::unique_ptr<Outline> outline(const Stretch& stretch, Analyses& analyses);

} // namespace espalier::ir
