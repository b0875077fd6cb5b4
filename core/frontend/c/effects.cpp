#include "core/frontend/c/effects.h"

#include "core/frontend/c/blocks.h"
#include "core/frontend/c/refusal.h"
#include "core/frontend/c/size_limits.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <fmt/format.h>

namespace espalier::c {
namespace {

/// Whether a call is to a library function that only computes a value from numbers.
bool isPureLibraryCall(const CallExpr* call, const ASTContext& context) {
  const FunctionDecl* callee = call->getDirectCallee();
  if (!callee || llvm::any_of(call->arguments(), [](const Expr* argument) {
        return !argument->getType()->isArithmeticType() &&
               !isa<StringLiteral>(argument->IgnoreParenImpCasts());
      }))
    return false;
  const unsigned id = callee->getBuiltinID();
  const Builtin::Context& builtins = context.BuiltinInfo;
  return callee->hasAttr<ConstAttr>() || id == Builtin::BI__builtin_assume ||
         id == Builtin::BI__builtin_nan || id == Builtin::BI__builtin_nanf ||
         (id && (builtins.isConst(id) || builtins.isConstWithoutErrnoAndExceptions(id) ||
                 builtins.isConstWithoutExceptions(id)));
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
  explicit Collector(Scope& scope) : scope_(scope) {}

  Effects take() { return std::move(effects_); }

  template <typename Range>
  void inOrder(const Range& nodes, Guard guard) {
    for (const Stmt* node : nodes) {
      statement(node, guard);
      guard.conditional |=
          jumpOutOf(node) || llvm::any_of(descendants(node), llvm::IsaPred<ReturnStmt>);
    }
  }

  void statement(const Stmt* node, const Guard& guard) {
    if (!node || isa<NullStmt, BreakStmt, ContinueStmt>(node))
      return;
    node = unwrapped(node);
    if (const auto* expr = dyn_cast<Expr>(node)) {
      evaluate(expr, guard);
    } else if (isa<CompoundStmt>(node)) {
      inOrder(node->children(), guard);
    } else if (isa<DeclStmt>(node)) {
      declare(node, guard);
    } else if (const auto* branch = dyn_cast<IfStmt>(node)) {
      choice(branch->getCond(), branch->getThen(), branch->getElse(), guard);
    } else if (isa<ForStmt, WhileStmt, DoStmt, SwitchStmt, SwitchCase>(node)) {
      inOrder(node->children(), guard.under(guard.where));
    } else if (const auto* result = dyn_cast<ReturnStmt>(node); result && guard.frame) {
      statement(result->getRetValue(), guard);
    } else {
      unsupported(node);
    }
  }

private:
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
    }
  }

  void choice(const Expr* condition, const Stmt* then, const Stmt* otherwise, const Guard& guard) {
    evaluate(condition, guard);
    const Outcomes outcomes = evaluator(guard).outcomes(condition);
    statement(then, guard.under(outcomes.holds));
    statement(otherwise, guard.under(outcomes.fails));
  }

