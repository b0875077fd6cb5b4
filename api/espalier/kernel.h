#pragma once

// A transformed region as a function of this process. Include <espalier/espalier.h>.

#include <complex>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

namespace espalier::api {

/// NumPy's name for a type of number: "float64", "int32", "uint8", "bool", "complex128".
template <typename T>
std::string typeName() {
  const std::string bits = std::to_string(8 * sizeof(T));
  if constexpr (std::is_same_v<T, bool>)
    return "bool";
  else if constexpr (std::is_integral_v<T>)
    return (std::is_signed_v<T> ? "int" : "uint") + bits;
  else if constexpr (std::is_floating_point_v<T>)
    return "float" + bits;
  else if constexpr (std::is_same_v<T, std::complex<typename T::value_type>>)
    return "complex" + bits;
  else
    static_assert(sizeof(T) == 0, "a kernel takes arrays of numbers");
}

/// An array that belongs to the caller.
struct Buffer {
  void* data = nullptr;
  std::string type; ///< Of its elements, as from typeName.
  std::vector<long> shape;
  std::vector<long> strides; ///< In bytes. If there are none, the elements are in C's order.
  bool writable = true;
};

template <typename T>
Buffer buffer(T* data, std::vector<long> shape) {
  using Element = std::remove_const_t<T>;
  return {
      const_cast<Element*>(data), typeName<Element>(), std::move(shape), {}, !std::is_const_v<T>};
}

using Argument = std::variant<long, unsigned long, double, std::complex<double>, Buffer>;
using Number = std::variant<long, unsigned long, double, std::complex<double>>;

struct KernelParameter {
  std::string name;
  std::string declaration; ///< In C: "double (*A)[n]".
  std::string type;        ///< Of the number, or of the array's elements, as from typeName.
  int rank = 0;            ///< 0 for a number.
  bool written = false;
  /// If false, the caller must see to it that the subscripts stay inside the array, as in C. They
  /// depend on data and CompileOptions::checkIndices is off, or a called function computes them.
  bool checked = true;
};

/// What Schedule::compile makes. It does not need its schedule, and any threads may call it at
/// once.
class Kernel {
public:
  /// The variables from outside that the region needs, in the order of their declarations.
  const std::vector<KernelParameter>& parameters() const;

  /// Runs the region on one argument for each parameter. Returns, by name, the scalars that it
  /// writes and that the source uses afterwards. Throws Error, before anything is written, if an
  /// argument has the wrong type, shape or layout, is too small for the sizes, or is written and
  /// not writable. Arrays may overlap wherever the source allows it.
  std::map<std::string, Number> operator()(const std::vector<Argument>& arguments) const;

private:
  friend class Schedule;
  struct Implementation;
  explicit Kernel(std::shared_ptr<const Implementation> self) : self_(std::move(self)) {}

  std::shared_ptr<const Implementation> self_;
};

} // namespace espalier::api
