#include "core/engine/figures.h"
#include "core/engine/locality.h"
#include "core/engine/step_line.h"
#include "core/figure/locality_scene.h"
#include "core/lesson/checking.h"
#include "core/lesson/handout.h"
#include "core/load/files.h"
#include "core/session/lesson_work.h"
#include "tests/support/cli.h"
#include "tests/support/paths.h"

#include <QTest>

#include <sys/stat.h>

using namespace espalier;

namespace {

const QByteArray exercise = R"(# The secret is a factor of two.
title: Steep
kernel: |
  void steep(int n, double A[n][n]) {
    for (int i = 1; i < n; i++)
      for (int j = 0; j < n - 2; j++)
        A[i][j] = A[i - 1][j + 2] + 1;
  }
tasks:
  - text: Break it.
    goals: [illegal]
    solution: [reverse i]
  - text: Tile it.
    goals: [tiled S0 2]
    hints: [Look at the arrows., "Try `skew  j i 2`.", "Or `skew j i 3`."]
    solution: [skew j i 2, tile i 3 3]
    wrong: [tile i 3 3]
  - question: What shape have the tiles?
    answer: [parallelogram, rhomboid]
    done: Each is a parallelogram.
)";

const Lesson& builtIn(const std::string& title) {
  return *std::ranges::find(builtInLessons(), title, &Lesson::title);
}

/// A workspace with one branch and nothing else, in which every step claims to be legal.
QByteArray handedIn(const Steps& steps, const std::string& answer = "") {
  nlohmann::json states = {{{"parent", -1}, {"step", ""}}};
  for (const std::string& step : steps)
    states.push_back(
        {{"parent", states.size() - 1}, {"step", step}, {"verdict", {{"kind", "legal"}}}});
  const nlohmann::json file = {
      {"espalier", 2},
      {"region", 0},
      {"input", {{"path", "steep.c"}, {"text", "#error this must not be compiled"}}},
      {"histories", {{{"region", 0}, {"current", 0}, {"states", states}}}},
      {"lesson", {{"title", "Steep"}, {"met", {0, 1, 2}}, {"answers", {"", "", answer}}}}};
  return QByteArray::fromStdString(file.dump());
}

/// The column `met`, as letters: "ynn".
QString metColumn(const QString& csv) {
  QString letters;
  for (const auto& match : QRegularExpression(R"(,\d+,(y|n)(es|o),)").globalMatch(csv))
    letters += match.captured(1);
  return letters;
}

} // namespace

class LessonsTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void theSolutionPassesAndTheWrongAnswerDoesNot_data();
  void theSolutionPassesAndTheWrongAnswerDoesNot();
  void goalsJudgeTheResultAndNotTheRoute_data();
  void goalsJudgeTheResultAndNotTheRoute();
  void aBrokenLessonIsRefusedAtItsLine_data();
  void aBrokenLessonIsRefusedAtItsLine();
  void theNumbersInTheTextAreThoseOfTheGoalAndTheFigure_data();
  void theNumbersInTheTextAreThoseOfTheGoalAndTheFigure();
  void aMissFlashesOnlyInTheOrderThatHasIt();
  void anIllegalOrderShowsItsWrongValue_data();
  void anIllegalOrderShowsItsWrongValue();
  void aSpeedUpCountsOnlyIfItIsVerifiedAndClear();
  void answersAreComparedByMeaning();
  void checkingNoticesATaskThatIsMetAlready();
  void theStudentsCopyGivesNothingAway();
  void aWorkspaceHoldsOnlyTheStudentsCopy();
  void gradingTrustsOnlyStepsAndAnswers();
  void gradingSaysWhyASpeedUpIsMissing();
  void gradingGoesOnPastBrokenAndEndlessFiles();
  void namesStayTextInASpreadsheet();
};

void LessonsTest::theSolutionPassesAndTheWrongAnswerDoesNot_data() {
  QTest::addColumn<QString>("path");
  QVERIFY(builtInLessons().size() >= 15);
  for (const Lesson& lesson : builtInLessons())
    QTest::newRow(lesson.title.c_str())
        << test::sourcePath("resources" + QString::fromStdString(lesson.path).mid(1));
}

