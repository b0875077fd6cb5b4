#include "core/lower/real_arrays.h"

#include "core/model/expr_text.h"

#include <fmt/format.h>

namespace espalier {
namespace {

code::Node underOpenMp(std::vector<SourceLine> lines) {
  return {code::Configured{{"defined(_OPENMP)"}}, {{code::Verbatim{std::move(lines)}}}};
}

} // namespace

std::optional<Expr> declaredArray(const RegionDescription& region, const std::string& variable) {
  for (const ArrayInfo& array : region.arrays)
    if (const Expr* root = rootOf(array.element);
        array.variable == variable && root && root->type.isArray() && root->type.extent)
      return *root;
  return std::nullopt;
}

code::Block withRealArrays(code::Block body, const RegionDescription& region) {
  std::set<std::string> named;
  for (const WorkShare& share : region.threading.shares)
    for (const DataClause& clause : share.construct.variables)
      if (clause.item == clause.variable &&
          std::ranges::count(region.threading.perThread, clause.variable) == 0)
        named.insert(clause.variable);
  std::vector<SourceLine> before;
  std::vector<SourceLine> after;
  for (const std::string& name : named) {
    const std::optional<Expr> array = declaredArray(region, name);
    if (!array)
      continue;
    before.push_back({fmt::format("void *espalier_outer_{0} = (void *){0};", name)});
    before.push_back({declarationOf(array->type, name) + ';'});
    before.push_back(
        {fmt::format("__builtin_memcpy((void *){0}, espalier_outer_{0}, sizeof {0});", name)});
    after.push_back({fmt::format("__builtin_memcpy(espalier_outer_{0}, {0}, sizeof {0});", name)});
  }
  if (before.empty())
    return body;
  body.insert(body.begin(), underOpenMp(std::move(before)));
  body.push_back(underOpenMp(std::move(after)));
  return {{code::If{}, std::move(body)}};
}

} // namespace espalier
