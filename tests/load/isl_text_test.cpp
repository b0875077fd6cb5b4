#include "core/engine/isl_editing.h"
#include "core/export/isl_tree.h"
#include "core/load/files.h"
#include "core/load/isl_text.h"
#include "core/model/expr_text.h"
#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"
#include "core/model/lower.h"
#include "core/publish/exporting.h"
#include "tests/support/paths.h"

#include <QDir>
#include <QTest>

using namespace espalier;

class IslTextTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void treesOfIslsTestsGiveTheirAstsAndSurviveExport();
  void constraintsOfIslsTestsGiveTheirSchedules();
  void everyNodeTypeSurvivesExport();
  void filesAsPeopleSaveThemReadLikeTheCleanOne_data();
  void filesAsPeopleSaveThemReadLikeTheCleanOne();
  void brokenTextIsRefusedAtItsPlace_data();
  void brokenTextIsRefusedAtItsPlace();
  void namesThatIslCannotReadAreChanged();
  void changedNamesStayApart();
  void bodiesAreMatchedWithTheirAccesses();
  void bodiesAreParsedAsC_data();
  void bodiesAreParsedAsC();
  void bodiesHaveTheTypesOfC();
  void constantTimesBecomeSequences();
  void jscopBringsItsAccessesAndContext();
  void pollysOutputHasARegionForEachSchedule();
  void relationsCanBeAddedReplacedAndRemoved_data();
  void relationsCanBeAddedReplacedAndRemoved();
};

namespace {

const std::string domainLine = "domain: \"[n] -> { S[i, j] : 0 <= i, j < n }\"\n";
const std::string bandLines =
    "child:\n  schedule: \"[{ S[i, j] -> [(j)] }, { S[i, j] -> [(i)] }]\"\n";
const std::string clean = domainLine + bandLines + "  permutable: 1\n";

RegionDescription regionOf(const std::string& text, const std::string& path = "t.isl") {
  return readIslText(path, text).regions.at(0);
}

State stateOf(const std::string& text, const std::string& path = "t.isl") {
  return buildState(std::make_shared<RegionDescription>(regionOf(text, path)));
}

std::string astOf(const isl::schedule& schedule) {
  return isl::ast_build(islContext()).node_from(schedule).to_C_str();
}

std::string contentsOf(const QString& path) {
  return readFile(path.toStdString());
}

isl::schedule stockIsl(const std::string& text) {
  return isl::schedule(islContext(), text);
}

isl::union_map orderOf(const isl::schedule& schedule) {
  return schedule.map().intersect_domain(schedule.domain());
}

bool same(const isl::schedule& left, const isl::schedule& right) {
  return isl_schedule_plain_is_equal(left.get(), right.get()) == isl_bool_true;
}

bool same(const std::string& left, const std::string& right) {
  return isl::union_map(islContext(), left).is_equal(isl::union_map(islContext(), right));
}

} // namespace

void IslTextTest::treesOfIslsTestsGiveTheirAstsAndSurviveExport() {
  const QDir folder(test::sharedPath("isl-tests/trees"));
  if (!folder.exists())
    QSKIP("isl's test inputs are not beside the repository");
  for (const QFileInfo& file : folder.entryInfoList({"*.st"})) {
    Engine engine(load({file.filePath().toStdString()}), 0, 120);
    const std::string expected = contentsOf(folder.filePath(file.completeBaseName() + ".expected"));
    QVERIFY2(exportText(engine, {}, {"ast"}) == expected, qPrintable(file.fileName()));
    const std::string exported = exportText(engine, {}, {"isl"});
    const isl::union_map order = orderOf(stockIsl(contentsOf(file.filePath())));
    QVERIFY2(orderOf(stockIsl(exported)).is_equal(order), qPrintable(file.fileName()));
    QVERIFY2(orderOf(lower(stateOf(exported).tree)).is_equal(order), qPrintable(file.fileName()));
  }
}

void IslTextTest::constraintsOfIslsTestsGiveTheirSchedules() {
  const QDir folder(test::sharedPath("isl-tests/constraints"));
  if (!folder.exists())
    QSKIP("isl's test inputs are not beside the repository");
  for (const QFileInfo& file : folder.entryInfoList({"*.sc"})) {
    const std::string text = contentsOf(file.filePath());
    const State state = stateOf(text, file.fileName().toStdString());
    const isl::schedule expected =
        stockIsl(contentsOf(folder.filePath(file.completeBaseName() + ".st")));
    const isl::union_set domain = expected.domain();
    QVERIFY2(lower(state.tree)
                 .map()
                 .intersect_domain(domain)
                 .is_equal(expected.map().intersect_domain(domain)),
             qPrintable(file.fileName()));
    const isl::union_map validity = isl::schedule_constraints(islContext(), text).validity();
    QVERIFY(same(*state.program->region->dependences,
                 toText(validity.intersect_domain(domain).intersect_range(domain))));
  }
}

