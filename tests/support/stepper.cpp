#include "tests/support/stepper.h"

#include "tests/support/kernel.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::test {
namespace {

void outlineRows(const std::vector<TreeRow>& rows, QStringList& words) {
  for (const TreeRow& row : rows) {
    const QString text = QString::fromStdString(row.text);
    words << (row.kind == TreeRow::Kind::Loop
                  ? text.mid(4).section(':', 0, 0).section(" =", 0, 0).remove("_new").remove(' ')
                  : text.section(':', 0, 0).section(' ', 0, 0));
    for (const std::string& mark : row.marks)
      words.back() += "!" + QString::fromStdString(mark);
    if (row.children.empty())
      continue;
    words << "{";
    outlineRows(row.children, words);
    words << "}";
  }
}

} // namespace

Stepper::Stepper(const QString& text, const std::string& name)
    : engine_(loadText(name, text.toStdString()), 0) {}

QString Stepper::take(const QString& steps) {
  for (const QString& step : steps.split(';', Qt::SkipEmptyParts)) {
    beforeLast_ = steps_;
    // Within braces, isl's own separator is written as a bar.
    last_ = step.trimmed().replace(" | ", "; ").toStdString();
    try {
      verdict_ = engine_.apply(steps_, last_).verdict;
    } catch (const NotApplicable& refusal) {
      return QString("inapplicable: ") + refusal.what();
    }
    steps_.push_back(last_);
  }
  return QString::fromStdString(toString(verdict_.kind));
}

QStringList Stepper::repairs() {
  QStringList lines;
  for (const Steps& repair : engine_.repairs(beforeLast_, last_))
    lines << QString::fromStdString(fmt::format("{}", fmt::join(repair, "; ")));
  return lines;
}

QString Stepper::outline() {
  QStringList words;
  outlineRows(engine_.tree(steps_).loops, words);
  return words.join(' ');
}

QString Stepper::code() {
  return QString::fromStdString(engine_.code(steps_).text());
}

} // namespace espalier::test
