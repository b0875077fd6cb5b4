#include "core/model/expr.h"

#include <algorithm>

namespace espalier {
namespace {

/// As on the 64-bit systems that Espalier runs on. Among integers of one size, the usual one first.
const std::vector<Type>& arithmeticTypes() {
  static const std::vector<Type> types = {{Type::Kind::Bool, 8, "_Bool"},
                                          {Type::Kind::Signed, 8, "signed char"},
                                          {Type::Kind::Signed, 8, "char"},
                                          {Type::Kind::Signed, 16, "short"},
                                          {Type::Kind::Signed, 32, "int"},
                                          {Type::Kind::Signed, 64, "long"},
                                          {Type::Kind::Signed, 64, "long long"},
                                          {Type::Kind::Signed, 128, "__int128"},
                                          {Type::Kind::Unsigned, 8, "unsigned char"},
                                          {Type::Kind::Unsigned, 16, "unsigned short"},
                                          {Type::Kind::Unsigned, 32, "unsigned int"},
                                          {Type::Kind::Unsigned, 64, "unsigned long"},
                                          {Type::Kind::Unsigned, 64, "unsigned long long"},
                                          {Type::Kind::Unsigned, 128, "unsigned __int128"},
                                          {Type::Kind::Floating, 16, "_Float16"},
                                          {Type::Kind::Floating, 32, "float"},
                                          {Type::Kind::Floating, 64, "double"},
                                          {Type::Kind::Floating, 128, "long double"},
                                          {Type::Kind::Complex, 64, "_Complex float"},
                                          {Type::Kind::Complex, 128, "_Complex double"},
                                          {Type::Kind::Complex, 256, "_Complex long double"}};
  return types;
}

} // namespace

std::optional<Type> Type::named(const std::string& name) {
  const auto found = std::ranges::find(arithmeticTypes(), name, &Type::name);
  return found == arithmeticTypes().end() ? std::nullopt : std::optional(*found);
}

Type Type::integer(long bits, bool isSigned) {
  const Type::Kind kind = isSigned ? Type::Kind::Signed : Type::Kind::Unsigned;
  for (const Type& type : arithmeticTypes())
    if (type.kind == kind && type.bits >= bits)
      return type;
  return {kind, bits, (isSigned ? "_BitInt(" : "unsigned _BitInt(") + std::to_string(bits) + ")"};
}

Type Type::pointerTo(const Type& target) {
  return {.kind = Type::Kind::Pointer, .bits = 64, .name = {}, .inner = {target}};
}

Type Type::arrayOf(const Type& element, const std::optional<Expr>& extent) {
  Type array{.kind = Type::Kind::Array, .name = {}, .inner = {element}};
  if (extent)
    array.extent = std::make_shared<const Expr>(*extent);
  if (extent && extent->kind == Expr::Kind::Integer &&
      __builtin_mul_overflow(element.bits, extent->value, &array.bits))
    array.bits = 0;
  return array;
}

Type Type::vectorOf(const Type& element, long lanes) {
  const Type lane =
      element.isInteger() ? integer(element.bits, element.kind == Type::Kind::Signed) : element;
  const char letter = lane.isFloating() ? 'f' : lane.kind == Type::Kind::Signed ? 'i' : 'u';
  return {.kind = Type::Kind::Vector,
          .bits = lane.bits * lanes,
          .name = std::string("espalier_") + letter + std::to_string(lane.bits) + "x" +
                  std::to_string(lanes),
          .inner = {lane.unqualified()}};
}

Type Type::unqualified() const {
  Type plain = *this;
  plain.isConst = plain.isRestrict = false;
  return plain;
}

bool Type::holds(const Type& other) const {
  if (other.kind == Type::Kind::Bool)
    return isNumber();
  if (kind == other.kind)
    return bits > other.bits || (bits == other.bits && (isInteger() || name == other.name));
  // A floating type has more than half of its bits for digits.
  return other.isInteger() && ((kind == Type::Kind::Signed && bits > other.bits) ||
                               (kind == Type::Kind::Floating && bits >= 2 * other.bits));
}

bool Type::operator==(const Type& other) const {
  return kind == other.kind && bits == other.bits && name == other.name &&
         isConst == other.isConst && isRestrict == other.isRestrict && inner == other.inner &&
         (extent && other.extent ? *extent == *other.extent : extent == other.extent);
}

const Type& intType() {
  static const Type type = Type::integer(32);
  return type;
}

const Type& longType() {
  static const Type type = Type::integer(64);
  return type;
}

const Type& doubleType() {
  static const Type type = *Type::named("double");
  return type;
}

} // namespace espalier
