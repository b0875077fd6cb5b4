#include "core/load/isl_writing.h"

#include "core/load/isl/jscop.h"
#include "core/load/isl_text.h"
#include "core/model/tree.h"

#include <QString>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace espalier {
namespace {

using namespace isltext;

const std::string unnamed = "isl text";
const std::vector<std::pair<std::string, std::string IslRelations::*>> relationKeys = {
    {"reads", &IslRelations::reads},
    {"writes", &IslRelations::writes},
    {"dependences", &IslRelations::dependences}};

/// isl's strings have no escapes, and end at the line's end.
std::string islString(const std::string& text) {
  std::string plain = text;
  std::ranges::replace(plain, '"', '\'');
  std::ranges::replace(plain, '\\', '/');
  std::ranges::replace_if(plain, [](unsigned char letter) { return letter < ' '; }, ' ');
  return '"' + plain + '"';
}

std::string yamlString(const std::string& text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\')
      quoted += '\\';
    quoted += letter == '\n' ? "\\n" : std::string(1, letter);
  }
  return quoted + '"';
}

/// Joins the members, each "[params] -> { ... }", under one list of parameters.
std::string bandSchedule(const NodeDescription& band) {
  std::vector<std::string> parameters;
  std::vector<std::string> members;
  for (const LoopDescription& loop : band.loops) {
    const std::size_t brace = loop.value.find('{');
    members.push_back(loop.value.substr(brace));
    for (std::size_t at = 0; at < brace; at = endOfName(loop.value, at) + 1) {
      const std::string name = loop.value.substr(at, endOfName(loop.value, at) - at);
      if (!name.empty() && std::ranges::count(parameters, name) == 0)
        parameters.push_back(name);
    }
  }
  const std::string list = fmt::format("[{}]", fmt::join(members, ", "));
  return parameters.empty() ? list : fmt::format("[{}] -> {}", fmt::join(parameters, ", "), list);
}

std::vector<std::string> entriesOf(const NodeDescription& node) {
  if (node.type == NodeType::Expansion)
    return {"contraction: " + islString(node.contraction), "expansion: " + islString(node.text)};
  if (node.type != NodeType::Band)
    return {toString(node.type) + ": " + islString(node.text)};
  std::vector<std::string> entries = {"schedule: " + islString(bandSchedule(node))};
  if (node.permutable)
    entries.emplace_back("permutable: 1");
  std::vector<int> coincident;
  for (const LoopDescription& loop : node.loops)
    coincident.push_back(loop.coincident ? 1 : 0);
  if (std::ranges::count(coincident, 1) > 0)
    entries.push_back(fmt::format("coincident: [ {} ]", fmt::join(coincident, ", ")));
  if (!node.text.empty())
    entries.push_back("options: " + islString(node.text));
  return entries;
}

/// `lead` stands before the node's first line, and as many spaces before the others.
void writeNode(const NodeDescription& node, std::string lead, std::string& text) {
  const std::string indent(lead.size(), ' ');
  if (node.type == NodeType::Sequence || node.type == NodeType::Set) {
    text += lead + toString(node.type) + ":\n";
    for (const NodeDescription& child : node.children)
      writeNode(child, indent + "- ", text);
    return;
  }
  for (const std::string& entry : entriesOf(node))
    text += std::exchange(lead, indent) + entry + '\n';
  if (!node.children.empty() && node.children.front().type != NodeType::Leaf) {
    text += indent + "child:\n";
    writeNode(node.children.front(), indent + "  ", text);
  } else if (node.type == NodeType::Mark) {
    text += indent + "child: { leaf }\n"; // isl cannot read a mark without one.
  }
}

std::vector<std::string> entriesOf(const IslRelations& relations) {
  std::vector<std::string> entries;
  for (const auto& [key, field] : relationKeys)
    if (const QString map = QString::fromStdString(relations.*field).simplified(); !map.isEmpty())
      entries.push_back(key + ": " + islString(map.toStdString()));
  return entries;
}

void eraseEntry(std::string& text, Range entry) {
  const std::size_t lineStart = entry.begin == 0 ? 0 : text.rfind('\n', entry.begin - 1) + 1;
  const std::string before = text.substr(lineStart, entry.begin - lineStart);
  if (text[entry.end] == '\n' && (skipSpace(before, 0) == before.size() || before == hiddenPrefix))
    entry = {lineStart, entry.end + 1};
  text.erase(entry.begin, entry.end - entry.begin);
}

/// What to put after the domain's entry.
std::string insertion(const Source& source, const Node& root, const IslRelations& relations) {
  const Range domain = required(source, root, "domain").entry;
  const bool afterComma = source.text()[domain.end - 1] == ',';
  std::string added;
  for (const std::string& entry : entriesOf(relations)) {
    if (root.flow)
      added += afterComma ? " " + entry + "," : ", " + entry;
    else
      added += "\n" + std::string(source.column(domain.begin) - 1, ' ') + entry;
  }
  return added;
}

} // namespace

std::string islTreeText(const NodeDescription& root) {
  std::string text;
  writeNode(root, "", text);
  return text;
}

std::string hiddenIslKeys(const IslRelations& relations,
                          const std::vector<std::pair<std::string, std::string>>& bodies) {
  std::vector<std::string> entries = entriesOf(relations);
  if (!bodies.empty())
    entries.emplace_back("statements:");
  for (const auto& [name, code] : bodies)
    entries.push_back(fmt::format("  {}: {}", name, yamlString(code)));
  std::string text;
  for (const std::string& entry : entries)
    text += fmt::format("{}{}\n", hiddenPrefix, entry);
  return text;
}

IslRelations relationsInIslText(const std::string& text, int region) {
  const Source source(unnamed, text);
  const Section section = source.sections().at(region);
  IslRelations relations;
  if (isBareMap(source, section))
    return relations;
  const Node root = parseDocument(source, section);
  for (const auto& [key, field] : relationKeys)
    if (const Node* node = root.find(key))
      relations.*field = QString::fromStdString(node->text).remove("\\\n").toStdString();
  return relations;
}

std::string replaceIslRelations(const std::string& text, const IslRelations& relations,
                                int region) {
  const Source source(unnamed, text);
  const Section section = source.sections().at(region);
  const Node root = isBareMap(source, section) ? Node() : parseDocument(source, section);
  if (root.kind == Node::Kind::Null || isJscop(root))
    return replaceIslRelations(islTreeText(readIslText(unnamed, text).regions.at(region).tree),
                               relations, 0);
  std::vector<const Node*> entries;
  for (const Node& child : root.children)
    entries.push_back(&child);
  std::ranges::sort(entries, std::greater<>(), [](const Node* node) { return node->entry.begin; });
  const std::string added = insertion(source, root, relations);
  std::string result = source.text();
  for (const Node* node : entries) {
    if (node->key == "domain")
      result.insert(root.flow ? node->entry.end : endOfLine(result, node->entry.end), added);
    else if (std::ranges::count(relationKeys | std::views::keys, node->key) > 0)
      eraseEntry(result, node->entry);
  }
  return result;
}

} // namespace espalier
