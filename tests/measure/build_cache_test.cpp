#include "core/measure/build_cache.h"
#include "core/target/executor.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"

#include <QScopeGuard>
#include <QTest>

#include <filesystem>

using namespace espalier;
using namespace espalier::test;

/// Each test builds a program whose exit code tells what it was built from.
class BuildCacheTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void init();
  void cleanup();

  void changedHeaderIsSeen_data();
  void changedHeaderIsSeen();
  void headerThatHidesAnotherIsSeen();
  void headerThatAppearsIsSeen();
  void changedResponseFileIsSeen();
  void changedLibraryIsSeen_data();
  void changedLibraryIsSeen();
  void changedCompilerIsSeen();
  void damagedEntryIsRebuilt_data();
  void damagedEntryIsRebuilt();

private:
  /// In `flags`, ~ stands for the test's folder.
  QString built(const std::string& code, const QString& flags, const std::string& compiler = "gcc");
  int exitOf(const std::string& code, const QString& flags, const std::string& compiler = "gcc");
  void makeLibrary(const QString& name, int value);

  std::optional<Scratch> home_;
};

namespace {

const std::string returnsValue = "int main(void) { return VALUE; }\n";
const std::string includesValue = "#include <value.h>\n" + returnsValue;

/// The number of its inode, which changes when the file is built again.
QString inodeOf(const QString& path) {
  return asText(localExecutor()->stamps({path.toStdString()}).front()).section(' ', 0, 0);
}

} // namespace

void BuildCacheTest::init() {
  home_.emplace();
  qputenv("XDG_CACHE_HOME", home_->path("cache").toUtf8());
}

void BuildCacheTest::cleanup() {
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH"})
    qunsetenv(variable);
}

QString BuildCacheTest::built(const std::string& code, const QString& flags,
                              const std::string& compiler) {
  BuildJob job{"the program", compiler, {"main.c", "-w"}, {{"main.c", code}}};
  for (QString flag : flags.split(' ', Qt::SkipEmptyParts))
    job.arguments.push_back(flag.replace("~", home_->path("user")).toStdString());
  return asText(buildAll(*localExecutor(), {job}, {}).front().path);
}

int BuildCacheTest::exitOf(const std::string& code, const QString& flags,
                           const std::string& compiler) {
  return runProgram(built(code, flags, compiler), {}).exit;
}

void BuildCacheTest::makeLibrary(const QString& name, int value) {
  const QString source = home_->write("value.c", "int value = " + QByteArray::number(value) + ";");
  const QString library = home_->path("user/" + name);
  QDir().mkpath(QFileInfo(library).path());
  QCOMPARE(runProgram("gcc", {"-c", source, "-o", home_->path("value.o")}).exit, 0);
  QCOMPARE(runProgram("ar", {"rcs", library, home_->path("value.o")}).exit, 0);
}

void BuildCacheTest::changedHeaderIsSeen_data() {
  QTest::addColumn<QString>("flags");
  QTest::addColumn<QByteArray>("variable");
  for (const char* flags : {"-g -I~", "-isystem ~", "-idirafter ~", "-include ~/value.h",
                            "-imacros ~/value.h", "-Wp,-I~"})
    QTest::newRow(flags) << flags << QByteArray();
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH"})
    QTest::newRow(variable) << "" << QByteArray(variable);
}

void BuildCacheTest::changedHeaderIsSeen() {
  QFETCH(QString, flags);
  QFETCH(QByteArray, variable);
  if (!variable.isEmpty())
    qputenv(variable, home_->path("user").toUtf8());
  const std::string code = flags.endsWith(".h") ? returnsValue : includesValue;
  for (const char* compiler : {"gcc", "clang-" ESPALIER_LLVM_VERSION}) {
    const std::string header = home_->write("user/value.h", "#define VALUE 1\n").toStdString();
    const auto modified = std::filesystem::last_write_time(header);
    const QString first = built(code, flags, compiler);
    const QString inode = inodeOf(first);
    QCOMPARE(runProgram(first, {}).exit, 1);
    QCOMPARE(inodeOf(built(code, flags, compiler)), inode);
    // Neither its size nor its time gives the change away.
    home_->write("user/value.h", "#define VALUE 2\n");
    std::filesystem::last_write_time(header, modified);
    QCOMPARE(exitOf(code, flags, compiler), 2);
  }
}

void BuildCacheTest::headerThatHidesAnotherIsSeen() {
  const QString flags = "-isystem ~/first -isystem ~/second";
  home_->write("user/second/value.h", "#define VALUE 1\n");
  QCOMPARE(exitOf(includesValue, flags), 1);
  home_->write("user/first/value.h", "#define VALUE 2\n");
  QCOMPARE(exitOf(includesValue, flags), 2);
  QVERIFY(QDir(home_->path("user")).removeRecursively());
  ESPALIER_CONTAINS(messageOf<RunError>([&] { built(includesValue, flags); }),
                    "value.h: No such file");
}

