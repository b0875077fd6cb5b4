#include "core/frontend/ir/shapes.h"

#include "core/frontend/ir/debug_info.h"
#include "core/frontend/ir/names.h"
#include "core/model/expr_text.h"

namespace espalier::ir {
namespace {

Shape arrayOf(const Shape& element, int64_t count) {
  return {.kind = Shape::Kind::Array, .size = element.size * count, .parts = {element}};
}

/// A record that only wraps an array, as std::array does, is that array.
std::optional<Shape> finished(Shape record) {
  std::ranges::sort(record.parts, {}, &Shape::offset);
  Names names;
  int64_t end = 0;
  for (Shape& field : record.parts) {
    if (field.offset < std::exchange(end, field.offset + field.size) || end > record.size)
      return {};
    field.field = names.claim(field.field);
  }
  if (record.parts.size() == 1 && record.parts.front().size == record.size &&
      record.parts.front().kind == Shape::Kind::Array)
    return record.parts.front();
  return record.parts.empty() ? std::nullopt : std::optional(record);
}

std::optional<Shape> numberOf(const DIBasicType& type) {
  const unsigned bits = type.getSizeInBits();
  if (!is_contained({8U, 16U, 32U, 64U}, bits))
    return {};
  if (type.getEncoding() != dwarf::DW_ATE_float)
    return Shape{.size = bits / 8,
                 .number =
                     Type::integer(bits, type.getSignedness() == DIBasicType::Signedness::Signed)};
  if (bits < 32)
    return {};
  return Shape{.size = bits / 8, .number = *Type::named(bits == 32 ? "float" : "double")};
}

std::optional<Shape> arrayOf(const DICompositeType& type, bool columnMajor, bool& variable) {
  if (isDescriptor(&type))
    return {};
  std::optional<Shape> shape = shapeOf(type.getBaseType(), columnMajor, variable);
  const unsigned rank = type.getElements().size();
  for (unsigned inner = 0; inner < rank; ++inner) {
    const auto* range =
        dyn_cast_or_null<DISubrange>(type.getElements()[columnMajor ? inner : rank - 1 - inner]);
    const auto* count = range ? dyn_cast_if_present<ConstantInt*>(range->getCount()) : nullptr;
    variable = variable || !count || count->getSExtValue() <= 0;
    if (shape && !variable)
      shape = arrayOf(*shape, count->getSExtValue());
  }
  return shape;
}

std::string fieldName(const StructType* type, unsigned position, const Function& function) {
  for (const Instruction& instruction : instructions(function))
    if (const auto* step = dyn_cast<GetElementPtrInst>(&instruction);
        step && step->getSourceElementType() == type && step->getNumIndices() == 2 &&
        step->hasName() && cast<ConstantInt>(step->getOperand(2))->equalsInt(position))
      return StringRef(labelOf(step)).rtrim("0123456789").str();
  return fmt::format("f{}", position);
}

int64_t alignmentOf(const Shape& shape) {
  int64_t alignment = shape.kind == Shape::Kind::Number ? shape.size : 1;
  for (const Shape& part : shape.parts)
    alignment = std::max(alignment, alignmentOf(part));
  return alignment;
}

} // namespace

Type numberType(const llvm::Type* type) {
  return type->isIntegerTy(1) ? intType() : storedType(type);
}

Type storedType(const llvm::Type* type) {
  if (type->isFloatTy() || type->isDoubleTy() || type->isX86_FP80Ty())
    return *Type::named(type->isFloatTy()    ? "float"
                        : type->isDoubleTy() ? "double"
                                             : "long double");
  if (type->isIntegerTy() && is_contained({8U, 16U, 32U, 64U, 128U}, type->getIntegerBitWidth()))
    return Type::integer(type->getIntegerBitWidth());
  return {};
}

bool isStoredAs(const llvm::Type* type, const Type& number) {
  const Type own = storedType(type);
  return own.isNumber() && own.bits == number.bits && own.isInteger() == number.isInteger();
}

std::optional<Shape> shapeOf(const DIType* type, bool columnMajor, bool& variable) {
  if (const auto* basic = dyn_cast_or_null<DIBasicType>(bare(type)))
    return numberOf(*basic);
  const auto* composite = dyn_cast_or_null<DICompositeType>(bare(type));
  if (!composite)
    return {};
  if (composite->getTag() == dwarf::DW_TAG_array_type)
    return arrayOf(*composite, columnMajor, variable);
  if (composite->getTag() == dwarf::DW_TAG_enumeration_type)
    return shapeOf(composite->getBaseType(), columnMajor, variable);
  Shape record{
      .kind = Shape::Kind::Record,
      .size = static_cast<int64_t>(composite->getSizeInBits() / 8),
      .tag = (composite->getName().empty() ? type : composite)->getName().split('<').first.str()};
  for (const auto& [member, offset] : membersOf(composite)) {
    bool open = false;
    if (std::optional<Shape> field = shapeOf(member->getBaseType(), columnMajor, open);
        field && !open) {
      field->field = member->getName();
      field->offset = offset;
      record.parts.push_back(*field);
    }
  }
  return finished(record);
}

std::optional<Shape> shapeOf(llvm::Type* type, const Function& function) {
  const DataLayout& layout = function.getDataLayout();
  if (!type->isSized() || type->isScalableTy() || layout.getTypeAllocSize(type) == 0)
    return {};
  const int64_t size = layout.getTypeAllocSize(type);
  if (type->isArrayTy()) {
    const std::optional<Shape> element = shapeOf(type->getArrayElementType(), function);
    return element ? std::optional(arrayOf(*element, type->getArrayNumElements())) : std::nullopt;
  }
  auto* fields = dyn_cast<StructType>(type);
  if (!fields)
    return storedType(type).isNumber()
               ? std::optional(Shape{.size = size, .number = storedType(type)})
               : std::nullopt;
  Shape record{.kind = Shape::Kind::Record,
               .size = size,
               .tag = fields->hasName() ? fields->getName().split('.').second.str() : ""};
  for (const auto [position, member] : enumerate(fields->elements()))
    if (std::optional<Shape> field = shapeOf(member, function)) {
      field->field = fieldName(fields, position, function);
      field->offset = layout.getStructLayout(fields)->getElementOffset(position);
      record.parts.push_back(*field);
    }
  return finished(record);
}

Type Records::typeOf(const Shape& shape) {
  if (shape.kind == Shape::Kind::Array)
    return Type::arrayOf(typeOf(shape.parts.front()), build::integer(shape.count()));
  if (shape.kind == Shape::Kind::Record)
    return {Type::Kind::Record, 8 * shape.size, "struct " + define(shape)};
  return shape.number;
}

std::string Records::define(const Shape& record) {
  std::string fields;
  int64_t end = 0;
  bool packed = record.size % alignmentOf(record) != 0;
  const auto padTo = [&](int64_t offset, int64_t alignment) {
    if (static_cast<int64_t>(alignTo(end, packed ? 1 : alignment)) != offset)
      fields += fmt::format(" char unused_{}[{}];", end, offset - end);
  };
  for (const Shape& field : record.parts)
    packed = packed || field.offset % alignmentOf(field) != 0;
  for (const Shape& field : record.parts) {
    padTo(field.offset, alignmentOf(field));
    fields += " " + declarationOf(typeOf(field), field.field) + ";";
    end = field.offset + field.size;
  }
  padTo(record.size, alignmentOf(record));
  if (const auto known = tags_.find(fields); known != tags_.end())
    return known->second;
  Names names;
  for (const std::string& tag : make_second_range(tags_))
    names.claim(tag);
  const std::string tag = names.claim(record.tag.empty() ? "record" : record.tag);
  definitions_ +=
      fmt::format("struct {}{} {{{} }};\n", packed ? "__attribute__((packed)) " : "", tag, fields);
  return tags_[fields] = tag;
}

} // namespace espalier::ir
