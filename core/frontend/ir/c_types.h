#pragma once

#include "core/frontend/ir/llvm.h"

namespace espalier::ir {

/// A C type for a number. A truth value is unsigned and has one bit.
struct CType {
  enum class Kind { Other, Signed, Unsigned, Floating };
  Kind kind = Kind::Other;
  unsigned bits = 0;

  /// Integers of the IR have no sign, and are taken as signed.
  static CType of(const Type* type);
  CType withSign(bool isSigned) const { return {isSigned ? Kind::Signed : Kind::Unsigned, bits}; }
  bool isInteger() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
  bool isNumber() const { return kind != Kind::Other; }
  /// Whether a value of the IR's type is stored as this.
  bool holds(const Type* type) const;
  std::string name() const;
  bool operator==(const CType&) const = default;
};

/// The layout of an object in memory.
struct Shape {
  enum class Kind { Number, Array, Record };
  Kind kind = Kind::Number;
  int64_t size = 0;
  CType number;             ///< Kind::Other for what cannot be accessed as a number.
  std::string tag;          ///< Of a record.
  std::vector<Shape> parts; ///< An array's element, or a record's fields in order.
  std::string field;        ///< Its name and place, if it is a field.
  int64_t offset = 0;

  int64_t count() const { return size / parts.front().size; }
};

/// The shape of the source's type. Of an array whose size is only known at run time, that of its
/// largest part of constant size; `variable` then becomes true.
std::optional<Shape> shapeOf(const DIType* type, bool& variable);
/// `function` is searched for the names of fields.
std::optional<Shape> shapeOf(Type* type, const Function& function);

/// Collects the C definitions of records.
class Records {
public:
  /// C that declares `name` with this shape.
  std::string declare(const Shape& shape, const std::string& name);
  const std::string& definitions() const { return definitions_; }

private:
  std::string define(const Shape& record);

  std::map<std::string, std::string> tags_; ///< By the text of their fields.
  std::string definitions_;
};

} // namespace espalier::ir
