#pragma once

// Random loops over i, whose iterations are independent and full of conditions.

#include <fmt/format.h>

#include <random>
#include <string>
#include <vector>

namespace espalier::test {

/// They use n, m, and the arrays x, y, d, k, in and out, and stay within 512 elements of each.
class BranchingLoops {
public:
  explicit BranchingLoops(unsigned seed) : random_(seed) {}

  std::string next() {
    floats_ = {"s", "x[i]", "x[j]", "y[i]", "x[i + j]", "2.0f"};
    integers_ = {"c", "i", "j", "m", "k[i]", "in[i]", "in[i + j]", "3"};
    const std::string header =
        pick({"j = 0; j < m", "j = 0; j < i", "j = i + 1; j < n", "j = i / 2; j < i + m",
              "j = 2 * i; j < n + 9", "j = 0; j < n - i", "j = i; j <= i + 2"});
    return fmt::format("for (int i = 0; i < n; i++) {{ float s = x[i]; int c = 1; "
                       "for (int {}; j++) {{ {} }} d[i] = s + c; }}",
                       header, block(2));
  }

private:
  std::string pick(const std::vector<std::string>& options) {
    return options[random_() % options.size()];
  }

  std::string test() {
    const std::string bound = pick({"j * m", "m * m", "j", "n - j"});
    const std::string real = pick(floats_);
    const std::string whole = pick(integers_);
    return pick({"i >= " + bound, "i < " + bound, "i - " + bound + " < 0 || i > 40", "i != j",
                 "i > j * m && " + real + " > 1", real + " < x[j]", whole + " % 3", "k[0] < m",
                 "in[i] > in[i + j]", "(unsigned)(i - j * m) < 20u"});
  }

  std::string real() {
    const std::string left = pick(floats_);
    const std::string right = pick(floats_);
    const std::string condition = test();
    return pick({left, left + " * " + right + " / 64", left + " - " + right + " / 4",
                 "(" + condition + " ? " + left + " : " + right + ")"});
  }

  std::string integer() {
    const std::string left = pick(integers_);
    const std::string right = pick(integers_);
    return pick(
        {left, "(" + left + " + " + right + ") % 99", "abs(" + left + " - " + right + ") / 2"});
  }

  std::string statement(int depth) {
    const std::string name = fmt::format("t{}", names_++);
    const std::string value = real();
    const std::string number = integer();
    const std::string condition = test();
    switch (random_() % (depth > 0 ? 10 : 7)) {
    case 0:
      floats_.push_back(name);
      return fmt::format("float {} = {}; s += {} / 8;", name, value, name);
    case 1:
      integers_.push_back(name);
      return fmt::format("int {} = {}; c = (c + {}) % 1000;", name, number, name);
    case 2:
      return fmt::format("y[i] = {} / 2;", value);
    case 3:
      return fmt::format("s = s / 2 + {} / 4;", value);
    case 4:
      return fmt::format("out[i] = {} ? in[i] : {};", condition, number);
    case 5:
      return "if (i >= j * m) s += x[i - j * m] / 8;";
    case 6:
      return fmt::format("if ({}) continue;", condition);
    case 7:
      return fmt::format("if ({}) {{ {} continue; }}", condition, block(0));
    case 8:
      return fmt::format("if ({}) {{ {} }}", condition, block(depth - 1));
    default:
      const std::string first = block(depth - 1);
      return fmt::format("if ({}) {{ {} }} else {{ {} }}", condition, first, block(depth - 1));
    }
  }

  std::string block(int depth) {
    const auto outside = std::pair(floats_, integers_);
    std::string text;
    for (auto left = 1 + random_() % 3; left > 0; --left)
      text += statement(depth) + ' ';
    std::tie(floats_, integers_) = outside;
    return text + "c++;";
  }

  std::mt19937 random_;
  std::vector<std::string> floats_;
  std::vector<std::string> integers_;
  int names_ = 0;
};

} // namespace espalier::test
