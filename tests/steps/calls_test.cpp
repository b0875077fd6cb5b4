#include "core/model/check.h"
#include "core/model/names.h"
#include "core/search/step_table.h"
#include "core/search/trial.h"

#include "tests/support/kernel.h"
#include "tests/support/kernels.h"
#include "tests/support/stepper.h"

#include <QTest>

using namespace espalier;
using namespace espalier::test;

class CallsTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void argumentsHaveTheirDeclaredTypes();
  void printingGivesTextThatParsesTheSame_data();
  void printingGivesTextThatParsesTheSame();
  void everySignatureCanBeAMethod();
  void aMalformedCallOfOursIsABrokenInvariant();
  void theLogSaysWhyAStepFailed();
  void idsLastAndAStepReturnsWhatItMade();
  void repairsFollowFromTheTraits_data();
  void repairsFollowFromTheTraits();
};

void CallsTest::argumentsHaveTheirDeclaredTypes() {
  using Values = std::vector<Argument>;
  QVERIFY((parseStep("tile S1:i 32 +8").arguments == Values{"S1:i", 32, 8}));
  QVERIFY((parseStep("isolate i off").arguments == Values{"i", false}));
  QVERIFY((parseStep("detach S0 j >  k").arguments == Values{"S0", "j > k"}));
  QVERIFY((parseStep("distribute i S0,S2 S1").arguments ==
           Values{"i", StatementGroup{"S0", "S2"}, StatementGroup{"S1"}}));
  QVERIFY((parseStep("insert-set /0 { S[0]; T[0] }; { S[1] }").arguments ==
           Values{"/0", "{ S[0]; T[0] }", "{ S[1] }"}));
  ESPALIER_CONTAINS(messageOf<MalformedStep>([] { return parseStep("optimise"); }),
                    "Did you mean optimize?");
  ESPALIER_CONTAINS(messageOf<MalformedStep>([] { return parseStep("loop-type i fast"); }),
                    "one of: atomic, separate, unroll, default");
}

void CallsTest::printingGivesTextThatParsesTheSame_data() {
  QTest::addColumn<QString>("text");
  QTest::addColumn<QString>("printed");
  const auto row = [](const char* text, const char* printed = nullptr) {
    QTest::newRow(text) << text << (printed ? printed : text);
  };
  row("  tile\ti  +4 4", "tile i 4 4");
  row("peel j -1");
  row("peel j");
  row("auto fusion=min feautrier");
  row("assume \"n >= 4\"", "assume n >= 4");
  row("insert-mark /0 a; b");
  row(R"(insert-mark /0 ""quoted"")");
  row(R"(insert-mark /0 "")");
  row(R"(set-tree { schedule: "[{ S0[i] -> [(i)] }]" })");
}

void CallsTest::printingGivesTextThatParsesTheSame() {
  QFETCH(QString, text);
  const StepCall call = parseStep(text.toStdString());
  QTEST(asText(toString(call)), "printed");
  QVERIFY(parseStep(toString(call)) == call);
}

void CallsTest::everySignatureCanBeAMethod() {
  std::set<std::string> verbs;
  for (const StepSignature* step : stepTable()) {
    QVERIFY2(verbs.insert(step->verb).second, step->verb.c_str());
    std::set<std::string> names;
    for (const ArgumentSpec& argument : step->arguments) {
      QVERIFY2(!argument.name.empty() && names.insert(argument.name).second, step->verb.c_str());
      QVERIFY2(&argument == &step->arguments.back() ||
                   (argument.arity == Arity::One && !argument.takesRest()),
               step->verb.c_str());
    }
  }
}