void IslTextTest::everyNodeTypeSurvivesExport() {
  const std::string text = R"(domain: "[n] -> { G[i] : 0 <= i < n; T[] }"
child:
  context: "[n] -> { [] : n >= 4 }"
  child:
    set:
    - filter: "{ T[] }"
      child:
        mark: "above a leaf"
        child: { leaf }
    - filter: "{ G[i] }"
      child:
        schedule: "[{ G[i] -> [(i)] }]"
        coincident: [ 1 ]
        options: "{ isolate[[] -> [x]] : 1 <= x <= 2; [isolate[] -> unroll[0]] }"
        child:
          guard: "{ [x] : x >= 0 }"
          child:
            extension: "{ [x] -> Copy[x] }"
            child:
              sequence:
              - filter: "{ Copy[x] }"
              - filter: "{ G[i] }"
                child:
                  contraction: "{ S[i, k] -> G[i] }"
                  expansion: "{ G[i] -> S[i, k] : 0 <= k < 3 }"
                  child:
                    schedule: "[{ S[i, k] -> [(k)] }]"
)";
  const State state = stateOf(text);
  QStringList names;
  for (const Statement& statement : state.program->statements)
    names << statement.name.c_str();
  QCOMPARE(names, QStringList({"T", "Copy", "S"}));
  QVERIFY(state.program->findStatement("Copy")->domain.is_equal(
      isl::set(islContext(), "[n] -> { Copy[x] : 0 <= x < n and n >= 4 }")));
  const std::string exported = exportIslTree(state);
  QCOMPARE(astOf(stockIsl(exported)), astOf(stockIsl(text)));
  QCOMPARE(exportIslTree(stateOf(exported)), exported);
  QVERIFY(!state.program->checkable());
}

void IslTextTest::filesAsPeopleSaveThemReadLikeTheCleanOne_data() {
  QTest::addColumn<QByteArray>("text");
  const QByteArray text = QByteArray::fromStdString(clean);
  const auto with = [&](const char* old, const char* replacement) {
    return QByteArray(text).replace(old, replacement);
  };
  QTest::newRow("byte-order mark") << "\xEF\xBB\xBF" + text;
  QTest::newRow("CRLF") << with("\n", "\r\n");
  QTest::newRow("document start") << "---\n" + text;
  QTest::newRow("document end") << text + "...\n";
  QTest::newRow("comments") << "# caf\xE9 \"\n" + with("\n", " # it's: {\n");
  QTest::newRow("true") << with("permutable: 1", "permutable: true");
  QTest::newRow("tabs") << with("  ", "\t");
  QTest::newRow("no quotes") << with("\"", "");
  QTest::newRow("single quotes") << with("\"", "'");
  QTest::newRow("continued line") << with("}, ", "}, \\\n");
  QTest::newRow("no last line end") << text.trimmed();
  QTest::newRow("flow") << QByteArray::fromStdString(
      (std::ostringstream() << stockIsl(clean)).str());
}

void IslTextTest::filesAsPeopleSaveThemReadLikeTheCleanOne() {
  QFETCH(QByteArray, text);
  QVERIFY(same(lower(stateOf(text.toStdString()).tree), stockIsl(clean)));
}

