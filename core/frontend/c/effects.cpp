#include "core/frontend/c/effects.h"

#include "core/frontend/c/blocks.h"
#include "core/frontend/c/calls.h"
#include "core/frontend/c/inner_ranges.h"
#include "core/frontend/c/printing.h"
#include "core/frontend/c/refusal.h"
#include "core/frontend/c/size_limits.h"
#include "core/frontend/c/walks.h"

#include <clang/AST/Attr.h>
#include <fmt/format.h>

namespace espalier::c {
namespace {

/// The scalars to which the code gives a value before it reads them, and which nothing reads after.
std::vector<const VarDecl*> scratchIn(Items code, const Scope& scope) {
  std::vector<const VarDecl*> found;
  std::set<const VarDecl*> seen;
  for (const Stmt* item : code) {
    for (const Stmt* node : descendants(item)) {
      llvm::for_each(declaredBy(node), [&](const VarDecl* own) { seen.insert(own); });
      const VarDecl* variable = variableOf(targetOf(node));
      if (variable && seen.insert(variable).second && variable->getType()->isScalarType() &&
          !variable->getType().isVolatileQualified() &&
          !variable->getType()->isVariablyModifiedType() &&
          !scope.facts.liveAfter(code.back(), variable) && !readsFirst(code, variable))
        found.push_back(variable);
    }
  }
  return found;
}

/// Under which conditions, and in which function, some part of the statement runs.
struct Guard {
  isl::set where;
  bool conditional = false;
  const Frame* frame = nullptr;

  Guard under(const isl::set& points) const { return {points, true, frame}; }
};

class Collector {
public:
  Collector(Scope& scope, const isl::set& domain) : scope_(scope), domain_(domain) {}

  Effects collect(Items code) {
    first_ = code.front();
    if (llvm::any_of(code, [](const Stmt* item) { return !loopsIn(item).empty(); }))
      effects_.privates = scratchIn(code, scope_);
    scope_.internal.insert(effects_.privates.begin(), effects_.privates.end());
    pinPositions(code, scope_, domain_);
    const auto ranged = scope_.ranged;
    const std::optional<isl::set> left = rangeCountersLeft(code, evaluator({domain_, true}));
    inOrder(code, {left.value_or(domain_), left.has_value()});
    if (left)
      scope_.ranged = ranged;
    for (const VarDecl* variable : effects_.privates)
      scope_.internal.erase(variable);
    // A local must be declared wherever it is passed on, even to a function that leaves it alone.
    for (const VarDecl* variable : passed_)
      if (llvm::none_of(effects_.references,
                        [&](const Reference& one) { return one.place.root == variable; }))
        touchWhole(variable, AccessKind::Read, {domain_});
    return std::move(effects_);
  }

private:
  template <typename Range>
  void inOrder(const Range& nodes, Guard guard) {
    const size_t copied = copied_.size();
    for (const Stmt* node : nodes) {
      statement(node, guard);
      guard.conditional |=
          jumpOutOf(node) || llvm::any_of(descendants(node), llvm::IsaPred<ReturnStmt, GotoStmt>);
    }
    copied_.resize(copied);
  }

  void statement(const Stmt* node, const Guard& guard) {
    if (!node || isa<NullStmt, BreakStmt, ContinueStmt, GotoStmt>(node))
      return;
    node = unwrapped(node);
    if (const Expr* condition = assertedBy(node, scope_.unit)) {
      evaluate(condition, guard.under(guard.where));
    } else if (const auto* expr = dyn_cast<Expr>(node)) {
      evaluate(expr, guard);
    } else if (isa<CompoundStmt>(node)) {
      inOrder(node->children(), guard);
    } else if (isa<DeclStmt>(node)) {
      declare(node, guard);
    } else if (const auto* branch = dyn_cast<IfStmt>(node)) {
      choice(branch->getCond(), branch->getThen(), branch->getElse(), guard);
    } else if (isLoop(node)) {
      repeat(partsOf(node), guard);
    } else if (isa<SwitchStmt, SwitchCase, LabelStmt>(node)) {
      // A jump back to here may come after a counter has been stepped.
      if (isa<LabelStmt>(node))
        scope_.ranged.clear();
      inOrder(node->children(), guard.under(guard.where));
    } else if (const auto* result = dyn_cast<ReturnStmt>(node); result && guard.frame) {
      statement(result->getRetValue(), guard);
    } else {
      unsupported(node);
    }
  }

