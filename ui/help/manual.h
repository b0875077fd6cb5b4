#pragma once

// The pages of docs/, which are built into the program, and the search in them.

#include <QList>
#include <QString>

namespace espalier::ui {

/// A heading, and the text up to the next one.
struct ManualSection {
  int level = 1; ///< The number of # before its title.
  QString title;
  QString anchor; ///< As GitHub makes it from the title, so that a link works in both places.
  QString markdown;
};

struct ManualPage {
  QString name; ///< Its path from docs/: "steps.md".
  QString markdown;
  QList<ManualSection> sections; ///< The first has the page's title.

  QString title() const { return sections.value(0).title; }
};

/// Drops the comments of `markdown`, and finds its sections.
ManualPage parseManualPage(const QString& name, QString markdown);

/// Every page, and the changelog.
const QList<ManualPage>& manualPages();
/// Null if there is no such page.
const ManualPage* findManualPage(const QList<ManualPage>& pages, const QString& name);

/// Where a link on the page `from` leads, as a path from docs/ with any anchor: "steps.md#tile".
QString resolveManualLink(const QString& from, const QString& link);

/// The words of some Markdown on one line, without marks, pictures and the targets of links.
QString proseOf(QString markdown);

struct ManualHit {
  QString place; ///< "steps.md#tile"
  QString title;
  QString page; ///< The title of its page.
  QString text;
};

/// A hit for each section, with all its prose.
QList<ManualHit> searchIndexOf(const QList<ManualPage>& pages);

/// The sections that hold all the words of `query`, each with the text around the first word. Those
/// that are named after the query come first, and then those that speak of it most.
QList<ManualHit> searchManual(const QList<ManualHit>& index, const QString& query);

} // namespace espalier::ui