void IslTextTest::brokenTextIsRefusedAtItsPlace_data() {
  QTest::addColumn<QByteArray>("text");
  QTest::addColumn<QString>("place");
  QTest::addColumn<QString>("cause");
  const auto row = [](const char* name, const std::string& text, const char* place,
                      const char* cause) {
    QTest::newRow(name) << QByteArray::fromStdString(text) << place << cause;
  };
  const std::string sequence =
      domainLine + "child:\n  sequence:\n  - filter: \"{ S[i, j] : i <= 3 }\"\n";
  const std::string writes = domainLine + "writes: \"{ S[i, j] -> A[i, j] }\"\n";
  row("empty", "", "1:1", "expected a schedule tree");
  row("no closing quote", "domain: \"{ S[i] }\n" + bandLines, "1:9", "closing quote");
  row("no opening quote", "domain: { S[i] }\"\n" + bandLines, "1:9", "opening quote");
  row("number as a mark", domainLine + "child:\n  mark: 12\n", "3:9", "string in quotes");
  row("bare dash", sequence + "  -\n", "5:3", "expected a filter");
  row("unknown key", clean + "  tiled: 1\n", "5:3", "unknown key 'tiled'");
  row("unknown node", domainLine + "child:\n  band: 1\n", "3:3", "unknown key 'band'");
  row("key twice", domainLine + domainLine, "2:1", "twice");
  row("syntax of a set", "domain: \"{ S[i] : i < m }\"", "1:23", "unknown identifier");
  row("open bracket", "domain: \"{ S[i }\"", "1:16", "does not match");
  row("statement left out", domainLine + "child:\n  schedule: \"[{ T[i] -> [(i)] }]\"\n", "3:14",
      "leaves out S[");
  row("dropped", sequence, "4:3", "would never run");
  row("repeated", sequence + "  - filter: \"{ S[i, j] : i >= 3 }\"\n", "5:14", "would run twice");
  row("flags", clean + "  coincident: [ 1, 1, 1 ]\n", "5:15", "2 flags");
  row("option", clean + "  options: \"{ unrol[x] }\"\n", "5:13", "not an option");
  row("guard depth", domainLine + "child:\n  guard: \"{ [x] : x > 0 }\"\n", "3:11", "0 values");
  row("alias", domainLine + "child: &a\n  child: *a\n", "3:10", "aliases");
  row("misspelt statement", domainLine + "writes: \"{ T[i, j] -> A[i] }\"\n", "2:10",
      "no statement T");
  row("reads alone", domainLine + "reads: \"{ S[i, j] -> A[i] }\"\n", "2:9", "needs 'writes'");
  row("two ranks", writes + "reads: \"{ S[i, j] -> A[i] }\"\n", "2:10", "subscripts");
  row("body does more", writes + "statements:\n  S: \"A[i][j] = A[j][i];\"\n", "4:17",
      "reads A[j][i], which 'reads' does not list");
  const std::string body = domainLine + "statements:\n  S: \"";
  row("operand missing", body + "A[i][j] = 1 + ;\"\n", "3:21",
      "body of S: expected an expression before ';'");
  row("bracket missing", body + "A[i][j = 1\"\n", "3:17", "expected ']' before ';'");
  row("brace missing", body + "if (i) { s = 1;\"\n", "3:22", "expected '}' at its end");
  row("no number", body + "s = 1.2.3;\"\n", "3:11", "1.2.3 is not a number");
  row("no target", body + "s + 1 = 2;\"\n", "3:7", "s + 1 is no variable or element");
  row("iterator assigned", body + "s = i %= 2;\"\n", "3:11", "S assigns i, which is an iterator");
  row("deep body", body + std::string(5000, '(') + "\"\n", "3:206", "limit");
  row("cycle", "domain: { S[i] : 0 <= i < 4 }\nvalidity: { S[i] -> S[j] : i != j }\n", "2:11",
      "no schedule");
  row("scheduler option", "# OPTIONS: --fast\ndomain: { S[i] : 0 <= i < 4 }\n", "1:1", "--fast");
  row("two times", "{ S[i] -> [t] : 0 <= i <= t < 4 }", "1:1", "one time");
  row("UTF-16",
      std::string("\xFF\xFE"
                  "d\0o\0",
                  6),
      "1:4", "UTF-8");
  row("deep YAML", "a: " + std::string(100000, '['), "1:204", "limit");
  row("deep brackets", "domain: \"{ S[" + std::string(100000, '(') + "\"", "1:112", "limit");
  row("large", std::string(9 << 20, ' '), "1:1", "limit");
}

void IslTextTest::brokenTextIsRefusedAtItsPlace() {
  QFETCH(QByteArray, text);
  QFETCH(QString, place);
  QFETCH(QString, cause);
  try {
    regionOf(text.toStdString());
    QFAIL("it was read");
  } catch (const InputError& error) {
    const QString message = error.what();
    QVERIFY2(message.startsWith("t.isl:" + place + ": ") && message.contains(cause), error.what());
    QCOMPARE(error.diagnostics().size(), 1);
  }
}

void IslTextTest::namesThatIslCannotReadAreChanged() {
  const State state = stateOf("[n, n', min] -> { S[i] -> [i] : n' <= i < min(n, min) }");
  const isl::union_set expected(islContext(),
                                "[n, n_prime, min_] -> { S[i] : n_prime <= i < n and i < min_ }");
  QVERIFY(stockIsl(exportIslTree(state)).domain().is_equal(expected));
  QCOMPARE(state.program->region->parameters.at(2).code.text, "min");
}

