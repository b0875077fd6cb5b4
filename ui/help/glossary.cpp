#include "ui/help/glossary.h"

#include "ui/help/manual.h"

#include <QRegularExpression>

#include <map>

namespace espalier::ui {
namespace {

/// The regular forms of a noun or verb. Those that are no words do no harm.
QStringList inflectionsOf(const QString& word) {
  const QString stem = word.endsWith('e') ? word.chopped(1) : word;
  QStringList forms{word + 's', stem + "es", stem + "ed", stem + "ing"};
  if (word.endsWith('y'))
    forms << word.chopped(1) + "ies" << word.chopped(1) + "ied";
  return forms;
}

/// By their spellings, in lower case.
std::map<QString, GlossaryTerm> readGlossary() {
  static const QRegularExpression bold(R"(\*\*([^*]+)\*\*)");
  static const QRegularExpression sentenceEnd(R"((?<=\.)\s|\n\n|\n- )");
  std::map<QString, GlossaryTerm> terms, inflected;
  const ManualPage& page = *findManualPage(manualPages(), "glossary.md");
  for (const ManualSection& entry : page.sections) {
    for (const QString& sentence : entry.markdown.split(sentenceEnd)) {
      for (const QRegularExpressionMatch& match : bold.globalMatch(sentence)) {
        const QString phrase = match.captured(1).simplified().toLower();
        const GlossaryTerm term{page.name + '#' + entry.anchor, proseOf(sentence)};
        terms.emplace(phrase, term);
        for (const QString& form : inflectionsOf(phrase))
          inflected.emplace(form, term);
      }
    }
  }
  terms.merge(inflected);
  return terms;
}

} // namespace

const GlossaryTerm* findGlossaryTerm(const QString& phrase) {
  static const std::map<QString, GlossaryTerm> terms = readGlossary();
  const auto found = terms.find(phrase.simplified().toLower());
  return found == terms.end() ? nullptr : &found->second;
}

QList<TermUse> termsIn(const QString& text) {
  static const QRegularExpression word(
      R"((?<![\w./>-])[A-Za-z]++(?:-[A-Za-z]++)*+(?![\w\[(/]|\.\w|->| = ))",
      QRegularExpression::UseUnicodePropertiesOption);
  constexpr qsizetype longestPhrase = 4;
  QList<QRegularExpressionMatch> words;
  for (const QRegularExpressionMatch& match : word.globalMatch(text))
    words << match;

  QList<TermUse> uses;
  for (qsizetype first = 0; first < words.size(); ++first) {
    const qsizetype start = words[first].capturedStart();
    for (qsizetype last = std::min(first + longestPhrase, words.size()) - 1; last >= first;
         --last) {
      const qsizetype length = words[last].capturedEnd() - start;
      if (const GlossaryTerm* term = findGlossaryTerm(text.mid(start, length))) {
        uses.append({start, length, term});
        first = last;
        break;
      }
    }
  }
  return uses;
}

} // namespace espalier::ui
