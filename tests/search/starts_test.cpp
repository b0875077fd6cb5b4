#include "core/model/isl_context.h"
#include "core/model/lower.h"
#include "core/model/state.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"
#include "tests/support/paths.h"
#include "tests/support/stepper.h"

#include <QDir>
#include <QTest>

using namespace espalier;
using namespace espalier::test;

class StartsTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void autoGivesTheSchedulesOfIslsTests();
  void autoFollowsItsOptions();
  void autoKeepsTheLifetimesOfALocalApart();
  void autoMakesAStencilTileable();
  void autoIgnoresTheExtentsOfArrays();
  void setTreeNamesLoopsAndRestatesItself();
  void badArgumentsAreRefused_data();
  void badArgumentsAreRefused();
  void greedyFusionStopsAtADependence();
  void pollyTilesByItsDefaultSize();
  void pollyBlocksAMatrixProduct();
  void pragmasBecomeSteps_data();
  void pragmasBecomeSteps();
  void aDirectiveIsJudgedAsWritten_data();
  void aDirectiveIsJudgedAsWritten();
  void pragmasAreFoundThroughIr();
  void suggestionsAreRankedAndLegal();
  void aRecipeKeepsThePlainSteps();
};

namespace {

QString kernelOf(const QString& body) {
  return "#define T 16\n"
         "void f(int n, double A[restrict n][n], double B[restrict n][n],\n"
         "       double C[restrict n][n], double x[restrict n]) {\n" +
         body + "\n}\n";
}

const QString rows = "for (int i = 0; i < n; i++)\n";
const QString square = rows + "for (int j = 0; j < n; j++)\n";
const QString product = square + "for (int k = 0; k < n; k++) C[i][j] += A[i][k] * B[k][j];\n";
const QString chain = square + "B[i][j] = A[i][j];\n" + square + "C[i][j] = B[i][j];\n";
const QString wave = "for (int i = 1; i < n; i++)\nfor (int j = 1; j < n; j++)\n"
                     "A[i][j] = A[i - 1][j] + A[i][j - 1];\n";

QString joined(const std::vector<std::string>& texts) {
  QStringList list;
  for (const std::string& text : texts)
    list << asText(text);
  return list.join("; ");
}

/// Whether the order after the steps is that of a flat schedule, value for value.
bool hasTimes(Engine& engine, const Steps& steps, const isl::union_map& times) {
  const isl::schedule schedule = lower(engine.state(steps).tree);
  return schedule.map()
      .intersect_domain(schedule.domain())
      .is_equal(times.intersect_domain(schedule.domain()));
}

std::string contentsOf(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll().toStdString() : "";
}

Engine throughIr(const QString& body) {
  return {load({.path = "kernel.c", .text = kernelOf(body).toStdString(), .viaIr = true}), 0};
}

} // namespace

void StartsTest::autoGivesTheSchedulesOfIslsTests() {
  const QDir folder(sharedPath("isl-tests/constraints"));
  if (!folder.exists())
    QSKIP("isl's test inputs are not beside the repository");
  for (const QFileInfo& file : folder.entryInfoList({"*.sc"})) {
    const QString text = asText(contentsOf(file.filePath()));
    const isl::schedule expected(islContext(),
                                 contentsOf(folder.filePath(file.completeBaseName() + ".st")));
    // The options move from the file to the step, which starts from no order at all.
    const QString options = text.section("# OPTIONS:", 1).section('\n', 0, 0);
    Engine engine(loadText("c.sc", QString(text).remove("# OPTIONS:" + options).toStdString()), 0);
    Steps steps = {"set-tree { leaf }"};
    steps.push_back(engine.plan(steps, "auto" + options.toStdString()).steps.at(0));
    QVERIFY2(hasTimes(engine, steps, expected.map()), qPrintable(file.fileName()));
  }
}

