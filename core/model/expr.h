#pragma once

// Types and typed syntax trees. Readers make them, analyses and passes work on them, and only
// expr_text.h turns them into C. This file and its kin use no isl, so the worker links them too.

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace espalier {

struct Expr;

/// A C type without typedefs. An enum counts as its integer type.
struct Type {
  enum class Kind {
    Void,
    Bool,
    Signed,
    Unsigned,
    Floating,
    Complex,
    Record,
    Pointer,
    Array,
    Vector, ///< Of GCC's extension. Only lowering makes these, and a helper defines their names.
  };
  Kind kind = Kind::Void;
  long bits = 0;             ///< The size of an object; 0 where it is no constant.
  std::string name = "void"; ///< "unsigned long", "struct job"; empty for a pointer or an array.
  bool isConst = false;
  bool isRestrict = false;
  std::vector<Type> inner; ///< The one type that a pointer points to, or an array or vector holds.
  std::shared_ptr<const Expr> extent; ///< For an array: its length, if that is stated.

  /// One of C's own arithmetic types, by its usual name: "int", "unsigned char", "long double".
  static std::optional<Type> named(const std::string& name);
  static Type integer(long bits, bool isSigned = true);
  static Type pointerTo(const Type& target);
  static Type arrayOf(const Type& element, const std::optional<Expr>& extent);
  static Type vectorOf(const Type& element, long lanes);

  bool isInteger() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
  /// Real or complex.
  bool isFloating() const { return kind == Kind::Floating || kind == Kind::Complex; }
  bool isNumber() const { return isInteger() || isFloating() || kind == Kind::Bool; }
  bool isPointer() const { return kind == Kind::Pointer; }
  bool isArray() const { return kind == Kind::Array; }
  bool isVector() const { return kind == Kind::Vector; }
  long bytes() const { return bits / 8; }
  const Type& target() const { return inner.at(0); }
  /// As a function takes it: an array as a pointer to its first element.
  Type decayed() const { return isArray() ? pointerTo(target()) : *this; }
  Type unqualified() const;
  /// Whether each value of the number type `other` is a value of this type too.
  bool holds(const Type& other) const;

  bool operator==(const Type& other) const;
};

const Type& intType();
const Type& longType();
const Type& doubleType();

enum class Operator {
  None,
  // Binary. The first ten also form compound assignments.
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  And,
  Or,
  Comma,
  // Unary.
  Negate,
  Plus,
  Not,
  Complement,
  Dereference,
  AddressOf,
  PreIncrement,
  PreDecrement,
  PostIncrement,
  PostDecrement,
};

/// An expression or a statement of C. Each conversion between number types is a node, so the
/// operands of arithmetic have the type in which it is computed. Loads and the decay of arrays are
/// not nodes. `p->x` is a Member of a Dereference.
struct Expr {
  enum class Kind {
    Integer,    ///< `value`. `text`, if there is one, is how the user wrote it.
    Literal,    ///< Any other constant, as `text`: "0.5f", "INFINITY".
    Variable,   ///< `text` names a variable of the region, an iterator or a temporary.
    Name,       ///< `text` names an enumerator, a constant table, or a statement's own variable.
    Subscript,  ///< In the path to an array's element: the place of subscript number `value`.
    Index,      ///< operands[0][operands[1]]
    Member,     ///< The field `text` of operands[0].
    Unary,      ///< `op` on one operand.
    Binary,     ///< `op` on two.
    Assign,     ///< With `op` if compound; operands[1] then has the type of the computation.
    Cast,       ///< To `type`. `text`, if there is one, is how the user wrote the type.
    Conversion, ///< One that C makes by itself, so that it is not printed.
    Select,     ///< operands[0] ? operands[1] : operands[2]
    Call,       ///< Of the function `text`.
    Opaque,     ///< Any other expression: `pieces` of C, with an operand between each two.
    If,         ///< A condition, a statement, and perhaps another for `else`.
    Block,      ///< Statements in braces. An expression can stand for a statement.
    Control,    ///< Any other statement, in `pieces` like Opaque. Its parts may not run.
    /// A use of a macro, kept for printing. operands[0] is what it expands to. The others stand
    /// between the `pieces` of the user's text, and repeat the parts that a pass may replace.
    /// With a `text`, it is a C++ call that the reader has inlined, and those are its arguments.
    /// The first `value` of them are then operands of an operator such as `.` or `*`.
    Macro,
  };
  Kind kind = Kind::Integer;
  Type type;
  Operator op = Operator::None;
  std::vector<Expr> operands;
  long value = 0;
  std::string text;
  std::vector<std::string> pieces;
  /// If it names an element that the model holds: AccessInfo::reference of the accesses. Else -1.
  int reference = -1;
  bool parenthesized = false; ///< As the user wrote it.
  /// It is in a macro's expansion, and the use of the macro does not show it. To replace it, the
  /// macro has to be expanded.
  bool hidden = false;

  const Expr& operator[](std::size_t position) const { return operands.at(position); }
  bool is(Operator wanted) const { return op == wanted && kind != Kind::Assign; }
  /// Whether it is an assignment, an increment or a decrement, of its first operand.
  bool stores() const { return kind == Kind::Assign || op >= Operator::PreIncrement; }
  bool isStatement() const;
  /// What it means: the node itself, or the expansion of a macro.
  const Expr& meaning() const { return kind == Kind::Macro ? operands.front().meaning() : *this; }
  /// The same without the conversions that C makes.
  const Expr& bare() const;

  /// Whether both compute the same in the same way, however they are spelt.
  bool operator==(const Expr& other) const;
};

/// Builders. They give each node the type that C gives it, and add the conversions that C makes.
namespace build {

/// Of type int where that holds the value, else long.
Expr integer(long value);
Expr integer(long value, const Type& type);
Expr literal(const std::string& text, const Type& type);
Expr variable(const std::string& name, const Type& type);
Expr subscript(int position);
Expr index(const Expr& base, const Expr& position);
/// Of a struct, or through a pointer to one.
Expr member(const Expr& object, const std::string& field, const Type& type);
Expr unary(Operator op, const Expr& operand);
Expr binary(const Expr& left, Operator op, const Expr& right);
Expr assign(const Expr& target, const Expr& value, Operator op = Operator::None);
Expr cast(const Type& type, const Expr& operand);
/// The operand itself, if it has that type or is no number.
Expr conversion(const Type& type, const Expr& operand);
/// The same, but written out as a cast, in place of a conversion that the operand has.
Expr spelledConversion(const Type& type, const Expr& operand);
Expr select(const Expr& condition, const Expr& yes, const Expr& no);
Expr call(const std::string& function, const std::vector<Expr>& arguments, const Type& type);
Expr block(const std::vector<Expr>& statements);

} // namespace build

/// Calls `visit` on each node, parents first. Of a macro it sees the expansion only.
void forEachNode(const Expr& root, const std::function<void(const Expr&)>& visit);

/// A copy in which each node that `replace` gives something for is replaced by that, parents first.
/// A macro keeps its spelling unless a part that it hides is replaced.
using Replacer = std::function<std::optional<Expr>(const Expr&)>;
Expr rewritten(const Expr& root, const Replacer& replace);

/// The node with this Expr::reference, or null.
const Expr* findReference(const Expr& root, int reference);

/// Each variable once, in order of appearance. Those in the sizes of its types come before it.
std::vector<Expr> variablesIn(const Expr& root);
std::vector<Expr> variablesIn(const Type& type);
bool mentions(const Expr& root, const std::string& variable);
/// The names of its variables, functions and constants.
std::set<std::string> namesIn(const Expr& root);

// A path leads from a variable to an object, through Index, Member and Dereference nodes.

/// The path with each Subscript replaced.
Expr withSubscripts(const Expr& path, const std::vector<Expr>& subscripts);
/// The variable at the start of a path, or null if the expression is none.
const Expr* rootOf(const Expr& path);
/// The pointers that are followed on the way, the first one first: `g` and `g->rows[$0]` for
/// `g->rows[$0][$1]`, if `rows` is an array of pointers.
std::vector<Expr> pointersOn(const Expr& path);
/// How many of the array's subscripts occur in the path.
int subscriptsIn(const Expr& path);

} // namespace espalier