void IslTextTest::changedNamesStayApart() {
  const State state = stateOf(
      "[n, n', n_prime, min, min_] -> { S[i] -> [i] : n_prime <= i < n' and min < n < min_ }");
  const isl::union_set expected(islContext(), "[n, n_prime2, n_prime, min_, min_2] -> { S[i] : "
                                              "n_prime <= i < n_prime2 and min_ < n < min_2 }");
  QVERIFY(stockIsl(exportIslTree(state)).domain().is_equal(expected));
}

void IslTextTest::bodiesAreParsedAsC_data() {
  QTest::addColumn<QString>("code");
  QTest::addColumn<QString>("printed");
  QTest::addColumn<QString>("arrays");
  const auto row = [](const char* name, const char* code, const char* arrays,
                      const char* printed = nullptr) {
    QTest::newRow(name) << code << (printed ? printed : code) << arrays;
  };
  row("operators", "A[i] = -b[j] / (c - 1) + (i < j && !(j & 1) ? i << 2 : ~j % 3);", "b c A");
  row("constants", "s = 0x1Fu + 017 + 1e-3f + .5L + 0x1p-2 + 'a' + M_PI * DBL_MAX;", "s");
  row("casts", "s = (unsigned char)i + (real)j + sizeof(long double) + (double[]){1, t}[i];",
      "t s");
  row("no semicolon", "s = 1 // why", "s", "s = 1;");
  row("several", "s = 1, t = 2; u++;", "u s t u", "{ s = 1, t = 2; u++; }");
  row("declarations", "{ const double t = A[i], u[2] = {t, 1}, *p = u; A[i] = *p + u[1]; }", "A A");
  row("a name's scope", "{ { int t = i; } s = t; }", "t s");
  row("branches", "if (i) s = 1; else if (j) { t = 2; } else u = 3;", "s t u");
  row("loops", "{ for (int k = 0; k < 2; k++) s += k; while (s > 1) s /= 2; do s--; while (0); }",
      "s s s s s s s");
  row("jumps", "switch (i) { case 0: s = 1; break; default: goto out; out: t = 2; }", "s t");
  row("statement expression", "s = ({ double t = u; t * t; });", "u s");
}

void IslTextTest::bodiesAreParsedAsC() {
  QFETCH(QString, code);
  QFETCH(QString, printed);
  QFETCH(QString, arrays);
  const RegionDescription region =
      regionOf(domainLine + "statements:\n  S: |\n    " + code.toStdString() + "\n");
  const StatementDescription& statement = region.statements.at(0);
  QCOMPARE(QString::fromStdString(toCStatement(*statement.body, Spelling::User)), printed);
  QStringList accessed;
  for (const AccessDescription& access : statement.accesses)
    accessed << QString::fromStdString(
        rootOf(*findReference(*statement.body, access.reference))->text);
  QCOMPARE(accessed.join(' '), arrays);
}

void IslTextTest::bodiesHaveTheTypesOfC() {
  const RegionDescription region =
      regionOf(domainLine + "statements: { S: \"A[i][j] -= i - j - 1 + sqrtf(n) * 2\" }");
  const StatementDescription& statement = region.statements.at(0);
  using namespace build;
  const Type single = *Type::named("float");
  const Expr i = variable("i", intType());
  const Expr j = variable("j", intType());
  const Expr root = call("sqrtf", {conversion(single, variable("n", intType()))}, single);
  const Expr whole = binary(binary(i, Operator::Subtract, j), Operator::Subtract, integer(1));
  const Expr& body = *statement.body;
  QVERIFY(body[1] ==
          conversion(doubleType(),
                     binary(whole, Operator::Add, binary(root, Operator::Multiply, integer(2)))));
  QCOMPARE(declarationOf(rootOf(body[0])->type), "double (*)[n]");
  QCOMPARE(statement.flops, 3);
}

void IslTextTest::bodiesAreMatchedWithTheirAccesses() {
  const RegionDescription region =
      regionOf(domainLine + R"(reads: "{ S[i, j] -> A[i, j + 1]; S[i, j] -> s[] }"
writes: "{ S[i, j] -> s[] }"
statements:
  S: |
    s += alpha * sqrt(A[i][j + 1]); /* 2" or 'tis "so */
)" + bandLines);
  const State exported =
      stateOf(exportIslTree(buildState(std::make_shared<RegionDescription>(region))));
  for (const RegionDescription& read : {region, *exported.program->region}) {
    QVERIFY(read.hasAccesses);
    const StatementDescription& statement = read.statements.at(0);
    QStringList references;
    for (const AccessDescription& access : statement.accesses)
      references << (access.kind == AccessKind::Write ? "write " : "read ") +
                        QString::fromStdString(
                            toC(*findReference(*statement.body, access.reference)));
    QCOMPARE(references, QStringList({"read s", "read alpha", "read A[i][j + 1]", "write s"}));
    QCOMPARE(statement.flops, 2);
    QCOMPARE(read.variables.at(1).kind, Variable::Kind::Result);
    QCOMPARE(read.variables.at(2).kind, Variable::Kind::Value);
    QCOMPARE(declarationOf(read.variables.at(3).type), "double (*)[n + 1]");
  }
}

