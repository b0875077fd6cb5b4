#include "core/frontend/c/thread_variables.h"

#include "core/frontend/c/threads.h"

namespace espalier::c {
namespace {

bool holdsPointers(QualType type) {
  const Type* element = type->getBaseElementTypeUnsafe();
  const RecordDecl* record = element->getAsRecordDecl();
  return element->isPointerType() || element->isReferenceType() ||
         (record && llvm::any_of(record->fields(), [](const FieldDecl* field) {
            return holdsPointers(field->getType());
          }));
}

} // namespace

bool isInVariable(const Reference& reference) {
  return reference.place.root && !holdsPointers(reference.place.root->getType());
}

const PlacedConstruct* ThreadVariables::teamAt(int offset) const {
  for (const PlacedConstruct& construct : llvm::reverse(constructs_))
    if (construct->kind == Construct::Kind::Parallel && construct.holds(offset))
      return &construct;
  return nullptr;
}

bool ThreadVariables::isPerThread(const VarDecl* variable, const PlacedConstruct* team) const {
  if (isThreadLocal(variable, scope_.unit) || (team && team->clauseOn(variable)))
    return true;
  return variable->hasLocalStorage() && !variable->getType()->isReferenceType() &&
         (!team || team->holds(scope_.unit.offset(variable->getLocation())));
}

bool ThreadVariables::isWrittenIn(const VarDecl* variable, const PlacedConstruct& construct) const {
  const auto isInside = [&](const Stmt* node) {
    return construct.holds(scope_.unit.offset(node->getBeginLoc()));
  };
  const auto writes = [&](const Reference& reference) {
    return reference.place.root == variable && reference.kind != AccessKind::Read &&
           isInVariable(reference);
  };
  return llvm::any_of(scope_.facts.writes(variable), isInside) ||
         llvm::any_of(nest_.statements, [&](const Statement& statement) {
           return isInside(statement.code.front()) &&
                  llvm::any_of(statement.effects.references, writes);
         });
}

bool ThreadVariables::copies(const PlacedConstruct& construct, const VarDecl* variable) const {
  using Kind = DataClause::Kind;
  const std::string name = variable->getNameAsString();
  const auto has = [&](Kind kind) {
    return llvm::any_of(construct->variables, [&](const DataClause& clause) {
      return clause.variable == name && clause.kind == kind;
    });
  };
  if (construct.clauseOn(variable))
    return (has(Kind::Private) || has(Kind::FirstPrivate)) && !has(Kind::LastPrivate);
  const auto* loop = construct.sharesLoop() ? dyn_cast<ForStmt>(construct.statement) : nullptr;
  return loop && loop->getInc() && variableOf(targetOf(loop->getInc())) == variable;
}

bool ThreadVariables::isReadAfter(const VarDecl* variable, const PlacedConstruct& construct) const {
  if (construct.holds(scope_.unit.offset(variable->getLocation())))
    return false;
  if (!variable->hasLocalStorage())
    return true;
  int from = construct.span.end;
  for (const Stmt* node = scope_.facts.parent(construct.statement); node;
       node = scope_.facts.parent(node))
    if (isLoop(node))
      from = scope_.unit.offset(node->getBeginLoc());
  const auto namesOriginal = [&](const Stmt* node) {
    if (variableOf(dyn_cast<DeclRefExpr>(node)) != variable)
      return false;
    const int offset = scope_.unit.offset(node->getBeginLoc());
    // A construct around this one has made the very variable that this one is about.
    return offset >= from && llvm::none_of(constructs_, [&](const PlacedConstruct& other) {
             const DataClause* clause = other.clauseOn(variable);
             return other.holds(offset) && copies(other, variable) &&
                    (&other == &construct || !other.holds(construct.pragma->offset)) &&
                    !(clause && clause->kind == DataClause::Kind::FirstPrivate);
           });
  };
  const bool scalar = variable->getType()->isScalarType();
  if (scalar && scope_.facts.addressTaken(variable) && copies(construct, variable))
    from = 0;
  return llvm::any_of(descendants(scope_.function->getBody()), namesOriginal) &&
         (!scalar || scope_.facts.liveAfter(construct.statement, variable));
}

bool ThreadVariables::hidesWrites(const PlacedConstruct& construct) const {
  const std::vector<const VarDecl*> named = variablesIn(construct.statement);
  return llvm::any_of(std::set(named.begin(), named.end()), [&](const VarDecl* variable) {
    return copies(construct, variable) && isWrittenIn(variable, construct) &&
           isReadAfter(variable, construct);
  });
}

} // namespace espalier::c
