#include "core/lesson/lessons.h"
#include "tests/support/cli.h"
#include "tests/support/paths.h"

#include <QTest>

using namespace espalier;

class LessonsTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void theSolutionPassesAndTheWrongAnswerDoesNot_data();
  void theSolutionPassesAndTheWrongAnswerDoesNot();
  void goalsJudgeTheResultAndNotTheRoute_data();
  void goalsJudgeTheResultAndNotTheRoute();
  void aBrokenLessonIsRefusedAtItsLine_data();
  void aBrokenLessonIsRefusedAtItsLine();
};

void LessonsTest::theSolutionPassesAndTheWrongAnswerDoesNot_data() {
  QTest::addColumn<QString>("path");
  QVERIFY(builtInLessons().size() >= 9);
  for (const Lesson& lesson : builtInLessons())
    QTest::newRow(lesson.title.c_str())
        << test::sourcePath("resources" + QString::fromStdString(lesson.path).mid(1));
}

void LessonsTest::theSolutionPassesAndTheWrongAnswerDoesNot() {
  QFETCH(QString, path);
  const Lesson lesson = readLesson(path.toStdString());
  Engine engine(load(lesson.kernel), 0, 120);
  for (const LessonTask& task : lesson.tasks) {
    QVERIFY(!task.hints.empty() && !task.wrong.empty());
    QVERIFY2(checkTask(engine, task.solution, task).met, task.text.c_str());
    QVERIFY2(!checkTask(engine, task.wrong, task).met, task.text.c_str());
    QVERIFY2(!checkTask(engine, {}, task).met, task.text.c_str());
  }
}

void LessonsTest::goalsJudgeTheResultAndNotTheRoute_data() {
  QTest::addColumn<QString>("goal");
  QTest::addColumn<QString>("steps");
  QTest::addColumn<bool>("met");
  QTest::newRow("hoisted") << "parallel S outer" << "hoist j\nparallel j" << true;
  QTest::newRow("through tiles") << "parallel S outer"
                                 << "tile i 4 4\ninterchange i_tile j_tile\nparallel j_tile"
                                 << true;
  QTest::newRow("illegal") << "parallel S outer" << "parallel i" << false;
  QTest::newRow("one iteration") << "parallel S" << "tile i 1\nparallel i" << false;
  QTest::newRow("strips") << "tiled S 2" << "tile j 4\ntile i 4" << false;
  QTest::newRow("strips, then moved")
      << "tiled S 2" << "tile j 4\ntile i 4\ninterchange i j_tile" << true;
  QTest::newRow("backward") << "contiguous S" << "reverse j" << true;
  QTest::newRow("by columns") << "contiguous S" << "interchange i j" << false;
}

void LessonsTest::goalsJudgeTheResultAndNotTheRoute() {
  QFETCH(QString, goal);
  QFETCH(QString, steps);
  QFETCH(bool, met);
  Engine engine(
      load({"t.isl", "domain: \"[n] -> { S[i, j] : 0 < i < n and 0 <= j < n }\"\n"
                     "reads: \"{ S[i, j] -> A[i - 1, j] }\"\n"
                     "writes: \"{ S[i, j] -> A[i, j] }\"\n"
                     "child: { schedule: \"[{ S[i, j] -> [(i)] }, { S[i, j] -> [(j)] }]\" }"}),
      0, 120);
  QCOMPARE(checkTask(engine, parseRecipe(steps.toStdString()), {.goals = {goal.toStdString()}}).met,
           met);
}

void LessonsTest::aBrokenLessonIsRefusedAtItsLine_data() {
  QTest::addColumn<QByteArray>("text");
  QTest::addColumn<QString>("message");
  const QByteArray start = "\xEF\xBB\xBFtitle: T\r\nkernel: k\r\ntasks:\r\n- text: t\r\n";
  QTest::newRow("empty") << QByteArray() << ":1: expected the keys";
  QTest::newRow("no goals") << start << ":4: the key 'goals' is missing";
  QTest::newRow("unknown goal") << start + "  goals: [fast S0]\n" << ":5: 'fast S0' is not a goal";
  QTest::newRow("unknown key") << start + "  hint: h\n" << ":5: unknown key 'hint'";
  QTest::newRow("colon") << start + "  goals: illegal\n  hints:\n  - Try: this\n"
                         << ":7: this value has the wrong form";
}

void LessonsTest::aBrokenLessonIsRefusedAtItsLine() {
  QFETCH(QByteArray, text);
  QFETCH(QString, message);
  const test::Scratch scratch;
  try {
    readLesson(scratch.write("t.lesson", text).toStdString());
    QFAIL("it was read");
  } catch (const InputError& error) {
    QVERIFY2(QString(error.what()).contains("t.lesson" + message), error.what());
  }
}

QTEST_GUILESS_MAIN(LessonsTest)
#include "lessons_test.moc"
