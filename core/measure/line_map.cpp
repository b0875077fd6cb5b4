#include "core/measure/line_map.h"

#include <algorithm>
#include <map>

namespace espalier {
namespace {

/// Without its indentation and braces, which depend on what is around it.
std::string essenceOf(std::string text) {
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '{' || letter == '}'; });
  return text;
}

/// Hands out the lines of a listing, each once and in order.
class ShownLines {
public:
  explicit ShownLines(const Listing& shown) : shown_(shown), taken_(shown.lines.size(), false) {
    for (int at = 0; const CodeLine& line : shown.lines) {
      byText_[essenceOf(line.text)].push_back(at);
      byRole_[{line.statement, line.loop}].push_back(at++);
    }
  }

  /// The next with its text, or else the next that runs its statement or opens its loop.
  int take(const CodeLine& line) {
    const std::string text = essenceOf(line.text);
    const int found = text.empty() ? -1 : takeFrom(byText_[text], line);
    const bool hasRole = !line.statement.empty() || !line.loop.empty();
    return found < 0 && hasRole ? takeFrom(byRole_[{line.statement, line.loop}], line) : found;
  }

private:
  int takeFrom(const std::vector<int>& candidates, const CodeLine& line) {
    for (const int at : candidates) {
      const CodeLine& other = shown_.lines[at];
      // The body of a parallel loop is in no loop once it is a function.
      if (!taken_[at] && other.statement == line.statement && other.loop == line.loop &&
          (other.within == line.within || line.within < 0)) {
        taken_[at] = true;
        return at;
      }
    }
    return -1;
  }

  const Listing& shown_;
  std::vector<bool> taken_;
  std::map<std::string, std::vector<int>> byText_;
  std::map<std::pair<std::string, std::string>, std::vector<int>> byRole_;
};

} // namespace

std::vector<int> shownLinesOf(const Listing& compiled, const Listing& shown) {
  ShownLines lines(shown);
  std::vector<int> found(compiled.lines.size(), -1);
  std::map<int, int> headers; // By the loop's number, that of its latest copy.
  for (std::size_t at = 0; at < found.size(); ++at) {
    const CodeLine& line = compiled.lines[at];
    if (line.within < 0)
      continue;
    found[at] = lines.take(line);
    if (found[at] >= 0 && !line.loop.empty())
      headers[line.within] = found[at];
    else if (found[at] < 0 && headers.contains(line.within))
      found[at] = headers[line.within];
  }
  // These come last, so that a line of the guard does not take one of the loops that is like it.
  for (std::size_t at = 0; at < found.size(); ++at)
    if (compiled.lines[at].within < 0)
      found[at] = lines.take(compiled.lines[at]);
  return found;
}

std::vector<int> ownLinesOf(const Listing& compiled, const std::vector<SourceLine>& own) {
  const auto place =
      std::ranges::search(compiled.lines, own, [](const CodeLine& line, const SourceLine& mine) {
        return line.text.ends_with(mine.text);
      });
  if (place.empty() || own.front().text.starts_with("#line"))
    return {};
  std::vector<int> found(place.begin() - compiled.lines.begin(), -1);
  for (int line = 0; line < std::ssize(own); ++line)
    found.push_back(line);
  return found;
}

} // namespace espalier
