#pragma once

#include "core/model/state.h"

#include <random>
#include <string>

namespace espalier::test {

/// Seeded choices that are the same with every standard library.
class Dice {
public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  int between(int least, int most) {
    return least + static_cast<int>(engine_() % (most - least + 1));
  }
  bool percent(int chance) { return between(1, 100) <= chance; }
  template <typename T>
  T pick(const std::vector<T>& options) {
    return options.at(between(0, static_cast<int>(options.size()) - 1));
  }

private:
  std::mt19937 engine_;
};

/// Every random kernel has these parameters, and stays within its arrays for n and m up to 7.
inline constexpr const char* kernelParameters =
    "int n, int m, unsigned s, unsigned t, unsigned A[restrict 40][40], unsigned B[restrict "
    "40][40], unsigned x[restrict 40], unsigned y[restrict 40]";

/// A C function of loops over unsigned data, so that even a reordered sum is exact. It returns s.
std::string randomKernel(Dice& dice, const std::string& name);

/// A step with targets that exist. It need not apply, let alone be legal.
std::string randomStep(Dice& dice, const State& state);

} // namespace espalier::test
