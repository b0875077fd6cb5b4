#pragma once

// What a region, as a function, asks of its arguments. Plain data, with sets as isl text.

#include "api/espalier/kernel.h"
#include "core/model/state.h"

namespace espalier {

struct CallContract {
  /// One of the region's variables.
  struct Slot {
    Variable variable;
    api::KernelParameter shown;
    Type number;           ///< The variable's type, or that of its elements.
    bool given = true;     ///< The caller passes it. Else the region sets it before any use.
    bool returned = false; ///< It is a scalar whose last value matters.
    bool accessed = false; ///< It leads to an array of the model.
    bool rows = false;     ///< It leads to its elements through tables of pointers.
    bool flat = false;     ///< It is a bare pointer, so an array of any shape will do.
    /// If one subscript spans several dimensions, as in `A[i * n + j]`: its position in `reaches`.
    int flattened = -1;
  };

  /// The values that one subscript of an array takes.
  struct Reach {
    int slot = 0;
    int dimension = 0;
    Expr position; ///< Linear in the subscripts that the model has for the array.
    int rank = 0;  ///< Their number.
    std::vector<std::string> elements; ///< { Array[subscripts] }, for each access.
    bool certain = true;               ///< If false, data decide which of those elements are used.
  };

  std::string function;
  std::shared_ptr<const RegionDescription> region;
  std::vector<Slot> slots;
  std::vector<Reach> reaches;
  /// The pairs of slots for which the generated code is right even if their arrays overlap.
  std::set<std::pair<int, int>> mayOverlap;
};

/// Works with isl. Throws Error if a variable is neither a number nor an array of numbers.
CallContract contractOf(const State& original, const State& state);

/// In C: the arguments of the region's function, from `void **espalier_variables`, their addresses.
std::vector<std::string> argumentsFromAddresses(const CallContract& contract);

} // namespace espalier
