#include "tests/support/c_input.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"

#include <QDir>
#include <QTest>

using namespace espalier;

namespace {

using Flags = std::vector<std::string>;

/// A project whose one loop runs to N, which is 1 unless the command says otherwise.
class Project : public test::Scratch {
public:
  Project() {
    write("src/k.c", "#ifdef _OPENMP\n#define N 5\n#elif !defined N\n#define N 1\n#endif\n"
                     "void f(int *x) { for (int i = 0; i < N; i++) x[i] = 0; }\n");
    write("build/n.h", "#define N 7\n");
    write("build/outer.rsp", "-Wall @inner.rsp");
    write("build/inner.rsp", "\"-DN=(3 + 3)\"\r\n");
  }

  std::shared_ptr<const Input> loadWith(const QString& flags, const QString& folder = "build",
                                        const std::string& compiler = "gcc") const {
    const nlohmann::json database = {
        {{"directory", path(folder).toStdString()},
         {"file", path("src/k.c").toStdString()},
         {"command", "ccache " + compiler + " " + flags.toStdString() + " -o k.o -c ../src/k.c"}}};
    write("compile_commands.json", QByteArray::fromStdString(database.dump()));
    return load({.path = path("src/k.c").toStdString()});
  }
};

} // namespace

class CompileCommandsTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void everySpellingIsUnderstood_data() {
    QTest::addColumn<int>("size");
    QTest::newRow("@outer.rsp") << 6;
    QTest::newRow("-Wp,-DN=2,-DM") << 2;
    QTest::newRow("-Wp,-D,N=2 -Wp,-MD,k.d") << 2;
    QTest::newRow("-Xpreprocessor -DN=3") << 3;
    QTest::newRow("--define-macro N=4") << 4;
    QTest::newRow("-Xclang -include -Xclang n.h") << 7;
    QTest::newRow("--include=n.h") << 7;
    QTest::newRow("--imacros n.h") << 7;
    QTest::newRow("-fopenmp=libomp") << 5;
    QTest::newRow("-fopenmp -fno-openmp") << 1;
    QTest::newRow("-fno-openmp -fopenmp") << 5;
    QTest::newRow("-Wp,-MD,k.d,-DN=2") << 2;
    QTest::newRow("-O2 -g -Wall -Werror -Wlogical-op -fPIC -MD -MT k.o -MF k.d -pipe -lm") << 1;
  }

  void everySpellingIsUnderstood() {
    QFETCH(int, size);
    const std::shared_ptr<const Input> input = Project().loadWith(QTest::currentDataTag());
    QCOMPARE(test::iterationsIn(*input), size);
    QCOMPARE(input->notes, Flags());
  }

  void aDroppedFlagThatCouldMatterIsNamed_data() {
    QTest::addColumn<QString>("flag");
    for (const char* flag :
         {"-march=no-such-processor", "-fplan9-extensions", "-m32", "@missing", "-fpack-struct=2",
          "--sysroot=/nowhere", "-std=c++17", "-nostdinc", "-Ofast"})
      QTest::newRow(flag) << flag;
  }

  void aDroppedFlagThatCouldMatterIsNamed() {
    QFETCH(QString, flag);
    const std::shared_ptr<const Input> input = Project().loadWith(flag + " -DN=2");
    QCOMPARE(input->flags, Flags{"-DN=2"});
    QCOMPARE(input->notes.size(), 1);
    ESPALIER_CONTAINS(input->notes[0], ": " + flag + ".");
  }

  void theCompilersNameCounts() {
    const Project project;
    QCOMPARE(test::iterationsIn(*project.loadWith("/nologo /DN=7 /U M", "build", "clang-cl")), 7);
    ESPALIER_CONTAINS(project.loadWith("", "build", "g++")->notes.at(0), "-x c++ (implied by g++)");
    QCOMPARE(project.loadWith("-x c", "build", "g++")->notes, Flags());
  }

  void noFlagRunsCodeOrWritesFiles() {
    const Project project;
    const QString out = project.path("out");
    project.write("build/bad.rsp", "-fplugin=none.so -MJ " + out.toUtf8());
    const std::shared_ptr<const Input> input = project.loadWith(
        QString("@bad.rsp -Xclang -load -Xclang none.so -Wp,-MD,%1 -Wp,-dependency-file,%1 "
                "--config=none.cfg -B. -Xclang -include-pch -Xclang n.pch")
            .arg(out));
    QVERIFY(!QFile::exists(out));
    QCOMPARE(input->flags, Flags());
    ESPALIER_CONTAINS(input->notes.at(0), "-load none.so");
  }

  void dotsLeadAboveTheTargetOfALinkedFolder() {
    const Project project;
    project.write("inc/size.h", "#define N 8\n");
    project.write("elsewhere/inc/size.h", "#define N 9\n");
    project.write("elsewhere/real/file", "");
    QVERIFY(QFile::link(project.path("elsewhere/real"), project.path("linked")));
    QCOMPARE(test::iterationsIn(*project.loadWith("-I../inc -include size.h", "linked")), 9);
  }
};

QTEST_GUILESS_MAIN(CompileCommandsTest)
#include "compile_commands_test.moc"
