#include "core/print/wrapping.h"

#include "core/print/text.h"

#include <algorithm>
#include <climits>

namespace espalier {
namespace {

constexpr int listDepth = -1;

} // namespace

Line& Line::operator<<(const std::string& text) {
  fragments_.back().text += text;
  return *this;
}

Line& Line::operator<<(const Line& more) {
  fragments_.back().text += more.fragments_.front().text;
  fragments_.back().depth = more.fragments_.front().depth;
  fragments_.insert(fragments_.end(), more.fragments_.begin() + 1, more.fragments_.end());
  return *this;
}

Line& Line::gap(const std::string& text) {
  fragments_.back().text += text + " ";
  fragments_.back().depth = 0;
  fragments_.emplace_back();
  return *this;
}

Line& Line::listGap(const std::string& text) {
  gap(text);
  fragments_[fragments_.size() - 2].depth = listDepth;
  return *this;
}

std::string Line::text() const {
  std::string all;
  for (const Fragment& fragment : fragments_)
    all += fragment.text;
  return all;
}

std::vector<std::string> Line::wrapped(const std::string& margin, const std::string& indent,
                                       int width) const {
  const bool tooLong = width > 0 && columnsOf(margin) + std::ssize(text()) > width;
  const bool inList = std::ranges::count(fragments_, listDepth, &Fragment::depth) > 0;
  std::vector<std::string> lines;
  for (std::size_t begin = 0; begin < fragments_.size();) {
    std::string line = margin;
    if (begin > 0)
      line += indent + indent +
              (inList && fragments_[begin - 1].depth != listDepth ? indent + indent : "");
    const long room = width > 0 ? width - columnsOf(line) : LONG_MAX;
    std::size_t end = begin;
    long used = 0;
    int loosest = INT_MAX;
    for (std::size_t at = begin; at < fragments_.size(); ++at) {
      const bool isLast = at + 1 == fragments_.size();
      used += std::ssize(fragments_[at].text);
      if (used - (isLast ? 0 : 1) > room && at > begin)
        break;
      if (tooLong && fragments_[at].depth == listDepth && !isLast) {
        end = at;
        break;
      }
      // A break that leaves a line nearly empty gains little, however loose it is.
      const int depth = used < room / 4 ? INT_MAX : fragments_[at].depth;
      if (isLast || depth <= loosest) {
        loosest = depth;
        end = at;
      }
    }
    for (; begin <= end; ++begin)
      line += fragments_[begin].text;
    line.erase(line.find_last_not_of(' ') + 1);
    lines.push_back(line);
  }
  return lines;
}

int columnsOf(const std::string& margin) {
  constexpr int tab = 8;
  int columns = 0;
  for (const char letter : margin)
    columns += letter == '\t' ? tab - columns % tab : 1;
  return columns;
}

std::vector<std::string> commentLines(const std::string& text, int width) {
  constexpr int narrowest = 40;
  const auto room = static_cast<std::size_t>(std::max(width, narrowest)) - std::size("/*  */");
  std::vector<std::string> lines;
  for (std::string rest : linesOf(replaceAll(replaceAll(text, "*/", "* /"), "/*", "/ *"))) {
    for (std::size_t space = 0;
         rest.size() > room && (space = rest.rfind(' ', room)) != std::string::npos &&
         space > room / 2;
         rest.erase(0, space + 1))
      lines.push_back("   " + rest.substr(0, space));
    lines.push_back("   " + rest);
  }
  lines.front().replace(0, 2, "/*");
  lines.back() += " */";
  return lines;
}

} // namespace espalier
