#include "ui/help/manual.h"

#include <QDir>
#include <QRegularExpression>

#include <map>

namespace espalier::ui {
namespace {

QString anchorOfHeading(const QString& title) {
  static const QRegularExpression punctuation(R"([^\w\- ])",
                                              QRegularExpression::UseUnicodePropertiesOption);
  return title.toLower().remove(punctuation).replace(' ', '-');
}

QString excerptAround(const QString& prose, const QString& word) {
  constexpr qsizetype lead = 20, length = 110;
  const qsizetype found = prose.indexOf(word, 0, Qt::CaseInsensitive);
  const qsizetype start = found > lead ? prose.lastIndexOf(' ', found - lead) + 1 : 0;
  return (start > 0 ? "…" : "") + prose.mid(start, length) +
         (start + length < prose.size() ? "…" : "");
}

/// 0 unless the section has all the words. Any match in a title outweighs those in the text.
qsizetype relevance(const QString& title, const QString& prose, const QStringList& words) {
  constexpr qsizetype inText = 20, inTitle = 100, wholeTitle = 1000;
  qsizetype score = title.compare(words.join(' '), Qt::CaseInsensitive) == 0 ? wholeTitle : 0;
  for (const QString& word : words) {
    const qsizetype found = std::min(inText, prose.count(word, Qt::CaseInsensitive)) +
                            (title.contains(word, Qt::CaseInsensitive) ? inTitle : 0);
    if (found == 0)
      return 0;
    score += found;
  }
  return score;
}

} // namespace

ManualPage parseManualPage(const QString& name, QString markdown) {
  static const QRegularExpression comment("^<!--.*?-->",
                                          QRegularExpression::MultilineOption |
                                              QRegularExpression::DotMatchesEverythingOption);
  static const QRegularExpression heading("^(#{1,6}) +(.+)");
  ManualPage page{name, markdown.remove(comment)};
  QHash<QString, int> uses;
  bool fenced = false;
  for (const QString& line : page.markdown.split('\n')) {
    if (line.startsWith("```")) {
      fenced = !fenced;
    } else if (const auto match = heading.match(line); match.hasMatch() && !fenced) {
      const QString title = proseOf(match.captured(2));
      const QString anchor = anchorOfHeading(title);
      const int earlier = uses[anchor]++;
      page.sections.append({static_cast<int>(match.capturedLength(1)), title,
                            earlier > 0 ? anchor + '-' + QString::number(earlier) : anchor});
    } else if (!page.sections.isEmpty()) {
      page.sections.back().markdown += line + '\n';
    }
  }
  return page;
}

const QList<ManualPage>& manualPages() {
  static const QList<ManualPage> pages = [] {
    QList<ManualPage> all;
    for (const QString& name : QDir(":/docs").entryList({"*.md"}) + QStringList{"../CHANGELOG.md"})
      if (QFile file(QDir::cleanPath(":/docs/" + name)); file.open(QIODevice::ReadOnly))
        all << parseManualPage(name, QString::fromUtf8(file.readAll()));
    return all;
  }();
  return pages;
}

const ManualPage* findManualPage(const QList<ManualPage>& pages, const QString& name) {
  const auto found = std::ranges::find(pages, name, &ManualPage::name);
  return found == pages.end() ? nullptr : &*found;
}

QString resolveManualLink(const QString& from, const QString& link) {
  if (link.startsWith('#'))
    return from + link;
  return QDir("/docs").relativeFilePath(QDir::cleanPath("/docs/" + from + "/../" + link));
}

QString proseOf(QString markdown) {
  static const QRegularExpression picture(R"(!\[[^\]]*\]\([^)]*\))");
  static const QRegularExpression link(R"(\[([^\[\]]*)\]\([^) ]*\))");
  static const QRegularExpression marks(R"(```\w*|`|\*\*|\\(?=\|)|(?<!\S)(?:\||-{3,}:?)(?!\S))");
  static const QRegularExpression emphasis(R"((?<![\w*])\*(\w[\w\s-]*)\*)");
  return markdown.remove(picture)
      .replace(link, "\\1")
      .remove(marks)
      .replace(emphasis, "\\1")
      .simplified();
}

QList<ManualHit> searchIndexOf(const QList<ManualPage>& pages) {
  QList<ManualHit> index;
  for (const ManualPage& page : pages)
    for (const ManualSection& section : page.sections)
      index.append({page.name + '#' + section.anchor, section.title, page.title(),
                    proseOf(section.markdown)});
  return index;
}

QList<ManualHit> searchManual(const QList<ManualHit>& index, const QString& query) {
  const QStringList words = query.simplified().split(' ', Qt::SkipEmptyParts);
  if (words.isEmpty())
    return {};
  std::multimap<qsizetype, ManualHit, std::greater<>> ranked;
  for (const ManualHit& section : index)
    if (const qsizetype score = relevance(section.title, section.text, words))
      ranked.emplace(score, section)->second.text = excerptAround(section.text, words.front());
  QList<ManualHit> hits;
  for (const auto& [score, hit] : ranked)
    hits << hit;
  return hits;
}

} // namespace espalier::ui