  void repeat(const LoopParts& loop, const Guard& guard) {
    const size_t copied = copied_.size();
    statement(loop.init, guard);
    Guard inside = guard.under(rangeCounters(loop, evaluator(guard), copied_));
    if (loop.test && !loop.testsLast) {
      evaluate(loop.test, inside);
      if (!isEntered(loop.body))
        inside.where = evaluator(inside).outcomes(loop.test).holds;
    }
    statement(loop.body, inside);
    statement(loop.testsLast ? loop.test : loop.increment, inside);
    for (const VarDecl* variable : loop.changing())
      scope_.ranged.erase(variable);
    copied_.resize(copied);
  }

  /// Whether a jump may lead into the code, past the condition before it.
  static bool isEntered(const Stmt* code) {
    const std::vector<const Stmt*> nodes = descendants(code);
    long ownCases = 0;
    for (const Stmt* node : nodes)
      if (const auto* choice = dyn_cast<SwitchStmt>(node))
        for (const SwitchCase* one = choice->getSwitchCaseList(); one;
             one = one->getNextSwitchCase())
          ++ownCases;
    return !labelsIn(code).empty() || llvm::count_if(nodes, llvm::IsaPred<SwitchCase>) > ownCases;
  }

  Evaluator evaluator(const Guard& guard) const {
    return Evaluator(scope_, guard.where, guard.frame).underData(guard.conditional);
  }

  void declare(const Stmt* node, const Guard& guard) {
    checkDeclaration(node, scope_.unit);
    for (const VarDecl* variable : declaredBy(node)) {
      scope_.internal.insert(variable);
      for (const Expr* size : sizesIn(variable->getType()))
        evaluate(size, guard);
      statement(variable->getInit(), guard);
      if (scope_.facts.neverChanges(variable))
        llvm::append_range(copied_, variablesIn(variable->getInit()));
    }
  }

  void choice(const Expr* condition, const Stmt* then, const Stmt* otherwise, const Guard& guard) {
    evaluate(condition, guard);
    const Outcomes outcomes = evaluator(guard).outcomes(condition);
    statement(then, guard.under(isEntered(then) ? guard.where : outcomes.holds));
    statement(otherwise, guard.under(isEntered(otherwise) ? guard.where : outcomes.fails));
  }

