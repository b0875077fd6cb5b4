#pragma once

#include "core/frontend/c/facts.h"
#include "core/frontend/c/refusal.h"
#include "core/frontend/c/symbolic.h"

namespace espalier::c {

/// Thrown for an expression that is no quasi-affine function of iterators and parameters.
struct NotAffine {
  std::string cause; ///< "`i * j` at line 4 multiplies two variables"
  std::string advice;
  bool obscure = false; ///< It is the arithmetic that cannot be followed, and not the data.
};

/// Names an array: a variable, and the way from it to the elements. Null stands for a subscript.
struct ArrayKey {
  const VarDecl* root = nullptr;
  std::vector<const FieldDecl*> way;

  auto operator<=>(const ArrayKey&) const = default;
};

/// A region is first read in the hope that its integers are affine. These are the hopes that
/// failed; after each the region is read again.
struct Setbacks {
  /// Variables that are held in memory like any scalar; if a value is not affine, with the cause.
  std::map<const VarDecl*, std::optional<NotAffine>> stored;
  /// Integers in memory that the region writes, and that are no parameters therefore.
  std::set<ArrayKey> changing;
  /// Each `continue` that depends on data, and so makes one statement of the rest of its loop.
  std::set<const Stmt*> skips;
  /// The loops that do not count, in the two forms of loop_forms.h, each with the cause.
  std::map<const Stmt*, Refusal> open;
  std::map<const Stmt*, Refusal> summarised;
};

/// Thrown when a setback has been added.
struct ReadAgain {};

struct ParameterSymbol : Parameter {
  ArrayKey key; ///< Empty for a product.
  QualType declared;
  std::vector<isl::pw_aff> operands; ///< Of a product.
  isl::set read;                     ///< Parameter::readable; null unless it is behind a pointer.
  bool needed = false;               ///< Code that the reader has made up uses it.
};

/// An assumption, if `holds` is not null about the parameters.
struct Premise {
  std::string text;
  isl::set holds;
  bool tested = true; ///< By the guard.
};

struct Walks;

/// The variables of a region, and what is known of them at the point that is being read.
///
/// An integer that the region writes is *tracked* if bounds or subscripts need its value: it has no
/// statement, and its value is a function of the iterators. A temporary such as `i * n` or `A[i]`,
/// which is no such function, is *inlined*: its initialiser stands for it. A pointer that moves,
/// and a tracked integer whose value is not affine, have a position (walks.h). All others are
/// stored.
class Scope {
public:
  Scope(const Unit& unit, const Facts& facts, const FunctionDecl* function, Items items,
        Setbacks& setbacks);

  const Unit& unit;
  const Facts& facts;
  const FunctionDecl* function;
  const Items items;
  Setbacks& setbacks;

  /// The variables that the region assigns or declares, each with the first place.
  std::map<const VarDecl*, const Stmt*> written;
  /// Those that it declares outside single statements, with the number of loops around.
  std::map<const VarDecl*, int> declared;
  /// Those declared within one statement, or in a function that it calls.
  std::set<const VarDecl*> internal;
  /// Each with the value that stands for it.
  std::map<const VarDecl*, const Expr*> inlined;
  /// Of tracked variables; undefined where the value is from before the region or the iteration.
  std::map<const VarDecl*, isl::pw_aff> values;
  /// Of the counters of loops within the statement that is being read; see inner_ranges.h.
  std::map<const VarDecl*, isl::pw_aff> ranged;
  /// The ++ or -- in the test that is being read, whose effect the loop's header accounts for.
  std::set<const Expr*> stepped;
  /// The global variables that the functions which it calls name.
  std::set<const VarDecl*> calleeGlobals;
  /// The code that is being read runs only if bounds from data let it.
  bool underBounds = false;

  std::vector<ParameterSymbol> parameters;
  std::vector<Premise> premises;
  /// Some flattened subscript is computed in 32 bits that may wrap around.
  bool narrowSubscripts = false;
  /// The expressions whose values entered the model.
  std::set<const Expr*> modelled;

  Walks& walks() const { return *walks_; }
  bool tracked(const VarDecl* variable) const;
  /// Whether bounds or subscripts use it.
  bool controls(const VarDecl* variable) const { return controlling_.contains(variable); }
  /// Gives up tracking the variable.
  [[noreturn]] void store(const VarDecl* variable, const std::optional<NotAffine>& cause = {});
  /// A tracked variable's value, which must be known throughout the domain.
  isl::pw_aff valueOf(const VarDecl* variable, const isl::set& domain);
  /// The initialiser that may stand for the variable, or null.
  const Expr* definitionOf(const VarDecl* variable) const;
  bool isInternal(const VarDecl* variable) const;
  /// Whether the region declares it, in a scope that ends within the region.
  bool isLocal(const VarDecl* variable) const;
  /// A variable in an array's size that its function writes after the array is declared, or null.
  const VarDecl* changesAfter(const Expr* size) const;

  /// The symbol for the integer that `code` reads. `name` is adjusted to be unique and safe.
  isl::pw_aff parameter(const ArrayKey& key, const std::string& name, const Code& code,
                        QualType type);
  const ParameterSymbol& parameter(const isl::id& id) const;
  /// The same, and the region keeps it though no set may mention it.
  const ParameterSymbol& need(const isl::id& id);
  /// Notes that the source reads the parameter at these points, or if not `surely`, that it may.
  void noteRead(const isl::pw_aff& value, const isl::set& points, bool surely);
  /// A parameter that stands for the product of two functions of the others, if C can compute it.
  std::optional<isl::pw_aff> product(const isl::pw_aff& left, const isl::pw_aff& right,
                                     QualType type);
  /// The same for any number of factors, in a type of 64 bits unless the source has that product.
  std::optional<isl::pw_aff> product(const std::vector<isl::pw_aff>& factors);
  /// A function of the parameters as a C operand.
  Code operandCode(const isl::pw_aff& value);
  /// The values of the parameters that the premises so far allow.
  isl::set assumed() const;
  /// The values that the parameters' types allow, and for 64 bits the guard.
  const isl::set& typeRanges() const { return typeRanges_; }
  /// Where the value is one of the type's.
  isl::set inRange(const isl::pw_aff& value, QualType type) const;

  /// Assumes that the parameters keep clear of `violation`, a part of `domain`. False if the code
  /// in the domain could then never run.
  bool avoid(const isl::set& violation, const isl::set& domain, const std::string& text);
  void assume(const std::string& text, const isl::set& holds = {}, bool tested = true);

  /// "`code` at line N", for messages.
  std::string cite(const Expr* expr) const;

private:
  std::set<const VarDecl*> controlling_;
  isl::set typeRanges_ = always();
  std::shared_ptr<Walks> walks_;
};

/// The name as isl can read it, and none that `taken` is true of.
std::string islName(std::string name, const std::function<bool(const std::string&)>& taken = {});

} // namespace espalier::c
