// The stored models of format 1, in today's form. released_test.cpp opens the same workspaces, and
// compares their steps, verdicts and timings.

#include "core/load/files.h"
#include "core/model/expr_text.h"
#include "core/workspace/format1_model.h"
#include "core/workspace/readable_json.h"
#include "tests/support/cli.h"
#include "tests/support/paths.h"

#include <QDir>
#include <QTest>
#include <nlohmann/json.hpp>

using namespace espalier;
using nlohmann::json;

namespace {

json stored(const QString& name) {
  return parseReadable(
      readFile(test::sourcePath("tests/workspace/released/" + name).toStdString()));
}

FileDescription migrated(const json& workspace) {
  return migrateFormat1Model(workspace["model"]["file"], workspace["input"]["text"]);
}

QString squeezed(const std::string& code) {
  return QString::fromStdString(code).simplified().remove(' ');
}

void compareWithText(const StatementDescription& statement, const json& old) {
  const std::string expanded = old["expanded"];
  QCOMPARE(statement.body != nullptr, !expanded.empty());
  if (!statement.body)
    return;
  QCOMPARE(squeezed(toCStatement(*statement.body)), squeezed(expanded));
  if (!old["hidesNames"])
    QCOMPARE(squeezed(toCStatement(*statement.body, Spelling::User)), squeezed(old["typed"]));
  for (std::size_t at = 0; at < statement.accesses.size(); ++at) {
    const json& span = old["accesses"][at]["expanded"];
    const Expr* node = findReference(*statement.body, statement.accesses[at].reference);
    QCOMPARE(node != nullptr, !span.is_null());
    if (!node)
      continue;
    Expr element = *node;
    element.parenthesized = false;
    QCOMPARE(squeezed(toC(element)),
             squeezed(expanded.substr(0, span["end"]).substr(span["begin"])));
  }
}

} // namespace

class Format1ModelTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void treesPrintAsTheStoredText_data() {
    QTest::addColumn<QString>("name");
    for (const QString& name :
         QDir(test::sourcePath("tests/workspace/released")).entryList({"*.espalier"}))
      QTest::newRow(qPrintable(name)) << name;
  }
  void treesPrintAsTheStoredText() {
    QFETCH(QString, name);
    const json workspace = stored(name);
    const FileDescription file = migrated(workspace);
    for (std::size_t number = 0; number < file.regions.size(); ++number) {
      const RegionDescription& region = file.regions[number];
      const json& old = workspace["model"]["file"]["regions"][number];
      for (std::size_t at = 0; at < region.variables.size(); ++at)
        QCOMPARE(squeezed(declarationOf(region.variables[at].type, "$")),
                 squeezed(old["variables"][at]["declarator"]).replace("__restrict", "restrict"));
      for (std::size_t at = 0; at < region.arrays.size(); ++at) {
        QCOMPARE(squeezed(toC(region.arrays[at].element)), squeezed(old["arrays"][at]["element"]));
        QCOMPARE(region.arrays[at].element.type.name, old["arrays"][at]["type"].get<std::string>());
      }
      for (std::size_t at = 0; at < region.statements.size(); ++at)
        compareWithText(region.statements[at], old["statements"][at]);
    }
  }

  void itExportsWithoutItsHeader() {
    const QString path = test::sourcePath("tests/workspace/released/system_header.espalier");
    const test::Scratch scratch;
    const QString code = scratch.path("counts.c");
    const test::Finished exported =
        test::runEspalier({"export", path, "--function", "counts", "--format", "c", "-o", code});
    QVERIFY2(exported.exit == 0, qPrintable(exported.err));
    const test::Finished built =
        test::runProgram("clang-" ESPALIER_LLVM_VERSION, {"-fsyntax-only", "-fopenmp", code});
    QVERIFY2(built.exit == 0, qPrintable(built.err));
    const QString source =
        test::runEspalier({"export", path, "--function", "sums", "--format", "source", "--force"})
            .out;
    QVERIFY2(source.contains("#include <conf.h>") && source.contains("i_tile"), qPrintable(source));
  }

  void typesComeFromTheStoredPrelude() {
    const FileDescription file = migrated(stored("system_header.espalier"));
    const RegionDescription& sums = file.regions.at(0);
    QCOMPARE((*sums.statements.at(1).body)[1].type.name, "float");  // t = twice(A[i][j])
    QCOMPARE((*sums.statements.at(2).body)[1].type.name, "double"); // s += sqrt(t) + ...
    QCOMPARE(sums.parameters.at(0).code.type.name, "int");          // g->n
    const auto pointers = [](const RegionDescription& region, const char* label) {
      return pointersOn(std::ranges::find(region.arrays, label, &ArrayInfo::label)->element).size();
    };
    QCOMPARE(pointers(sums, "g->cells"), 2U);
    QCOMPARE(pointers(file.regions.at(1), "g->hits"), 1U);
  }
};

QTEST_GUILESS_MAIN(Format1ModelTest)
#include "format1_model_test.moc"
