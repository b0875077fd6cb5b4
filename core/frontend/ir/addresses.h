#pragma once

#include "core/frontend/ir/scalar_facts.h"
#include "core/frontend/polynomial.h"

namespace espalier::ir {

/// What the polynomials of addresses are made of.
struct Symbol {
  enum class Kind {
    Iterator,  ///< Of `loop`.
    Count,     ///< Of the iterations that `loop` has finished.
    Other,     ///< `formula`, which `value` holds if there is one; read as signed.
    Parameter, ///< The argument `value`.
  };
  Kind kind = Kind::Other;
  const Loop* loop = nullptr;
  Value* value = nullptr;
  const SCEV* formula = nullptr;
  auto operator<=>(const Symbol&) const = default;
};

/// One access to memory.
struct Reference {
  Instruction* instruction = nullptr;
  bool writes = false;
  Value* base = nullptr;        ///< A port of the outline.
  std::vector<Polynomial> rows; ///< Subscripts of the tables of pointers that lead from the base.
  Polynomial offset;            ///< In bytes, from the base or the last row.
  Polynomial bytes;             ///< How many it touches.
  llvm::Type* type = nullptr;   ///< Null for memset and memcpy.
  llvm::Type* indexedAs = nullptr; ///< What the first getelementptr takes the base to point to.
};

/// The accesses of an outlined stretch. Polly cannot follow row pointers and loses the shapes of
/// arrays, so their addresses are kept here and the function is left with bare bases.
class Addresses {
public:
  explicit Addresses(const ScalarFacts& facts) : facts_(facts) {}

  /// Changes the function. Returns an access whose array cannot be told, if there is one.
  const Instruction* takeFrom(Function& function);

  const std::vector<Reference>& references() const { return references_; }
  const Symbol& symbol(int number) const { return symbols_.at(number); }
  Polynomial polynomial(const Symbol& symbol);
  /// Whether a product without a promise was taken not to wrap around.
  bool trustsProducts() const { return trustsProducts_; }

private:
  bool follow(Value* pointer, Reference& reference);
  bool followStep(GetElementPtrInst& step, Reference& reference);
  Polynomial expand(Value* value, bool trusted = false);
  Polynomial expand(const SCEV* formula, bool trusted = false);
  std::optional<Polynomial> expandOperation(const Instruction& operation, bool trusted);
  Polynomial leaf(Value* value);
  void sweep(Function& function);

  const ScalarFacts& facts_;
  std::vector<Symbol> symbols_;
  std::vector<Reference> references_;
  bool trustsProducts_ = false;
  Instruction* access_ = nullptr;               ///< The one being taken apart.
  std::map<const Value*, Polynomial> expanded_; ///< For that access.
  std::vector<Instruction*> anchors_;
};

} // namespace espalier::ir
