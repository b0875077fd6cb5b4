// What the C reader makes of loops that it can load. Expected sets and maps are worked out from the
// C text by hand, and compared as sets.

#include "core/model/expr_text.h"
#include "core/model/isl_context.h"
#include "tests/support/c_input.h"

#include <QTest>
#include <fmt/format.h>
#include <fmt/ranges.h>

using namespace espalier;

class CModelTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void accessesAreThoseOfTheCode_data();
  void accessesAreThoseOfTheCode();
  void perfectNestsShareABandAndSequencesAreFlat();
  void arraysKeepTheirShape_data();
  void arraysKeepTheirShape();
  void wrapAroundIsAssumedAwayByACondition_data();
  void wrapAroundIsAssumedAwayByACondition();
  void assumptionsAboutMemoryAreListed();
  void variablesInLoopsAreLocalAndDistinct();
  void valuesReadAfterTheRegionAreKept();
  void namesAreSafeForIslWhileCodeKeepsTheUsers();
  void statementsKeepMacrosAndKnowWhereTheirAccessesStand();
  void configurationIsRecorded();
  void sizesComeFromTheFilesOwnCall();
  void regionsAreLongestRunsUnlessMarked();
  void loopPragmasBelongToTheRegion();
  void bytesThatAreNotUtf8KeepTheirPlaces();
};

namespace {

const char* const helpers = R"(
#include <math.h>
#include <string.h>
struct grid { int n; double *cells; };
struct point { double x, y; };
static int least(int a, int b) { if (a < b) return a; return b; }
static int at(int row, int column, int width) { return row * width + column; }
static void exchange(double *a, double *b) { double t = *a; *a = *b; *b = t; }
)";

RegionDescription regionOf(const std::string& text) {
  const FileDescription file = test::loadC(text);
  if (file.regions.size() != 1)
    throw Error(fmt::format("{} regions; {}", file.regions.size(),
                            file.rejected.empty() ? "" : file.rejected[0].reason));
  return file.regions[0];
}

RegionDescription kernel(const QString& body) {
  return regionOf(
      fmt::format("{}void f(int n, int m, double *x, double A[n][m], int *index, double **R, "
                  "struct grid *g, struct point *p, unsigned u) {{ {} }}",
                  helpers, body.toStdString()));
}

isl::union_map accessesOf(const RegionDescription& region, AccessKind kind) {
  isl::union_map all = isl::union_map::empty(islContext());
  for (const StatementDescription& statement : region.statements)
    for (const AccessDescription& access : statement.accesses)
      if (access.kind == kind)
        all = all.unite(isl::map(islContext(), access.relation)
                            .intersect_domain(isl::set(islContext(), statement.domain)));
  return all;
}

bool same(const std::string& text, const std::string& expected) {
  return isl::union_set(islContext(), text).is_equal(isl::union_set(islContext(), expected));
}

/// "[i, j](. [k].)": bands, sequences and leaves.
std::string outline(const NodeDescription& node) {
  std::vector<std::string> parts;
  for (const LoopDescription& loop : node.loops)
    parts.push_back(loop.name);
  const std::string band = parts.empty() ? "" : fmt::format("[{}]", fmt::join(parts, ", "));
  parts.clear();
  for (const NodeDescription& child : node.children)
    parts.push_back(outline(child));
  if (parts.size() > 1)
    return fmt::format("({})", fmt::join(parts, " "));
  return band + (parts.empty() ? "." : parts[0]);
}

const ArrayDescription& arrayOf(const RegionDescription& region, const std::string& name) {
  return region.arrays.at(std::ranges::find(region.arrays, name, &ArrayInfo::name) -
                          region.arrays.begin());
}

std::string slice(const std::string& text, const std::optional<Span>& span) {
  return span ? text.substr(span->begin, span->end - span->begin) : "none";
}

} // namespace

