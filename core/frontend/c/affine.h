#pragma once

#include "core/frontend/c/scope.h"

#include <list>

namespace espalier::c {

/// A call whose function is being read in its place.
struct Frame {
  const CallExpr* call;
  const FunctionDecl* function;
  const Frame* caller;

  /// Null if the function is not defined in the file, or is already being read.
  static const FunctionDecl* definitionFor(const CallExpr* call, const Frame* caller);
};

/// Where a condition may hold and where it may fail. They overlap if it depends on data.
struct Outcomes {
  isl::set holds;
  isl::set fails;
};

/// Reads integer expressions as functions of iterators and parameters, with C's meaning, at the
/// points of a domain. Results hold only once `commit` has assumed that nothing in them wraps.
class Evaluator {
public:
  Evaluator(Scope& scope, isl::set domain, const Frame* frame = nullptr);

  isl::pw_aff value(const Expr* expr);
  /// The same, but even a narrow type is assumed not to wrap.
  isl::pw_aff unwrappedValue(const Expr* expr);
  isl::set truth(const Expr* expr);
  /// Never throws NotAffine, and needs no commit.
  Outcomes outcomes(const Expr* expr) const;
  /// Notes that `value`, which stands for `expr`, must be in the range of the type.
  void require(const isl::pw_aff& value, QualType type, const Expr* expr);
  /// Assumes what the results so far need. Throws NotAffine if the code could then never run.
  void commit() { commit(domain_, domain_); }
  /// The same for results that are needed only at `points`, of code that runs at `runs`.
  void commit(const isl::set& points, const isl::set& runs);

  /// The expression that stands for a variable or a call, and the evaluator that reads it.
  struct Meaning;
  std::optional<Meaning> meaningOf(const Expr* expr) const;
  /// The same for the first value of a called function's or a statement's own variable.
  std::optional<Meaning> startOf(const Expr* name) const;

  /// Lets a product of sizes count as a parameter, which suits a bound and spoils a subscript.
  void allowProducts() { products_ = true; }

  Scope& scope() const { return *scope_; }
  const isl::set& domain() const { return domain_; }
  /// One for the same points whose results this one does not commit.
  Evaluator apart() const { return Evaluator(*scope_, domain_, frame_).underData(underData_); }
  /// One for code that, if `is`, a condition on data may keep from running.
  Evaluator underData(bool is) const;
  /// One for those of the points at which the condition holds.
  Evaluator where(const isl::set& condition) const;

private:
  /// Congruent to the value, modulo the size of the type; equal to it if `exact`.
  struct Residue {
    isl::pw_aff value;
    bool exact = true;
  };
  struct Wrap {
    isl::set where;
    const Expr* expr;
  };
  struct Notes {
    std::vector<Wrap> wraps;
    std::vector<const Expr*> read;
    std::list<Frame> frames;
    int calls = 0;
  };

  static constexpr const char* computeBefore = "Compute it into a variable before the loops.";

  Residue residue(const Expr* expr);
  Residue converted(const CastExpr* conversion);
  Residue unary(const UnaryOperator* operation);
  Residue binary(const BinaryOperator* operation);
  Residue withConstant(const BinaryOperator* operation);
  bool overflowWraps(const Expr* operation) const;
  isl::pw_aff operandOf(const Expr* operation, const Expr* operand);
  isl::pw_aff variable(const Expr* name);
  std::optional<isl::pw_aff> walked(const Expr* expr);
  isl::pw_aff distance(const BinaryOperator* operation);
  isl::pw_aff loaded(const Expr* object);
  isl::pw_aff called(const CallExpr* call);
  isl::pw_aff returned(std::vector<const Stmt*> statements, const Expr* whole);
  isl::pw_aff sizeOf(QualType type, const Expr* expr);
  isl::set compared(const BinaryOperator* comparison);
  Evaluator entering(const CallExpr* call, const FunctionDecl* function) const;
  [[noreturn]] void fail(const Expr* expr, const std::string& cause,
                         const std::string& advice = "") const;
  /// The same where no data is the cause.
  [[noreturn]] void failToFollow(const Expr* expr, const std::string& cause,
                                 const std::string& advice = "") const;

  Scope* scope_;
  isl::set domain_;
  const Frame* frame_;
  bool products_ = false;
  bool underData_ = false;
  std::shared_ptr<Notes> notes_ = std::make_shared<Notes>(); ///< Shared with those made from it.
};

struct Evaluator::Meaning {
  const Expr* expr;
  Evaluator evaluator;
};

/// The number of elements of an array type, if it is stated and affine.
std::optional<isl::pw_aff> extentOf(const ArrayType* type, const Evaluator& around);

} // namespace espalier::c
