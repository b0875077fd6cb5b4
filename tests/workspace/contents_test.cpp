// What a saved workspace holds of the user's files, and what still works without the rest.

#include "core/load/excerpt.h"
#include "core/load/files.h"
#include "core/model/json_bytes.h"
#include "core/publish/output.h"
#include "core/publish/sharing.h"
#include "core/workspace/readable_json.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"
#include "tests/support/paths.h"

#include <QDir>
#include <QTest>

using namespace espalier;
using namespace espalier::test;

namespace {

const QByteArray source = R"(// SECRET comment
#include "../inc/grid.h"
#include <vendor.h>
static const char *key = API_KEY;
int check(void) { return key[0] + secretOfHeader(); /* SECRET body */ }
void k(int n, real A[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++)
      A[i][j] = A[i - 1][j + 1] * SCALE + STEP + BIAS;
}
int main(void) { static real A[20][20]; k(20, A); }
)";

class Project : public Scratch {
public:
  Project() {
    write("p/src/k.c", source);
    write("p/inc/grid.h", "#ifndef GRID\n#define GRID\n#define PASSWORD \"SECRET\"\n"
                          "typedef double real;\n#define STEP 1\n"
                          "static int secretOfHeader(void) { return 'SECRET'; }\n#endif\n");
    write("p/vendor/vendor.h", "#define BIAS 2\n#define LICENCE \"SECRET\"\n");
  }

  std::shared_ptr<const Input> input(bool viaIr = false) const {
    return load({.path = at("p/src/k.c"),
                 .flags = {"-isystem", at("p/vendor"), "-DSCALE=3", "-DAPI_KEY=\"SECRET\""},
                 .viaIr = viaIr});
  }

  /// Saves it as p/w.espalier, and returns what is said of that.
  std::string save(const std::shared_ptr<const Input>& input) const {
    return saveForSharing({input}, at("p/w.espalier"));
  }

  /// Moves the workspace away, and removes all else.
  std::string handOn() const {
    QFile::rename(path("p/w.espalier"), path("w.espalier"));
    QDir(path("p")).removeRecursively();
    return at("w.espalier");
  }

  std::string at(const QString& name) const { return path(name).toStdString(); }
};

/// Changes the JSON of a workspace, and seals it as `sealed` would be.
void rewrite(const std::string& path,
             const std::function<nlohmann::json(nlohmann::json&)>& change) {
  nlohmann::json json = parseReadable(readFile(path));
  const nlohmann::json sealed = change(json);
  json["seal"] = digestOf(dumpBytes(sealed));
  writeAtomically(path, dumpReadable(json));
}

} // namespace

class ContentsTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void nothingUnneededIsStored_data() {
    QTest::addColumn<bool>("viaIr");
    QTest::newRow("C") << false;
    QTest::newRow("through IR") << true;
  }

  void nothingUnneededIsStored() {
    QFETCH(bool, viaIr);
    const Project project;
    QCOMPARE(
        project.save(project.input(viaIr)),
        "The workspace holds the part of k.c that its regions and their callers need; the needed "
        "parts of grid.h, vendor.h; the value of -DSCALE; and the steps, settings and timings.");
    const std::string saved = project.handOn();
    const QString text = asText(readFile(saved));
    QVERIFY2(!text.contains("secret", Qt::CaseInsensitive), qPrintable(text));
    QVERIFY2(!text.contains(QDir(project.path("")).dirName()), qPrintable(text));
    QCOMPARE(openWorkspace(saved).input->file.regions.at(0).lines.first, 7);
    const Finished run =
        runEspalier({"run", asText(saved), "-e", "reverse j", "--param", "n=9", "--verify-only"});
    QVERIFY2(run.exit == 0, qPrintable(run.err));
  }

  void theModelIsMadeAgainFromTheStoredText_data() { nothingUnneededIsStored_data(); }

  void theModelIsMadeAgainFromTheStoredText() {
    QFETCH(bool, viaIr);
    const Project project;
    project.save(project.input(viaIr));
    const std::string saved = project.handOn();
    rewrite(saved, [](nlohmann::json& json) {
      json["model"]["version"] = 0;
      json["model"]["file"] = {{"regions", {"of another shape"}}};
      return nlohmann::json{json["input"], json["model"]};
    });
    QCOMPARE(openWorkspace(saved).input->file.regions.at(0).depth, 2);
  }

  /// Format 1 did not store such headers, so only its model can tell that BIAS is 2.
  void formatOneOpensWithoutAHeaderOfIsystem() {
    const Finished written = runEspalier(
        {"export", sourcePath("tests/workspace/format1_isystem.espalier"), "--format", "c"});
    ESPALIER_CONTAINS(written.out + written.err, "i--");
    ESPALIER_CONTAINS(written.out, "x[i] += 2;");
  }

  void theFileOnDiskSuppliesTheRestOfTheSource() {
    const Project project;
    project.save(project.input());
    QVERIFY(QDir().rename(project.path("p"), project.path("moved")));
    const QString saved = project.path("moved/w.espalier");
    const QString file = project.path("moved/src/k.c");
    const QStringList options = {"-e", "reverse j", "--format", "source"};
    const Finished direct = runEspalier(
        QStringList{"export", file} + options +
        QStringList{"--", "-I", project.path("moved/vendor"), "-DSCALE=3", "-DAPI_KEY=0"});
    ESPALIER_CONTAINS(direct.out, "SECRET body");
    // The helpers may stand elsewhere, as the workspace knows only the declarations that it needs.
    const auto sortedLines = [](const QString& text) {
      QStringList lines = text.split('\n', Qt::SkipEmptyParts);
      lines.sort();
      return lines;
    };
    QCOMPARE(sortedLines(runEspalier(QStringList{"export", saved} + options).out),
             sortedLines(direct.out));

    project.write("moved/src/k.c", source + "int later;\n");
    const Finished part = runEspalier(QStringList{"export", saved} + options);
    QVERIFY(part.out.startsWith("// NOTE: This is only the part of") &&
            !part.out.contains("SECRET"));
    QCOMPARE(runEspalier(QStringList{"export", saved, "-o", file} + options).exit, 2);
    const std::shared_ptr<const Input> excerpt = openWorkspace(saved.toStdString()).input;
    QVERIFY_THROWS_EXCEPTION(Error, saveSource(excerpt->text, *excerpt, file.toStdString()));
    ESPALIER_CONTAINS(readFile(file.toStdString()), "int later;");
  }

  void unchangedFilesOpenWhole() {
    const Project project;
    const QByteArray text = "#define API_KEY 0\n" + source;
    project.write("p/src/k.c", text);
    project.save(load(
        {.path = project.at("p/src/k.c"), .flags = {"-I" + project.at("p/vendor"), "-DSCALE=3"}}));
    QCOMPARE(openWorkspace(project.at("p/w.espalier")).input->text, text.toStdString());
    project.write("p/vendor/vendor.h", "#define BIAS 77\n");
    const std::shared_ptr<const Input> input = openWorkspace(project.at("p/w.espalier")).input;
    QVERIFY(input->isExcerpt());
    ESPALIER_CONTAINS(input->file.headers.at(1).text, "BIAS 2");
  }

  void typedTextIsKeptWholeAndCanBeEditedAgain() {
    const Project project;
    const std::string typed = source.toStdString() + "void typedInTheWindow(void) {}\n";
    ESPALIER_CONTAINS(project.save(loadAgain(*project.input(), typed)), "all of k.c");
    const std::shared_ptr<const Input> input = openWorkspace(project.handOn()).input;
    QCOMPARE(input->text, typed);
    QVERIFY(!asText(input->file.headers.at(0).text).contains("PASSWORD"));
    QCOMPARE(loadAgain(*input, "\n" + typed)->file.regions.at(0).lines.first, 8);
  }

  void aDraftKeepsTheHeadersThatItMayNeed() {
    const Project project;
    Workspace workspace{project.input()};
    workspace.draft = source.toStdString() + "const char *word = PASSWORD;\n";
    saveForSharing(workspace, project.at("p/w.espalier"));
    const Workspace opened = openWorkspace(project.handOn());
    QCOMPARE(loadAgain(*opened.input, opened.draft.value())->file.regions.size(), 1);
  }

  void anExcerptKeepsWhatTheRegionsNeed_data() {
    QTest::addColumn<QString>("before");
    QTest::addColumn<QString>("kept");
    QTest::newRow("pasted name") << "#define V1 5\n#define J(a, b) a##b\n#define N J(V, 1)"
                                 << "V1 5";
    QTest::newRow("enumerator") << "typedef struct { enum { M, N } e; } T;" << "enum { M, N }";
    QTest::newRow("for another compiler")
        << "#ifdef __clang__\nenum { N = 4 };\n#else\nenum { N = 2 + 2 };\n#endif" << "2 + 2";
    QTest::newRow("for the system")
        << "#define NDEBUG\n#include <assert.h>\n#define N 4" << "NDEBUG";
    QTest::newRow("defined in a function") << "void secret(void) {\n#define N 4\n}" << "define N 4";
    QTest::newRow("continued lines") << "#define SECRET \\\n 1\n#define N \\\n 4" << "N \\\n 4";
    QTest::newRow("written elsewhere")
        << "static int size = 4;\nvoid grow(void) { size++; }\n#define N size" << "size = 4";
    QTest::newRow("#if 0") << "#if 0\nit's secret, f\n#endif\n#define N 4" << "N 4";
  }

  void anExcerptKeepsWhatTheRegionsNeed() {
    QFETCH(QString, before);
    QFETCH(QString, kept);
    const auto input = loadText(
        "k.c", "int secret1;\r\n" + before.toStdString() +
                   "\nvoid f(int *x) { for (int i = 0; i < N; i++) x[i] = 0; } int secret2;\n");
    const auto excerpt = excerptOf(input, true);
    ESPALIER_CONTAINS(excerpt->text, kept);
    QVERIFY2(!asText(excerpt->text).contains("secret", Qt::CaseInsensitive), excerpt->text.c_str());
    QCOMPARE(excerpt->file.regions.at(0).lines.first, input->file.regions.at(0).lines.first);
  }
};

QTEST_GUILESS_MAIN(ContentsTest)
#include "contents_test.moc"