  void evaluate(const Expr* expr, const Guard& guard) {
    expr = expr->IgnoreParens();
    if (scope_.walks().pins.contains(expr))
      return;
    const auto* conversion = dyn_cast<CastExpr>(expr);
    const auto* binary = dyn_cast<BinaryOperator>(expr);
    if (binary && expr->getType()->isFloatingType() && !binary->isCommaOp() &&
        binary->getOpcode() != BO_Assign)
      ++effects_.flops;

    if (const Expr* target = targetOf(expr)) {
      assign(expr, target, guard);
    } else if (conversion && conversion->getCastKind() == CK_LValueToRValue) {
      read(conversion->getSubExpr(), guard);
    } else if (binary && binary->isLogicalOp()) {
      const bool both = binary->getOpcode() == BO_LAnd;
      choice(binary->getLHS(), both ? binary->getRHS() : nullptr, both ? nullptr : binary->getRHS(),
             guard);
    } else if (const auto* ternary = dyn_cast<ConditionalOperator>(expr)) {
      choice(ternary->getCond(), ternary->getTrueExpr(), ternary->getFalseExpr(), guard);
    } else if (const auto* call = dyn_cast<CallExpr>(expr)) {
      invoke(call, guard);
    } else if (const auto* name = dyn_cast<DeclRefExpr>(expr)) {
      mention(variableOf(name), guard);
    } else if (const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(expr)) {
      for (const Expr* extent : sizesIn(size->getTypeOfArgument()))
        evaluate(extent, guard);
      for (const VarDecl* variable : variablesIn(size))
        mention(variable, guard);
    } else if (isa<CastExpr, BinaryOperator, UnaryOperator, ArraySubscriptExpr, MemberExpr,
                   StmtExpr, InitListExpr, ConstantExpr, ImaginaryLiteral, CompoundLiteralExpr>(
                   expr)) {
      if (const auto* address = dyn_cast<UnaryOperator>(expr);
          address && address->getOpcode() == UO_AddrOf &&
          scope_.tracked(variableOf(address->getSubExpr())))
        scope_.store(variableOf(address->getSubExpr()));
      for (const Stmt* child : expr->children())
        statement(child, guard);
    } else if (!isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, StringLiteral,
                    ImplicitValueInitExpr, OffsetOfExpr, PredefinedExpr>(expr)) {
      unsupported(expr);
    }
  }

  void mention(const VarDecl* variable, const Guard& guard) {
    if (!variable)
      return;
    if (guard.frame && variable->hasGlobalStorage() && !isTable(variable) &&
        !isLibraryHandle(variable) && !scope_.internal.contains(variable)) {
      if (!canName(variable, scope_))
        throw Refusal{"the region cannot name " + variable->getNameAsString(), "", "unknown-call"};
      if (scope_.tracked(variable))
        scope_.store(variable);
      scope_.calleeGlobals.insert(variable);
    }
    if (scope_.inlined.contains(variable))
      evaluate(scope_.inlined.at(variable), guard);
    else if (scope_.tracked(variable) && !llvm::is_contained(effects_.tracked, variable))
      effects_.tracked.push_back(variable);
    else if (inArguments_ > 0 && scope_.isLocal(variable) && !scope_.tracked(variable) &&
             scope_.facts.addressTaken(variable))
      passed_.push_back(variable);
  }

  void read(const Expr* object, const Guard& guard) {
    evaluate(object, guard);
    const VarDecl* variable = variableOf(object);
    if ((variable && (scope_.tracked(variable) || scope_.inlined.contains(variable))) ||
        isa<CompoundLiteralExpr>(object->IgnoreParens()))
      return;
    // The region changes no pointer, so loading one depends on nothing.
    if (!object->getType()->isPointerType() || object->getType().isVolatileQualified())
      access(object, AccessKind::Read, guard);
  }

  void assign(const Expr* assignment, const Expr* target, const Guard& guard) {
    const auto* binary = dyn_cast<BinaryOperator>(assignment);
    if (binary)
      evaluate(binary->getRHS(), guard);
    evaluate(target, guard);
    const VarDecl* variable = variableOf(target);
    scope_.ranged.erase(variable);
    if (variable && scope_.isInternal(variable))
      return;
    if (isMovingPointer(variable, scope_) && scope_.isLocal(variable))
      losePosition(variable, scope_);
    if (target->getType()->isPointerType() && !followsOwnPointer(target))
      throw Refusal{fmt::format("{} changes a pointer {}", scope_.cite(assignment),
                                variable ? "in a way that depends on data" : "in memory"),
                    "Leave the pointer as it is and use a subscript.", "pointer"};
    if (!binary || binary->isCompoundAssignmentOp())
      access(target, AccessKind::Read, guard);
    access(target, AccessKind::Write, guard);
  }

