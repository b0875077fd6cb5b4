#pragma once

#include "api/call_contract.h"

#include <list>

namespace espalier {

/// The arguments of one call, as C has them.
class CallFrame {
public:
  /// The addresses that belong to an argument.
  struct Memory {
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    long slot = 0;
  };

  /// Both must outlive the frame. Throws Error if an argument, taken by itself, has the wrong type
  /// or layout.
  CallFrame(const CallContract& contract, const std::vector<api::Argument>& arguments);

  /// The address of each of the region's variables.
  std::vector<void*> variables();
  /// Null if the slot is a number's.
  const api::Buffer* buffer(int slot) const { return buffers_[slot]; }
  /// The elements of each slot in turn, none for a number, and then the tables of rows.
  std::vector<Memory> memory() const;
  /// How many subscripts from 0 on an array has in that dimension.
  long length(int slot, int dimension) const;

  /// The value of an integer expression of the variables, such as a parameter's code. It reads
  /// nothing outside the arrays. Throws Error.
  long evaluate(const Expr& expr, const std::vector<long>& subscripts = {}) const;

  std::map<std::string, api::Number> results() const;

  /// Throws Error, which names the function.
  [[noreturn]] void refuse(const std::string& why) const;

private:
  /// Room for any number or pointer.
  struct alignas(long double) Cell {
    std::byte bytes[2 * sizeof(long double)] = {};
  };

  void setNumber(int slot, const api::Argument& argument);
  void setArray(int slot, const api::Argument& argument);
  void* rowTable(int slot, std::size_t dimension, std::byte* data, long bytes);
  int slotOf(const Expr& variable) const;
  long load(const Expr& element) const;
  long arithmetic(const Expr& expr, long left, long right) const;

  const CallContract& contract_;
  std::vector<Cell> cells_;
  std::vector<const api::Buffer*> buffers_;
  std::list<std::pair<int, std::vector<void*>>> rowTables_; ///< Each with its slot.
};

long elementCount(const api::Buffer& array);
/// As NumPy prints it: "(3, 4)", "(3,)".
std::string shapeText(const std::vector<long>& shape);

} // namespace espalier
