#include "core/measure/local_types.h"

#include "core/model/c_tokens.h"

#include <QRegularExpression>

#include <ranges>

namespace espalier {
namespace {

/// The definitions of types in `code`, each as a declaration of its own.
std::vector<std::string> definitionsIn(const std::string& code) {
  static const QRegularExpression definition(
      R"(\btypedef\b(?:[^;{}]|(\{(?:[^{}]|(?1))*+\}))*+|\b(?:struct|union|enum)\b[\s\w]*(?1))");
  std::string plain;
  for (const Token& token : tokenize(code))
    plain.append(code, token.span.begin, token.span.end - token.span.begin).append(" ");
  std::vector<std::string> definitions;
  for (const auto& match : definition.globalMatch(QString::fromStdString(plain)))
    definitions.push_back(match.captured().toStdString() + ";\n");
  return definitions;
}

} // namespace

std::string localTypes(const std::string& file, const RegionDescription& region) {
  const RegionSource& source = region.source;
  std::set<std::string> wanted = namesIn(source.original);
  std::set<std::string> noTypes = namesIn(
      "typedef struct union enum const volatile signed unsigned char short int long float double");
  for (const Variable& variable : region.variables) {
    wanted.merge(namesIn(variable.declarator));
    noTypes.insert(variable.name);
  }
  const std::vector<std::string> definitions =
      definitionsIn(file.substr(source.function.begin, source.span.begin - source.function.begin));
  std::string text;
  for (const std::string& definition : definitions | std::views::reverse) {
    std::set<std::string> names = namesIn(definition);
    if (std::ranges::none_of(names, [&](const std::string& name) {
          return wanted.contains(name) && !noTypes.contains(name);
        }))
      continue;
    text.insert(0, definition);
    wanted.merge(names);
  }
  return text;
}

} // namespace espalier