  void access(const Expr* object, AccessKind kind, const Guard& guard) {
    object = object->IgnoreParens();
    if (followsOwnPointer(object) && !object->getType().isVolatileQualified() &&
        !findPlace(object, evaluator(guard)))
      return touchAnything(kind != AccessKind::Read, guard);
    Reference reference{placeOf(object, evaluator(guard)),
                        kind,
                        guard.where,
                        guard.conditional,
                        guard.frame ? nullptr : object,
                        scope_.unit.line(object)};
    if (guard.frame && !guard.frame->caller)
      reference.inCallee = {guard.frame->call, object};
    const VarDecl* root = reference.place.root;
    if (scope_.isInternal(root))
      return;
    if (!object->getType()->isRecordType())
      checkElementType(object->getType(), scope_.cite(object));
    if (!object->getType()->isRecordType() || scope_.isLocal(root))
      return record(reference, guard);
    for (const Reference& field : fieldsOf(reference, object->getType(), scope_.cite(object)))
      record(field, guard);
  }

  /// Whether the way to the object may lead through a pointer that the statement itself moves.
  bool followsOwnPointer(const Expr* object) const {
    return llvm::any_of(variablesIn(object), [&](const VarDecl* variable) {
      return variable->getType()->isPointerType() && scope_.isInternal(variable) &&
             !scope_.facts.neverChanges(variable);
    });
  }

  void record(Reference reference, const Guard& guard) {
    reference.conditional |= reference.place.chosenByData;
    if (!reference.place.fork.empty()) {
      const Position choices = reference.place.choices(reference.where);
      reference.conditional |= choices.size() > 1;
      for (const Choice& choice : choices) {
        reference.place = choice.place;
        reference.where = choice.where;
        record(reference, guard);
      }
      return;
    }
    const VarDecl* root = reference.place.root;
    if (scope_.isInternal(root))
      return;
    if (scope_.tracked(root))
      scope_.store(root);
    if (guard.frame)
      reference.line = line_;
    effects_.references.push_back(scope_.isLocal(root) ? withoutFields(reference) : reference);
  }

  void invoke(const CallExpr* call, const Guard& guard) {
    if (!guard.frame)
      line_ = scope_.unit.line(call);
    if (!call->getDirectCallee())
      evaluate(call->getCallee(), guard);
    ++inArguments_;
    for (const Expr* argument : call->arguments())
      evaluate(argument, guard);
    --inArguments_;
    const FunctionDecl* function = Frame::definitionFor(call, guard.frame);
    if (!function && isBlockCall(call)) {
      for (Reference reference : blockReferences(call, evaluator(guard))) {
        reference.conditional = guard.conditional;
        record(reference, guard);
      }
    } else if (!function || !follow({call, function, guard.frame}, guard)) {
      summarise(call, guard);
    }
  }

  /// Reads the function in the place of the call, if it can.
  bool follow(const Frame& frame, const Guard& guard) {
    if (++calls_ > limits::calls)
      return false;
    const Effects before = effects_;
    const auto ranged = scope_.ranged;
    const size_t copied = copied_.size();
    const int inArguments = std::exchange(inArguments_, 0);
    bool followed = true;
    try {
      statement(frame.function->getBody(), {guard.where, guard.conditional, &frame});
    } catch (const Refusal&) {
      effects_ = before;
      followed = false;
    }
    scope_.ranged = ranged;
    copied_.resize(copied);
    inArguments_ = inArguments;
    return followed;
  }

  void summarise(const CallExpr* call, const Guard& guard) {
    const CallEffects effects = effectsOfCall(call, scope_.unit.context);
    const FunctionDecl* callee = call->getDirectCallee();
    if (effects == CallEffects::None) {
      effects_.flops += call->getType()->isFloatingType();
      return;
    }
    if (callee && (callee->hasAttr<ReturnsTwiceAttr>() || callee->getName().ends_with("alloca")))
      throw Refusal{fmt::format("it calls {} at line {}, which works on its caller's frame",
                                callee->getNameAsString(), line_),
                    "Move the call out of the loop.", "unknown-call"};
    const std::string name =
        callee ? callee->getNameAsString() : excerpt(call->getCallee(), scope_.unit);
    if (!llvm::is_contained(effects_.unknownCalls, name))
      effects_.unknownCalls.push_back(name);
    if (effects != CallEffects::OwnState)
      touchAnything(effects == CallEffects::Anything, guard);
  }