void CModelTest::accessesAreThoseOfTheCode_data() {
  QTest::addColumn<QString>("body");
  QTest::addColumn<QString>("domain");
  QTest::addColumn<QString>("reads");
  QTest::addColumn<QString>("writes");
  QTest::addColumn<QString>("mayWrites");
  const QString each = "for (int i = 0; i < n; i++) ";
  const QString both = each + "for (int j = 0; j < m; j++) ";
  const QString line = "S0[i] : 0 <= i < n";
  const QString box = "S0[i, j] : 0 <= i < n and 0 <= j < m";
  QTest::newRow("down by three") << "for (int i = n; i > 1; i -= 3) x[i] += x[i - 1];"
                                 << "S0[i] : 1 < i <= n and (n - i) mod 3 = 0"
                                 << "S0[i] -> x[i]; S0[i] -> x[i - 1]" << "S0[i] -> x[i]" << "";
  QTest::newRow("division truncates")
      << "for (int i = -3; i <= 3; i++) x[i / 2] = 0;" << "S0[i] : -3 <= i <= 3" << ""
      << "S0[i] -> x[-1] : i <= -2; S0[i] -> x[0] : -1 <= i <= 1; S0[i] -> x[1] : i >= 2" << "";
  QTest::newRow("a test that holds again later")
      << "for (int i = 0; i != 4 && i < n; i++) x[i] = 0;"
      << "S0[i] : 0 <= i < n and i < 4" << "" << "S0[i] -> x[i]" << "";
  QTest::newRow("a function in a bound")
      << "for (int i = 0; i < least(n, m); i++) x[i] = sqrt(i);"
      << "S0[i] : 0 <= i < n and i < m" << "" << "S0[i] -> x[i]" << "";
  QTest::newRow("a product in a bound") << "for (int i = 0; i < n * m; i++) x[i] = 0;"
                                        << "S0[i] : 0 <= i < n_m" << "" << "S0[i] -> x[i]" << "";
  QTest::newRow("affine continue") << each + "{ if (i % 2 == 0) continue; x[i] = 0; }"
                                   << line + " and i mod 2 = 1" << "" << "S0[i] -> x[i]" << "";
  QTest::newRow("temporaries") << each + "{ int k = 2 * i; if (i > 3) k++; x[k] = 0; }" << line
                               << ""
                               << "S0[i] -> x[2i] : i <= 3; S0[i] -> x[2i + 1] : i > 3" << "";
  QTest::newRow("two counters") << "for (int i = 0, k = n; i < k; i++, k -= 2) x[k] = 0;"
                                << "S0[i] : 0 <= i and 3i < n" << "" << "S0[i] -> x[n - 2i]" << "";
  QTest::newRow("flattened") << both + "x[i * m + j] = x[at(i - 1, j, m)] + x[i * m + m - 1 - j];"
                             << box << "S0[i, j] -> x[i - 1, j]; S0[i, j] -> x[i, m - 1 - j]"
                             << "S0[i, j] -> x[i, j]" << "";
  QTest::newRow("flattened, past the row")
      << both + "x[i * m + j + 1] = 0;" << box << ""
      << "S0[i, j] -> x[i, j + 1] : j < m - 1; S0[i, j] -> x[i + 1, 0] : j = m - 1" << "";
  QTest::newRow("pointer to a row")
      << each + "{ double *row = x + i * m; for (int j = 0; j < m; j++) row[j] = *(A[i] + j); }"
      << box << "S0[i, j] -> A[i, j]" << "S0[i, j] -> x[i, j]" << "";
  QTest::newRow("fields") << "for (int i = 0; i < g->n; i++) p[i].x = p[i + 1].y + g->cells[i];"
                          << "S0[i] : 0 <= i < g_n" << "S0[i] -> p_y[i + 1]; S0[i] -> g_cells[i]"
                          << "S0[i] -> p_x[i]" << "";
  QTest::newRow("indirect") << each + "A[i][index[i]] = 0;" << line << "S0[i] -> index[i]" << ""
                            << "S0[i] -> A[i, c] : 0 <= c < m";
  QTest::newRow("if on data") << each + "if (i > 0 && x[i - 1] > 0) x[i] = 0;" << line
                              << "S0[i] -> x[i - 1] : i > 0" << "" << "S0[i] -> x[i] : i > 0";
  QTest::newRow("write under ?:") << each + "x[i] > 0 ? A[i][0] = 1 : 0;" << line << "S0[i] -> x[i]"
                                  << "" << "S0[i] -> A[i, 0]";
  QTest::newRow("continue on data")
      << each + "{ if (x[i] < 0) continue; A[i][0] = 1; }" << line << "S0[i] -> x[i]" << ""
      << "S0[i] -> A[i, 0]";
  QTest::newRow("through a function")
      << each + "exchange(&x[i], A[i] + 1);" << line << "S0[i] -> x[i]; S0[i] -> A[i, 1]"
      << "S0[i] -> x[i]; S0[i] -> A[i, 1]" << "";
  QTest::newRow("memcpy") << each + "memcpy(x + 2, A[i], m * sizeof *x);" << line
                          << "S0[i] -> A[i, c] : 0 <= c < m" << "S0[i] -> x[c] : 2 <= c < m + 2"
                          << "";
  QTest::newRow("memset of rows") << each + "memset(A, 0, i * sizeof A[0]);" << line << ""
                                  << "S0[i] -> A[r, c] : 0 <= r < i and 0 <= c < m" << "";
}

