#include "core/search/step_table.h"
#include "tests/ui/driver.h"
#include "ui/help/glossary.h"
#include "ui/help/help.h"
#include "ui/help/manual.h"
#include "ui/help/step_examples.h"

#include <QSvgRenderer>
#include <yaml-cpp/yaml.h>

using namespace espalier;
using namespace espalier::test;

namespace {

/// The targets of a page's links and pictures, as Qt's reader of Markdown finds them.
QStringList targetsIn(const QString& markdown) {
  QTextDocument document;
  document.setMarkdown(markdown);
  QStringList targets;
  for (const QTextFormat& format : document.allFormats())
    if (format.isImageFormat())
      targets << format.toImageFormat().name();
    else if (const QString link = format.toCharFormat().anchorHref(); !link.isEmpty())
      targets << link;
  return targets;
}

/// "text>target" for each link of a document.
QStringList linksShownIn(const QTextDocument& document) {
  QStringList links;
  for (QTextBlock block = document.begin(); block.isValid(); block = block.next())
    for (const QTextLayout::FormatRange& run : block.textFormats())
      if (!run.format.anchorHref().isEmpty())
        links << block.text().mid(run.start, run.length) + '>' + run.format.anchorHref();
  return links;
}

QPoint pointInBrowser(QTextBrowser* browser, const QString& text) {
  QTextCursor cursor = browser->document()->find(text);
  cursor.setPosition(cursor.selectionStart() + 1);
  return browser->cursorRect(cursor).center();
}

/// The page's title, and the heading that it is opened at if that is in view.
QString placeShown(const Driver& user) {
  const QTextBrowser* page = user.find<QTextBrowser>("Page of the manual");
  if (!page)
    return {};
  QString place = page->document()->firstBlock().text();
  for (const QTextEdit::ExtraSelection& mark : page->extraSelections())
    if (mark.format.background() == ui::theme().selection &&
        page->viewport()->rect().contains(page->cursorRect(mark.cursor).center()))
      place += ": " + mark.cursor.selectedText();
  return place;
}

/// What an example shows after `steps`, as the top of resources/steps.yaml describes it.
QString printedFor(const ui::StepExample& example, const QStringList& steps) {
  static const std::string function =
      YAML::LoadFile(sourcePath("resources/steps.yaml").toStdString())["function"].Scalar();
  const Scratch folder;
  QStringList arguments = example.view == "isl"     ? QStringList{"export", "--format", "isl"}
                          : example.view == "nodes" ? QStringList{"show", "--raw"}
                                                    : QStringList{"show", "--json"};
  arguments << folder.write("example.c",
                            (function + " {\n").c_str() + example.kernel.toUtf8() + "\n}\n")
            << example.options;
  for (const QString& step : steps)
    if (!step.isEmpty())
      arguments << "-e" << step;
  const Finished run = runEspalier(arguments);
  if (run.exit != 0)
    return run.out + run.err;

  const QString text = example.view == "code"
                           ? QString::fromStdString(run.json()["code"].get<std::string>())
                           : run.out;
  QStringList lines = text.trimmed().split('\n');
  if (example.view == "nodes")
    lines = lines.filter(QRegularExpression("^/[/0-9]* +(?! |leaf$)"));
  else if (example.view == "isl")
    lines = lines.filter(QRegularExpression("^[^#]"));
  for (QString& line : lines)
    if (line.size() > 80)
      line = line.left(72) + "...";
  return lines.join('\n');
}

} // namespace

class HelpTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void initTestCase() { isolateUserFolders(); }

  void everyLinkAndPictureLeadsSomewhere() {
    QFile readme(sourcePath("README.md"));
    QVERIFY(readme.open(QIODevice::ReadOnly));
    QList<ui::ManualPage> pages = ui::manualPages();
    QCOMPARE(pages.size(), QDir(sourcePath("docs")).entryList({"*.md"}).size() + 1);
    pages << ui::parseManualPage("../README.md", QString::fromUtf8(readme.readAll()));
    QStringList broken;
    for (const ui::ManualPage& page : pages) {
      for (const QString& target : targetsIn(page.markdown)) {
        const QString place = ui::resolveManualLink(page.name, target);
        const QString file = place.section('#', 0, 0), anchor = place.section('#', 1);
        bool found = !QUrl(target).isRelative() || QFile::exists(sourcePath("docs/" + file));
        if (const ui::ManualPage* linked = ui::findManualPage(pages, file);
            linked && !anchor.isEmpty())
          found = std::ranges::count(linked->sections, anchor, &ui::ManualSection::anchor) == 1;
        else if (file.endsWith(".svg"))
          found = QSvgRenderer(":/docs/" + file).isValid();
        else if (file.endsWith(".png"))
          found = QImageReader(":/docs/" + file).canRead();
        if (!found)
          broken << page.name + ": " + target;
      }
    }
    QVERIFY2(broken.isEmpty(), qPrintable(broken.join(", ")));
  }

  void theIndexListsEveryPage() {
    const QStringList listed =
        targetsIn(ui::findManualPage(ui::manualPages(), "README.md")->markdown);
    for (const ui::ManualPage& page : ui::manualPages())
      QVERIFY2(page.name == "README.md" || listed.contains(page.name), qPrintable(page.name));
  }

  void anchorsAreThoseOfGitHub() {
    const ui::ManualPage page = ui::parseManualPage(
        "a.md", "# `auto`: isl's scheduler\n## Limits\n```c\n# define N\n```\n## Limits\n");
    QStringList anchors;
    for (const ui::ManualSection& section : page.sections)
      anchors << section.anchor;
    QCOMPARE(anchors, (QStringList{"auto-isls-scheduler", "limits", "limits-1"}));
  }

  void eachEntryOfTheGlossaryIsATerm() {
    for (const ui::ManualSection& entry :
         ui::findManualPage(ui::manualPages(), "glossary.md")->sections.mid(1)) {
      const QList<ui::TermUse> uses = ui::termsIn(entry.title);
      QVERIFY2(!uses.isEmpty(), qPrintable(entry.title));
      QCOMPARE(uses.front().term->place, "glossary.md#" + entry.anchor);
    }
    QCOMPARE(ui::findGlossaryTerm("Instances")->definition,
             "An instance is one execution of one statement, named by the values of the iterators "
             "around it.");
  }

  void termsAreFoundInProseButNotInNames_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QStringList>("terms");
    QTest::newRow("longest") << "A schedule tree, a schedule."
                             << QStringList{"schedule tree", "schedule"};
    QTest::newRow("inflected") << "Tiling carries cache lines"
                               << QStringList{"Tiling", "carries", "cache lines"};
    QTest::newRow("names")
        << "band[i] i_tile tile2 tile.c src/band p->stride distance(x) stride = 2" << QStringList();
    QTest::newRow("parts") << "bandage husband" << QStringList();
  }

  void termsAreFoundInProseButNotInNames() {
    QFETCH(QString, text);
    QStringList found;
    for (const ui::TermUse& use : ui::termsIn(text))
      found << text.mid(use.start, use.length);
    QTEST(found, "terms");
  }

  void aLinkedLabelShowsMarkupAsText() {
    QLabel label;
    label.setTextFormat(Qt::PlainText);
    ui::linkTerms(&label);
    for (const QString text : {"<a href='x'>A band</a> & a band", "<b>This band</b>"}) {
      label.setText(text);
      label.grab();
      const auto* document = label.findChild<QTextDocument*>();
      QCOMPARE(document->toPlainText(), text);
      QCOMPARE(linksShownIn(*document), QStringList{"band>glossary.md#band"});
    }
  }

  void aTermInTheVerdictOpensTheGlossary() {
    Driver user;
    user.drop(sample("matmul.c"));
    user.step("interchange j k");
    auto* detail = user.find<QLabel>("verdictDetail");
    detail->grab();
    const qsizetype at = detail->text().indexOf("dependence");
    QVERIFY(at >= 0);
    QTest::mouseClick(detail, Qt::LeftButton, {},
                      {detail->fontMetrics().horizontalAdvance(detail->text().left(at + 3)),
                       detail->height() / 2});
    QCOMPARE(placeShown(user), "Concepts and glossary: Dependence");
  }

  void aTermInALessonOpensTheGlossary() {
    Driver user;
    const Scratch folder;
    user.drop(folder.write("words.lesson", R"(title: Words
kernel: "void f(int n, int a[n]) { for (int i = 0; i < n; i++) a[i] = 0; }"
tasks:
  - text: A `tile` step needs a band, and [so on](steps.md#fuse).
    goals: [parallel S0]
    solution: [parallel i]
    wrong: [reverse i]
)"));
    auto* text = user.find<QTextBrowser>("Lesson text");
    EVENTUALLY(linksShownIn(*text->document()).contains("band>glossary.md#band"));
    QVERIFY(linksShownIn(*text->document()).filter("#tile").isEmpty());
    QTest::mouseClick(text->viewport(), Qt::LeftButton, {}, pointInBrowser(text, "band"));
    QCOMPARE(placeShown(user), "Concepts and glossary: Band");
    QTest::mouseClick(text->viewport(), Qt::LeftButton, {}, pointInBrowser(text, "so on"));
    QCOMPARE(placeShown(user), "Steps: fuse");
  }

  void aPaneOfRowsListsItsTerms() {
    Driver user;
    user.drop(sample("matmul.c"));
    QMenu* menu = user.find<QToolButton>("Words in Schedule tree")->menu();
    Q_EMIT menu->aboutToShow();
    QMap<QString, QAction*> entries;
    for (QAction* action : menu->actions())
      entries[action->text()] = action;
    QVERIFY(entries.contains("Schedule tree") && entries.contains("Reduction") &&
            !entries.contains("Roofline"));
    QVERIFY(entries.contains("Tileable"));
    entries["Tileable"]->trigger();
    QCOMPARE(placeShown(user), "Concepts and glossary: Tileable");
  }

  void theManualFollowsLinksSearchesAndGoesBack() {
    Driver user;
    user.press(Qt::Key_F1);
    QCOMPARE(placeShown(user), "The manual");
    auto* page = user.find<QTextBrowser>("Page of the manual");
    QTest::mouseClick(page->viewport(), Qt::LeftButton, {}, pointInBrowser(page, "Tutorial"));
    QCOMPARE(placeShown(user), "Tutorial");
    page->verticalScrollBar()->setValue(900);

    user.fill("Search the manual", "working SET\r");
    QCOMPARE(placeShown(user), "Concepts and glossary: Working set");
    const auto picture =
        page->document()
            ->resource(QTextDocument::ImageResource, QUrl("images/working-set.svg"))
            .value<QImage>();
    QVERIFY(picture.width() > 300 && picture.width() < page->viewport()->width());
    user.fill("Search the manual", "working zebra\r");
    QVERIFY(user.find<QTreeWidget>("Search results")->topLevelItem(0)->isDisabled());

    user.click("Previous place");
    QCOMPARE(placeShown(user), "Tutorial");
    QCOMPARE(page->verticalScrollBar()->value(), 900);
  }

  void theKeysAreThoseOfTheActions() {
    Driver user;
    QMenu* menu = user.window.menuBar()->addMenu("&Extra");
    menu->addMenu("More")->addAction("&Whistle", QKeySequence("Ctrl+Alt+J"));
    user.choose("Keys");
    const QString page = user.find<QTextBrowser>("Page of the manual")->toPlainText().simplified();
    for (const char* row : {"Ctrl+Alt+J More > Whistle", "T Tile", "F5 Run", "The History pane"})
      QVERIFY2(page.contains(row), row);
  }

  void theTooltipOfAStepHasItsExample() {
    Driver user;
    user.drop(sample("matmul.c"));
    user.select("for i");
    const QString tip = user.find<QToolButton>("Tile")->toolTip();
    const QString text = QTextDocumentFragment::fromHtml(tip).toPlainText();
    QVERIFY2(
        text.contains(QRegularExpression(R"(before\nfor \(int i = 0; i < 512(?s).*i_tile \+= 32)")),
        qPrintable(text));

    QHelpEvent rest(QEvent::ToolTip, {}, {});
    QApplication::sendEvent(user.find<QToolButton>("Tile"), &rest);
    QCOMPARE(QToolTip::text(), tip);
    const QWidget* verdict = user.find<QWidget>("Verdict");
    for (const QWidget* shown : QApplication::topLevelWidgets())
      if (shown->windowType() == Qt::ToolTip)
        QVERIFY(shown->y() > verdict->mapToGlobal(verdict->rect().bottomLeft()).y());

    user.press(Qt::Key_K, Qt::ControlModifier);
    user.type("rever");
    user.press(Qt::Key_Down);
    QVERIFY(QToolTip::text().contains("i--"));
    user.choose("Manual");
    QCOMPARE(placeShown(user), "Steps: reverse");
  }

  void eachExampleIsWhatEspalierPrints_data() {
    QTest::addColumn<QString>("verb");
    for (const StepSignature* step : stepTable())
      QTest::newRow(step->verb.c_str()) << QString::fromStdString(step->verb);
  }

  void eachExampleIsWhatEspalierPrints() {
    QFETCH(QString, verb);
    const ui::StepExample& example = ui::exampleOf(*signatureOf(verb.toStdString()));
    QCOMPARE(example.step.section(' ', 0, 0), verb);
    QVERIFY(example.before != example.after);
    if (example.before != example.kernel) {
      const QString before = printedFor(example, {example.first});
      QVERIFY2(before == example.before, qPrintable("before is now:\n" + before));
    }
    const QString after = printedFor(example, {example.first, example.step});
    QVERIFY2(after == example.after, qPrintable("after is now:\n" + after));
  }
};

QTEST_MAIN(HelpTest)
#include "help_test.moc"