void CallsTest::aMalformedCallOfOursIsABrokenInvariant() {
  QVERIFY_THROWS_EXCEPTION(InternalError, makeCall("tyle", {"i", 4}));
  QVERIFY_THROWS_EXCEPTION(InternalError, makeCall("tile", {"i"}));
  QVERIFY_THROWS_EXCEPTION(InternalError, makeCall("tile", {"i", "4"}));
  QVERIFY_THROWS_EXCEPTION(InternalError, makeCall("reverse", {"i", "j"}));
  Stepper kernel(kernels::product);
  const State state = kernel.engine().state({});
  QVERIFY_THROWS_EXCEPTION(InternalError, tryStep(state, makeCall("reverse", {"q"}), plannerLog()));
  QVERIFY_THROWS_EXCEPTION(InternalError,
                           tryStep(state, makeCall("detach", {"S1", "k > q"}), plannerLog()));
}

void CallsTest::theLogSaysWhyAStepFailed() {
  Stepper kernel(kernels::product);
  const State state = kernel.engine().state({});
  QVERIFY(!plannerLog().isDebugEnabled());
  QLoggingCategory::setFilterRules("espalier.planner.debug=true");
  QTest::ignoreMessage(QtDebugMsg,
                       QRegularExpression("^interchange j k does not apply: .*perfect nest"));
  QTest::ignoreMessage(QtDebugMsg, QRegularExpression("^parallel k is illegal: S1"));
  QVERIFY(!tryLegalStep(state, makeCall("interchange", {"j", "k"}), plannerLog()));
  QVERIFY(!tryLegalStep(state, makeCall("parallel", {"k"}), plannerLog()));
  QLoggingCategory::setFilterRules({});
}

void CallsTest::idsLastAndAStepReturnsWhatItMade() {
  Stepper kernel(kernels::product);
  State state = kernel.engine().state({});
  const LoopId j = loopAt(state.tree, findLoop(state, "j")).id();
  const auto made = [&](const char* step) {
    const StepOutcome outcome = takeStep(state, parseStep(step));
    state = outcome.state;
    QStringList names;
    for (const LoopRef& loop : outcome.loops)
      names << asText(loopAt(state.tree, loop).name());
    for (const auto& list : {outcome.statements, outcome.arrays})
      for (const std::string& name : list)
        names << asText(name);
    return names.join(' ');
  };
  QCOMPARE(made("distribute i"), "");
  QCOMPARE(made("tile S1:i 4 4"), "i_tile j_tile");
  QCOMPARE(made("interchange S1:j k"), "");
  QCOMPARE(made("pack B S1:j"), "pack_B_1 pack_B B_pack");
  QCOMPARE(made("cut S0:i 4"), "i_2");
  QVERIFY(loopWithId(state.tree, findStatement(state, "S1"), j) == findLoop(state, "S1:4"));
  QVERIFY(!loopWithId(state.tree, findStatement(state, "pack_B"), j));
}

void CallsTest::repairsFollowFromTheTraits_data() {
  QTest::addColumn<QString>("source");
  QTest::addColumn<QString>("step");
  QTest::addColumn<QString>("repair");
  const auto row = [](const QString& source, const char* step, const char* repair) {
    QTest::newRow(repair) << source << step << repair;
  };
  const QString stencil = "void f(int n, double A[n][n]) { for (int t = 1; t < n; t++) "
                          "for (int i = 2; i < n - 2; i++) A[t][i] = %1; }";
  row(kernels::diagonal, "permute j i", "skew j i 1; permute j i");
  row(kernels::product, "permute k j", "distribute j; permute k S1:j");
  row(stencil.arg("A[t - 1][i - 2] + A[t - 1][i + 2]"), "diamond t 16", "diamond t 16 2");
  row(stencil.arg("A[t - 1][i] + A[t - 1][i + 2]"), "diamond t 16", "skew i t 1; diamond t 16");
  row(kernels::relaxation, "diamond t 16", "scale t 2; shift t 1 S1; fuse i j; diamond t 16");
}

void CallsTest::repairsFollowFromTheTraits() {
  QFETCH(QString, source);
  QFETCH(QString, step);
  QFETCH(QString, repair);
  Stepper kernel(source);
  QVERIFY(kernel.take(step) != "legal");
  QVERIFY2(kernel.repairs().contains(repair), qPrintable(kernel.repairs().join(" | ")));
}

QTEST_GUILESS_MAIN(CallsTest)
#include "calls_test.moc"
