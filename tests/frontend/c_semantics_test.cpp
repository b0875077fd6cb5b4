// Random loops and subscripts over all integer types: the model must list the very elements, in the
// very order, that the compiled program touches.

#include "core/model/isl_context.h"
#include "tests/support/c_input.h"
#include "tests/support/cli.h"

#include <QTest>
#include <fmt/format.h>

#include <random>

using namespace espalier;

class CSemanticsTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void theModelTouchesWhatTheCompiledLoopTouches();
};

namespace {

constexpr int mostIterations = 400;
const std::vector<int> sizes = {-7, -1, 0, 1, 5, 12, 130};

class Generator {
public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string type() {
    return pick({"int", "int", "long", "unsigned", "unsigned long", "short", "unsigned char",
                 "signed char"});
  }

  std::string header() {
    const std::string step = pick({"1", "1", "2", "3"});
    const std::string start = type() + " i = ";
    const std::string size = expression(1, {"n"});
    const std::string other = pick({"0", "1", "3", "-4", "-n", "n / 2"});
    return pick({fmt::format("{}{}; i {} {}; i += {}", start, other, pick({"<", "<=", "<", "!="}),
                             size, step),
                 fmt::format("{}{}; i {} {}; i -= {}", start, size, pick({">", ">=", ">", "!="}),
                             other, step),
                 fmt::format("{}{}; 2 * i < {} && i != 9; i = i + {}", start, other, size, step),
                 fmt::format("{}{}; i-- > 0;", start, size)});
  }

  std::string expression(int depth, const std::vector<std::string>& names) {
    if (depth == 0)
      return random_() % 4 == 0 ? pick({"1", "2u", "7", "3L"}) : pick(names);
    const std::string left = expression(depth - 1, names);
    const std::string right = expression(static_cast<int>(random_() % depth), names);
    const std::string sum = fmt::format("({} {} {})", left, pick({"+", "-"}), right);
    return pick(
        {sum, sum, left,
         fmt::format("({} {})", left,
                     pick({"* 3", "/ 2", "/ -3", "% 4", "% -3", ">> 1", "<< 2", "& 3", "& ~3"})),
         fmt::format("({}{})", pick({"-", "~", "!"}), left), fmt::format("(({}){})", type(), left),
         fmt::format("({0} {2} {1} ? {0} : {1})", left, right, pick({"<", ">=", "=="}))});
  }

private:
  std::string pick(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }

  std::mt19937 random_;
};

/// "i:element " for each iteration at this size; empty if the model makes no claim there.
std::optional<std::string> predicted(const RegionDescription& region, long size) {
  isl::set values(islContext(), fmt::format("[n] -> {{ : n = {} }}", size));
  for (const AssumptionDescription& assumption : region.assumptions)
    if (!assumption.condition.empty())
      values = values.intersect(isl::set(islContext(), assumption.condition));
  const StatementDescription& statement = region.statements.back();
  if (values.is_empty() || !statement.bounds.empty() || !statement.accesses.at(0).exact)
    return std::nullopt;
  const isl::set domain =
      isl::set(islContext(), statement.domain).intersect_params(values).project_out_all_params();
  const isl::map access = isl::map(islContext(), statement.accesses[0].relation)
                              .intersect_params(values)
                              .project_out_all_params();
  if (!domain.is_empty() && domain.dim_max_val(0).sub(domain.dim_min_val(0)).ge(mostIterations))
    return std::nullopt;
  const long direction =
      region.tree.children[0].loops[0].value.find("(-") == std::string::npos ? 1 : -1;
  std::map<long, std::string> steps;
  access.intersect_domain(domain).wrap().foreach_point([&](const isl::point& point) {
    const long iterator = point.multi_val().at(0).num_si();
    steps[direction * iterator] +=
        fmt::format("{}:{} ", iterator, point.multi_val().at(1).num_si());
  });
  std::string text;
  for (const auto& [_, step] : steps)
    text += step;
  return text;
}

} // namespace

void CSemanticsTest::theModelTouchesWhatTheCompiledLoopTouches() {
  constexpr int count = 150;
  Generator generator(qEnvironmentVariableIntValue("ESPALIER_SEED"));
  std::vector<std::string> kernels;
  std::string file;
  std::string calls;
  for (int index = 0; index < count; ++index) {
    const std::string type = generator.type();
    const std::string header = generator.header();
    kernels.push_back(fmt::format("void f{}({} n, char *A) {{ for ({}) TOUCH({}); }}\n", index,
                                  type, header, generator.expression(2, {"i", "i", "n"})));
    file += kernels.back();
    for (const int size : sizes)
      calls +=
          fmt::format("  left = {3}; printf(\"%ld|\", (long)({2}){1}); f{0}({1}, 0); puts(\"\");\n",
                      index, size, type, mostIterations + 1);
  }
  const test::Scratch scratch;
  const QString program = scratch.write(
      "program.c",
      QByteArray::fromStdString(
          "#include <stdio.h>\nint left;\n#define TOUCH(at) if (left-- == 0) return; else "
          "printf(\"%ld:%ld \", (long)i, (long)(at))\n" +
          file + "int main(void) {\n" + calls + "}\n"));
  QCOMPARE(test::runProgram("clang-" ESPALIER_LLVM_VERSION,
                            {"-w", "-fwrapv", program, "-o", scratch.path("program")})
               .exit,
           0);
  const QStringList lines = test::runProgram(scratch.path("program"), {}).out.split('\n');

  int compared = 0;
  for (const RegionDescription& region :
       test::loadC("#define TOUCH(at) A[at] = 0\n" + file).regions) {
    const int index = std::stoi(region.function.substr(1));
    for (const QString& line : lines.mid(index * std::ssize(sizes), std::ssize(sizes))) {
      const long size = line.section('|', 0, 0).toLong();
      // No size reaches 2 to the 63rd, as a negative number in a size_t would.
      const bool huge = size < 0 && kernels[index].find("(unsigned long n") != std::string::npos;
      const std::optional<std::string> model = huge ? std::nullopt : predicted(region, size);
      if (!model)
        continue;
      ++compared;
      QVERIFY2(line.section('|', 1).toStdString() == *model,
               fmt::format("{}at n = {}\nprogram: {:.200}\nmodel:   {:.200}", kernels[index], size,
                           line.section('|', 1).toStdString(), *model)
                   .c_str());
    }
  }
  QVERIFY2(compared > count * 2, "most loops must load, or the test says little");
}

QTEST_GUILESS_MAIN(CSemanticsTest)
#include "c_semantics_test.moc"