  void evaluate(const Expr* expr, const Guard& guard) {
    expr = expr->IgnoreParens();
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
                   StmtExpr, InitListExpr, ConstantExpr, ImaginaryLiteral>(expr)) {
      for (const Stmt* child : expr->children())
        statement(child, guard);
    } else if (!isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, StringLiteral,
                    ImplicitValueInitExpr, OffsetOfExpr>(expr)) {
      unsupported(expr);
    }
  }

  void mention(const VarDecl* variable, const Guard& guard) {
    if (scope_.inlined.contains(variable))
      evaluate(initialiserOf(variable), guard);
    else if (variable && scope_.tracked(variable) &&
             !llvm::is_contained(effects_.tracked, variable))
      effects_.tracked.push_back(variable);
    if (guard.frame && variable && variable->hasGlobalStorage() && !isTable(variable) &&
        !scope_.internal.contains(variable))
      throw Refusal{fmt::format("{}, called at line {}, uses the {} variable {}",
                                guard.frame->function->getNameAsString(), line_,
                                variable->isStaticLocal() ? "static" : "global",
                                variable->getNameAsString()),
                    "Pass the variable as an argument."};
  }

  void read(const Expr* object, const Guard& guard) {
    evaluate(object, guard);
    const VarDecl* variable = variableOf(object);
    if (variable && (scope_.tracked(variable) || scope_.inlined.contains(variable)))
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
    if (target->getType()->isPointerType())
      throw Refusal{fmt::format("{} changes a pointer", scope_.cite(assignment)),
                    "Leave the pointer as it is and use a subscript, or load the file with --ir."};
    if (!binary || binary->isCompoundAssignmentOp())
      access(target, AccessKind::Read, guard);
    access(target, AccessKind::Write, guard);
  }

  void access(const Expr* object, AccessKind kind, const Guard& guard) {
    object = object->IgnoreParens();
    const Place place = placeOf(object, evaluator(guard));
    if (!scope_.isInternal(place.root))
      checkElementType(object->getType(), scope_.cite(object));
    record({place, kind, guard.where, guard.conditional, guard.frame ? nullptr : object,
            scope_.unit.line(object)},
           guard);
  }

  void record(Reference reference, const Guard& guard) {
    const VarDecl* root = reference.place.root;
    if (scope_.isInternal(root))
      return;
    if (scope_.tracked(root))
      scope_.store(root);
    if (!reference.node && scope_.isLocal(root))
      throw Refusal{fmt::format("the address of {}, which is declared in the loops, is passed on "
                                "at line {}",
                                root->getNameAsString(), line_),
                    "Declare it before the loops."};
    if (guard.frame)
      reference.line = line_;
    effects_.references.push_back(reference);
  }

  void invoke(const CallExpr* call, const Guard& guard) {
    const FunctionDecl* function = Frame::definitionFor(call, guard.frame);
    const bool pure = !function && isPureLibraryCall(call, scope_.unit.context);
    if (!guard.frame)
      line_ = scope_.unit.line(call);
    if (!function && !pure && !isBlockCall(call))
      refuseCall(call, guard);
    for (const Expr* argument : call->arguments())
      evaluate(argument, guard);
    if (pure) {
      effects_.flops += call->getType()->isFloatingType();
    } else if (!function) {
      for (Reference reference : blockReferences(call, evaluator(guard))) {
        reference.conditional = guard.conditional;
        record(reference, guard);
      }
    } else if (++calls_ > limits::calls) {
      throw Refusal{
          fmt::format("line {} makes more than {} calls, which is the limit", line_, limits::calls),
          "Split the statement."};
    } else {
      const Frame frame{call, function, guard.frame};
      statement(function->getBody(), {guard.where, guard.conditional, &frame});
    }
  }

  [[noreturn]] void refuseCall(const CallExpr* call, const Guard& guard) const {
    const FunctionDecl* callee = call->getDirectCallee();
    const std::string inside =
        guard.frame ? " (in " + guard.frame->function->getNameAsString() + ")" : "";
    if (!callee)
      throw Refusal{
          fmt::format("line {}{} calls through a pointer, with unknown effects", line_, inside),
          "Call the function by its name."};
    const std::string name = callee->getNameAsString();
    if (callee->isNoReturn())
      throw Refusal{
          fmt::format("the loop can exit early, at line {}{}, through {}", line_, inside, name),
          name == "__assert_fail" ? "Add -DNDEBUG to the compiler flags."
                                  : "Make the check before the loops."};
    if (callee->hasBody() && Frame::definitionFor(call, nullptr))
      throw Refusal{fmt::format("{}, called at line {}, is recursive", name, line_),
                    "Write it as a loop."};
    throw Refusal{
        fmt::format("it calls {} at line {}{}, whose effects are not known", name, line_, inside),
        "Move the call out of the loop, or define the function in this file."};
  }

  [[noreturn]] void unsupported(const Stmt* node) const {
    const int line = scope_.unit.line(node);
    if (isa<ReturnStmt>(node))
      throw earlyExit(line);
    if (isa<GotoStmt, IndirectGotoStmt, LabelStmt>(node))
      throw Refusal{fmt::format("a goto is used at line {}", line), "Use if and for in its place."};
    if (const auto* expr = dyn_cast<Expr>(node))
      throw Refusal{scope_.cite(expr) + " is an expression that cannot be analysed",
                    "Write it with plain operators and variables."};
    throw Refusal{fmt::format("line {} has {}, whose effects are not known", line,
                              isa<AsmStmt>(node) ? "inline assembly" : "a statement"),
                  "Move it out of the loop."};
  }

  Scope& scope_;
  Effects effects_;
  int line_ = 0; ///< Of the statement's own call that is being read.
  int calls_ = 0;
};

} // namespace

Effects effectsOf(Items code, Scope& scope, const isl::set& domain) {
  Collector collector(scope);
  collector.inOrder(code, {domain});
  return collector.take();
}

void checkElementType(QualType type, const std::string& what) {
  if (type.isVolatileQualified() || type->isAtomicType())
    throw Refusal{fmt::format("{} is {}, so its accesses must keep their order", what,
                              type->isAtomicType() ? "atomic" : "volatile"),
                  "Work on a plain copy of it."};
  if (type->isRecordType())
    throw Refusal{what + " is a whole struct or union", "Use its fields one by one."};
  if (!type->isArithmeticType())
    throw Refusal{what + " is not a number",
                  "Use scalars and arrays of integer or floating types."};
}

void checkDeclaration(const Stmt* declaration, const Unit& unit) {
  for (const Decl* declared : cast<DeclStmt>(declaration)->decls()) {
    const auto* variable = dyn_cast<VarDecl>(declared);
    if (!variable || variable->hasAttr<CleanupAttr>() ||
        (!variable->hasLocalStorage() && !variable->getType().isConstant(unit.context)))
      throw Refusal{fmt::format("line {} declares something other than a plain local variable",
                                unit.line(declaration)),
                    "Move the declaration before the loops."};
  }
}

} // namespace espalier::c
