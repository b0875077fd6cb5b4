#include "core/workspace/format1_model.h"

#include "core/load/isl/body.h"
#include "core/model/description_json.h"
#include "core/model/error.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <sstream>

namespace espalier {
namespace {

using isltext::Declarations;
using isltext::SyntaxError;
using isltext::Token;
using isltext::Tokens;
using nlohmann::json;

/// Without the keys whose form has changed, so that today's reader of JSON takes the rest.
json withoutCode(json region) {
  const auto erase = [](json& list, std::initializer_list<const char*> keys) {
    for (json& item : list)
      for (const char* key : keys)
        item.erase(key);
  };
  erase(region["parameters"], {"code"});
  erase(region["arrays"], {"element", "type"});
  for (json& statement : region["statements"]) {
    erase(statement["iterators"], {"type"});
    erase(statement["bindings"], {"type"});
  }
  region["source"].erase("declarations");
  region["source"].erase("original");
  return region;
}

/// Marks all but the variables that the user's text shows.
void hide(Expr& node, const std::set<std::string>& shown) {
  node.hidden = node.kind != Expr::Kind::Variable || !shown.contains(node.text);
  for (Expr& operand : node.operands)
    hide(operand, shown);
}

/// The body as one use of a macro, which is printed as the user typed it unless more than its
/// iterators must change.
Expr withSpelling(Expr body, std::string typed, const Declarations::Types& iterators) {
  if (!body.isStatement() && typed.ends_with(';'))
    typed.pop_back();
  Expr macro{.kind = Expr::Kind::Macro, .type = body.type, .operands = {{}}};
  std::set<std::string> shown;
  int done = 0;
  std::string_view previous;
  for (Tokens tokens(typed); tokens.peek().kind != Token::Kind::End;
       previous = tokens.take().text) {
    const Token& token = tokens.peek();
    const auto iterator = iterators.find(token.text);
    if (iterator == iterators.end() || previous == "." || previous == "->")
      continue;
    macro.pieces.push_back(typed.substr(done, token.span.begin - done));
    macro.operands.push_back(build::variable(iterator->first, iterator->second));
    shown.insert(iterator->first);
    done = token.span.end;
  }
  macro.pieces.push_back(typed.substr(done));
  hide(body, shown);
  macro.operands.front() = std::move(body);
  return macro;
}

class RegionMigration {
public:
  RegionMigration(const json& stored, const std::string& text) : stored_(stored), text_(text) {
    region_ = json{{"regions", {withoutCode(stored)}}}.get<FileDescription>().regions.at(0);
  }

  RegionDescription run() {
    declared_.read(region_.source.prelude);
    for (std::size_t at = 0; at < region_.variables.size(); ++at)
      migrate(region_.variables[at], stored_["variables"][at]);
    migrateSource(region_.source, stored_.at("source"));
    for (std::size_t at = 0; at < region_.parameters.size(); ++at)
      region_.parameters[at].code = expression(stored_["parameters"][at].at("code"), declared_);
    for (std::size_t at = 0; at < region_.arrays.size(); ++at)
      migrate(region_.arrays[at], stored_["arrays"][at]);
    for (std::size_t at = 0; at < region_.statements.size(); ++at)
      migrate(region_.statements[at], stored_["statements"][at]);
    for (AssumptionDescription& assumption : region_.assumptions)
      assumption.shapesCode = assumption.tested && !assumption.condition.empty();
    return region_;
  }

private:
  static Expr expression(const std::string& code, const Declarations& declared) {
    return isltext::parseDeclared(code, declared, {});
  }

  Type typeOf(const json& name) const { return declared_.variableOf(name).type; }

  void migrate(Variable& variable, const json& old) {
    variable.type = declared_.variables[variable.name] = typeOf(old.at("declarator"));
    variable.exposed = variable.global && variable.kind != Variable::Kind::Memory;
  }

  void migrate(ArrayDescription& array, const json& old) {
    const std::string element = old.at("element");
    array.type = typeOf(old.at("type"));
    // Format 1 does not say where a pointer comes from.
    array.derived = array.pointer;
    array.narrowSubscript =
        array.layout == Layout::Flattened &&
        std::ranges::any_of(region_.assumptions, [](const AssumptionDescription& assumption) {
          return assumption.text.starts_with("flattened subscripts fit their 32-bit type");
        });
    Declarations scope = declared_;
    if (array.variable.empty()) {
      Type type = array.type;
      for (std::size_t dimension = 0; dimension < array.extents.size(); ++dimension)
        type = Type::arrayOf(type, std::nullopt);
      scope.variables[std::string(Tokens(element).peek().text)] = type;
    }
    array.element = expression(element, scope);
  }

