#include "core/steps/parser.h"

#include <QString>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <ranges>
#include <utility>

namespace espalier {
namespace {

std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j)
      diagonal = std::exchange(
          row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
  }
  return row.back();
}

[[noreturn]] void refuseVerb(std::string_view verb, const StepTable& table) {
  const StepSignature* nearest = std::ranges::min(
      table, {}, [&](const StepSignature* step) { return editDistance(verb, step->verb); });
  if (!verb.empty() && editDistance(verb, nearest->verb) <= 2)
    throw MalformedStep(
        fmt::format("there is no step \"{}\". Did you mean {}? `espalier steps` lists them all",
                    verb, nearest->usage()));
  throw MalformedStep(
      fmt::format("there is no step \"{}\". The steps are: {}", verb,
                  fmt::join(table | std::views::transform(&StepSignature::verb), ", ")));
}

/// Takes the first word off tidy text.
std::string_view takeWord(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

long readInteger(const ArgumentSpec& spec, std::string_view word) {
  const std::string_view digits = word.substr(word.starts_with('+') ? 1 : 0);
  long value = 0;
  const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc() || stop != digits.end() || value < spec.least || value > spec.most)
    throw MalformedStep(rangeMessage(spec, word));
  return value;
}

Argument readWord(const ArgumentSpec& spec, std::string_view word) {
  if (spec.kind == ArgumentKind::Integer)
    return readInteger(spec, word);
  if (spec.kind == ArgumentKind::Switch) {
    if (word != "on" && word != "off")
      throw MalformedStep(fmt::format("write on or off, not \"{}\"", word));
    return word == "on";
  }
  if (spec.kind == ArgumentKind::Group) {
    StatementGroup group;
    for (const auto name : std::views::split(word, ','))
      group.emplace_back(name.begin(), name.end());
    return group;
  }
  if (spec.kind == ArgumentKind::Choice && std::ranges::count(spec.choices, word) == 0)
    throw MalformedStep(fmt::format("{} is one of: {}", spec.what, fmt::join(spec.choices, ", ")));
  return std::string(word);
}

void readRest(const ArgumentSpec& spec, std::string_view rest, std::vector<Argument>& arguments) {
  if (rest.size() > 1 && rest.starts_with('"') && rest.ends_with('"'))
    rest = rest.substr(1, rest.size() - 2);
  if (!spec.repeats() || rest.empty()) {
    arguments.emplace_back(std::string(rest));
    return;
  }
  for (std::size_t begin = 0; begin < rest.size();) {
    const std::size_t end = std::min(rest.find('}', begin), rest.size() - 1) + 1;
    arguments.emplace_back(tidyStep(std::string(rest.substr(begin, end - begin))));
    begin = rest.find_first_not_of(" ,;", end);
  }
}

} // namespace

std::string tidyStep(const std::string& text) {
  return QString::fromStdString(text).simplified().toStdString();
}

const StepSignature* signatureOf(const std::string& text, const StepTable& table) {
  const std::string tidy = tidyStep(text);
  const auto found = std::ranges::find(table, tidy.substr(0, tidy.find(' ')), &StepSignature::verb);
  return found == table.end() ? nullptr : *found;
}

StepCall parseStep(const std::string& text, const StepTable& table) {
  const std::string tidy = tidyStep(text);
  std::string_view rest = tidy;
  const std::string_view verb = takeWord(rest);
  StepCall call{signatureOf(tidy, table)};
  if (!call.signature)
    refuseVerb(verb, table);
  while (!rest.empty()) {
    const ArgumentSpec* spec = call.signature->argumentAt(call.arguments.size());
    if (!spec)
      throw MalformedStep(fmt::format("\"{}\" is one argument too many. Write: {}", takeWord(rest),
                                      call.signature->usage()));
    if (spec->takesRest())
      readRest(*spec, std::exchange(rest, {}), call.arguments);
    else
      call.arguments.push_back(readWord(*spec, takeWord(rest)));
  }
  if (std::ssize(call.arguments) <
      std::ranges::count_if(call.signature->arguments, &ArgumentSpec::required))
    throw MalformedStep("an argument is missing. Write: " + call.signature->usage());
  return call;
}

} // namespace espalier