void CModelTest::accessesAreThoseOfTheCode() {
  QFETCH(QString, body);
  QFETCH(QString, domain);
  const auto braced = [](const QString& text) {
    return "[n, m, g_n, n_m] -> { " + text.toStdString() + " }";
  };
  const RegionDescription region = kernel(body);
  QVERIFY2(same(region.tree.text, braced(domain)), region.tree.text.c_str());
  for (const auto& [kind, column] : {std::pair(AccessKind::Read, "reads"),
                                     {AccessKind::Write, "writes"},
                                     {AccessKind::MayWrite, "mayWrites"}}) {
    const QString& text = *static_cast<QString*>(QTest::qData(column, QMetaType::QString));
    const isl::union_map expected =
        isl::union_map(islContext(), braced(text))
            .intersect_domain(isl::union_set(islContext(), braced(domain)));
    std::ostringstream found;
    found << column << ": " << accessesOf(region, kind);
    QVERIFY2(accessesOf(region, kind).is_equal(expected), found.str().c_str());
  }
}

void CModelTest::perfectNestsShareABandAndSequencesAreFlat() {
  const RegionDescription region = kernel(
      "x[0] = 0; { x[1] = 0; for (int i = n; i > 0; i--) if (i < m) for (int j = 0; j < m; j++) {"
      "A[i][j] = 0; if (j > 2) { x[j]++; for (int k = 0; k < j; k++) x[k]++; } } }");
  QCOMPARE(outline(region.tree), "(. . [i, j](. . [k].))");
  QCOMPARE(region.loops, 3);
  const NodeDescription& band = region.tree.children[0].children[2].children[0];
  QVERIFY(isl::union_map(islContext(), band.loops[0].value)
              .is_equal(isl::union_map(
                  islContext(), "{ S2[i, j] -> [-i]; S3[i, j] -> [-i]; S4[i, j, k] -> [-i] }")));
}

void CModelTest::arraysKeepTheirShape_data() {
  QTest::addColumn<QString>("reference");
  QTest::addColumn<QString>("element");
  QTest::addColumn<int>("layout");
  QTest::addColumn<int>("rank");
  const auto row = [](const char* reference, const char* element, Layout layout, int rank) {
    QTest::newRow(reference) << reference << element << static_cast<int>(layout) << rank;
  };
  row("A[i][j]", "A[$0][$1]", Layout::Nested, 2);
  row("R[i][j]", "R[$0][$1]", Layout::Rows, 2);
  row("x[i * (m + 2) + j]", "x[$0 * (m + 2) + $1]", Layout::Flattened, 2);
  row("x[(i * n + i) * m + j]", "x[($0 * n + $1) * m + $2]", Layout::Flattened, 3);
  row("g->cells[j + g->n * i]", "g->cells[$0 * g->n + $1]", Layout::Flattened, 2);
  row("x[i * j]", "x[$0]", Layout::Nested, 1);
  row("p->y", "p->y", Layout::Nested, 0);
}

