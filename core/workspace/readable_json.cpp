#include "core/workspace/readable_json.h"

#include <QByteArray>
#include <QString>
#include <nlohmann/json.hpp>

#include <stdexcept>

namespace espalier {
namespace {

using nlohmann::json;

constexpr int deepest = 2000;

json encodeLine(const QByteArray& bytes) {
  if (QByteArrayView(bytes).isValidUtf8())
    return bytes.toStdString();
  return {{"latin1", QString::fromLatin1(bytes).toStdString()}};
}

void encode(json& value) {
  if (value.is_structured()) {
    for (json& child : value)
      encode(child);
  } else if (value.is_string()) {
    json lines = json::array();
    for (const QByteArray& line : QByteArray::fromStdString(value).split('\n'))
      lines.push_back(encodeLine(line));
    value = lines.size() == 1 ? json(lines[0]) : json{{"lines", lines}};
  }
}

void decode(json& value, int depth) {
  if (!value.is_structured())
    return;
  if (depth > deepest)
    throw std::invalid_argument("it is nested too deep");
  for (json& child : value)
    decode(child, depth + 1);
  if (!value.is_object() || value.size() != 1)
    return;
  if (const auto bytes = value.find("latin1"); bytes != value.end() && bytes->is_string()) {
    value = QString::fromStdString(*bytes).toLatin1().toStdString();
  } else if (const auto lines = value.find("lines"); lines != value.end() && lines->is_array()) {
    std::string text;
    for (const json& line : *lines)
      text += line.get<std::string>() + '\n';
    value = text.substr(0, text.size() - 1);
  }
}

} // namespace

std::string dumpReadable(json value) {
  encode(value);
  return value.dump(1) + '\n';
}

json parseReadable(const std::string& text) {
  json value = json::parse(text);
  decode(value, 0);
  return value;
}

std::string withoutJsonCode(const std::string& message) {
  const std::size_t end = message.find("] ");
  return end == std::string::npos ? message : message.substr(end + 2);
}

} // namespace espalier