void IslTextTest::constantTimesBecomeSequences() {
  const State state =
      stateOf("{ B[i, j] -> [i, 1, j] : 0 <= i, j < 4; A[i] -> [i, 0] : 0 <= i < 4 }");
  QCOMPARE(astOf(lower(state.tree)), "for (int c0 = 0; c0 <= 3; c0 += 1) {\n"
                                     "  A(c0);\n"
                                     "  for (int c1 = 0; c1 <= 3; c1 += 1)\n"
                                     "    B(c0, c1);\n"
                                     "}\n");
  QVERIFY(state.tree.at({0, 0}).branches());
}

void IslTextTest::jscopBringsItsAccessesAndContext() {
  const RegionDescription region = regionOf(R"({
	"context": "[n] -> {  : 0 <= n <= 9 }", "name": "%a---%b",
	"statements": [{
		"accesses": [{"kind": "read", "relation": "[n] -> { Stmt0[i0] -> MemRef_A[-1 + i0] }"},
		             {"kind": "write", "relation": "[n] -> { Stmt0[i0] -> MemRef_A[i0] }"}],
		"domain": "[n] -> { Stmt0[i0] : 0 < i0 < n }", "name": "Stmt0",
		"schedule": "[n] -> { Stmt0[i0] -> [i0] }"}]})",
                                            "f___%a---%b.jscop");
  QCOMPARE(region.function, "f");
  QVERIFY(region.hasAccesses);
  QVERIFY(isl::set(islContext(), region.context)
              .is_equal(isl::set(islContext(), "[n] -> { : 0 <= n <= 9 }")));
  QVERIFY(same(region.statements.at(0).accesses.at(0).relation,
               "[n] -> { Stmt0[i] -> MemRef_A[i - 1] : 0 < i < n }"));
  QCOMPARE(region.statements.at(0).accesses.at(1).kind, AccessKind::Write);
}

void IslTextTest::pollysOutputHasARegionForEachSchedule() {
  const auto heading = [](const std::string& function) {
    return "Printing analysis 'Polly - Optimize schedule of SCoP' for region: 'a => b' in function "
           "'" +
           function + "':\nCalculated schedule:\n";
  };
  const FileDescription file = readIslText("polly.txt", heading("f") + clean + "\n" + heading("g") +
                                                            "n/a\n" + heading("h") + clean);
  QCOMPARE(file.regions.size(), 2);
  QCOMPARE(file.regions[0].function, "f");
  QCOMPARE(file.regions[1].function, "h");
  QCOMPARE(file.regions[1].lines.first, 13);
}

void IslTextTest::relationsCanBeAddedReplacedAndRemoved_data() {
  filesAsPeopleSaveThemReadLikeTheCleanOne_data();
  QTest::newRow("bare map") << QByteArray("[n] -> { S[i, j] -> [j, i] : 0 <= i, j < n }");
  QTest::newRow("hidden") << QByteArray::fromStdString(
      clean + "#| reads: \"{ }\"\n#| writes: \"{ S[i, j] -> B[i] }\"\n");
}

void IslTextTest::relationsCanBeAddedReplacedAndRemoved() {
  QFETCH(QByteArray, text);
  const std::string writes = "{ S[i, j] -> A[i] }";
  const std::string added = withIslRelations(text.toStdString(), {"{ }", writes});
  QCOMPARE(islRelations(added).writes, writes);
  QCOMPARE(regionOf(added).arrays.at(0).name, "A");
  const std::string replaced = withIslRelations(added, {.dependences = "{ S[0, 0] -> S[0, 1] }"});
  QVERIFY(!regionOf(replaced).hasAccesses);
  QVERIFY(same(*regionOf(replaced).dependences, "[n] -> { S[0, 0] -> S[0, 1] : n >= 2 }"));
  const State bare = stateOf(withIslRelations(replaced, {}));
  QVERIFY(!bare.program->checkable());
  QCOMPARE(astOf(lower(bare.tree)), astOf(stockIsl(clean)));
}

QTEST_GUILESS_MAIN(IslTextTest)
#include "isl_text_test.moc"