void StartsTest::autoFollowsItsOptions() {
  const auto after = [](const QString& body, const QString& steps) {
    Stepper kernel(kernelOf(body));
    const QString verdict = kernel.take(steps);
    return verdict == "legal" ? kernel.outline() : verdict;
  };
  QCOMPARE(after(chain, "auto fusion=max"), "i { j { S0 S1 } }");
  QCOMPARE(after(chain, "auto fusion=min"), "i { j { S0 } } i { j { S1 } }");
  QCOMPARE(after("for (int i = 0; i < 8; i++) A[0][i] = 0;", "auto"), "i { S0 }");
  // Only the diagonals of the wave are parallel.
  QCOMPARE(after(wave, "auto; parallel S0:1"), "illegal");
  QVERIFY(after(wave, "auto outer-coincidence; parallel S0:1").contains("!parallel"));
  QVERIFY(after(wave, "auto feautrier; parallel S0:1").contains("!parallel"));
}

void StartsTest::autoKeepsTheLifetimesOfALocalApart() {
  Stepper kernel(kernelOf(rows + "{ double s = x[i]; A[i][0] = s; B[i][0] = s; }"));
  QCOMPARE(kernel.take("auto fusion=min"), "legal");
}

void StartsTest::autoMakesAStencilTileable() {
  Stepper kernel(kernelOf("for (int t = 0; t < n; t++) for (int i = 1; i < n - 1; i++)\n"
                          "x[i] = x[i - 1] + x[i + 1];"));
  QCOMPARE(kernel.take("auto max-coefficient=1; tile t 8 8"), "legal");
  QCOMPARE(kernel.outline(), "t_tile { i_tile { t { i { S0 } } } }");
  const TreeRow time = kernel.engine().tree({kernel.steps().front()}).loops.at(0);
  QCOMPARE(time.lines.first, 4);
  QCOMPARE(Stepper(kernelOf("for (int t = 0; t < n; t++) for (int i = 1; i < n - 1; i++)\n"
                            "x[i] = x[i - 1] + x[i + 1];"))
               .take("tile t 8 8"),
           "illegal");
}

void StartsTest::autoIgnoresTheExtentsOfArrays() {
  const auto solving = [](const QString& extent) {
    Stepper kernel(QString("void f(int n, double L[restrict %1][%1], double x[restrict %1]) {\n"
                           "for (int i = 0; i < n; i++) { x[i] = 1;\n"
                           "for (int j = 0; j < i; j++) x[i] -= L[i][j] * x[j];\n"
                           "x[i] /= L[i][i]; } }")
                       .arg(extent));
    const QString verdict = kernel.take("auto");
    return verdict + ": " + joined(kernel.steps());
  };
  const QString fixed = solving("2000");
  QVERIFY2(fixed.startsWith("legal"), qPrintable(fixed));
  QCOMPARE(fixed, solving("n"));
}

void StartsTest::setTreeNamesLoopsAndRestatesItself() {
  Stepper kernel(kernelOf(product));
  QCOMPARE(kernel.take("tile i 8 8; unroll-jam j 2"), "legal");
  const std::vector<StepOffer> offers = kernel.engine().offers(kernel.steps(), {});
  const auto offer = std::ranges::find(offers, "set-tree", &StepOffer::fixed);
  QVERIFY(offer != offers.end());
  const Steps restated = {"set-tree " + offer->editable};
  QCOMPARE(asText(kernel.engine().code(restated).text()), kernel.code());
}

void StartsTest::badArgumentsAreRefused_data() {
  QTest::addColumn<QString>("step");
  QTest::addColumn<QString>("message");
  QTest::newRow("option") << "auto fusion=some" << "\"fusion=some\" is no option of auto";
  QTest::newRow("bound") << "auto max-coefficient=x" << "is no option of auto";
  QTest::newRow("extra") << "fuse-greedy i" << "one argument too many";
  QTest::newRow("no IR") << "polly" << "load the file with --ir";
  QTest::newRow("no pragma") << "pragmas" << "no loop of the region has a pragma";
  QTest::newRow("no tree") << "set-tree { band }" << "unknown key 'band'";
  QTest::newRow("partial") << R"(set-tree { schedule: "[{ S0[i, j] -> [(i)] }]" })"
                           << "leaves out S1";
  QTest::newRow("parameter") << R"(set-tree { guard: "[m] -> { [] : m > 0 }" })"
                             << "m is no parameter";
}

