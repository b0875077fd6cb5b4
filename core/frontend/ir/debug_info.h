#pragma once

// What a module remembers of the source's names and types.

#include "core/frontend/ir/llvm.h"

namespace espalier::ir {

/// The source variable that holds the value, or that lives in the alloca or global; may be null.
const DIVariable* variableOf(const Value* value);

/// How the user would write the value: "n", "grid->n". From debug information, else from the name
/// in the IR; empty if there is neither.
std::string labelOf(const Value* value);

/// Whether the source names what the pointer points to, as it does a variable or through a
/// reference.
bool isObject(const Value* pointer);

/// The source's type of what the pointer points to; may be null.
const DIType* pointeeOf(const Value* pointer);

/// The type without typedefs and qualifiers.
const DIType* bare(const DIType* type);

/// The data members of a struct or class, those of its bases too, with their offsets in bytes.
std::vector<std::pair<const DIDerivedType*, int64_t>> membersOf(const DIType* type);

/// Whether flang made the module.
bool isFortran(const Module& module);

/// Whether a variable of the type is a Fortran descriptor, which tells where its array is.
bool isDescriptor(const DIType* type);

/// A descriptor has the address, then for each dimension its lower bound, extent and stride.
struct DescriptorField {
  enum class Kind { LowerBound, Extent, Stride };
  Kind kind = Kind::LowerBound;
  int dimension = 0; ///< From 0.
  int64_t elementBytes = 0;
};
inline constexpr int64_t descriptorDimensionBytes = 24;

/// What the load reads of one of a descriptor's dimensions, if it does.
std::optional<DescriptorField> descriptorField(const LoadInst& load);

/// Without namespaces, template arguments and parameters.
std::string functionName(const Function& function);

/// Whether the function belongs to the standard library or another system header.
bool isSystemFunction(const Function& function);

} // namespace espalier::ir
