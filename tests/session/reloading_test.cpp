// No edit of the source may drop a state, a size or a timing.

#include "core/session/session.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"

#include <QTest>

using namespace espalier;
using Change = Reloaded::Change;

namespace {

const QString transpose = "void transpose(int n, double A[n][n], double B[n][n]) {\n"
                          "  for (int i = 1; i < n; i++)\n"
                          "    for (int j = 0; j < n - 1; j++)\n"
                          "      B[i][j] = scaled(A[j][i]);\n"
                          "}\n";
const QString fill = "void fill(int m, float *v) {\n"
                     "  for (int k = 0; k < m; k++)\n"
                     "    v[k] = 1;\n"
                     "}\n";
const QString heading = "#define FACTOR 2\n"
                        "static double scaled(double x) { return FACTOR * x; }\n";
const QString source = heading + transpose + fill;

QString with(const QString& old, const QString& replacement, QString text = source) {
  if (!text.contains(old))
    qFatal("the text has no %s", qPrintable(old));
  return text.replace(old, replacement);
}

/// The source with one loop where `transpose` had two.
const QString withoutJ =
    with("    for (int j = 0; j < n - 1; j++)\n      B[i][j] = scaled(A[j][i]);",
         "    B[i][0] = scaled(A[0][i]);");

/// A user's work on one file.
class Work {
public:
  explicit Work(Workspace workspace) : session(std::move(workspace), 60) {}
  explicit Work(const QString& text = source)
      : Work(Workspace{test::loadText("k.c", text.toStdString())}) {}

  /// Takes the steps from the original, and gives the state reached a timing of `seconds`.
  void branch(const QString& steps, double seconds = 0, bool force = false) {
    session.goTo(History::original);
    const Steps all = steps.isEmpty() ? Steps() : test::stepsOf(steps);
    const Attempt outcome = session.judge({all, force ? all : Steps()});
    QVERIFY(!outcome.stop);
    session.take(outcome);
    if (seconds > 0)
      change([&](Workspace& workspace) {
        workspace.history().addMeasurement(workspace.history().current(),
                                           {.verified = true, .transformed = {.median = seconds}});
      });
  }

  void change(const std::function<void(Workspace&)>& edit) {
    Workspace changed = workspace();
    edit(changed);
    session = Session(changed, 60);
  }

  Change edit(const QString& text) { return session.reload(text.toStdString()); }

  void saveAndReopen() {
    const test::Scratch scratch;
    const std::string path = scratch.path("k.espalier").toStdString();
    saveWorkspace(workspace(), path);
    session = Session(openWorkspace(path), 60);
  }

  const Workspace& workspace() const { return session.workspace(); }

  Session session;
};

/// The states in order: "*" marks the current one, "@" a timing, and brackets what is stale.
QString listing(const History& history) {
  QStringList states;
  for (int number = 0; const HistoryState& state : history.states()) {
    QString text = number == History::original ? "original" : QString::fromStdString(state.step);
    if (state.stale())
      text = '[' + text + ']';
    for (const PastState& then : state.past)
      for (const Measurement& timing : then.measurements)
        text += QString(" [@%1]").arg(timing.transformed.median);
    for (const Measurement& timing : state.measurements)
      text += QString(" @%1").arg(timing.transformed.median);
    states << (number++ == history.current() ? '*' + text : text);
  }
  return states.join(", ");
}

QString listing(const Work& work) {
  return listing(work.workspace().history());
}

/// Two timed branches and a size in each function; `transpose` is open.
Work branched() {
  Work work;
  work.change([](Workspace& workspace) {
    workspace.choose(1);
    workspace.settings.sizes = {{"m", 7}};
  });
  work.branch("reverse k", 4);
  work.change([](Workspace& workspace) {
    workspace.choose(0);
    workspace.settings.sizes = {{"n", 50}};
    workspace.settings.contents = {{"A", "i + j"}};
  });
  work.branch("", 1);
  work.branch("reverse i", 2);
  work.branch("reverse j; parallel i", 3);
  return work;
}

const QString asTaken = "original @1, reverse i @2, reverse j, *parallel i @3";

} // namespace

class ReloadingTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void anEditThatLeavesTheRegionKeepsItsTimings_data() {
    QTest::addColumn<QString>("text");
    QTest::newRow("comment above") << "// A note.\n\n" + source;
    QTest::newRow("comment and spaces inside") << with("B[i][j] = ", "// Here.\n B[i][j]  =  ");
    QTest::newRow("function renamed") << with("void transpose", "void flip");
    QTest::newRow("other region edited") << with("v[k] = 1", "v[k] = k");
    QTest::newRow("regions change order") << heading + fill + transpose;
    QTest::newRow("function copied above")
        << heading + with("void transpose", "void twin", transpose) + transpose + fill;
    QTest::newRow("caller added")
        << source + "double X[9][9], Y[9][9];\nint main(void) { transpose(9, X, Y); }\n";
  }
  void anEditThatLeavesTheRegionKeepsItsTimings() {
    QFETCH(QString, text);
    Work work = branched();
    QCOMPARE(work.edit(text), Change::None);
    QCOMPARE(listing(work), asTaken);
    QVERIFY(work.session.engine().region().function != "twin");
    QCOMPARE(work.workspace().settings.sizes, (Sizes{{"n", 50}}));
  }

  void timingsOfOtherCodeAreStaleUntilItIsBack_data() {
    QTest::addColumn<QString>("text");
    QTest::newRow("statement") << with("= scaled(", "= 1 + scaled(");
    QTest::newRow("bound") << with("j < n - 1", "j < n - 2");
    QTest::newRow("macro of a called function") << with("FACTOR 2", "FACTOR 3");
    QTest::newRow("type") << with("double A[n][n]", "float A[n][n]");
  }
  void timingsOfOtherCodeAreStaleUntilItIsBack() {
    QFETCH(QString, text);
    Work work = branched();
    QCOMPARE(work.edit(text), Change::Edited);
    QCOMPARE(listing(work), "original [@1], reverse i [@2], reverse j, *parallel i [@3]");
    QCOMPARE(listing(work.workspace().histories.at(1)), "original, *reverse k @4");
    work.branch("reverse j; parallel i", 5);
    work.edit(source);
    QCOMPARE(listing(work), "original @1, reverse i @2, reverse j, *parallel i [@5] @3");
  }

  void everyBranchFollowsItsLoops_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("steps");
    QTest::newRow("loop renamed") << QString(source).replace(QRegularExpression(R"(\bj\b)"), "col")
                                  << "reverse i [@2], reverse col, *parallel i [@3]";
    QTest::newRow("names exchanged") << QString(source)
                                            .replace(QRegularExpression(R"(\bj\b)"), "@")
                                            .replace(QRegularExpression(R"(\bi\b)"), "j")
                                            .replace("@", "i")
                                     << "reverse j [@2], reverse i, *parallel j [@3]";
    QTest::newRow("loop with the same name above")
        << with("  for (int i = 1", "  for (int j = 0; j < n; j++) B[0][j] = 0;\n  for (int i = 1")
        << "reverse i [@2], reverse S1:j, *parallel i [@3]";
  }
  void everyBranchFollowsItsLoops() {
    QFETCH(QString, text);
    QFETCH(QString, steps);
    Work work = branched();
    work.edit(text);
    QCOMPARE(listing(work), "original [@1], " + steps);
    work.edit(source);
    QCOMPARE(listing(work), asTaken);
  }

  void aStaleStepFollowsFromTheVersionInWhichItApplied() {
    Work work = branched();
    work.edit(withoutJ);
    work.saveAndReopen();
    work.edit(QString(source).replace(QRegularExpression(R"(\bj\b)"), "col"));
    QCOMPARE(listing(work), "original [@1], reverse i [@2], reverse col, *parallel i [@3]");
  }

  void staleStatesAreSavedAndComeBack() {
    Work work = branched();
    work.edit(withoutJ);
    const QString stale = "*original [@1], reverse i [@2], [reverse j], [parallel i] [@3]";
    QCOMPARE(listing(work), stale);
    QVERIFY(!work.session.history().canRedo());
    work.saveAndReopen();
    QCOMPARE(listing(work), stale);
    work.edit("// Another edit.\n" + withoutJ);
    work.edit(source);
    QCOMPARE(listing(work), asTaken);
    QVERIFY(earlierInputs(work.workspace()).empty());
  }

  void whoeverGoesOnMeanwhileStaysThere() {
    Work work = branched();
    work.edit(withoutJ);
    work.branch("tile i 4");
    work.edit(source);
    QCOMPARE(listing(work), "original @1, reverse i @2, reverse j, parallel i @3, *tile i 4");
  }

  void aNewlyIllegalStateIsKeptButLeft() {
    Work work;
    work.branch("reverse j; reverse i");
    const QString carried = with("scaled(A[j][i])", "scaled(B[i - 1][j + 1])");
    for (const QString& text : {carried, carried + "\n"}) {
      work.edit(text);
      QCOMPARE(listing(work), "original, *reverse j, reverse i");
      QCOMPARE(toString(work.session.history().at(2).verdict->kind), "illegal");
    }
    work.edit(source);
    QCOMPARE(listing(work), "original, reverse j, *reverse i");
    QCOMPARE(toString(work.session.history().at(2).verdict->kind), "legal");
  }

  void aForcedStateStaysCurrentAndItsWitnessMoves() {
    const QString carried = with("scaled(A[j][i])", "scaled(B[i - 1][j + 1])");
    Work work(carried);
    work.branch("reverse i", 0, true);
    work.edit("\n\n" + carried);
    QCOMPARE(listing(work), "original, *reverse i");
    QCOMPARE(work.session.history().at(1).verdict->witness->source.line, 8);
  }

  void aRegionThatVanishesComesBackWithItsWork() {
    Work work = branched();
    QCOMPARE(work.edit(with("      B[i][j] =", "      if (A[i][j]) return; else B[i][j] =")),
             Change::Vanished);
    QCOMPARE(listing(work), "original, *reverse k @4");
    QCOMPARE(work.workspace().settings.sizes, (Sizes{{"m", 7}}));
    work.saveAndReopen();
    QCOMPARE(listing(work.workspace().vanished.at(0).history),
             "*original [@1], [reverse i] [@2], [reverse j], [parallel i] [@3]");
    work.edit(heading + fill);
    QCOMPARE(work.edit(heading + fill + transpose), Change::Returned);
    QCOMPARE(work.workspace().region, 1);
    QCOMPARE(listing(work), asTaken);
    QCOMPARE(work.workspace().settings.contents.at("A"), "i + j");
    QVERIFY(work.workspace().vanished.empty());
  }

  void theOpenRegionIsOpenAgainEvenWithoutWork() {
    Work work;
    work.edit(heading + fill);
    QCOMPARE(work.edit(source), Change::Returned);
    QCOMPARE(work.session.engine().region().function, "transpose");
  }

  void workDoesNotJumpToTheNextRegionOfItsFunction() {
    const QString first = "  for (int i = 0; i < n; i++) a[i] = 0;\n  log_it();\n";
    const QString both = "void log_it(void);\nvoid f(int n, int *a, int *b) {\n" + first +
                         "  for (int i = 0; i < n; i++) b[i] = a[i];\n}\n";
    Work work(both);
    work.branch("reverse i", 1);
    QCOMPARE(work.edit(with(first, "", both)), Change::Vanished);
    QCOMPARE(listing(work), "*original");
    work.edit(both);
    QCOMPARE(work.workspace().region, 0);
    QCOMPARE(listing(work), "original, *reverse i @1");
  }

  void sizesWaitForTheirNames() {
    Work work = branched();
    work.edit(QString(source).replace(QRegularExpression(R"(\bn\b)"), "size").replace("A[", "P["));
    work.saveAndReopen();
    QCOMPARE(work.workspace().settings.sizes, Sizes());
    QCOMPARE(work.workspace().staleSettings().sizes, (Sizes{{"n", 50}}));
    work.edit(source);
    QCOMPARE(work.workspace().settings.sizes, (Sizes{{"n", 50}}));
    QCOMPARE(work.workspace().settings.contents.at("A"), "i + j");
    QVERIFY(work.workspace().staleSettings().empty());
  }

  void textWithoutARegionChangesNothing() {
    Work work = branched();
    QVERIFY_THROWS_EXCEPTION(InputError, work.edit(source + "}"));
    QVERIFY_THROWS_EXCEPTION(InputError, work.edit(heading));
    QCOMPARE(listing(work), asTaken);
  }

  void forgettingLeavesNothingOfTheEarlierSource() {
    Work work = branched();
    work.edit(withoutJ);
    work.branch("tile i 4");
    QVERIFY(workspaceText(work.workspace()).find("A[j][i]") != std::string::npos);
    work.change([](Workspace& workspace) { workspace.forgetStale(); });
    QCOMPARE(listing(work), "original, reverse i, *tile i 4");
    QCOMPARE(listing(work.workspace().histories.at(1)), "original, *reverse k @4");
    QVERIFY(workspaceText(work.workspace()).find("A[j][i]") == std::string::npos);
  }
};

QTEST_GUILESS_MAIN(ReloadingTest)
#include "reloading_test.moc"
