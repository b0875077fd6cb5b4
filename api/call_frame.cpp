#include "api/call_frame.h"

#include "core/model/error.h"
#include "core/model/expr_text.h"
#include "core/model/words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <numeric>

namespace espalier {
namespace {

/// Calls `use` with a zero of the C++ type that a number of this type is stored as.
template <typename Use>
auto withNumberType(const Type& type, const Use& use) {
  const long bits = type.bits;
  if (type.kind == Type::Kind::Bool)
    return use(bool{});
  if (type.kind == Type::Kind::Signed)
    return bits == 8    ? use(std::int8_t{})
           : bits == 16 ? use(std::int16_t{})
           : bits == 32 ? use(std::int32_t{})
                        : use(std::int64_t{});
  if (type.kind == Type::Kind::Unsigned)
    return bits == 8    ? use(std::uint8_t{})
           : bits == 16 ? use(std::uint16_t{})
           : bits == 32 ? use(std::uint32_t{})
                        : use(std::uint64_t{});
  if (type.kind == Type::Kind::Floating)
    return bits == 32 ? use(0.0F) : bits == 64 ? use(0.0) : use(0.0L);
  return bits == 64    ? use(std::complex<float>())
         : bits == 128 ? use(std::complex<double>())
                       : use(std::complex<long double>());
}

/// Empty unless the type `To` has such a value, or has one near it and is no integer.
template <typename To, typename From>
std::optional<To> converted(const From& value) {
  if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) {
    if (std::cmp_greater_equal(value, +std::numeric_limits<To>::min()) &&
        std::cmp_less_equal(value, +std::numeric_limits<To>::max()))
      return static_cast<To>(value);
  } else if constexpr (!std::is_integral_v<To> && std::is_constructible_v<To, From>) {
    return To(value);
  }
  return {};
}

api::Number numberAt(const void* address, const Type& type) {
  return withNumberType(type, [&]<typename T>(T value) -> api::Number {
    std::memcpy(static_cast<void*>(&value), address, sizeof value);
    if constexpr (std::is_same_v<T, unsigned long>)
      return value;
    else if constexpr (std::is_integral_v<T>)
      return static_cast<long>(value);
    else if constexpr (std::is_floating_point_v<T>)
      return static_cast<double>(value);
    else
      return std::complex<double>(value);
  });
}

std::string argumentText(const api::Argument& argument) {
  return std::visit(
      []<typename T>(const T& value) -> std::string {
        if constexpr (std::is_same_v<T, api::Buffer>)
          return "an array of " + value.type;
        else if constexpr (std::is_same_v<T, double>)
          return fmt::format("{:#}", value);
        else if constexpr (std::is_integral_v<T>)
          return std::to_string(value);
        else
          return "a complex number";
      },
      argument);
}

bool isInOrderOfC(const api::Buffer& array, long elementBytes) {
  if (array.strides.empty() || elementCount(array) == 0)
    return true;
  long stride = elementBytes;
  for (std::size_t dimension = array.shape.size(); dimension-- > 0;) {
    if (array.shape[dimension] > 1 && array.strides[dimension] != stride)
      return false;
    stride *= array.shape[dimension];
  }
  return true;
}

} // namespace

long elementCount(const api::Buffer& array) {
  return std::accumulate(array.shape.begin(), array.shape.end(), 1L, std::multiplies());
}