void StartsTest::badArgumentsAreRefused() {
  QFETCH(QString, step);
  QFETCH(QString, message);
  ESPALIER_CONTAINS(Stepper(kernelOf(chain)).take(step), message);
}

void StartsTest::greedyFusionStopsAtADependence() {
  Stepper kernel(kernelOf(chain + square + "A[i][j] = C[i][n - 1 - j];"));
  const Plan plan = kernel.engine().plan({}, "fuse-greedy");
  QCOMPARE(kernel.take(joined(plan.steps)), "legal");
  QCOMPARE(kernel.outline(), "i { j { S0 S1 } j { S2 } }");
  QCOMPARE(plan.notes.size(), 1);
  ESPALIER_CONTAINS(plan.notes.front(), "would read C");
}

void StartsTest::pollyTilesByItsDefaultSize() {
  Engine engine = throughIr("for (int i = 1; i < n; i++) for (int j = 0; j < n; j++)\n"
                            "B[i][j] = A[j][i];");
  const Steps steps = engine.plan({}, "polly").steps;
  QCOMPARE(toString(engine.verdict(steps).kind), "legal");
  // Polly counts from 0.
  QVERIFY(hasTimes(engine, steps,
                   isl::union_map(islContext(), "{ S0[i, j] -> [floor((i - 1)/32), floor(j/32), "
                                                "(i - 1) mod 32, j mod 32] }")));
  QCOMPARE(toString(engine.apply(steps, "parallel i_tile").verdict.kind), "legal");
}

void StartsTest::pollyBlocksAMatrixProduct() {
  Engine engine = throughIr(product);
  const Plan plan = engine.plan({}, "polly");
  QCOMPARE(toString(engine.verdict(plan.steps).kind), "legal");
  ESPALIER_CONTAINS(joined(plan.steps), "Register tiling");
  ESPALIER_CONTAINS(joined(plan.notes), "copies the operands");
}

