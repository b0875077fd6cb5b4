// Random kernels over every element type, under random legal steps or `optimize`, are exported as
// source. In two build configurations and under the sanitizers, the export must do what the source
// does. ESPALIER_KERNELS and ESPALIER_FIRST_BATCH choose more and other kernels than the usual;
// each batch is a seed.

#include "core/publish/exporting.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"
#include "tests/support/random_kernel.h"

#include <QTest>
#include <fmt/format.h>
#include <fmt/ranges.h>

using namespace espalier;
using namespace espalier::test;

class PropertyTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void exportDoesWhatTheSourceDid_data();
  void exportDoesWhatTheSourceDid();
};

namespace {

constexpr int kernelsInBatch = 16;
using Texts = std::vector<std::string>;

const Texts realTypes = {
    "_Bool", "signed char",   "unsigned char", "short",  "unsigned short", "int",  "unsigned",
    "long",  "unsigned long", "float",         "double", "long double",    "real", "real"};

constexpr const char* heading = R"(#ifndef REAL
#define REAL double
#endif
#ifndef SHIFT
#define SHIFT 1
#endif
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
typedef REAL real;
)";

/// Prints a digest of the memory after each call of each kernel. `a` and `b` are positions in one
/// buffer, or null. A limit of -1 stands for the greatest of its type, and `c` may be null if m
/// < 4.
constexpr const char* driver = R"(
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include KERNELS
static const struct call { int n, m, limit, a, b, c; } calls[] = {
    {6, 5, 9, 0, 64, 1},  {5, 7, 3, 64, 0, 1}, {6, 7, -1, 0, 64, 1}, {1, 1, 1, 0, 64, 1},
    {4, 3, 9, 0, 64, 0},  {3, 0, 9, 0, 64, 0}, {0, 5, 9, -1, -1, 0}, {INT_MIN, INT_MAX, -1, -1, -1, 0},
    {6, 5, 9, 8, 8, 1},   {6, 5, 9, 8, 9, 1},  {5, 6, -1, 9, 8, 1},  {6, 6, 9, 5, 0, 1},
    {6, 6, 9, 0, 5, 1},   {6, 6, 9, 0, 35, 1}, {6, 6, 9, 7, 0, 1},   {6, 6, 9, 0, 10, 1}};
#define TRY(kernel, T, U, unlimited)                                                            \
  for (unsigned at = 0; at < sizeof calls / sizeof *calls; at++) {                              \
    const struct call call = calls[at];                                                         \
    T *data = malloc(128 * sizeof(T));                                                          \
    U *other = malloc(16 * sizeof(U));                                                          \
    for (int e = 0; e < 128; e++) data[e] = (T)(e * 37 % 23 - 9) / (T)(1 + e % 3);              \
    for (int e = 0; e < 16; e++) other[e] = (U)(e * 5 % 17) / (U)2;                             \
    const T result = kernel(call.n, call.m, call.limit < 0 ? unlimited : call.limit,            \
                            call.a < 0 ? 0 : data + call.a, call.b < 0 ? 0 : data + call.b,     \
                            call.c ? other : 0);                                                \
    digest = 0;                                                                                 \
    add(result);                                                                                \
    for (int e = 0; e < 128; e++) add(data[e]);                                                 \
    printf(#kernel " call %u: %lx\n", at, digest);                                              \
    fflush(stdout);                                                                             \
    free(data);                                                                                 \
    free(other);                                                                                \
  }
static unsigned long digest;
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))
UNCHECKED static void add(long double _Complex value) {
  char text[99];
  snprintf(text, sizeof text, "%La %La", __real__ value, __imag__ value);
  for (const char *letter = text; *letter; letter++) digest = digest * 1000003 + *letter;
}
)";

/// A function that is valid in each of the driver's calls: its subscripts stay below 64, and its
/// integers stay small.
class Kernel {
public:
  Kernel(Dice& dice, const std::string& name)
      : dice_(dice),
        type_(dice.percent(12) ? dice.pick<std::string>({"float _Complex", "double _Complex"})
                               : dice.pick(realTypes)),
        flattened_(dice.percent(30)) {
    const std::string other = dice.pick(realTypes);
    const auto [limit, unlimited] =
        dice.pick<std::pair<std::string, std::string>>({{"int", "INT_MAX"},
                                                        {"long", "LONG_MAX"},
                                                        {"unsigned", "UINT_MAX"},
                                                        {"unsigned long", "ULONG_MAX"}});
    text = fmt::format("{0} {1}(int n, int m, {2} limit, {0} *a, {0} *b, const {3} *c) {{\n"
                       "  {0} s = 1;\n",
                       type_, name, limit, other);
    if (dice.percent(35))
      text += producer();
    for (int nests = dice.between(1, 2); nests > 0; --nests)
      text += nest();
    text += "  return s;\n}\n";
    trial = fmt::format("  TRY({}, {}, {}, {})\n", name, type_, other, unlimited);
  }