void LessonsTest::theSolutionPassesAndTheWrongAnswerDoesNot() {
  QFETCH(QString, path);
  const Lesson lesson = readLesson(path.toStdString());
  Engine engine(load(lesson.kernel), 0, 120);
  for (const LessonTask& task : lesson.tasks) {
    QVERIFY(!task.hints.empty());
    QCOMPARE(task.answers.empty(), task.question.empty());
    if (task.goals.empty())
      continue;
    const auto meets = [&](const Steps& steps) {
      return checkGoals(engine, lesson, task, {steps});
    };
    // Nothing is timed here, so a speed-up is left to `check-lesson`.
    QVERIFY2(meets(task.solution).metButForSpeed, task.text.c_str());
    QVERIFY2(!task.wrong.empty() && !meets(task.wrong).met, task.text.c_str());
    QVERIFY2(!meets({}).met, task.text.c_str());
  }
}

void LessonsTest::goalsJudgeTheResultAndNotTheRoute_data() {
  QTest::addColumn<QString>("goal");
  QTest::addColumn<QString>("steps");
  QTest::addColumn<bool>("met");
  QTest::newRow("hoisted") << "parallel S outer" << "hoist j; parallel j" << true;
  QTest::newRow("through tiles") << "parallel S outer"
                                 << "tile i 4 4; interchange i_tile j_tile; parallel j_tile"
                                 << true;
  QTest::newRow("illegal") << "parallel S outer" << "parallel i" << false;
  QTest::newRow("one iteration") << "parallel S" << "tile i 1; parallel i" << false;
  QTest::newRow("strips") << "tiled S 2" << "tile j 4; tile i 4" << false;
  QTest::newRow("strips, then moved")
      << "tiled S 2" << "tile j 4; tile i 4; interchange i j_tile" << true;
  QTest::newRow("backward") << "contiguous S" << "reverse j" << true;
  QTest::newRow("by columns") << "contiguous S" << "interchange i j" << false;
  QTest::newRow("at its depth") << "parallel S 2" << "parallel j" << true;
  QTest::newRow("at another depth") << "parallel S 1" << "parallel j" << false;
  QTest::newRow("assumed away") << "parallel S outer"
                                << "assume n <= 2; reverse i; hoist j; parallel j" << false;
  QTest::newRow("assumed idly") << "parallel S" << "assume n >= 4; parallel j" << true;
  QTest::newRow("peeled") << "parallel S" << "cut j 3; parallel j" << false;
  QTest::newRow("all but the peeled") << "parallel S" << "cut j 3; parallel j_2" << true;
  QTest::newRow("lanes") << "vector S" << "vectorize j" << true;
  QTest::newRow("threads for lanes") << "vector S" << "parallel j" << false;
  QTest::newRow("two bands") << "band S 2" << "split j" << false;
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
  QCOMPARE(
      checkGoals(engine, {}, {.goals = {goal.toStdString()}}, {splitSteps(steps.toStdString())})
          .met,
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
  QTest::newRow("tab") << QByteArray("title: T\nsizes:\n\tn: 6\n")
                       << ":3: this is not well-formed YAML: illegal map value; indent with spaces";
  const QByteArray asking = start + "  question: q\n";
  QTest::newRow("no such choice") << asking + "  choices: [a, b]\n  answer: c\n"
                                  << ":7: the answer 'c' is none";
  QTest::newRow("no such pane") << asking + "figure: graph\n" << ":6: 'graph' is not a pane";
  QTest::newRow("no such step") << asking + "steps: [tile i]\n" << ":6: 'tile i' is not the name";
  QTest::newRow("part of a line") << asking + "cache: {bytes: 100}\n"
                                  << ":6: 100 bytes are no whole";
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

void LessonsTest::theNumbersInTheTextAreThoseOfTheGoalAndTheFigure_data() {
  QTest::addColumn<QString>("title");
  QTest::addColumn<int>("task");
  QTest::addColumn<int>("before");
  QTest::addColumn<int>("after");
  // 24 × 24 doubles are 72 lines, and a walk down the columns misses on all 576 elements.
  QTest::newRow("interchange") << "Interchange and locality" << 0 << 576 + 3 << 72 + 3;
  QTest::newRow("tiling") << "Tiling" << 1 << 576 + 72 << 2 * 72;
  QTest::newRow("time tiling") << "Time tiling" << 3 << 8 * 8 << 8;
}

void LessonsTest::theNumbersInTheTextAreThoseOfTheGoalAndTheFigure() {
  QFETCH(QString, title);
  QFETCH(int, task);
  QFETCH(int, before);
  QFETCH(int, after);
  const Lesson& lesson = builtIn(title.toStdString());
  const LessonTask& played = lesson.tasks.at(task);
  Engine engine(load(lesson.kernel), 0, 120);
  const Locality locality = playLocality(engine, played.solution, lesson.sizes, *lesson.cache);
  QCOMPARE(std::ssize(locality.before.misses), before);
  QCOMPARE(std::ssize(locality.after.misses), after);
  const std::string value = checkGoals(engine, lesson, played, {played.solution}).goals.at(1).value;
  QVERIFY2(value.ends_with(fmt::format(", {} of {}", after, before)), value.c_str());
  QVERIFY(played.done.find(std::to_string(after)) != std::string::npos);
}

void LessonsTest::aMissFlashesOnlyInTheOrderThatHasIt() {
  const Lesson& lesson = builtIn("Interchange and locality");
  Engine engine(load(lesson.kernel), 0, 120);
  // The second instance reads A[1][0] in the original, and A[0][1] after the interchange.
  const Scene scene =
      localityScene(playLocality(engine, {"interchange j i"}, lesson.sizes, *lesson.cache), 2);
  std::vector<std::string> flashing;
  for (const Shape& shape : scene.shapes)
    if (shape.fill.role == Role::Broken && !shape.tip.empty())
      flashing.push_back(shape.tip + (shape.corners[0].x < scene.width / 2 ? ", left" : ", right"));
  QCOMPARE(flashing, std::vector<std::string>{"The line from A[1][0], left"});
}

void LessonsTest::anIllegalOrderShowsItsWrongValue_data() {
  QTest::addColumn<QString>("loops");
  QTest::addColumn<QString>("step");
  QTest::addColumn<QString>("values");
  const QString ones = "for (int k = 0; k < 4; k++) A[k] = 1; for (int i = 1; i < 4; i++) ";
  // The original gives 1 2 3 4, and the reversed loop 1 2 2 2.
  QTest::newRow("too early") << ones + "A[i] += A[i - 1];" << "reverse i"
                             << "On sample data, S1(i=3) writes A[3] = 2, where the original has "
                                "4; 2 elements end up wrong.";
  QTest::newRow("lost updates") << ones + "A[0] += i / 2 + 0.5;" << "parallel i"
                                << "On sample data, S1(i=2) writes A[0] = 2.5, where the original "
                                   "has 3; 1 element ends up wrong.";
  QTest::newRow("last write") << ones + "A[0] = i > 2 ? 7 : -i;" << "reverse i"
                              << "On sample data, 1 element ends up wrong: A[0] = -1, where the "
                                 "original has 7.";
  QTest::newRow("lanes") << ones + "A[i] += A[i - 1];" << "vectorize i"
                         << "On sample data, S1(i=2) writes A[2] = 2, where the original has 3; 2 "
                            "elements end up wrong.";
  QTest::newRow("not computed") << ones + "A[i] = (int)A[i - 1] ^ 5;" << "reverse i" << "";
}

void LessonsTest::anIllegalOrderShowsItsWrongValue() {
  QFETCH(QString, loops);
  QFETCH(QString, step);
  Engine engine(load({"t.c", "void f(double A[4]) { " + loops.toStdString() + " }"}), 0, 120);
  const Trace trace = traceState(engine, {step.toStdString()});
  QVERIFY(trace.stale);
  QTEST(QString::fromStdString(trace.stale->values), "values");
}

void LessonsTest::aSpeedUpCountsOnlyIfItIsVerifiedAndClear() {
  Lesson lesson = parseLesson("t.lesson", exercise.toStdString());
  lesson.runSizes = {{"n", 500}};
  Engine engine(load(lesson.kernel), 0, 120);
  const LessonTask task{.goals = {"speedup 1.5"}};
  const auto judged = [&](const std::function<void(Measurement&)>& change) {
    Measurement run{.verified = true,
                    .sizes = {{"n", 500}},
                    .speedup = 2,
                    .speedupLow = 1.8,
                    .speedupHigh = 2.2};
    change(run);
    const GoalResult goal = checkGoals(engine, lesson, task, {{"reverse j"}, run}).goals.front();
    return (goal.met ? "yes: " : "no: ") + goal.value;
  };
  QCOMPARE(judged([](Measurement&) {}), "yes: 2.00 times");
  QCOMPARE(judged([](Measurement& run) { run.speedup = 1.4; }), "no: 1.40 times");
  QCOMPARE(judged([](Measurement& run) { run.verified = false; }), "no: the results differ");
  QCOMPARE(judged([](Measurement& run) { run.speedupLow = 0.9; }), "no: no measurable difference");
  QCOMPARE(judged([](Measurement& run) { run.sizes["n"] = 5; }), "no: not run at n = 500");
  const TaskResult marked = checkGoalsByRunning(engine, lesson, task, {"insert-mark i mine"});
  QVERIFY(marked.goals.front().value.starts_with("not run, since insert-mark"));
}

void LessonsTest::answersAreComparedByMeaning() {
  const LessonTask task{.question = "?", .answers = {"0.5", "(1, -1)", "Band"}};
  for (const char* right : {".50", " 5e-1", "(1,-1)", "BAND "})
    QCOMPARE(judgeAnswer(task, right), AnswerState::Right);
  for (const char* wrong : {"5", "(1, 1)", "0"})
    QCOMPARE(judgeAnswer(task, wrong), AnswerState::Wrong);
  const LessonTask counting{.question = "How many cache lines, or GFLOP/s?", .answers = {"16"}};
  for (const char* right : {"16 lines", "16 cache lines.", "16.0gflop/s"})
    QCOMPARE(judgeAnswer(counting, right), AnswerState::Right);
  for (const char* wrong : {"16 million", "16 or 8", "16 n", "160 lines"})
    QCOMPARE(judgeAnswer(counting, wrong), AnswerState::Wrong);
  const LessonTask solving{.question = "What is the least `f`?", .answers = {"3"}};
  QCOMPARE(judgeAnswer(solving, "f = 3"), AnswerState::Right);
  QCOMPARE(judgeAnswer(solving, "j = 3"), AnswerState::Wrong);
  QCOMPARE(judgeAnswer(task, " "), AnswerState::Missing);
  QCOMPARE(judgeAnswer({.question = "?"}, "5"), AnswerState::Recorded);
}

void LessonsTest::checkingNoticesATaskThatIsMetAlready() {
  const test::Scratch scratch;
  QCOMPARE(test::runEspalier({"check-lesson", scratch.write("t.lesson", exercise)}).exit, 0);
  const QByteArray idle =
      "  - {text: t, goals: contiguous S0, solution: reverse j, wrong: hoist j}\n";
  const test::Finished checked =
      test::runEspalier({"check-lesson", scratch.write("t.lesson", exercise + idle)});
  QCOMPARE(checked.exit, 1);
  QVERIFY(checked.out.contains("Task 4\n  FAILED: the untouched kernel already meets"));
}

void LessonsTest::theStudentsCopyGivesNothingAway() {
  const test::Scratch scratch;
  const QString teachers = scratch.write("t.lesson", exercise);
  const test::Finished made = test::runEspalier({"handout", teachers, "--no-repairs"});
  QCOMPARE(made.exit, 0);
  for (const char* secret : {"secret", "skew", "reverse", "tile i", "parallelogram", "rhomboid"})
    QVERIFY2(!made.out.contains(secret), secret);
  QVERIFY(made.out.contains("Look at the arrows.") && made.err.contains("hint 2 of task 2"));
  QCOMPARE(test::runEspalier({"handout", teachers, "-o", teachers}).exit, 2);

  const QString students = scratch.write("s.lesson", made.out.toUtf8());
  QVERIFY(test::runEspalier({"show", teachers, "-e", "tile i 3 3"}).out.contains("Try:"));
  QVERIFY(!test::runEspalier({"show", students, "-e", "tile i 3 3"}).out.contains("Try:"));
  QVERIFY(test::runEspalier({"grade", students, "any"}).err.contains("task 3 has no 'answer'"));

  for (const Lesson& lesson : builtInLessons()) {
    const std::string text = makeHandout(lesson).text;
    const Lesson copy = parseLesson("copy.lesson", text);
    QCOMPARE(copy.kernel.text, lesson.kernel.text);
    QCOMPARE(copy.tasks.back().text, lesson.tasks.back().text);
    QCOMPARE(copy.tasks.back().choices, lesson.tasks.back().choices);
    QCOMPARE(makeHandout(copy).text, text);
  }
}

void LessonsTest::aWorkspaceHoldsOnlyTheStudentsCopy() {
  const test::Scratch scratch;
  const QString lesson = scratch.write("t.lesson", exercise);
  const QString saved = scratch.path("w.espalier");
  QCOMPARE(test::runEspalier({"export", lesson, "-e", "skew j i 3; tile i 4 4", "--format",
                              "workspace", "-o", saved})
               .exit,
           0);
  QVERIFY(readFile(saved.toStdString()).find("rhomboid") == std::string::npos);
  const auto reopened = lessonOf(openWorkspace(saved.toStdString()));
  QVERIFY(reopened && reopened->tasks.size() == 3 && reopened->tasks[1].solution.empty());
  QCOMPARE(metColumn(test::runEspalier({"grade", lesson, saved}).out), "nyn");
}

void LessonsTest::gradingTrustsOnlyStepsAndAnswers() {
  const test::Scratch scratch;
  const test::Finished graded = test::runEspalier(
      {"grade", scratch.write("t.lesson", exercise),
       scratch.write("all",
                     handedIn({"reverse i", "reverse i", "skew j i 2", "tile i 3 3"}, "Rhomboid")),
       scratch.write("forged", handedIn({"skew j i 1", "tile i 3 3"}, "square")),
       scratch.write("assumed", handedIn({"assume n <= 2", "tile i 3 3"})),
       scratch.write("other", handedIn({"tile k 3 3", "reverse i"})),
       test::sourcePath("tests/workspace/format1.espalier")});
  QCOMPARE(graded.exit, 0);
  QVERIFY(graded.out.startsWith("file,task,met,note\n"));
  QCOMPARE(metColumn(graded.out).left(12), "yyyynnnnnnnn");
  QVERIFY(graded.out.contains("forged,2,no,not met: The schedule is legal (now: illegal)\n"));
  QVERIFY(graded.out.contains("forged,3,no,wrong answer: square\n"));
  QVERIFY(graded.out.contains("'tile k 3 3' fails on the lesson's kernel"));
  QVERIFY(graded.out.contains("format1.espalier,3,no,no answer") && !graded.out.contains("error"));
}

void LessonsTest::gradingSaysWhyASpeedUpIsMissing() {
  const test::Scratch scratch;
  const QByteArray lesson = exercise.left(exercise.indexOf("  - text")) +
                            "  - {text: Hurry., goals: [speedup 900]}\n"
                            "  - {text: Tile it., goals: [speedup 900, tiled S0 2]}\n";
  const test::Finished graded = test::runEspalier(
      {"grade", scratch.write("t.lesson", lesson), scratch.write("idle", handedIn({})),
       scratch.write("marked", handedIn({"insert-mark i mine"}))});
  QVERIFY2(!graded.out.contains("not run yet"), qPrintable(graded.out));
  QVERIFY(graded.out.contains("(now: the original order)"));
  QVERIFY(graded.out.contains("idle,2,no,not met: S0 runs in tiles"));
  QVERIFY(graded.out.contains("(now: not run, since insert-mark"));
}

void LessonsTest::gradingGoesOnPastBrokenAndEndlessFiles() {
  const test::Scratch scratch;
  const QString lesson = scratch.write("t.lesson", exercise);
  const QByteArray good = handedIn({"reverse i"});
  QCOMPARE(mkfifo(qPrintable(scratch.path("pipe")), 0600), 0);
  const test::Finished graded = test::runEspalier(
      {"grade", lesson, scratch.write("cut", good.left(50)), scratch.path("missing"),
       scratch.path("pipe"),
       scratch.write("loop", QByteArray(good).replace(R"("parent":0)", R"("parent":1)")),
       scratch.write("good", good)});
  QCOMPARE(graded.exit, 0);
  QCOMPARE(metColumn(graded.out), "nnnnnnnnnnnnynn");
  QCOMPARE(graded.out.count(",no,error: "), 12);
  QVERIFY(graded.out.contains("cut,1,no,error: the workspace was cut short\n"));

  const test::Finished hurried = test::runEspalier(
      {"grade", "--time-limit", "0.001", lesson, scratch.path("good"), scratch.path("good")});
  QCOMPARE(hurried.out.count(",no,error: grading it took more than 0.001 s\n"), 6);
}

void LessonsTest::namesStayTextInASpreadsheet() {
  const test::Scratch scratch;
  const test::Finished graded =
      test::runEspalier({"grade", scratch.write("t.lesson", exercise), "=1+1.espalier", "007",
                         "007.espalier", "a,\"b\"\n.espalier", "@é.espalier"});
  for (const char* row : {"\n'=1+1.espalier,1,", "\n'007,1,", "\n007.espalier,1,",
                          "\n\"a,\"\"b\"\"\n.espalier\",1,", "\n'@é.espalier,1,"})
    QVERIFY2(graded.out.contains(row), row);
}

QTEST_GUILESS_MAIN(LessonsTest)
#include "lessons_test.moc"
