#include "core/measure/own_pragmas.h"

#include "core/lower/real_arrays.h"
#include "core/model/expr_text.h"

#include <fmt/format.h>

namespace espalier {
namespace {

bool isPerThread(const RegionDescription& region, const std::string& variable) {
  return std::ranges::count(region.threading.perThread, variable) > 0;
}

bool isWritten(const RegionDescription& region, const ArrayInfo& array, bool inSharesOnly) {
  return std::ranges::any_of(region.statements, [&](const StatementDescription& statement) {
    return !(inSharesOnly && statement.replicated) &&
           std::ranges::any_of(statement.accesses, [&](const AccessInfo& access) {
             return access.array == array.name && access.kind != AccessKind::Read;
           });
  });
}

bool isInVariable(const ArrayInfo& array) {
  return !array.variable.empty() && pointersOn(array.element).empty();
}

code::Block runByTeam(code::Block body, const RegionDescription& region) {
  using Directive = code::TeamDirective;
  std::vector<SourceLine> outer;
  std::vector<SourceLine> before;
  std::vector<SourceLine> after;
  for (const Variable& variable : region.variables) {
    const std::string& name = variable.name;
    const std::optional<Expr> array = declaredArray(region, name);
    const bool written =
        variable.kind == Variable::Kind::Result ||
        std::ranges::any_of(region.arrays, [&](const ArrayInfo& one) {
          return one.variable == name && isInVariable(one) && isWritten(region, one, false);
        });
    if (!isPerThread(region, name) || !written)
      continue;
    outer.push_back(
        {fmt::format("void *espalier_outer_{0} = (void *){1}{0};", name, array ? "" : "&")});
    before.push_back({declarationOf(array ? array->type : variable.type, name) + ';'});
    before.push_back(
        {fmt::format("__builtin_memcpy(&{0}, espalier_outer_{0}, sizeof {0});", name)});
    after.push_back({fmt::format("__builtin_memcpy(espalier_outer_{0}, &{0}, sizeof {0});", name)});
  }
  code::Node team{Directive{Directive::Kind::Parallel},
                  {{code::Verbatim{before}}, {code::If{}, std::move(body)}}};
  if (!after.empty()) {
    team.body.push_back({Directive{Directive::Kind::Barrier}});
    team.body.push_back({Directive{Directive::Kind::Master}, {{code::Verbatim{after}}}});
  }
  return {{code::Verbatim{outer}}, std::move(team)};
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

bool isThreadScratch(const RegionDescription& region, const ArrayInfo& array) {
  const auto isThrownAway = [&](const WorkShare& share) {
    bool copied = false;
    for (const DataClause& clause : share.construct.variables)
      if (clause.variable == array.variable) {
        if (clause.kind != DataClause::Kind::Private &&
            clause.kind != DataClause::Kind::FirstPrivate)
          return false;
        copied = true;
      }
    return copied;
  };
  return isInVariable(array) &&
         std::ranges::count(region.source.configuration.conditions, serialBuild) == 0 &&
         (isPerThread(region, array.variable)
              ? !array.liveOut
              : std::ranges::any_of(region.threading.shares, isThrownAway));
}

bool leavesPartialResults(const RegionDescription& region) {
  return std::ranges::any_of(region.arrays, [&](const ArrayInfo& array) {
    return isInVariable(array) && isPerThread(region, array.variable) && array.liveOut &&
           isWritten(region, array, true);
  });
}

code::Block withSurroundings(code::Block body, const RegionDescription& region) {
  if (region.threading.team)
    body = runByTeam(std::move(body), region);
  // Such a variable may be a chunk size or a number of threads.
  for (const std::string& name : region.threading.clauseOnly)
    body.insert(body.begin(), {code::Verbatim{{{fmt::format("int {} = 2;", name)}}}});
  return withRealArrays(std::move(body), region);
}

} // namespace espalier
