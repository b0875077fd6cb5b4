#include "core/frontend/c/aliases.h"

#include "core/frontend/c/refusal.h"
#include "core/model/expr_text.h"

#include <clang/Basic/Builtins.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::c {
namespace {

/// A variable and the fields on the way from it, whatever the subscripts.
using Origin = std::vector<const ValueDecl*>;

Origin originOf(const ArrayKey& key) {
  Origin origin = {key.root};
  llvm::copy_if(key.way, std::back_inserter(origin), [](const FieldDecl* field) { return field; });
  return origin;
}

/// Where a pointer or an object lies; empty if that is not plain.
Origin originOf(const Expr* expr) {
  expr = expr->IgnoreParenCasts();
  if (const VarDecl* variable = variableOf(expr))
    return {variable};
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(expr))
    return originOf(element->getBase());
  if (const auto* unary = dyn_cast<UnaryOperator>(expr))
    return originOf(unary->getSubExpr());
  if (const auto* sum = dyn_cast<BinaryOperator>(expr); sum && sum->getType()->isPointerType())
    return originOf(sum->getLHS()->getType()->isPointerType() && sum->isAdditiveOp()
                        ? sum->getLHS()
                        : sum->getRHS());
  if (const auto* call = dyn_cast<CallExpr>(expr);
      call && call->getBuiltinCallee() == Builtin::BI__builtin_assume_aligned)
    return originOf(call->getArg(0));
  const auto* member = dyn_cast<MemberExpr>(expr);
  Origin origin = member ? originOf(member->getBase()) : Origin();
  if (!origin.empty())
    origin.push_back(member->getMemberDecl());
  return origin;
}

bool startsWith(const Origin& whole, const Origin& start) {
  return start.size() <= whole.size() && std::equal(start.begin(), start.end(), whole.begin());
}

/// The assignments of pointers that a function makes.
class Copies {
public:
  explicit Copies(const Scope& scope) {
    const int end = scope.unit.offset(scope.items.front()->getBeginLoc());
    const Stmt* outermost = scope.items.front();
    for (const Stmt* node = outermost; node; node = scope.facts.parent(node))
      outermost = isLoop(node) ? node : outermost;
    const int last = std::max(end, scope.unit.extent(outermost).end);
    for (const Stmt* node : descendants(scope.function->getBody())) {
      // The region's own copies are followed exactly.
      if (const int at = scope.unit.offset(node->getBeginLoc());
          at >= last || (at >= end && at < scope.unit.extent(scope.items.back()).end))
        continue;
      for (const VarDecl* variable : declaredBy(node))
        add({variable}, initialiserOf(variable));
      if (const auto* assignment = dyn_cast<BinaryOperator>(node);
          assignment && assignment->getOpcode() == BO_Assign)
        add(originOf(assignment->getLHS()), assignment->getRHS());
    }
    for (const VarDecl* variable : variablesIn(scope.function->getBody()))
      if (variable->isFileVarDecl() && scope.facts.neverChanges(variable))
        add({variable}, initialiserOf(variable));
  }

  /// All that the memory at `start` is also known as.
  std::set<Origin> closure(const Origin& start) const {
    constexpr size_t longest = 8;
    std::set<Origin> found = {start};
    for (std::vector<Origin> pending = {start}; !pending.empty();) {
      const Origin origin = pending.back();
      pending.pop_back();
      for (auto [target, source] : copies_) {
        if (!startsWith(origin, target))
          continue;
        source.insert(source.end(), origin.begin() + std::ssize(target), origin.end());
        if (source.size() <= longest && found.insert(source).second)
          pending.push_back(source);
      }
    }
    return found;
  }

private:
  void add(const Origin& target, const Expr* value) {
    if (!target.empty() && value &&
        (value->getType()->isPointerType() || value->getType()->isRecordType()))
      if (const Origin source = originOf(value); !source.empty())
        copies_.emplace(target, source);
  }

  std::set<std::pair<Origin, Origin>> copies_;
};

/// Memory that the region uses.
struct Memory {
  std::string label;
  ArrayKey key;
  QualType type;
  bool written = false;
  bool indirect = false;
  bool tested = false; ///< It is an array of the model, whose overlaps generated code tests.
  bool pointer = false;
};

std::vector<Memory> memoryOf(const std::vector<Array>& arrays, const Scope& scope) {
  std::vector<Memory> all;
  for (const ParameterSymbol& parameter : scope.parameters)
    if (parameter.key.root)
      all.push_back({toC(parameter.code), parameter.key, parameter.declared, false,
                     llvm::is_contained(parameter.key.way, nullptr)});
  for (const Array& array : arrays)
    if (!scope.isLocal(array.key.root))
      all.push_back({array.label, array.key, array.elementType, array.written, array.indirect,
                     array.written || !array.key.way.empty(), array.pointer});
  for (const auto& [variable, _] : scope.written)
    if (scope.tracked(variable))
      all.push_back({variable->getNameAsString(), {variable}, variable->getType(), true});
  return all;
}

/// Pointers that are exchanged, as in double buffering, still name different memory.
bool visiblyShare(const Memory& first, const Memory& second, const Copies& copies) {
  const Origin one = originOf(first.key);
  const Origin other = originOf(second.key);
  const std::set<Origin> ofOne = copies.closure(one);
  const std::set<Origin> ofOther = copies.closure(other);
  if (ofOne.contains(other) && ofOther.contains(one))
    return false;
  return llvm::any_of(ofOne, [&](const Origin& left) {
    return llvm::any_of(ofOther, [&](const Origin& right) {
      return startsWith(left, right) || startsWith(right, left);
    });
  });
}

/// Whether C lets an access to an array through a pointer touch the scalar.
bool mayPointTo(const Memory& array, const Memory& scalar, const Scope& scope) {
  const VarDecl* root = scalar.key.root;
  const ASTContext& context = scope.unit.context;
  if (!array.pointer || scalar.tested || array.key == scalar.key ||
      !(scalar.indirect || root->hasGlobalStorage() || scope.facts.addressTaken(root)))
    return false;
  return array.type->isCharType() ||
         (array.type->isIntegerType() == scalar.type->isIntegerType() &&
          context.getTypeSize(array.type) == context.getTypeSize(scalar.type));
}

} // namespace

void checkAliases(const std::vector<Array>& arrays, Scope& scope) {
  const std::vector<Memory> all = memoryOf(arrays, scope);
  const Copies copies(scope);
  for (const Memory& first : all) {
    std::set<std::string> scalars;
    for (const Memory& second : all) {
      if (!first.indirect || first.key == second.key || (!first.written && !second.written))
        continue;
      // Buffers that take turns are often cut from one block, and the guard sees that they are
      // apart.
      const bool turns = first.pointer && second.pointer &&
                         scope.written.contains(first.key.root) &&
                         scope.written.contains(second.key.root);
      if (!turns && visiblyShare(first, second, copies))
        throw Refusal{fmt::format("{} and {} name the same memory, which the loops write",
                                  first.label, second.label),
                      "Use one name for it in the loops, or move them into a function that takes "
                      "both as arguments.",
                      "aliasing"};
      if (mayPointTo(first, second, scope))
        scalars.insert(second.label);
    }
    if (!scalars.empty())
      scope.assume(fmt::format("{} does not point to {}", first.label, fmt::join(scalars, " or ")));
  }
}

} // namespace espalier::c
