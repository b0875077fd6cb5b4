#pragma once

#include "core/frontend/ir/llvm.h"

namespace espalier::ir {

/// The C type for a number of the IR, or void for anything else. Integers of the IR have no sign,
/// and are taken as signed. A truth value is an int.
Type numberType(const llvm::Type* type);
/// The same for what memory holds, where a truth value has none.
Type storedType(const llvm::Type* type);
/// Whether a value of the IR's type is stored as this number.
bool isStoredAs(const llvm::Type* type, const Type& number);

/// The layout of an object in memory.
struct Shape {
  enum class Kind { Number, Array, Record };
  Kind kind = Kind::Number;
  int64_t size = 0;
  Type number;              ///< Of a number.
  std::string tag;          ///< Of a record.
  std::vector<Shape> parts; ///< An array's element, or a record's fields in order.
  std::string field;        ///< Its name and place, if it is a field.
  int64_t offset = 0;

  int64_t count() const { return size / parts.front().size; }
};

/// The shape of the source's type. Of an array whose size is only known at run time, that of its
/// largest part of constant size; `variable` then becomes true.
std::optional<Shape> shapeOf(const DIType* type, bool columnMajor, bool& variable);
/// `function` is searched for the names of fields.
std::optional<Shape> shapeOf(llvm::Type* type, const Function& function);

/// Collects the C definitions of records.
class Records {
public:
  /// Defines the records that the shape holds.
  Type typeOf(const Shape& shape);
  const std::string& definitions() const { return definitions_; }

private:
  std::string define(const Shape& record);

  std::map<std::string, std::string> tags_; ///< By the text of their fields.
  std::string definitions_;
};

} // namespace espalier::ir
