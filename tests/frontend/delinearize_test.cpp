// Both readers recover rows from flattened subscripts, with one delineariser.

#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"
#include "core/model/state.h"
#include "tests/support/kernel.h"

#include <QTest>

using namespace espalier;
using namespace espalier::test;

namespace {

std::shared_ptr<const Input> kernel(const QString& loops, bool viaIr) {
  const QString source =
      "void f(int h, int w, int ld, int lo, float *A, float *B) { " + loops + " }";
  return load({.path = "kernel.c", .text = source.toStdString(), .viaIr = viaIr});
}

/// The parameter values that the model holds for, and for which the first statement runs.
isl::set runningSizes(const std::shared_ptr<const Input>& input) {
  const State state = buildState(std::make_shared<RegionDescription>(input->file.regions.at(0)));
  isl::set sizes = state.program->statements.at(0).domain.params();
  for (const Assumption& assumption : state.program->assumptions)
    if (assumption.condition)
      sizes = sizes.intersect(*assumption.condition);
  return sizes;
}

bool isLegal(const std::shared_ptr<const Input>& input, const std::string& step) {
  return Engine(input, 0).verdict({step}).kind == Verdict::Kind::Legal;
}

} // namespace

class DelinearizeTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void bothReadersFindTheSameRows_data() {
    for (const char* name : {"subscript", "element", "extent"})
      QTest::addColumn<QString>(name);
    const auto row = [](const char* subscript, const char* element, const char* extent) {
      QTest::newRow(subscript) << subscript << element << extent;
    };
    row("y * ld + x", "y, x", "ld");
    row("(y + 1) * (w + 2) + x + 1", "y + 1, x + 1", "w + 2");
    row("y * w + w - 1 - x", "y, w - 1 - x", "w");
    row("(y * w + x) * 3 + c", "y, 3x + c", "3w");
    row("2 * y * ld + 2 * x", "2y, 2x", "ld");
  }
  void bothReadersFindTheSameRows() {
    QFETCH(QString, subscript);
    QFETCH(QString, element);
    QFETCH(QString, extent);
    const QString loops = "for (int y = 0; y < h; y++) for (int x = 0; x < w; x++) "
                          "for (int c = 0; c < 3; c++) A[" +
                          subscript + "] = c;";
    const isl::map expected(islContext(),
                            "[w] -> { S0[y, x, c] -> A[" + element.toStdString() + "] }");
    const isl::pw_aff length(islContext(), "[w, ld] -> { [(" + extent.toStdString() + ")] }");
    for (const bool viaIr : {false, true}) {
      const auto input = kernel(loops, viaIr);
      const RegionDescription& region = input->file.regions.at(0);
      const StatementDescription& statement = region.statements.at(0);
      const isl::set domain(islContext(), statement.domain);
      const std::string& relation = statement.accesses.at(0).relation;
      QVERIFY2(isl::map(islContext(), relation)
                   .intersect_domain(domain)
                   .is_equal(expected.intersect_domain(domain)),
               relation.c_str());
      QVERIFY(
          isl::pw_aff(islContext(), region.arrays.at(0).extents.at(1)).ne_set(length).is_empty());
    }
  }

  void paddedRowsOfPixelsNeedOnlyHoldTheirWidth() {
    for (const bool viaIr : {false, true}) {
      const isl::set sizes =
          runningSizes(kernel("for (int y = 0; y < h; y++) for (int x = 0; x < w; x++) "
                              "for (int c = 0; c < 3; c++) A[(y * ld + x) * 4 + c] = c;",
                              viaIr));
      QVERIFY(!sizes.is_disjoint(isl::set(islContext(), "[w, ld] -> { : w = 100 and ld = 100 }")));
      QVERIFY(sizes.is_disjoint(isl::set(islContext(), "[w, ld] -> { : w = 101 and ld = 100 }")));
    }
  }

  void aColumnMayRunOnIntoTheNextRow() {
    const auto input = kernel(
        "for (int y = 0; y < h; y++) for (int x = 0; x < w; x++) A[y * w + x] = A[y * w + x + 1];",
        false);
    for (const AccessDescription& access : input->file.regions.at(0).statements.at(0).accesses)
      QVERIFY(access.exact);
    QVERIFY(!isLegal(input, "parallel y"));
  }

  void assumptionsLeaveIterations_data() {
    QTest::addColumn<QString>("loops");
    QTest::addColumn<bool>("viaIr");
    const QString window = "for (int y = 1; y < h; y++) for (int x = lo; x < w; x++) ";
    const QString filter =
        window + "%1[260 * y + x] = %1[260 * y + x - 1] + %1[260 * y + x + 259];";
    QTest::newRow("constant rows") << filter.arg("A") << true;
    QTest::newRow("declared rows")
        << "static float G[50][260]; " + filter.arg("((float *)G)") << true;
    const QString crossed =
        "for (int y = 0; y < h; y++) for (int x = 0; x < w; x++) for (int k = 0; k <= ld; k++) "
        "A[y * ld + x] = A[y * ld + x + ld] + B[y * w + k];";
    QTest::newRow("two arrays in C") << crossed << false;
    QTest::newRow("two arrays in IR") << crossed << true;
  }
  void assumptionsLeaveIterations() {
    QFETCH(QString, loops);
    QFETCH(bool, viaIr);
    const auto input = kernel(loops, viaIr);
    QVERIFY(!runningSizes(input).is_empty());
    QVERIFY(!isLegal(input, "parallel y"));
  }
};

QTEST_GUILESS_MAIN(DelinearizeTest)
#include "delinearize_test.moc"
