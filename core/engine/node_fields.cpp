#include "core/engine/node_fields.h"

#include "core/model/error.h"
#include "core/steps/parser.h"

#include <QRegularExpression>
#include <fmt/format.h>

#include <algorithm>

namespace espalier {
namespace {

int membersOf(const TreeRow& band) {
  return static_cast<int>(std::ranges::count(band.children, TreeRow::Kind::Loop, &TreeRow::kind));
}

/// "1", or "[1, 0]", as "on" and "off".
std::vector<std::string> switchesIn(const std::string& text, const std::string& key, int count) {
  static const QRegularExpression separators(R"([\s,\[\]]+)");
  const QStringList words = QString::fromStdString(text).split(separators, Qt::SkipEmptyParts);
  std::vector<std::string> switches;
  for (const QString& word : words)
    if (word == "0" || word == "1")
      switches.emplace_back(word == "1" ? "on" : "off");
  if (words.size() != count || std::ssize(switches) != count)
    throw NotApplicable(
        fmt::format("{} takes 0 or 1{}", key,
                    count > 1 ? fmt::format(" for each of the band's {} members", count) : ""));
  return switches;
}

struct BandOptions {
  std::vector<std::string> types; ///< One for each member.
  QStringList isolation;          ///< The options about the isolated part, as written.
};

BandOptions optionsIn(const std::string& text, int members) {
  static const QRegularExpression braces("[{}]");
  static const QRegularExpression type(R"(^(atomic|separate|unroll) ?\[ ?(\d{1,4}|[a-z]\w*) ?\]$)");
  BandOptions options{std::vector<std::string>(members, "default")};
  for (const QString& part : QString::fromStdString(text).remove(braces).split(';')) {
    const QString option = part.simplified();
    if (const QRegularExpressionMatch match = type.match(option); match.hasMatch()) {
      bool one = false;
      const int member = match.captured(2).toInt(&one);
      if (member >= members)
        throw NotApplicable(fmt::format("the band has no member {}; they count from 0", member));
      // As in isl, a name in the place of the number stands for every member.
      std::fill_n(options.types.begin() + member, one ? 1 : members,
                  match.captured(1).toStdString());
    } else if (option.startsWith("isolate") || option.startsWith("[isolate")) {
      options.isolation << option;
    } else if (!option.isEmpty()) {
      throw NotApplicable(fmt::format("\"{}\" is no option. Write unroll[0], separate[0], "
                                      "atomic[0] or isolate, with semicolons between them",
                                      option.toStdString()));
    }
  }
  return options;
}

Steps stepsToSetOptions(const TreeRow& band, const std::string& before, const std::string& after) {
  const BandOptions old = optionsIn(before, membersOf(band));
  const BandOptions wanted = optionsIn(after, membersOf(band));
  Steps steps;
  if (wanted.isolation != old.isolation) {
    if (!wanted.isolation.isEmpty() && wanted.isolation != QStringList("isolate"))
      throw NotApplicable("the isolated set is always that of the full tiles. Write just isolate, "
                          "or leave it out");
    steps.push_back(
        fmt::format("isolate {}:0 {}", band.path, wanted.isolation.isEmpty() ? "off" : "on"));
  }
  for (std::size_t member = 0; member < old.types.size(); ++member)
    if (wanted.types[member] != old.types[member])
      steps.push_back(fmt::format("loop-type {}:{} {}", band.path, member, wanted.types[member]));
  return steps;
}

} // namespace

Steps stepsToSet(const TreeRow& node, const NodeField& field, const std::string& value) {
  if (tidyStep(value) == tidyStep(field.value))
    return {};
  if (field.key == "schedule")
    return {tidyStep(fmt::format("set-schedule {} {}", node.path, value))};
  if (field.key == "permutable")
    return {fmt::format("set-permutable {} {}", node.path, switchesIn(value, field.key, 1)[0])};
  if (field.key == "options")
    return stepsToSetOptions(node, field.value, value);
  if (field.key == "coincident") {
    const auto old = switchesIn(field.value, field.key, membersOf(node));
    const auto wanted = switchesIn(value, field.key, membersOf(node));
    Steps steps;
    for (std::size_t member = 0; member < old.size(); ++member)
      if (wanted[member] != old[member])
        steps.push_back(fmt::format("set-coincident {}:{} {}", node.path, member, wanted[member]));
    return steps;
  }
  // The new node goes above the old one first, so that a faulty text leaves the tree as it was.
  if (tidyStep(value).empty())
    return {"delete " + node.path};
  return {tidyStep(fmt::format("insert-{} {} {}", field.key, node.path, value)),
          fmt::format("delete {}/0", node.path)};
}

} // namespace espalier