  std::string text;
  std::string trial; ///< The driver's statement for it.

private:
  bool isComplex() const { return type_.ends_with("_Complex"); }
  bool isFloating() const {
    return isComplex() || type_ == "real" || type_ == "float" || type_.ends_with("double");
  }

  /// A nest that fills the array t, which later ones read.
  std::string producer() {
    const std::string first = value();
    const std::string second = value();
    const std::string form = dice_.pick<std::string>(
        {"t[i][j] = {0};", "t[i][j] = {0};", "t[i][j] = {0}; t[i][j] += {1};",
         "{2} u = {0}; for (int k = 0; k < 2; k++) u += {1}; t[i][j] = u;"});
    staged_ = true;
    return fmt::format("  {} t[8][8];\n  for (int i = 0; i < n; i++)\n"
                       "    for (int j = 0; j < m; j++) {{ {} }}\n",
                       type_, fmt::format(fmt::runtime(form), first, second, type_));
  }

  std::string nest() {
    std::string loops = dice_.pick<std::string>(
        {"  for (int i = 0; i < n; i++)\n", "  for (int i = 0; i < n && i < limit; i++)\n",
         "  for (long i = 0; i < MIN(n, 5); i++)\n", "  for (int i = SHIFT; i < n; i++)\n"});
    loops += dice_.pick<std::string>({"    for (int j = 0; j < m; j++) {\n",
                                      "    for (int j = m - 1; j >= 0; j--) {\n",
                                      "    for (int j = 0; j < m && j < limit; j++) {\n",
                                      "    for (int j = i; j < m; j++) {\n"});
    for (int statements = dice_.between(1, 2); statements > 0; --statements)
      loops += "      " + statement() + '\n';
    return loops + "    }\n";
  }

  std::string element(const std::string& array) {
    return array + (flattened_ ? "[i * m + j]"
                               : dice_.pick<std::string>({"[i]", "[j]", "[j]", "[i + j]",
                                                          "[j + SHIFT]", "[8 * i + j]"}));
  }

  std::string operand() {
    if (staged_ && dice_.percent(50))
      return dice_.pick<std::string>({"t[i][j]", "t[i > 0 ? i - 1 : 0][j]", "t[i][m - 1 - j]",
                                      "(j + 1 < m ? t[i][j + 1] : 1)", "t[0][j]",
                                      "t[(i + n - 1) % n][(j + 1) % m]"});
    if (dice_.percent(70))
      return element(dice_.percent(75) ? "b" : "a");
    const std::string cast = "(" + dice_.pick(realTypes) + ")";
    return dice_.pick<std::string>({"(c ? " + cast + "c[j] : 2)", "(m > 3 ? " + cast + "c[i] : 1)",
                                    cast + "(i + j)", "SHIFT"});
  }

  std::string value() {
    const std::string first = operand();
    const std::string second = operand();
    const std::string form =
        isComplex() || dice_.percent(65)
            ? dice_.pick<std::string>({"{} + {}", "{} - 2 * {}", "{} / 3 + {}"})
            : dice_.pick<std::string>({"MIN({}, {})", "MAX({}, {})"});
    const std::string mixed = fmt::format(fmt::runtime(form), first, second);
    return isFloating() ? fmt::format("({})({})", type_, mixed)
                        : fmt::format("({})((long)({}) % 13)", type_, mixed);
  }

  std::string statement() {
    const std::string target = dice_.percent(25) ? "s" : element("a");
    const int kind = dice_.between(0, isComplex() ? 1 : 4);
    if (kind < 2)
      return target + (kind == 0 ? " = " : " += ") + value() + ';';
    const std::string read = element("b");
    if (kind == 2)
      return fmt::format("{0} = {1}({0}, {2});", target, dice_.percent(50) ? "MIN" : "MAX", read);
    return kind == 3 ? fmt::format("if ({1} > {0}) {0} = {1};", target, read)
                     : fmt::format("if ({} > 0) {} += 1;", read, target);
  }

  Dice& dice_;
  std::string type_;
  bool flattened_;
  bool staged_ = false;
};

/// One of the steps that fit these kernels, but that randomStep seldom hits on.
std::string likelyStep(Dice& dice, const State& state) {
  const std::string loop =
      dice.pick(state.program->statements).name + dice.pick<std::string>({":i", ":j"});
  const std::string form =
      state.program->findArray("t") && dice.percent(70)
          ? dice.pick<std::string>(
                {"inline t", "compute-at t {}", "compute-at t {}_tile", "tile {} 2"})
          : dice.pick<std::string>({"vectorize {}", "vectorize {}", "hold {} 4", "hold {} 2",
                                    "split-edges {}", "hoist-invariants {}"});
  return fmt::format(fmt::runtime(form), loop);
}

