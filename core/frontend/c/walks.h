#pragma once

// Pointers that the region moves, and tracked integers whose values are not affine. Like tracked
// integers they have no statements. Their *position* is known at each point that is read, and takes
// their place in the bodies: `*to++` becomes `to[y * w + x]`, where `to` keeps the value that it
// had before the region.

#include "core/frontend/c/field_pointers.h"

namespace espalier::c {

using Positions = std::map<const VarDecl*, Position>;

struct Walks {
  /// Those of integers are places without a root. A pointer that has none is as it was at first.
  Positions positions;
  FieldPointers fields;

  /// The value of a mention of such a variable, or of a change to it, at the points where it runs.
  struct Pin {
    Position position;
    isl::set points;
  };
  std::map<const Stmt*, Pin> pins;

  struct Iterator {
    isl::id symbol;
    Code code;
    int depth = 0;
  };
  std::map<isl_id*, Iterator> iterators;

  /// What is known of stored integers that never change: `?1 * n + j` for `at[i] * n + j`.
  std::map<const VarDecl*, Polynomial> estimates;

  /// An inlined pointer. What its value reads must stay the same in all the code that can use it.
  struct Row {
    const VarDecl* pointer;
    std::set<ArrayKey> reads;
    std::set<const Stmt*> users;
    bool loads = false; ///< It reads an array or a pointer in memory.
  };
  std::vector<Row> rows;

  /// Integers that the region changes, and whose values before it are parameters. Their names keep
  /// that meaning in generated code, so they have positions even where those are affine.
  std::set<const VarDecl*> fromEntry;

  bool inTrial = false; ///< A loop's body is being read only to see what one iteration adds.
  int trials = 0;
};

/// Whether it is a pointer that the region assigns, and that has positions.
bool isMovingPointer(const VarDecl* variable, const Scope& scope);
/// Whether it is a pointer of one statement or of a called function that only moves along its
/// array.
bool walksWithinStatement(const VarDecl* variable, const Scope& scope);
/// The name, or a variant of it, that the file does not use.
std::string unusedName(std::string wanted, const Unit& unit);
/// The integer variable of generated code that stands for a loop's iterator. For a pointer it
/// counts elements from where the loop starts.
Code iteratorCode(const VarDecl* iterator, const Scope& scope);

Position integerAt(const Polynomial& value, const isl::set& where);
/// The value of an integer, or a pointer's last subscript.
const Polynomial& offsetOf(const Position& position);
Position advanced(Position position, const Polynomial& offset);
Position restricted(const Position& position, const isl::set& points);
/// With one choice for each array. The choices must exclude each other.
Position joined(const Position& position);
isl::set domainOf(const Position& position);
/// The position with `by` in the place of the symbol.
Position substituted(const Position& position, const isl::id& symbol, const isl::pw_aff& by);

/// The present value of a moving pointer or a tracked integer, where it is known.
Position positionOf(const VarDecl* variable, const Scope& scope);
void setPosition(const VarDecl* variable, const Position& value, const isl::set& where,
                 Scope& scope);
/// The value of a mention of a variable with a position, or of a pinned change to one, at the
/// evaluator's points. Empty for any other expression.
std::optional<Position> positionAt(const Expr* expr, const Evaluator& evaluator);
/// Gives up on a variable's value: an integer is stored, and a pointer is refused.
[[noreturn]] void losePosition(const VarDecl* variable, Scope& scope);

/// What an expression that is assigned to the variable comes to. Throws NotAffine or Refusal.
Position valueFor(const VarDecl* variable, const Expr* value, Evaluator& evaluator);
/// The variable's value after an assignment, ++ or --. Throws NotAffine or Refusal.
Position valueAfter(const Expr* assignment, Evaluator& evaluator);

/// Makes the changes within one statement, as in `*to++ = 0`, and pins them and each mention of a
/// variable with a position. With `lasting` it pins the tracked integers that can change too, so
/// that the code means the same later on.
void pinPositions(Items code, Scope& scope, const isl::set& points, bool lasting = false);

/// The code that stands for each pinned node.
std::map<const Stmt*, Code> substitutesIn(Scope& scope);
/// Of the variables with positions that are read after the region.
std::vector<FinalValueDescription> finalPositions(Scope& scope);

} // namespace espalier::c
