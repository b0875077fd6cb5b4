#include "core/frontend/ir/marks.h"

namespace espalier::ir {
namespace {

constexpr char opening = '\1';
constexpr char afterNumber = '\2';
constexpr char closing = '\3';

} // namespace

std::string marked(int touch, const std::string& text) {
  return fmt::format("{}{}{}{}{}", opening, touch, afterNumber, text, closing);
}

Body unmarked(const std::string& text) {
  Body body;
  std::vector<std::pair<int, int>> open;
  for (size_t at = 0; at < text.size(); ++at) {
    const int position = body.text.size();
    if (text[at] == opening) {
      const size_t end = text.find(afterNumber, at);
      open.emplace_back(std::stoi(text.substr(at + 1, end - at - 1)), position);
      at = end;
    } else if (text[at] == closing) {
      body.references.emplace_back(open.back().first, Span{open.back().second, position});
      open.pop_back();
    } else {
      body.text += text[at];
    }
  }
  return body;
}

} // namespace espalier::ir
