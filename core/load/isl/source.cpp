#include "core/load/isl/source.h"

#include "core/load/files.h"
#include "core/model/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace espalier::isltext {
namespace {

bool isControl(unsigned char character) {
  return character < ' ' && character != '\n' && character != '\t';
}

/// The name in "... in function 'name':".
std::string functionOf(const std::string& heading) {
  const std::string before = "in function '";
  const std::size_t found = heading.rfind(before);
  if (found == std::string::npos)
    return {};
  const std::size_t begin = found + before.size();
  return heading.substr(begin, heading.find('\'', begin) - begin);
}

} // namespace

Source::Source(std::string path, const std::string& contents)
    : path_(std::move(path)), lineStarts_{0} {
  if (contents.size() > maxBytes)
    fail(0, fmt::format("the file is larger than the limit of {} MB for isl text", maxBytes >> 20));
  text_ = withLineFeeds(contents.substr(contents.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  std::erase(text_, '\r');
  for (std::size_t position = 0; position < text_.size(); ++position) {
    if (text_[position] == '\n')
      lineStarts_.push_back(position + 1);
    else if (isControl(text_[position]))
      fail(position, "there is a control character here; save the file as plain text in UTF-8");
  }
}

int Source::line(std::size_t position) const {
  return static_cast<int>(std::ranges::upper_bound(lineStarts_, position) - lineStarts_.begin());
}

int Source::column(std::size_t position) const {
  return static_cast<int>(position - lineStarts_[line(position) - 1]) + 1;
}

std::vector<Section> Source::sections() const {
  std::vector<Section> found;
  std::string function;
  bool headed = false;
  for (const std::size_t start : lineStarts_) {
    const std::size_t end = endOfLine(text_, start);
    std::string heading = slice({start, end});
    heading.erase(0, skipSpace(heading, 0));
    const bool opens = heading.starts_with("Calculated schedule:");
    if (!opens && !heading.starts_with("Printing analysis '"))
      continue;
    headed = true;
    if (!found.empty())
      found.back().end = std::min(found.back().end, start);
    if (!opens)
      function = functionOf(heading);
    else if (text_.compare(skipSpace(text_, end), 3, "n/a") != 0)
      found.push_back({{end, text_.size()}, function});
  }
  if (!headed)
    return {{{0, text_.size()}}};
  if (found.empty())
    fail(0, "Polly calculated no schedule here; try its option -polly-process-unprofitable");
  return found;
}

void Source::fail(std::size_t position, const std::string& cause) const {
  position = std::min(position, text_.size());
  throw InputError(fmt::format("{}:{}:{}: {}", path_, line(position), column(position), cause),
                   {{path_, line(position), column(position), true, cause}});
}

bool isNameCharacter(char character) {
  return character == '_' || (character > 0 && std::isalnum(character) != 0);
}

std::size_t endOfName(const std::string& text, std::size_t position) {
  while (position < text.size() && isNameCharacter(text[position]))
    ++position;
  return position;
}

std::size_t skipSpace(const std::string& text, std::size_t position) {
  return std::min(text.find_first_not_of(" \t\n", position), text.size());
}

std::size_t skipComments(const std::string& text, std::size_t position) {
  position = skipSpace(text, position);
  while (text[position] == '#')
    position = skipSpace(text, endOfLine(text, position));
  return position;
}

std::size_t endOfLine(const std::string& text, std::size_t position) {
  return std::min(text.find('\n', position), text.size());
}

} // namespace espalier::isltext
