#pragma once

// What a reader reports of a region's surroundings, so that nothing after it has to scan the file.

#include "core/model/expr.h"

#include <memory>
#include <string>
#include <vector>

namespace espalier {

/// Bytes [begin, end) of some text.
struct Span {
  int begin = 0;
  int end = 0;
};

/// A line of the user's text, without its line end and without the region's margin.
struct SourceLine {
  std::string text;
  bool fixed = false; ///< It must not be indented: it is a directive, or continues a line.
};

/// A variable that the region declares outside its loops.
struct LocalDeclaration {
  Expr variable;
  std::string text; ///< In the user's spelling, without an initialiser: "real s;".
};

struct DefinedMacro {
  std::string use;        ///< "AT(r, c)"
  std::string definition; ///< "((r) * WIDTH + (c))"
};

struct TypeDefinition {
  std::string name; ///< Of a typedef.
  Type type;
};

struct ConstantValue {
  std::string name; ///< Of an enumerator or a const variable.
  long value = 0;
};

/// A macro that means something else at the end of a region's function than in the region.
struct ChangedMacro {
  std::string name;
  std::string later; ///< What follows `#define` at that end; empty if it is undefined there.
};

/// What the model took from one build of the file, and another build can change.
struct Configuration {
  std::vector<std::string> conditions; ///< For #if; each holds: "!defined(CLAMP)".
  std::vector<DefinedMacro> macros;
  std::vector<TypeDefinition> types;
  std::vector<ConstantValue> constants;
  bool testsOpenMp = false; ///< One of the conditions depends on whether OpenMP is on.
};

/// A byte of the file, and the number that the compiler gives its line.
struct LineMark {
  int at = 0;
  int line = 0;
};

/// How a C file is laid out around a region, so that new code looks at home there.
struct SourceLayout {
  Span span;                 ///< The region, with its #pragma scop and #pragma endscop.
  bool startsLine = false;   ///< The span starts at a line's start, and not after other code.
  bool endsLine = false;     ///< No other code follows the span on its line.
  bool inBlock = false;      ///< Several statements can stand here without braces.
  std::string margin;        ///< The indentation of the region's first line.
  std::string step = "  ";   ///< One more level.
  std::string commentsAbove; ///< Those between the pragmas and the region, as they stood.
  std::string commentsBelow;
  int functionsAt = 0; ///< Where definitions can go just before the function and its comment.
  int helpersAt = 0;   ///< The same before the file's first declaration, and outside any #if.
  int width = 100;     ///< The columns that the file's lines keep to.
  /// The function is `inline` and not `static`, so that C forbids it to call a static one.
  bool externInline = false;
  /// Empty unless the file's code can tell its line, as by `__LINE__`. Else these are the places
  /// at which new text shifts the lines in some build, so that a `#line` must set them right.
  std::vector<LineMark> lineMarks;
};

/// How C++ writes something that the model holds as C.
struct CxxForm {
  enum class Kind {
    Named,    ///< A variable, a type, a field or a function.
    Method,   ///< A member function, one that returns the field, or a type with a constructor.
    Elements, ///< The method for the pointer to a container's elements. The container has `[]`.
    Size,     ///< The method for their number.
    Base,     ///< A field that stands for the base class `spelling`.
    Whole,    ///< A field for which its object can stand, and that needs no spelling.
  };
  std::string name;  ///< In the model.
  std::string owner; ///< The name of a field's struct, or of a function's result type.
  Kind kind = Kind::Named;
  std::string spelling; ///< What C++ calls it in the region's place: "heat::table", "size".
  /// The operands, or with 0 the variable, of which the model holds the address and C++ the object.
  /// A function's result is -1.
  std::vector<int> objects;
  std::string cast; ///< The integer type of a value that C++ does not convert by itself.
  /// For each operand of a function: the type to which it must be cast, or nothing.
  std::vector<std::string> operandCasts;
  std::string closedClass; ///< For a field that the region's function may not name: its class.
};

/// The pieces of C++ with which a run calls a region's own text. See measure/runtime/staging.h.
struct CxxStaging {
  std::string tables;   ///< Empty if the region uses a variable that cannot be named in its place.
  std::string enter;    ///< Declares the region's variables, from `espalier_objects`.
  std::string leave;    ///< Hands their values back.
  std::string epilogue; ///< The definitions and instantiations that the file lacks.
  bool capturesThis = false;
  int self = -1; ///< The position of `this` among the region's variables, if it is one.
};

/// The model of a C++ region is C: references are pointers, member functions take `this`, and
/// containers are structs. This leads back from there. What has no form here is written as in C,
/// and what has a form without a spelling cannot be written in the region's place.
struct CxxSource {
  std::vector<CxxForm> variables;
  std::vector<CxxForm> fields;
  std::vector<CxxForm> functions;
  std::vector<CxxForm> types;
  /// In a template: the constant conditions that hold in the instantiation that was read.
  std::vector<std::string> instantiation;
  long standard = 0;         ///< The value of __cplusplus.
  bool hasStdArrays = false; ///< Some of the model's arrays are of the class std::array.
  CxxStaging staging;
};

/// Where a region stands in its source, and what is needed to replace it or to run it apart.
struct RegionSource {
  // For C alone.
  Span span;     ///< In the file: whole statements, without any #pragma scop.
  Span function; ///< The function's whole definition.
  SourceLayout layout;
  std::vector<LocalDeclaration> declarations;
  /// The region verbatim, but with those declarations turned into assignments.
  std::vector<SourceLine> original;
  bool annotated = false; ///< That text has comments, labels or directives.
  /// The same as a block, with its macros expanded.
  std::shared_ptr<const Expr> expanded;
  Configuration configuration;
  /// What new names must keep clear of: the user's macros and typedefs, and the names that an
  /// earlier export has defined.
  std::vector<std::string> reserved;
  /// Its statements mean the same in a function that is put before the one that holds it.
  bool movable = true;
  /// The types and functions that it needs from its own function, declared for file scope.
  std::string localDeclarations;
  /// Its text takes the size of an array, and so means something else where that is a pointer.
  bool measuresArrays = false;
  std::vector<ChangedMacro> changedMacros;
  /// The names of the functions that its code can reach.
  std::vector<std::string> callees;

  /// The includes, types and functions that expanded bodies and variables need to compile alone.
  std::string prelude;

  std::optional<CxxSource> cxx; ///< Set if the file is C++.

  // For IR alone.
  std::string module;      ///< Defines the region as `void espalier_original(variables)`.
  bool contracted = false; ///< It fuses multiplications and additions.
};

} // namespace espalier