void BuildCacheTest::headerThatAppearsIsSeen() {
  const std::string code =
      "#if __has_include(<value.h>)\n#define VALUE 2\n#else\n#define VALUE 1\n#endif\n" +
      returnsValue;
  home_->write("user/other.h", "");
  QCOMPARE(exitOf(code, "-I~"), 1);
  home_->write("user/value.h", "");
  QCOMPARE(exitOf(code, "-I~"), 2);
}

void BuildCacheTest::changedResponseFileIsSeen() {
  const std::string code = "int main(void) { int x = 1; return __builtin_constant_p(x); }\n";
  home_->write("user/outer", '@' + home_->write("user/inner", "-O0").toUtf8());
  QCOMPARE(exitOf(code, "@~/outer"), 0);
  home_->write("user/inner", "-O2");
  QCOMPARE(exitOf(code, "@~/outer"), 1);
}

void BuildCacheTest::changedLibraryIsSeen_data() {
  QTest::addColumn<QString>("flags");
  QTest::addColumn<QString>("changed");
  QTest::newRow("by path") << "~/b/libvalue.a" << "b";
  QTest::newRow("by name") << "-L~/a -L~/b -lvalue" << "b";
  QTest::newRow("hidden by a new one") << "-L ~/a -L ~/b -lvalue" << "a";
  QTest::newRow("hidden through -Wl") << "-Wl,-L,~/a,-L,~/b -lvalue" << "a";
  QTest::newRow("through LIBRARY_PATH") << "-lvalue" << "b";
}

void BuildCacheTest::changedLibraryIsSeen() {
  QFETCH(QString, flags);
  QFETCH(QString, changed);
  if (!flags.contains('~'))
    qputenv("LIBRARY_PATH", home_->path("user/b").toUtf8());
  const std::string code = "extern int value;\nint main(void) { return value; }\n";
  makeLibrary("b/libvalue.a", 1);
  QCOMPARE(exitOf(code, flags), 1);
  makeLibrary(changed + "/libvalue.a", 2);
  QCOMPARE(exitOf(code, flags), 2);
}

/// The compiler on the PATH stays as it is, and only the one that it calls changes.
void BuildCacheTest::changedCompilerIsSeen() {
  const auto script = [&](const QString& name, const QString& command) {
    const QString path = home_->write(name, "#!/bin/sh\nexec " + command.toUtf8() + " \"$@\"\n");
    QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    return path;
  };
  const std::string code = "int main(void) { int x = 1; return __builtin_constant_p(x); }\n";
  script("bin/wrapped-cc", script("inner", "gcc -O0"));
  const QByteArray path = qgetenv("PATH");
  const auto restore = qScopeGuard([&] { qputenv("PATH", path); });
  qputenv("PATH", home_->path("bin").toUtf8() + ':' + path);
  QCOMPARE(exitOf(code, "", "wrapped-cc"), 0);
  script("inner", "gcc -O2");
  QCOMPARE(exitOf(code, "", "wrapped-cc"), 1);
}

void BuildCacheTest::damagedEntryIsRebuilt_data() {
  QTest::addColumn<QString>("pattern");
  QTest::addColumn<QString>("damage");
  for (const char* pattern : {"*.out", "*.record"})
    for (const char* damage :
         {"cut short", "emptied", "overwritten", "no permissions", "removed", "a folder"})
      QTest::addRow("%s %s", pattern, damage) << pattern << damage;
  QTest::newRow("not executable") << "*.out" << "not executable";
}

void BuildCacheTest::damagedEntryIsRebuilt() {
  QFETCH(QString, pattern);
  QFETCH(QString, damage);
  const BuildJob job{"the program",
                     "gcc",
                     {"main.c"},
                     {{"main.c", "#warning kept\nint main(void) { return 5; }\n"}}};
  const QString path = asText(buildAll(*localExecutor(), {job}, {}).front().path);
  const QFileInfoList files = QFileInfo(path).dir().entryInfoList({pattern});
  QCOMPARE(files.size(), 1);
  QFile file(files.front().filePath());
  if (damage == "cut short" || damage == "emptied") {
    QVERIFY(file.resize(damage == "emptied" ? 0 : file.size() / 2));
  } else if (damage == "overwritten") {
    QVERIFY(file.open(QIODevice::ReadWrite) && file.seek(40));
    file.write(QByteArray(file.size() - 40, 'x'));
    file.close();
  } else if (damage == "no permissions" || damage == "not executable") {
    QVERIFY(
        file.setPermissions(damage == "not executable" ? QFile::ReadOwner : QFile::Permissions()));
  } else {
    QVERIFY(file.remove());
    if (damage == "a folder")
      QVERIFY(QDir().mkpath(file.fileName() + "/inside"));
  }
  const Built again = buildAll(*localExecutor(), {job}, {}).front();
  QCOMPARE(runProgram(asText(again.path), {}).exit, 5);
  ESPALIER_CONTAINS(again.messages, "kept");
}

QTEST_GUILESS_MAIN(BuildCacheTest)
#include "build_cache_test.moc"
