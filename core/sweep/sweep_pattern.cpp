#include "core/sweep/sweep_pattern.h"

#include "core/search/step_table.h"

#include <QRegularExpression>
#include <fmt/format.h>

namespace espalier {
namespace {

constexpr std::size_t mostPoints = 400;

struct Word {
  std::size_t start = 0;
  std::string text;
};

/// Where a range may stand: the words after the first, outside isl's braces and brackets; of
/// NAME=VALUE, the value.
std::vector<Word> wordsOf(const std::string& step) {
  std::vector<Word> words;
  int depth = 0;
  for (std::size_t at = 0; at < step.size(); ++at) {
    depth += (step[at] == '{' || step[at] == '[') - (step[at] == '}' || step[at] == ']');
    if (depth == 0 && (step[at] == ' ' || step[at] == '='))
      words.push_back({at + 1, step.substr(at + 1, step.find_first_of(" =", at + 1) - at - 1)});
  }
  return words;
}

QRegularExpressionMatch matchWhole(const char* pattern, const std::string& word) {
  return QRegularExpression(QRegularExpression::anchoredPattern(pattern))
      .match(QString::fromStdString(word));
}

/// None for a word that is no range.
std::vector<long> valuesOf(const std::string& word) {
  std::vector<long> values;
  if (matchWhole(R"(-?\d{1,9}(,-?\d{1,9})+)", word).hasMatch()) {
    for (const QString& value : QString::fromStdString(word).split(','))
      values.push_back(value.toLong());
    return values;
  }
  if (!matchWhole(R"(-?\d+(\.\.|,).*)", word).hasMatch())
    return {};
  const auto range = matchWhole(R"((-?\d{1,9})\.\.(-?\d{1,9})(?:([+*])(\d{1,9}))?)", word);
  if (!range.hasMatch())
    throw Error(fmt::format("{} is not a range; write 1..4, 8..64+8, 8..256*2 or 16,24,48", word));
  const long first = range.captured(1).toLong(), last = range.captured(2).toLong();
  const bool times = range.captured(3) == "*";
  const long by = range.captured(4).isEmpty() ? 1 : range.captured(4).toLong();
  const auto after = [&](long value) { return times ? value * by : value + by; };
  if (first > last || after(first) <= first || (times && first < 0))
    throw Error(fmt::format("the range {} does not count up from {} to {}", word, first, last));
  for (long value = first; value <= last && values.size() <= mostPoints; value = after(value))
    values.push_back(value);
  return values;
}

std::string rangeAround(long value, NumberRole role) {
  if (role == NumberRole::TileSize) {
    const long first = value % 4 == 0 ? value / 4 : value % 2 == 0 ? value / 2 : value;
    return fmt::format("{}..{}*2", first, 16 * first);
  }
  if (role == NumberRole::UnrollFactor)
    return "2,3,4,6,8,12,16";
  return fmt::format("{}..{}", value - 2, value + 2);
}

} // namespace

SweepPattern::SweepPattern(const Steps& steps) : steps_(steps) {
  std::size_t count = 1;
  for (std::size_t step = 0; step < steps.size(); ++step)
    for (const Word& word : wordsOf(steps[step])) {
      std::vector<long> values = valuesOf(word.text);
      if (values.empty())
        continue;
      if (axes_.size() == 2)
        throw Error(fmt::format("a sweep takes one or two ranges, and {} is a third", word.text));
      std::string name = steps[step].substr(0, word.start);
      if (!places_.empty() && places_.front().step == step)
        name.replace(places_.front().start, places_.front().length, "…");
      count *= values.size();
      axes_.push_back({QString::fromStdString(name).trimmed().toStdString(), std::move(values)});
      places_.push_back({step, word.start, word.text.size()});
    }
  if (axes_.empty())
    throw Error("there is nothing to sweep; write a range in place of a number, as in "
                "tile i 8..256*2");
  if (count > mostPoints)
    throw Error(fmt::format("a sweep has at most {} points; take larger strides, as in 8..256*2",
                            mostPoints));
}

std::vector<std::vector<long>> SweepPattern::points() const {
  std::vector<std::vector<long>> points;
  for (const long first : axes_.front().values)
    if (axes_.size() == 1)
      points.push_back({first});
    else
      for (const long second : axes_.back().values)
        points.push_back({first, second});
  return points;
}

Steps SweepPattern::stepsAt(const std::vector<long>& point) const {
  Steps steps = steps_;
  for (std::size_t axis = places_.size(); axis-- > 0;) {
    const Place& place = places_[axis];
    steps[place.step].replace(place.start, place.length, std::to_string(point.at(axis)));
  }
  return steps;
}

std::string withRanges(const std::string& step) {
  StepCall call;
  try {
    call = parseStep(step);
  } catch (const MalformedStep&) {
    return {};
  }
  int ranges = 0;
  for (std::size_t position = 0; position < call.arguments.size(); ++position) {
    const ArgumentSpec& spec = call.spec(position);
    if (spec.role == NumberRole::Slope || spec.kind == ArgumentKind::Text)
      continue;
    // A number may also stand in a condition, or after the = of an option.
    const std::string text = " " + toString(call.arguments[position]);
    std::string pattern;
    std::size_t done = 1;
    for (const Word& word : wordsOf(text)) {
      if (ranges == 2 || !matchWhole(R"(-?\d{1,7})", word.text).hasMatch())
        continue;
      ++ranges;
      pattern +=
          text.substr(done, word.start - done) + rangeAround(std::stol(word.text), spec.role);
      done = word.start + word.text.size();
    }
    call.arguments[position] = pattern + text.substr(done);
  }
  return ranges == 0 ? "" : toString(call);
}

} // namespace espalier