Steps legalSteps(Engine& engine, Dice& dice) {
  Steps steps;
  const bool planned = dice.percent(25);
  for (int left = planned ? 1 : dice.between(1, 3), tries = 0; left > 0 && tries < 30; ++tries) {
    const std::string step = planned && tries == 0 ? "optimize"
                             : dice.percent(40)    ? likelyStep(dice, engine.state(steps))
                                                   : randomStep(dice, engine.state(steps));
    try {
      Steps next = steps;
      std::ranges::copy(engine.plan(steps, step, {.threads = 2}).steps, std::back_inserter(next));
      if (next != steps && engine.verdict(next).kind == Verdict::Kind::Legal) {
        steps = next;
        --left;
      }
    } catch (const NotApplicable&) {
      continue;
    } catch (const Error& error) {
      throw Error(
          fmt::format("{} after -e '{}' -e '{}'", error.what(), fmt::join(steps, "; "), step));
    }
  }
  return steps;
}

Finished buildAndRun(const Scratch& scratch, const QString& kernels, const QStringList& flags) {
  const Finished built =
      runProgram("gcc", QStringList{"-w", "-pipe", "-fopenmp", "-DKERNELS=\"" + kernels + '"',
                                    scratch.path("main.c"), "-o", scratch.path("main")} +
                            flags);
  return built.exit == 0 ? runProgram(scratch.path("main"), {}) : built;
}

int setting(const char* name, int usual) {
  return qEnvironmentVariableIsSet(name) ? qEnvironmentVariableIntValue(name) : usual;
}

} // namespace

void PropertyTest::exportDoesWhatTheSourceDid_data() {
  QTest::addColumn<int>("seed");
  qputenv("OMP_NUM_THREADS", "3");
  qputenv("OMP_WAIT_POLICY", "passive");
  // Where there is no memory for a buffer, an export runs the original.
  qputenv("ASAN_OPTIONS", "allocator_may_return_null=1:max_allocation_size_mb=64");
  const int first = setting("ESPALIER_FIRST_BATCH", 0);
  for (int batch = 0; batch * kernelsInBatch < setting("ESPALIER_KERNELS", 32); ++batch)
    QTest::addRow("batch %d", first + batch) << first + batch;
}

void PropertyTest::exportDoesWhatTheSourceDid() {
  QFETCH(int, seed);
  Dice dice(seed);
  std::map<std::string, std::string> stories; // By function: its text, and then its steps.
  std::string source = heading;
  std::string trials;
  for (int k = 0; k < kernelsInBatch; ++k) {
    const std::string name = fmt::format("k{}", k);
    const Kernel kernel(dice, name);
    source += stories[name] = kernel.text;
    trials += kernel.trial;
  }
  const auto input = loadText("kernels.c", source);

  // Narrow vectors, so that the short loops fill some.
  ExportRequest request{.format = "source", .settings = {.flags = {}}};
  int transformed = 0;
  for (int at = 0; const RegionDescription& region : input->file.regions) {
    Engine engine(input, at, 60);
    Dice own(seed * kernelsInBatch + at);
    try {
      const Steps& steps = request.otherRegions[at++] = legalSteps(engine, own);
      stories[region.function] += fmt::format("-e '{}'\n", fmt::join(steps, "; "));
      transformed += steps.empty() ? 0 : 1;
      engine.code(steps); // If this fails, the story tells why.
    } catch (const std::exception& error) {
      QFAIL(fmt::format("{}\n{}", error.what(), stories[region.function]).c_str());
    }
  }
  QVERIFY2(2 * transformed > kernelsInBatch, "too few kernels were transformed");
  Engine first(input, 0, 120);
  const Steps steps = request.otherRegions.extract(0).mapped();

  const Scratch scratch;
  scratch.write("source.c", QByteArray::fromStdString(source));
  scratch.write("exported.c", QByteArray::fromStdString(exportText(first, steps, request)));
  scratch.write("main.c", QByteArray::fromStdString(
                              driver + ("UNCHECKED int main(void) {\n" + trials + "}\n")));
  for (const QStringList& flags : {QStringList(), QStringList{"-DREAL=float", "-DSHIFT=2"}}) {
    const Finished expected = buildAndRun(scratch, "source.c", flags);
    QVERIFY2(expected.exit == 0, qPrintable(expected.err));
    const Finished found = buildAndRun(
        scratch, "exported.c",
        flags + QStringList{"-fsanitize=address,undefined", "-fno-sanitize-recover=all"});
    const QStringList lines = found.out.split('\n');
    for (int at = 0; const QString& line : expected.out.split('\n'))
      if (lines.value(at++) != line)
        QFAIL(qPrintable(QString("%1 differs with [%2]\n%3%4")
                             .arg(line.section(':', 0, 0), flags.join(' '),
                                  asText(stories[line.section(' ', 0, 0).toStdString()]),
                                  found.err)));
    QVERIFY2(found.exit == 0, qPrintable(found.err));
  }
}

QTEST_GUILESS_MAIN(PropertyTest)
#include "property_test.moc"