  void migrate(StatementDescription& statement, const json& old) {
    Declarations::Types iterators;
    const auto declare = [&](Iterator& iterator, const json& stored) {
      iterators[iterator.name] = iterator.type = typeOf(stored.at("type"));
    };
    for (std::size_t at = 0; at < statement.iterators.size(); ++at)
      declare(statement.iterators[at], old["iterators"][at]);
    for (std::size_t at = 0; at < statement.bindings.size(); ++at)
      declare(statement.bindings[at], old["bindings"][at]);
    if (old.at("expanded").get<std::string>().empty())
      return;
    try {
      Expr body = bodyOf(statement, old, iterators);
      if (old.at("typed") != old["expanded"] && !old.at("hidesNames"))
        body = withSpelling(std::move(body), old["typed"], iterators);
      statement.body = std::make_shared<const Expr>(std::move(body));
    } catch (const SyntaxError&) {
      // Its accesses are still known, so steps are checked as before.
      region_.note = "It cannot be exported as code until its source file is loaded again.";
    }
  }

  /// Also numbers the references of the statement's accesses.
  Expr bodyOf(StatementDescription& statement, const json& old,
              const Declarations::Types& iterators) const {
    Declarations scope = declared_;
    std::vector<Span> spans;
    std::vector<int> numbers;
    for (std::size_t at = 0; at < statement.accesses.size(); ++at) {
      const auto array =
          std::ranges::find(region_.arrays, statement.accesses[at].array, &ArrayDescription::name);
      if (const Expr* root = array == region_.arrays.end() ? nullptr : rootOf(array->element))
        scope.variables[root->text] = root->type;
      const json& shown = old["accesses"][at].at("expanded");
      const Span span = shown.is_null() ? Span{-1, -1} : Span{shown.at("begin"), shown.at("end")};
      const auto same = std::ranges::find_if(spans, [&](const Span& other) {
        return other.begin == span.begin && other.end == span.end;
      });
      numbers.push_back(static_cast<int>(same - spans.begin()));
      if (same == spans.end())
        spans.push_back(span);
    }
    for (const auto& [name, type] : iterators)
      scope.variables[name] = type;
    Expr body = isltext::parseDeclared(old["expanded"], scope, spans);
    for (std::size_t at = 0; at < numbers.size(); ++at)
      statement.accesses[at].reference = findReference(body, numbers[at]) ? numbers[at] : -1;
    return body;
  }

  void migrateSource(RegionSource& source, const json& old) {
    source.contracted = source.module.find("llvm.fmuladd") != std::string::npos;
    for (const json& macro : old.at("macros"))
      source.configuration.constants.push_back({macro.at("code"), macro.at("value")});
    for (const std::string text : old.at("declarations")) {
      const Expr variable = declared_.variableOf(text);
      declared_.variables.emplace(variable.text, variable.type);
      source.declarations.push_back({variable, text});
    }
    if (source.span.end == 0)
      return;
    // Nothing is known of the code around, so new code stays in braces and in its function.
    const std::size_t lineStart = text_.rfind('\n', source.span.begin) + 1;
    const std::string margin =
        text_.substr(lineStart, text_.find_first_not_of(" \t", lineStart) - lineStart);
    source.layout = {.span = source.span,
                     .margin = margin,
                     .functionsAt = source.function.begin,
                     .helpersAt = source.function.begin};
    source.movable = false;
    std::istringstream original(old.at("original").get<std::string>());
    bool continued = false;
    for (std::string line; std::getline(original, line); continued = line.ends_with('\\')) {
      if (line.ends_with('\r'))
        line.pop_back();
      const std::size_t first = line.find_first_not_of(" \t");
      const bool fixed = continued || (first != std::string::npos && line[first] == '#');
      source.original.push_back(
          {!fixed && line.starts_with(margin) ? line.substr(margin.size()) : line, fixed});
    }
  }

  const json& stored_;
  const std::string& text_;
  RegionDescription region_;
  Declarations declared_;
};

} // namespace

FileDescription migrateFormat1Model(const json& file, const std::string& text) {
  json rest = file;
  rest.erase("regions");
  FileDescription migrated = rest;
  try {
    for (const json& region : file.at("regions"))
      migrated.regions.push_back(RegionMigration(region, text).run());
  } catch (const SyntaxError& error) {
    throw InputError("the model that the workspace stores cannot be read: " + error.cause);
  }
  return migrated;
}

} // namespace espalier