void StartsTest::pragmasBecomeSteps_data() {
  QTest::addColumn<QString>("body");
  QTest::addColumn<QString>("steps");
  QTest::addColumn<QString>("verdict");
  const auto row = [](const char* name, const QString& body, const char* steps,
                      const char* verdict = "legal") {
    QTest::newRow(name) << body << steps << verdict;
  };
  row("stacked", "#pragma omp parallel for\n#pragma omp tile sizes(T, \\\n 8) // why\n" + product,
      "tile i 16 8; parallel i_tile");
  row("racing", "#pragma omp parallel for\n" + wave, "parallel i", "illegal");
  row("interchange", "#pragma omp interchange\n" + wave, "interchange i j");
  row("rotation", "#pragma omp interchange permutation(3, 1, 2)\n" + product,
      "interchange i k; interchange j i");
  row("reverse", "_Pragma(\"omp reverse\")\n" + wave, "reverse i", "illegal");
  row("inner first",
      "#pragma unroll 2\n" + rows +
          "#pragma clang loop vectorize(enable) unroll_count(4)\n"
          "for (int j = 0; j < n; j++) A[i][j] = 0;",
      "vectorize j; unroll j 4; unroll i 2");
  row("collapse",
      "#pragma omp parallel for collapse(2)\n" + square + "A[i][0] = A[i][0] / B[i][j];",
      "parallel i; set-coincident j", "illegal");
  row("clauses",
      "double s = 0, t;\n#pragma omp parallel for private(t) reduction(+ : s)\n" + rows +
          "{ t = x[i]; s += t * t; }\nx[0] = s;",
      "privatize t i; reassociate S2; parallel i");
  row("partial", "#pragma omp unroll partial(3)\n" + wave, "unroll i 3");
  row("switched off",
      "#if 0\n#pragma omp parallel for\n#endif\n/*\n#pragma omp simd\n*/\n#pragma GCC unroll 2\n" +
          wave,
      "unroll i 2");
  row("under _OPENMP",
      "#ifdef _OPENMP\n#pragma omp parallel for\n#else\n#pragma unroll 2\n#endif\n" + product,
      "parallel i");
  row("from a macro", "#pragma omp tile sizes((T + 2) / 3, 2 * T)\nSPREAD\n" + product,
      "parallel i; tile i 6 32");
  row("tiles of a strided loop",
      "#pragma omp tile sizes(4, 4)\nfor (int y = 4; y < n; y += 4)\n"
      "for (int z = 0; z < n - 1; ++z) A[y][z] = A[y - 4][z + 1];",
      "shift y -4; tile y 16 4", "illegal");
  row("tiles from the first iteration",
      "#pragma omp tile sizes(2, 2)\nfor (int y = 1; y < 3; ++y)\n"
      "for (int z = 0; z < 8; ++z) A[y][z] = A[y - 1][z + 1];",
      "shift y -1; tile y 2 2", "illegal");
  row("tiles from a first iteration that does nothing",
      "#pragma omp tile sizes(2, 2)\nfor (int y = 0; y < 3; ++y)\n"
      "for (int z = 0; z < 8; ++z) if (y > 0) A[y][z] = A[y - 1][z + 1];",
      "tile y 2 2");
  row("tiles that count down from an outer iterator",
      rows + "#pragma omp tile sizes(4)\nfor (int j = i - 1; j >= 0; j--) A[i][j] = 0;",
      "skew j i 1; shift j -1; tile j 4");
  row("safe length", "#pragma omp simd safelen(8)\n" + rows + "x[i + 8] = x[i];",
      "tile i 8; vectorize i");
  row("unsafe length", "#pragma omp simd safelen(8)\n" + rows + "x[i + 7] = x[i];", "vectorize i",
      "illegal");
  row("unreadable", "#pragma omp tile sizes(n)\n" + product, "");
  row("imperfect", "#pragma omp interchange\n" + rows + "x[i] = 0;", "");
}

void StartsTest::pragmasBecomeSteps() {
  QFETCH(QString, body);
  QFETCH(QString, steps);
  QFETCH(QString, verdict);
  Stepper kernel("#define SPREAD _Pragma(\"omp parallel for\")\n" + kernelOf(body));
  const Plan plan = kernel.engine().plan({}, "pragmas");
  QVERIFY2(joined(plan.steps) == steps, qPrintable(joined(plan.notes)));
  QCOMPARE(asText(toString(kernel.engine().verdict(plan.steps).kind)), verdict);
}

void StartsTest::aDirectiveIsJudgedAsWritten_data() {
  QTest::addColumn<QString>("body");
  QTest::addColumn<QString>("fault");
  const auto row = [](const char* name, const QString& clauses, const QString& loops,
                      const char* fault) {
    QTest::newRow(name) << "int r = 1, q;\n#pragma omp parallel for " + clauses + "\n" + loops +
                               "\nx[0] = r;"
                        << fault;
  };
  const QString count = rows + "r += i;";
  const QString inner = rows + "for (q = 0; q < n; q++) A[i][q] += i;";
  row("no clause", "", count, "no reduction clause names it");
  row("another operator", "reduction(* : r)", count, "Write: reduction(+ : r)");
  row("the right clause", "reduction(+ : r)", count, "");
  row("a shared iterator", "", inner, "all threads share q");
  row("a private iterator", "private(q)", inner, "");
  row("a collapsed iterator", "collapse(2)", inner, "");
  row("a sum within one iteration", "",
      rows + "{ int t = 0; for (int j = 0; j < n; j++) t += j; A[i][0] = t; }", "");
}