void CModelTest::arraysKeepTheirShape() {
  QFETCH(QString, reference);
  const ArrayDescription array =
      kernel("for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) " + reference + " = 1;")
          .arrays.at(0);
  QTEST(QString::fromStdString(toC(array.element)), "element");
  QTEST(static_cast<int>(array.layout), "layout");
  QTEST(static_cast<int>(array.extents.size()), "rank");
  QVERIFY(array.pointer);
}

void CModelTest::wrapAroundIsAssumedAwayByACondition_data() {
  QTest::addColumn<QString>("code");
  QTest::addColumn<QString>("condition");
  const auto row = [](const char* code, const char* condition) {
    QTest::newRow(code) << code << condition;
  };
  row("for (unsigned i = 0; i < u; i++)", "");
  row("for (unsigned i = 0; i < u - 2; i++)", "u >= 2");
  row("for (unsigned char i = 0; i < n; i++)", "n <= 255");
  row("for (size_t i = 0; i < n; i++)", "n >= 0");
  row("for (int i = 3; i != n; i++)", "n >= 3");
  row("__builtin_assume(n > m); for (int i = m; i < n; i++)", "n > m");
}

void CModelTest::wrapAroundIsAssumedAwayByACondition() {
  QFETCH(QString, code);
  QFETCH(QString, condition);
  const RegionDescription region = kernel(code + " x[i] = 0;");
  QCOMPARE(region.assumptions.size(), condition.isEmpty() ? 0U : 1U);
  for (const AssumptionDescription& assumption : region.assumptions) {
    QVERIFY(assumption.tested);
    QVERIFY2(same(assumption.condition, "[n, m, u] -> { : " + condition.toStdString() + " }"),
             assumption.condition.c_str());
  }
}

void CModelTest::assumptionsAboutMemoryAreListed() {
  const auto lists = [](const RegionDescription& region, const std::string& start) {
    return std::ranges::any_of(region.assumptions, [&](const AssumptionDescription& assumption) {
      return assumption.tested && assumption.text.starts_with(start);
    });
  };
  QVERIFY(lists(kernel("for (int i = 0; i < n; i++) R[i][0] = 0;"), "the rows of R"));
  QVERIFY(lists(kernel("for (int i = 0; i < g->n; i++) index[i] = 0;"),
                "index does not point to g->n"));
  QVERIFY(lists(regionOf("double a; void f(double *x) { for (int i = 0; i < 9; i++) x[i] *= a; }"),
                "x does not point to a"));
}

void CModelTest::variablesInLoopsAreLocalAndDistinct() {
  const RegionDescription region = kernel(
      "for (int i = 0; i < n; i++) { double t = x[i]; x[i] = t * t; }"
      "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) { float t = x[j]; A[i][j] = t; }");
  const ArrayDescription& second = arrayOf(region, "t_2");
  QCOMPARE(arrayOf(region, "t").localDepth, 1);
  QCOMPARE(second.localDepth, 2);
  QCOMPARE(toC(second.element), "t");
  QCOMPARE(second.type.name, "float");
  QVERIFY(second.variable.empty() && !second.liveOut);
  QCOMPARE(region.statements[0].text, "double t = x[i];");
  QCOMPARE(toC(*region.statements[0].body), "t = x[i]");
}