  /// That includes the variables of the loops around it whose addresses are taken.
  void touchAnything(bool writes, const Guard& guard) {
    const bool known = effects_.touchesAnything && (effects_.writesAnything || !writes);
    effects_.touchesAnything = true;
    effects_.writesAnything |= writes;
    for (const Stmt* node = known ? nullptr : first_; node; node = scope_.facts.parent(node)) {
      const Stmt* around = scope_.facts.parent(node);
      for (const Stmt* earlier : around ? around->children() : node->children()) {
        if (!around || earlier == node)
          break;
        for (const VarDecl* variable : declaredBy(earlier))
          if (scope_.isLocal(variable) && scope_.facts.addressTaken(variable))
            touchWhole(variable, writes ? AccessKind::MayWrite : AccessKind::Read, guard);
      }
    }
  }

  void touchWhole(const VarDecl* variable, AccessKind kind, const Guard& guard) {
    Reference reference = wholeOf(variable, kind, Evaluator(scope_, domain_));
    reference.conditional = true;
    record(reference, guard);
  }

  [[noreturn]] void unsupported(const Stmt* node) const {
    const int line = scope_.unit.line(node);
    if (isa<ReturnStmt>(node))
      throw earlyExit(line);
    if (isa<IndirectGotoStmt, AddrLabelExpr>(node))
      throw Refusal{fmt::format("a computed goto is used at line {}", line),
                    "Use switch in its place.", "jump"};
    if (const auto* expr = dyn_cast<Expr>(node))
      throw Refusal{scope_.cite(expr) + (scope_.unit.cxx ? " is C++" : " is an expression") +
                        " that cannot be analysed",
                    "Write it with plain operators and variables."};
    throw Refusal{fmt::format("line {} has {}, whose effects are not known", line,
                              isa<AsmStmt>(node) ? "inline assembly" : "a statement"),
                  "Move it out of the loop.", "unknown-call"};
  }

  Scope& scope_;
  isl::set domain_;
  const Stmt* first_ = nullptr;
  Effects effects_;
  std::vector<const VarDecl*> copied_; ///< Those in the initialisers that stand for variables here.
  std::vector<const VarDecl*> passed_; ///< The locals that the arguments of calls name.
  int inArguments_ = 0;
  int line_ = 0; ///< Of the statement's own call that is being read.
  int calls_ = 0;
};

} // namespace

Effects effectsOf(Items code, Scope& scope, const isl::set& domain) {
  return Collector(scope, domain).collect(code);
}

void checkElementType(QualType type, const std::string& what) {
  if (type.isVolatileQualified() || type->isAtomicType())
    throw Refusal{fmt::format("{} is {}, so its accesses must keep their order", what,
                              type->isAtomicType() ? "atomic" : "volatile"),
                  "Work on a plain copy of it.", "volatile"};
  if (type->isRecordType())
    throw Refusal{what + " is a whole struct or union", "Use its fields one by one.", "type"};
  if (!type->isArithmeticType())
    throw Refusal{what + " is not a number", "Use scalars and arrays of integer or floating types.",
                  "type"};
}

void checkDeclaration(const Stmt* declaration, const Unit& unit) {
  for (const Decl* declared : cast<DeclStmt>(declaration)->decls()) {
    const auto* variable = dyn_cast<VarDecl>(declared);
    if (!variable || variable->hasAttr<CleanupAttr>() ||
        (!variable->hasLocalStorage() && !variable->getType().isConstant(unit.context)))
      throw Refusal{fmt::format("line {} declares something other than a plain local variable",
                                unit.line(declaration)),
                    "Move the declaration before the loops.", "declaration"};
  }
}

} // namespace espalier::c
