#pragma once

// What the rest of the window needs of the help.

#include <QString>

class QLabel;
class QMenu;
class QTextBrowser;
class QTreeView;
class QWidget;

namespace espalier::ui {

/// Opens the manual in a window that belongs to that of `from`. `place` is written like a link in
/// docs/: "steps.md#tile".
void showManual(QWidget* from, const QString& place);
/// Opens the glossary at a term, or at its top if it has no such term.
void showGlossary(QWidget* from, const QString& term);

/// Adds Manual, Glossary, Steps and Keys.
void addHelpActions(QMenu* menu);

/// The tooltip of a step's button is tall, and would hide the verdict of its preview. This moves it
/// down to `panes`.
void showStepTipsOver(QWidget* panes);

/// From now on, the first use of each term in whatever the view shows is a link to the glossary.
/// Only the formats of characters change, so no text is ever read as markup. Links to pages of the
/// manual that a browser's text has of its own work too.
void linkTerms(QLabel* label);
void linkTerms(QTextBrowser* browser);
/// Does that for the browsers and wrapping labels that are now in `body`.
void linkTermsWithin(QWidget* body);

/// A click on a row selects it, so the terms in rows cannot be links. This button lists them.
QWidget* termsButton(const QTreeView* view);

} // namespace espalier::ui
