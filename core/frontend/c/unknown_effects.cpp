#include "core/frontend/c/unknown_effects.h"

#include "core/frontend/c/refusal.h"
#include "core/model/expr_text.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

/// Whether code that the region does not see can assign the variable, or a part of it.
bool isWithinReach(const VarDecl* variable, const Scope& scope) {
  if (scope.unit.context.getBaseElementType(variable->getType()).isConstQualified())
    return false;
  const bool assigned =
      !variable->getType()->isScalarType() || !scope.facts.writes(variable).empty();
  return scope.facts.addressTaken(variable) ||
         (variable->hasGlobalStorage() && (variable->isExternallyVisible() || assigned));
}

/// How many pointers are followed on the way to the elements.
int pointersTo(const ArrayKey& key, const ASTContext& context) {
  int pointers = 0;
  QualType type = key.root->getType();
  for (const FieldDecl* field : key.way) {
    pointers += !field && type->isPointerType();
    type = field                   ? field->getType()
           : type->isPointerType() ? type->getPointeeType()
                                   : context.getAsArrayType(type)->getElementType();
  }
  return pointers;
}

class Settler {
public:
  Settler(Nest& nest, Scope& scope) : nest_(nest), scope_(scope), context_(scope.unit.context) {
    for (Statement& statement : nest.statements)
      if (statement.effects.writesAnything)
        writers_.push_back(&statement);
  }

  void settle() {
    // Such a statement may end the program before the source would follow a pointer.
    for (ParameterSymbol& parameter : scope_.parameters)
      parameter.optional |= !parameter.read.is_null();
    for (Statement& statement : nest_.statements)
      for (Reference& reference : statement.effects.references)
        if (pointersTo(reference.place.key(), context_) > 1)
          reference.conditional = true;
    if (writers_.empty())
      return;
    for (const auto& [variable, _] : scope_.written)
      if (scope_.tracked(variable) && isWithinReach(variable, scope_))
        scope_.store(variable);
    giveUpParameters();
    orderMovableArrays();
    writeScalars();
  }

private:
  /// A loop without such a statement is better off in a region of its own, where `what` is fixed.
  void requireNoOtherLoop(const std::string& what) const {
    const auto holdsWriter = [&](const EnclosingLoop& loop) {
      return llvm::any_of(writers_, [&](const Statement* writer) {
        return llvm::any_of(writer->loops, [&](const EnclosingLoop& own) {
          return own.symbol.get() == loop.symbol.get();
        });
      });
    };
    if (llvm::all_of(nest_.statements, [&](const Statement& statement) {
          return llvm::all_of(statement.loops, holdsWriter);
        }))
      return;
    const Statement& writer = *writers_.front();
    const int line = scope_.unit.line(writer.code.front());
    throw Refusal{
        writer.effects.unknownCalls.empty()
            ? fmt::format("line {} writes through a pointer that may lead to {}", line, what)
            : fmt::format("it calls {} at line {}, which may change {}",
                          writer.effects.unknownCalls.front(), line, what),
        "Copy that to a local variable before the loop.", "unknown-call"};
  }

  void giveUpParameters() {
    for (const ParameterSymbol& parameter : scope_.parameters) {
      const ArrayKey& key = parameter.key;
      if (!key.root || (!isWithinReach(key.root, scope_) && pointersTo(key, context_) == 0))
        continue;
      requireNoOtherLoop(toC(parameter.code));
      if (scope_.setbacks.changing.insert(key).second)
        throw ReadAgain();
    }
  }

  /// If a pointer on the way to an array can change, no test shows what that array overlaps later.
  void orderMovableArrays() {
    for (Statement& statement : nest_.statements) {
      for (const Reference& reference : statement.effects.references) {
        const ArrayKey key = reference.place.key();
        if (pointersTo(key, context_) <= (isWithinReach(key.root, scope_) ? 0 : 1))
          continue;
        requireNoOtherLoop("where " + key.root->getNameAsString() + " points");
        statement.effects.touchesAnything = true;
      }
    }
  }

  /// A scalar is an array of the model only if something writes it.
  void writeScalars() {
    std::set<const VarDecl*> scalars;
    for (const Statement& statement : nest_.statements)
      for (const Reference& reference : statement.effects.references)
        if (const VarDecl* root = reference.place.root;
            reference.place.steps.empty() && !scope_.isLocal(root) && isWithinReach(root, scope_))
          scalars.insert(root);
    std::vector<const VarDecl*> sorted(scalars.begin(), scalars.end());
    std::ranges::sort(sorted, {}, [](const VarDecl* scalar) { return scalar->getNameAsString(); });
    for (Statement* writer : writers_)
      for (const VarDecl* scalar : sorted)
        writer->effects.references.push_back({{scalar},
                                              AccessKind::MayWrite,
                                              writer->domain,
                                              true,
                                              nullptr,
                                              scope_.unit.line(writer->code.front())});
  }

  Nest& nest_;
  Scope& scope_;
  const ASTContext& context_;
  std::vector<Statement*> writers_;
};

} // namespace

void allowForUnknownEffects(Nest& nest, Scope& scope) {
  if (llvm::any_of(nest.statements,
                   [](const Statement& statement) { return statement.effects.touchesAnything; }))
    Settler(nest, scope).settle();
}

} // namespace espalier::c