void CModelTest::valuesReadAfterTheRegionAreKept() {
  const RegionDescription region = regionOf(
      "int f(int n, double *x) { int i, j, k; double s, t;"
      "for (i = 0; i < n; i++) for (j = 0; j < i; j++) for (k = 0; k < 4; k++) s = t = x[k];"
      "return i + j + s; }");
  QCOMPARE(region.finalValues.size(), 2U);
  QCOMPARE(region.finalValues[1].variable, "j");
  QVERIFY(same(region.finalValues[0].value, "[n] -> { [n] : n >= 0; [0] : n < 0 }"));
  QVERIFY(same(region.finalValues[1].value, "[n] -> { [n - 1] : n > 0 }"));
  QVERIFY(arrayOf(region, "s").liveOut);
  QVERIFY(!arrayOf(region, "t").liveOut);
}

void CModelTest::namesAreSafeForIslWhileCodeKeepsTheUsers() {
  const RegionDescription region = regionOf("void f(int min, int Max, double *mod) { for (int and "
                                            "= min; and < Max; and++) mod[and] = 0; }");
  QVERIFY(same(region.tree.text, "[min_, Max_] -> { S0[i] : min_ <= i < Max_ }"));
  QCOMPARE(toC(region.parameters[0].code), "min");
  QCOMPARE(region.arrays[0].label, "mod");
  QCOMPARE(region.statements[0].iterators[0].name, "and");
  QVERIFY(!accessesOf(region, AccessKind::Write).is_empty());
}

void CModelTest::statementsKeepMacrosAndKnowWhereTheirAccessesStand() {
  const RegionDescription region =
      regionOf("typedef float real;\n#define HALF(v) ((real)0.5 * (v))\n#define LAST x[i - 1]\n"
               "void f(int n, real *x) { for (int i = 1; i < n; i++) {\n"
               "x[i] = HALF( x[i+1] ) /* scaled */\n  + 1;\nx[i] -= LAST; } }");
  const StatementDescription& first = region.statements[0];
  QCOMPARE(toC(*first.body, Spelling::User), "x[i] = HALF( x[i + 1] ) + 1");
  QCOMPARE(toC(*first.body), "x[i] = ((float)0.5 * x[i + 1]) + 1");
  QCOMPARE(toC(*findReference(*first.body, first.accesses[0].reference)), "x[i + 1]");
  QCOMPARE((*first.body)[1].type.name, "float");
  QCOMPARE(first.flops, 2);
  QCOMPARE(first.lines.last, 6);

  // A macro stays unless it hides what is replaced.
  const auto withFirstRead = [](const StatementDescription& statement) {
    return toC(rewritten(*statement.body,
                         [&](const Expr& node) {
                           return node.reference == statement.accesses[0].reference
                                      ? std::optional(build::variable("held", node.type))
                                      : std::nullopt;
                         }),
               Spelling::User);
  };
  QCOMPARE(withFirstRead(first), "x[i] = HALF( held ) + 1");
  QCOMPARE(toC(*region.statements[1].body, Spelling::User), "x[i] -= LAST");
  QCOMPARE(withFirstRead(region.statements[1]), "x[i] -= held");
}

void CModelTest::configurationIsRecorded() {
  const RegionDescription region = regionOf(
      "#define N 10\n#define LAST (N - 1)\n#define WIDTH 4\n#define SCALE 3\n#define ID(v) v\nenum "
      "{ STEP = 2 };\n"
      "void f(int A[][WIDTH]) { for (int i = 0; i < ID(LAST); i += STEP) A[i][0] = SCALE; }");
  const Configuration& configuration = region.source.configuration;
  std::set<std::string> macros;
  for (const DefinedMacro& macro : configuration.macros)
    macros.insert(macro.use + "=" + macro.definition);
  QCOMPARE(macros,
           (std::set<std::string>{"ID(v)=v", "LAST=(N - 1)", "N=10", "SCALE=3", "WIDTH=4"}));
  QCOMPARE(configuration.constants.size(), 1U);
  QCOMPARE(configuration.constants[0].name, "STEP");
  QCOMPARE(configuration.constants[0].value, 2);
}

