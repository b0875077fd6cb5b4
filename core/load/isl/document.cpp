#include "core/load/isl/document.h"

#include "core/load/isl/dialect.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <optional>
#include <set>
#include <sstream>

namespace espalier::isltext {
namespace {

/// Builds Nodes from yaml-cpp's events, which lets it refuse aliases and deep nesting early.
class Builder : public YAML::EventHandler {
public:
  Builder(const Source& source, const std::string& text, std::size_t offset)
      : source_(source), text_(text), offset_(offset), masked_(mask(source, text, offset)) {}

  Node build() {
    std::istringstream stream(masked_.yaml);
    try {
      YAML::Parser parser(stream);
      while (parser.HandleNextDocument(*this)) {
      }
    } catch (const YAML::Exception& failure) {
      source_.fail(offset_ + std::max(failure.mark.pos, 0),
                   fmt::format("this is not well-formed YAML ({}); check the indentation and the "
                               "quotes",
                               failure.msg));
    }
    if (root_.kind == Node::Kind::Map)
      findEntryEnds();
    return std::move(root_);
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // yaml-cpp reports empty documents for ever when it cannot get past a token.
    if (++documents_ > 1 && (skipSpace(masked_.yaml, mark.pos + 3) < text_.size() ||
                             masked_.yaml.compare(mark.pos, 3, "---") != 0))
      source_.fail(place(mark), "there is more text after the schedule; check the indentation");
  }
  void OnDocumentEnd() override {}
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t) override {
    source_.fail(place(mark), "YAML aliases are not part of isl text");
  }
  void OnNull(const YAML::Mark& mark, YAML::anchor_t) override {
    add({.position = offset_ + std::max<std::size_t>(endOfTextBefore(mark.pos), 1) - 1});
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t,
                const std::string& value) override {
    Node node{Node::Kind::Scalar, place(mark), value, tag == "!"};
    if (const auto found = masked_.values.find(mark.pos); found != masked_.values.end()) {
      node.position = offset_ + found->second.begin;
      node.text = text_.substr(found->second.begin, found->second.end - found->second.begin);
    } else if (const char first = source_.text()[node.position]; first == '"' || first == '\'') {
      ++node.position;
    }
    add(std::move(node));
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {
    open({Node::Kind::List, place(mark)});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t,
                  YAML::EmitterStyle::value style) override {
    open({.kind = Node::Kind::Map,
          .position = place(mark),
          .flow = style == YAML::EmitterStyle::Flow});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

private:
  struct Open {
    Node node;
    std::optional<Node> key; ///< One that waits for its value.
    std::set<std::string> keys;
  };

  std::size_t place(const YAML::Mark& mark) const {
    return offset_ + std::min<std::size_t>(mark.pos, text_.size());
  }

  std::size_t endOfTextBefore(std::size_t position) const {
    return position == 0 ? 0 : masked_.yaml.find_last_not_of(" \n", position - 1) + 1;
  }

  void open(Node node) {
    if (open_.size() >= maxNesting)
      source_.fail(node.position,
                   fmt::format("this is nested deeper than the limit of {} levels", maxNesting));
    open_.push_back({std::move(node)});
  }

  void close() {
    Node node = std::move(open_.back().node);
    open_.pop_back();
    add(std::move(node));
  }

  void add(Node node) {
    if (open_.empty()) {
      if (documents_ == 1)
        root_ = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (parent.node.kind == Node::Kind::Map && !parent.key) {
      if (node.kind != Node::Kind::Scalar)
        source_.fail(node.position, "expected a key here");
      if (!parent.keys.insert(node.text).second)
        source_.fail(node.position, fmt::format("the key '{}' appears twice", node.text));
      parent.key = std::move(node);
      return;
    }
    if (parent.key) {
      node.key = parent.key->text;
      node.entry.begin = parent.key->position - (parent.key->quoted ? 1 : 0);
      parent.key.reset();
    }
    parent.node.children.push_back(std::move(node));
  }

  void findEntryEnds() {
    std::size_t next = root_.flow ? endOfTextBefore(text_.size()) - 1 : text_.size();
    for (auto child = root_.children.rbegin(); child != root_.children.rend(); ++child) {
      child->entry.end = offset_ + endOfTextBefore(next);
      next = child->entry.begin - offset_;
    }
  }

  const Source& source_;
  const std::string& text_;
  std::size_t offset_;
  Masked masked_;
  std::vector<Open> open_;
  Node root_;
  int documents_ = 0;
};

/// The text with nothing left in it but what follows hidden prefixes.
std::string hiddenPart(std::string text) {
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = endOfLine(text, start);
    const bool hidden = text.compare(start, hiddenPrefix.size(), hiddenPrefix) == 0;
    std::fill_n(&text[start], hidden ? hiddenPrefix.size() : end - start, ' ');
    start = end + 1;
  }
  return text;
}

} // namespace

const Node* Node::find(const std::string& name) const {
  const auto found = std::ranges::find(children, name, &Node::key);
  return kind != Kind::Map || found == children.end() ? nullptr : &*found;
}

Node parseDocument(const Source& source, Range section) {
  const std::string text = source.slice(section);
  Node root = Builder(source, text, section.begin).build();
  if (root.kind != Node::Kind::Map)
    source.fail(section.begin + skipComments(text, 0),
                "expected a schedule tree or constraints, which start with 'domain:', a union map, "
                "or a jscop");
  const std::string hidden = hiddenPart(text);
  const std::string first = hidden.substr(skipSpace(hidden, 0), 16);
  if (first.starts_with("reads:") || first.starts_with("writes:") ||
      first.starts_with("dependences:") || first.starts_with("statements:"))
    for (Node& extra : Builder(source, hidden, section.begin).build().children)
      if (!root.find(extra.key))
        root.children.push_back(std::move(extra));
  return root;
}

bool isBareMap(const Source& source, Range section) {
  const std::string& text = source.text();
  const std::size_t first = skipComments(text, section.begin);
  if (text[first] != '{')
    return text[first] == '[';
  const std::size_t inside = skipComments(text, first + 1);
  return text[inside] != '"' && text[skipSpace(text, endOfName(text, inside))] != ':';
}

void checkKeys(const Source& source, const Node& node, const std::string& what,
               const std::vector<std::string>& known) {
  if (node.kind != Node::Kind::Map)
    source.fail(node.position, fmt::format("expected {} here, with the key '{}'", what, known[0]));
  for (const Node& child : node.children)
    if (std::ranges::find(known, child.key) == known.end())
      source.fail(child.entry.begin, fmt::format("unknown key '{}' in {}; its keys are {}",
                                                 child.key, what, fmt::join(known, ", ")));
}

const Node& required(const Source& source, const Node& node, const std::string& key) {
  const Node* found = node.find(key);
  if (!found)
    source.fail(node.position, fmt::format("the key '{}' is missing here", key));
  return *found;
}

} // namespace espalier::isltext