void StartsTest::aDirectiveIsJudgedAsWritten() {
  QFETCH(QString, body);
  QFETCH(QString, fault);
  const Plan plan = Stepper(kernelOf(body)).engine().plan({}, "pragmas");
  QVERIFY2(joined(plan.steps).contains("parallel i"), qPrintable(joined(plan.notes)));
  QVERIFY2(fault.isEmpty() ? plan.whyIllegal.empty() : asText(plan.whyIllegal).contains(fault),
           plan.whyIllegal.c_str());
}

void StartsTest::pragmasAreFoundThroughIr() {
  QCOMPARE(joined(throughIr("#pragma omp tile sizes(T, 4)\n" + wave).plan({}, "pragmas").steps),
           "shift i -1; shift j -1; tile i 16 4");
}

void StartsTest::suggestionsAreRankedAndLegal() {
  const auto suggested = [](const QString& body, const std::string& loop) {
    Stepper kernel(kernelOf(body));
    QStringList lines;
    for (const Suggestion& one : kernel.engine().suggestions({}, loop, {.threads = 2}))
      lines << (kernel.engine().verdict(one.steps).refused()
                    ? "refused"
                    : asText(one.reason) + ": " + joined(one.steps));
    return lines;
  };
  QCOMPARE(suggested(product, "k"), QStringList{"k walks B by columns: interchange j k"});
  const QStringList outer = suggested(product, "i");
  QCOMPARE(outer.size(), 3);
  // While each sum waits for its last term, tiles gain least.
  QVERIFY(outer[0].endsWith("unroll-jam i 4"));
  QCOMPARE(outer[1], "i carries no dependence: parallel i");
  QVERIFY(outer[2].endsWith("tile i 32 32 32") && outer[2].contains("walks B again"));
  QVERIFY(suggested(chain, "S0:i").contains("S0:i and S1:i both walk B: fuse S0:i S1:i"));
  QCOMPARE(suggested(wave, "j"), QStringList{});
  // The plain interchange would be illegal here.
  const QStringList columns = suggested(
      "for (int i = 1; i < n; i++) for (int j = 0; j < n - 1; j++) A[j][i] = A[j + 1][i - 1];",
      "j");
  QVERIFY(!columns.contains("refused"));
  QVERIFY(!columns.contains("j walks A by columns: interchange i j"));
}

void StartsTest::aRecipeKeepsThePlainSteps() {
  const Scratch scratch;
  const QString file = scratch.write("chain.c", kernelOf(chain).toUtf8());
  const QString recipe = scratch.write("start.recipe", "fuse-greedy\nauto fusion=min\n");
  const QString plain = scratch.path("plain.recipe");
  QCOMPARE(
      runEspalier({"export", file, "--recipe", recipe, "--format", "recipe", "-o", plain}).exit, 0);
  const nlohmann::json first = runEspalier({"show", file, "--recipe", recipe, "--suggest", "S0:i",
                                            "--threads", "2", "--json"})
                                   .json();
  const nlohmann::json again = runEspalier({"show", file, "--recipe", plain, "--json"}).json();
  QCOMPARE(first.at("plans").at(0).at("steps").dump(), R"(["fuse S0:i S1:i","fuse S0:j S1:j"])");
  QCOMPARE(first.at("suggestions").at(0).at("steps").dump(), R"(["parallel S0:i"])");
  QVERIFY(!again.contains("plans"));
  QCOMPARE(again.at("code").dump(), first.at("code").dump());

  const Finished lost = runEspalier({"show", file, "--suggest", "q"});
  QCOMPARE(lost.exit, 2);
  ESPALIER_CONTAINS(lost.err, "there is no loop q");
}

QTEST_GUILESS_MAIN(StartsTest)
#include "starts_test.moc"
