#include "core/measure/own_pragmas.h"

#include "core/model/expr_text.h"

#include <fmt/format.h>

namespace espalier {
namespace {

std::vector<DataClause> clausesOn(const std::string& variable,
                                  const std::vector<SourcePragma>& pragmas) {
  std::vector<DataClause> clauses;
  for (const SourcePragma& pragma : pragmas)
    for (const LoopDirective& directive : pragma.directives)
      std::ranges::copy_if(directive.variables, std::back_inserter(clauses),
                           [&](const DataClause& clause) { return clause.variable == variable; });
  return clauses;
}

code::Node underOpenMp(std::vector<SourceLine> lines) {
  return {code::Configured{{"defined(_OPENMP)"}}, {{code::Verbatim{std::move(lines)}}}};
}

} // namespace

bool asksForOpenMp(const Input& input, const std::vector<std::string>& runFlags) {
  const auto turnsOn = [](const std::string& flag) {
    return flag == "-fopenmp" || flag.starts_with("-fopenmp=");
  };
  return std::ranges::any_of(input.flags, turnsOn) || std::ranges::any_of(runFlags, turnsOn);
}

std::vector<SourcePragma> pragmasIn(const RegionDescription& region,
                                    const std::vector<SourcePragma>& pragmas) {
  std::vector<SourcePragma> found;
  std::ranges::copy_if(pragmas, std::back_inserter(found), [&](const SourcePragma& pragma) {
    return pragma.nextLine >= region.lines.first && pragma.nextLine <= region.lines.last;
  });
  return found;
}

bool isPrivate(const std::string& variable, const std::vector<SourcePragma>& pragmas) {
  return std::ranges::any_of(clausesOn(variable, pragmas), [](const DataClause& clause) {
    return clause.kind == DataClause::Kind::Private ||
           clause.kind == DataClause::Kind::FirstPrivate;
  });
}

code::Block withRealArrays(code::Block text, const RegionDescription& region,
                           const std::vector<SourcePragma>& pragmas) {
  std::vector<SourceLine> before;
  std::vector<SourceLine> after;
  std::set<std::string> done;
  for (const ArrayInfo& array : region.arrays) {
    const Expr* root = rootOf(array.element);
    const std::string& name = array.variable;
    if (name.empty() || !root || !root->type.isArray() || !root->type.extent ||
        clausesOn(name, pragmas).empty() || !done.insert(name).second)
      continue;
    before.push_back({fmt::format("void *espalier_outer_{0} = (void *){0};", name)});
    before.push_back({declarationOf(root->type, name) + ';'});
    before.push_back(
        {fmt::format("__builtin_memcpy((void *){0}, espalier_outer_{0}, sizeof {0});", name)});
    after.push_back({fmt::format("__builtin_memcpy(espalier_outer_{0}, {0}, sizeof {0});", name)});
  }
  if (before.empty())
    return text;
  text.insert(text.begin(), underOpenMp(std::move(before)));
  text.push_back(underOpenMp(std::move(after)));
  return {{code::If{}, std::move(text)}};
}

} // namespace espalier