void CModelTest::sizesComeFromTheFilesOwnCall() {
  const RegionDescription region = regionOf("#define N 40\nvoid f(int n, int m, double a, double "
                                            "*x) { for (int i = m; i < n; i++) x[i] = a; }\n"
                                            "int main(int count, char **words) { int n = N; static "
                                            "double x[99]; f(2 * n, count, 1.5, x); }");
  const auto value = [&](const std::string& name) {
    return std::ranges::find(region.parameters, name, &Parameter::name)->value;
  };
  QCOMPARE(value("n"), 80);
  QVERIFY(!value("m"));
  QCOMPARE(region.variables[2].value, 1.5);
  QCOMPARE(declarationOf(region.variables[3].type), "double *");

  const RegionDescription fields =
      regionOf("struct s { int first, last, step; };\n"
               "void f(struct s *s, double *x) { for (int i = s->first; i < s->last; i++) x[i + "
               "s->step] = 0; }\n"
               "int main(void) { struct s s = {3}; s.last = 20 * s.first; f(&s, 0); }");
  std::map<std::string, std::optional<long>> values;
  for (const Parameter& parameter : fields.parameters)
    values[parameter.name] = parameter.value;
  QVERIFY((values == decltype(values){{"s_first", 3}, {"s_last", 60}, {"s_step", std::nullopt}}));
}

void CModelTest::regionsAreLongestRunsUnlessMarked() {
  const std::string text =
      "void log_it(void);\nvoid f(int n, double *x) {\n"
      "  int i;\n  const double s = 2;\n  for (i = 0; i < n; i++) x[i] = s;\n"
      "  log_it();\n"
      "  x[0] = 1;\n#pragma scop\n  for (i = 0; i < n; i++) x[i]++;\n#pragma endscop\n"
      "  while (x[0] > 0) for (i = 0; i < n; i++) x[i]--;\n}\n";
  const FileDescription file = test::loadC(text);
  QCOMPARE(file.regions.size(), 3U);
  const RegionSource& first = file.regions[0].source;
  QCOMPARE(slice(text, first.span), "const double s = 2;\n  for (i = 0; i < n; i++) x[i] = s;");
  QCOMPARE(first.original.size(), 2U);
  QCOMPARE(first.original[0].text, "s = 2;");
  QCOMPARE(first.original[1].text, "for (i = 0; i < n; i++) x[i] = s;");
  QCOMPARE(first.declarations.at(0).text, "double s;");
  QVERIFY(file.regions[1].marked && !file.regions[0].marked);
  QCOMPARE(slice(text, file.regions[1].source.span), "for (i = 0; i < n; i++) x[i]++;");
  QVERIFY(file.regions[2].note.find("part of a nest") != std::string::npos);
  QCOMPARE(file.rejected.size(), 1U);
  QCOMPARE(file.rejected[0].line, 11);
}

void CModelTest::loopPragmasBelongToTheRegion() {
  const std::string loop =
      "#ifdef _OPENMP\n#pragma omp parallel for\n#endif\n  for (int i = 0; i < n; i++) x[i] = 0;";
  const std::string text = "void f(int n, double *x) {\n" + loop + "\n}\n";
  QCOMPARE(slice(text, test::loadC(text, {"-fopenmp"}).regions.at(0).source.span), loop);
  QCOMPARE(slice(text, test::loadC(text).regions.at(0).source.span), loop);
}

void CModelTest::bytesThatAreNotUtf8KeepTheirPlaces() {
  const std::string loop =
      "for (int i = 0; i < n; i++) // d\xE9j\xE0 \xE2\x82\xAC\r\n\tx[i] =\r\n 0;";
  const std::string text =
      "\xEF\xBB\xBF/* \xFC\xFF */\r\nvoid f(int n, double *x) {\r\n" + loop + "\r\n}\r\n";
  const RegionDescription region = regionOf(text);
  QCOMPARE(slice(text, region.source.span), loop);
  QCOMPARE(region.source.original.at(0).text, loop.substr(0, loop.find('\r')));
  QCOMPARE(region.statements[0].text, "x[i] = 0;");
  QCOMPARE(region.lines.first, 3);
}

QTEST_GUILESS_MAIN(CModelTest)
#include "c_model_test.moc"
