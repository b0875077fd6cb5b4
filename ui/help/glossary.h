#pragma once

// The terms of docs/glossary.md. A term is a phrase that an entry sets in bold.

#include <QList>
#include <QString>

namespace espalier::ui {

struct GlossaryTerm {
  QString place;      ///< "glossary.md#band"
  QString definition; ///< The sentence that introduces it, as plain text.
};

/// Null if `phrase` is no term. It may be in any case, and inflected: "Tiled", "cache lines".
const GlossaryTerm* findGlossaryTerm(const QString& phrase);

struct TermUse {
  qsizetype start = 0;
  qsizetype length = 0;
  const GlossaryTerm* term = nullptr;
};

/// The terms in a plain text, in order. The longest phrase wins, so "schedule tree" is one term.
/// A word is not a term where it looks like a name in code or a path: `band[i]`, `i_tile`,
/// `tile.c`.
QList<TermUse> termsIn(const QString& text);

} // namespace espalier::ui