std::string shapeText(const std::vector<long>& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

CallFrame::CallFrame(const CallContract& contract, const std::vector<api::Argument>& arguments)
    : contract_(contract), cells_(contract.slots.size()), buffers_(contract.slots.size()) {
  std::vector<std::string> names;
  for (const CallContract::Slot& slot : contract.slots)
    if (slot.given)
      names.push_back(slot.variable.name);
  if (arguments.size() != names.size())
    refuse(fmt::format("it takes {} ({}), and got {}", counted(names.size(), "argument"),
                       fmt::join(names, ", "), arguments.size()));
  auto next = arguments.begin();
  for (int slot = 0; slot < std::ssize(contract.slots); ++slot)
    if (contract.slots[slot].shown.rank > 0)
      setArray(slot, *next++);
    else if (contract.slots[slot].given)
      setNumber(slot, *next++);
}

void CallFrame::refuse(const std::string& why) const {
  throw Error(fmt::format("cannot call {}: {}", contract_.function, why));
}

void CallFrame::setNumber(int slot, const api::Argument& argument) {
  const CallContract::Slot& wanted = contract_.slots[slot];
  const bool stored = withNumberType(wanted.number, [&]<typename T>(T) {
    const auto value = std::visit([](const auto& given) { return converted<T>(given); }, argument);
    if (value)
      std::memcpy(cells_[slot].bytes, &*value, sizeof(T));
    return value.has_value();
  });
  if (!stored)
    refuse(fmt::format("{} must be a number that {} holds, not {}", wanted.shown.name,
                       wanted.shown.type, argumentText(argument)));
}

void CallFrame::setArray(int slot, const api::Argument& argument) {
  const CallContract::Slot& wanted = contract_.slots[slot];
  const std::string& name = wanted.shown.name;
  const auto* array = std::get_if<api::Buffer>(&argument);
  if (!array || array->type != wanted.shown.type)
    refuse(fmt::format("{} must be an array of {}, not {}", name, wanted.shown.type,
                       argumentText(argument)));
  if (std::ranges::any_of(array->shape, [](long length) { return length < 0; }) ||
      (!array->strides.empty() && array->strides.size() != array->shape.size()) ||
      (array->data == nullptr && elementCount(*array) > 0))
    refuse(fmt::format("the data, shape and strides of {} describe no array", name));
  if (!wanted.flat && std::ssize(array->shape) != wanted.shown.rank)
    refuse(fmt::format("{} must have {}, and has the shape {}", name,
                       counted(wanted.shown.rank, "dimension"), shapeText(array->shape)));
  const long bytes = wanted.number.bytes();
  if (!isInOrderOfC(*array, bytes))
    refuse(fmt::format("the elements of {} must be contiguous, row after row; pass a copy, as from "
                       "numpy.ascontiguousarray",
                       name));
  const long alignment = wanted.number.kind == Type::Kind::Complex ? bytes / 2 : bytes;
  if (elementCount(*array) > 0 && reinterpret_cast<std::uintptr_t>(array->data) % alignment != 0)
    refuse(fmt::format("{} must be aligned to {} bytes; pass a copy", name, alignment));
  if (wanted.shown.written && !array->writable)
    refuse(fmt::format("the region writes {}, which is read-only", name));

  buffers_[slot] = array;
  void* pointer = array->data;
  if (wanted.rows)
    pointer = rowTable(slot, 0, static_cast<std::byte*>(pointer), elementCount(*array) * bytes);
  std::memcpy(cells_[slot].bytes, static_cast<const void*>(&pointer), sizeof(void*));
}

/// What stands for the `bytes` at `data`, which hold the dimensions from `dimension` on.
void* CallFrame::rowTable(int slot, std::size_t dimension, std::byte* data, long bytes) {
  const api::Buffer& array = *buffers_[slot];
  if (dimension + 1 == array.shape.size())
    return data;
  const long rows = array.shape[dimension];
  std::vector<void*>& table = rowTables_.emplace_back(slot, std::vector<void*>()).second;
  for (long row = 0; row < rows; ++row)
    table.push_back(rowTable(slot, dimension + 1, data + row * (bytes / rows), bytes / rows));
  return static_cast<void*>(table.data());
}

std::vector<void*> CallFrame::variables() {
  std::vector<void*> addresses;
  for (Cell& cell : cells_)
    addresses.push_back(cell.bytes);
  return addresses;
}

std::vector<CallFrame::Memory> CallFrame::memory() const {
  std::vector<Memory> all;
  const auto add = [&](const void* data, std::size_t bytes, int slot) {
    const auto begin = reinterpret_cast<std::uintptr_t>(data);
    all.push_back({begin, begin + bytes, slot});
  };
  for (int slot = 0; slot < std::ssize(buffers_); ++slot)
    if (const api::Buffer* array = buffers_[slot])
      add(array->data, elementCount(*array) * contract_.slots[slot].number.bytes(), slot);
    else
      add(nullptr, 0, slot);
  for (const auto& [slot, table] : rowTables_)
    add(static_cast<const void*>(table.data()), table.size() * sizeof(void*), slot);
  return all;
}

long CallFrame::length(int slot, int dimension) const {
  return contract_.slots[slot].flat ? elementCount(*buffers_[slot])
                                    : buffers_[slot]->shape[dimension];
}

std::map<std::string, api::Number> CallFrame::results() const {
  std::map<std::string, api::Number> values;
  for (std::size_t at = 0; at < cells_.size(); ++at)
    if (const CallContract::Slot& slot = contract_.slots[at]; slot.returned)
      values[slot.shown.name] = numberAt(cells_[at].bytes, slot.number);
  return values;
}

int CallFrame::slotOf(const Expr& variable) const {
  for (int slot = 0; variable.kind == Expr::Kind::Variable && slot < std::ssize(cells_); ++slot)
    if (contract_.slots[slot].variable.name == variable.text)
      return slot;
  refuse(fmt::format("the arrays cannot be checked, as their sizes depend on `{}`", toC(variable)));
}

/// An integer that is a variable, or an element of an array.
long CallFrame::load(const Expr& element) const {
  std::vector<long> position;
  const Expr* root = &element;
  for (; root->kind == Expr::Kind::Index || root->is(Operator::Dereference);
       root = &(*root)[0].meaning())
    position.insert(position.begin(), root->kind == Expr::Kind::Index ? evaluate((*root)[1]) : 0);
  const int slot = slotOf(*root);
  const CallContract::Slot& wanted = contract_.slots[slot];
  if (std::ssize(position) != wanted.shown.rank || wanted.number.isFloating())
    refuse(
        fmt::format("the arrays cannot be checked, as their sizes depend on `{}`", toC(element)));
  long offset = 0;
  for (int dimension = 0; const long at : position) {
    const long extent = length(slot, dimension++);
    if (at < 0 || at >= extent)
      refuse(fmt::format("the region reads {}, but {} has the shape {}", toC(element),
                         wanted.shown.name, shapeText(buffers_[slot]->shape)));
    offset = offset * extent + at;
  }
  const auto* first =
      buffers_[slot] ? static_cast<const std::byte*>(buffers_[slot]->data) : cells_[slot].bytes;
  const api::Number value = numberAt(first + offset * wanted.number.bytes(), wanted.number);
  if (const auto* large = std::get_if<unsigned long>(&value))
    return static_cast<long>(std::min<unsigned long>(*large, LONG_MAX));
  return std::get<long>(value);
}

long CallFrame::arithmetic(const Expr& expr, long left, long right) const {
  long result = 0;
  bool defined = false;
  if (expr.op == Operator::Add)
    defined = !__builtin_add_overflow(left, right, &result);
  else if (expr.op == Operator::Subtract || expr.op == Operator::Negate)
    defined = !__builtin_sub_overflow(left, right, &result);
  else if (expr.op == Operator::Multiply)
    defined = !__builtin_mul_overflow(left, right, &result);
  else if (expr.op == Operator::ShiftLeft)
    defined = right >= 0 && right < 63 && !__builtin_mul_overflow(left, 1L << right, &result);
  else if (expr.op == Operator::ShiftRight && right >= 0 && right < 64)
    return left >> right;
  else if (expr.op == Operator::Divide && right != 0 && left != LONG_MIN)
    return left / right;
  else if (expr.op == Operator::Remainder && right != 0 && left != LONG_MIN)
    return left % right;
  if (!defined)
    refuse(fmt::format("the arrays cannot be checked, as `{}` cannot be worked out for these "
                       "arguments",
                       toC(expr)));
  return result;
}

long CallFrame::evaluate(const Expr& expr, const std::vector<long>& subscripts) const {
  const auto operand = [&](std::size_t at) { return evaluate(expr[at], subscripts); };
  const auto address = [&](std::size_t at) {
    return reinterpret_cast<long>(buffers_[slotOf(expr[at].bare())]->data);
  };
  switch (expr.kind) {
  case Expr::Kind::Integer:
    return expr.value;
  case Expr::Kind::Subscript:
    return subscripts.at(expr.value);
  case Expr::Kind::Macro:
  case Expr::Kind::Cast:
  case Expr::Kind::Conversion:
    return operand(0);
  case Expr::Kind::Binary:
    if (expr.is(Operator::Subtract) && expr[1].type.isPointer())
      return (address(0) - address(1)) / std::max(expr[1].type.target().bytes(), 1L);
    return arithmetic(expr, operand(0), operand(1));
  case Expr::Kind::Name:
    for (const ConstantValue& constant : contract_.region->source.configuration.constants)
      if (constant.name == expr.text)
        return constant.value;
    break;
  default:
    break;
  }
  return expr.is(Operator::Negate) ? arithmetic(expr, 0, operand(0)) : load(expr);
}

} // namespace espalier
